package schema

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/domain/exact"
)

// TakesObjects reports whether the schema's type lets a tool's arguments be what they always are.
func TakesObjects(schema exact.Value) bool {
	types := typesOf(schema)
	return len(types) == 0 || slices.Contains(types, "object")
}

// AsObject gives an input schema the root that MCP asks for: the type object, with every argument among its properties.
// That takes in those behind a reference and in alternatives, which also stay where they were.
func AsObject(root exact.Value) exact.Value {
	if root.Kind != exact.Object {
		root = anything
	}
	s := inlined(root, root)
	if has(s, combinators...) {
		found := (&gatherer{root: root, onPath: map[string]bool{}}).gather(s)
		s = set(s, "properties", found.properties())
		if len(found.required) > 0 {
			s = set(s, "required", textList(found.required))
		}
	}
	return set(s, "type", exact.Text("object"))
}

// Flat is AsObject for model providers, which refuse alternatives at the root. It describes them in words instead.
func Flat(root exact.Value) exact.Value {
	s := AsObject(root)
	var ways []string
	for _, branch := range slices.Concat(s.At("anyOf").Items, s.At("oneOf").Items) {
		if required := (&gatherer{root: root, onPath: map[string]bool{}}).gather(branch).required; len(required) > 0 {
			ways = append(ways, "("+strings.Join(required, ", ")+")")
		}
	}
	ways = slices.Compact(ways)
	if len(ways) > 1 {
		s = set(
			s,
			"description",
			exact.Text(
				strings.TrimSpace(s.At("description").Text+" Give one of these sets: "+strings.Join(ways, " or ")+"."),
			),
		)
	}
	s = over(s.Without("allOf", "anyOf", "oneOf", "not", "enum", "const"), anything.With("properties", anything))
	return everywhere(WithoutBooleans(s), forProviders)
}

// forProviders suits OpenAI, which wants every list's items described, and Anthropic, which takes only draft 2020-12.
func forProviders(s exact.Value) exact.Value {
	if items := s.At("items"); items.Kind == exact.List {
		s = s.Without("items", "additionalItems").With("prefixItems", items)
	}
	if slices.Contains(typesOf(s), "array") {
		s = over(s, anything.With("items", anything))
	}
	return s
}

// inlined puts the schema that a reference leads to in the reference's place.
func inlined(root, s exact.Value) exact.Value {
	const longestChain = 16
	for range longestChain {
		target, found := resolve(root, s.At("$ref").Text)
		if !found {
			break
		}
		s = over(s.Without("$ref"), target.Without("$id"))
	}
	return s
}

// arguments are those that a schema and its alternatives name.
type arguments struct {
	names    []string
	forms    map[string][]exact.Value // an argument can have another schema in each alternative
	required []string
}

func (a *arguments) add(name string, forms ...exact.Value) {
	if a.forms[name] == nil {
		a.names = append(a.names, name)
	}
	a.forms[name] = append(a.forms[name], forms...)
}

func (a *arguments) properties() exact.Value {
	properties := anything
	for _, name := range a.names {
		forms := distinct(a.forms[name])
		if len(forms) > 1 {
			forms[0] = anything.With("anyOf", listOf(slices.Clone(forms)...))
		}
		properties.Fields = append(properties.Fields, exact.Field{Name: name, Value: forms[0]})
	}
	return properties
}

type gatherer struct {
	root   exact.Value
	onPath map[string]bool // schemas can be recursive,
	visits int             // and references can multiply
}

const maxVisits = 2000

func (g *gatherer) gather(s exact.Value) arguments {
	found := arguments{forms: map[string][]exact.Value{}}
	reference := s.At("$ref").Text
	g.visits++
	if g.visits > maxVisits || g.onPath[reference] {
		return found
	}
	if reference != "" {
		g.onPath[reference] = true
		defer delete(g.onPath, reference)
	}
	s = inlined(g.root, s)
	for _, property := range s.At("properties").Fields {
		found.add(property.Name, property.Value)
	}
	for _, name := range s.At("required").Items {
		found.required = append(found.required, name.Text)
	}
	for _, keyword := range combinators {
		found.required = append(found.required, g.gatherBranches(&found, s, keyword)...)
	}
	found.required = slices.Compact(slices.Sorted(slices.Values(found.required)))
	return found
}

// gatherBranches adds the arguments that the schema does not describe itself.
// It gives those that are required, whichever branch is taken.
func (g *gatherer) gatherBranches(into *arguments, s exact.Value, keyword string) (required []string) {
	for i, branch := range s.At(keyword).Items {
		found := g.gather(branch)
		for _, name := range found.names {
			if !has(s.At("properties"), name) {
				into.add(name, found.forms[name]...)
			}
		}
		if i == 0 || keyword == "allOf" {
			required = append(required, found.required...)
		} else {
			required = slices.DeleteFunc(
				required, func(name string) bool { return !slices.Contains(found.required, name) },
			)
		}
	}
	return required
}

// RenameProperties renames arguments at every depth.
func RenameProperties(schema exact.Value, rename func(name string) string) exact.Value {
	return everywhere(schema, func(s exact.Value) exact.Value {
		for i, field := range s.Fields {
			switch value := &s.Fields[i].Value; field.Name {
			case "properties":
				for j, property := range value.Fields {
					value.Fields[j].Name = rename(property.Name)
				}
			case "required":
				value.Items = slices.Clone(value.Items)
				for j, name := range value.Items {
					value.Items[j].Text = rename(name.Text)
				}
			}
		}
		return s
	})
}
