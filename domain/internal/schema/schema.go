// Package schema rewrites the JSON Schemas of tools. Servers write them in every dialect, some of them broken,
// while clients and model providers each accept only a few forms. Every function leaves its argument as it is.
package schema

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/domain/exact"
)

// The keywords that hold further schemas.
var (
	holdsOne = strings.Fields(
		`items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties
		propertyNames not if then else contentSchema`,
	)
	holdsList   = strings.Fields(`allOf anyOf oneOf prefixItems items`)
	holdsByName = strings.Fields(`properties patternProperties dependentSchemas dependencies $defs definitions`)

	combinators = []string{"allOf", "anyOf", "oneOf"}
)

var anything = exact.Value{Kind: exact.Object}

func isSchema(v exact.Value) bool { return v.Kind == exact.Object || v.Kind == exact.Bool }

func isTrue(v exact.Value) bool { return v.Kind == exact.Bool && v.Text == "true" }

func has(schema exact.Value, keywords ...string) bool {
	return slices.ContainsFunc(
		schema.Fields, func(field exact.Field) bool { return slices.Contains(keywords, field.Name) },
	)
}

func listOf(items ...exact.Value) exact.Value { return exact.Value{Kind: exact.List, Items: items} }

// set is With that keeps a keyword in its place.
func set(schema exact.Value, keyword string, value exact.Value) exact.Value {
	at := slices.IndexFunc(schema.Fields, func(field exact.Field) bool { return field.Name == keyword })
	if at < 0 {
		return schema.With(keyword, value)
	}
	schema.Fields = slices.Clone(schema.Fields)
	schema.Fields[at].Value = value
	return schema
}

// over adds to a schema the keywords of another that it lacks.
func over(schema, other exact.Value) exact.Value {
	for _, field := range other.Fields {
		if !has(schema, field.Name) {
			schema = schema.With(field.Name, field.Value)
		}
	}
	return schema
}

// typesOf is empty for a schema that names no type.
func typesOf(schema exact.Value) (types []string) {
	for _, name := range append([]exact.Value{schema.At("type")}, schema.At("type").Items...) {
		if name.Kind == exact.String {
			types = append(types, name.Text)
		}
	}
	return types
}

func textList(texts []string) exact.Value {
	list := listOf()
	for _, text := range texts {
		list.Items = append(list.Items, exact.Text(text))
	}
	return list
}

// eachChild replaces the schemas directly inside one. It knows a keyword from a property that has a keyword's name.
func eachChild(schema exact.Value, change func(keyword string, child exact.Value) exact.Value) exact.Value {
	schema.Fields = slices.Clone(schema.Fields)
	for i, field := range schema.Fields {
		changed := func(child exact.Value) exact.Value {
			if !isSchema(child) {
				return child
			}
			return change(field.Name, child)
		}
		value := &schema.Fields[i].Value
		switch {
		case value.Kind == exact.List && slices.Contains(holdsList, field.Name):
			value.Items = slices.Clone(value.Items)
			for j, item := range value.Items {
				value.Items[j] = changed(item)
			}
		case slices.Contains(holdsByName, field.Name):
			value.Fields = slices.Clone(value.Fields)
			for j, member := range value.Fields {
				value.Fields[j].Value = changed(member.Value)
			}
		case slices.Contains(holdsOne, field.Name):
			*value = changed(*value)
		}
	}
	return schema
}

// everywhere changes a schema and all those inside it, the innermost first.
func everywhere(schema exact.Value, change func(exact.Value) exact.Value) exact.Value {
	if schema.Kind != exact.Object {
		return schema
	}
	return change(eachChild(schema, func(_ string, child exact.Value) exact.Value { return everywhere(child, change) }))
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// resolve follows a reference within its own document.
func resolve(root exact.Value, reference string) (target exact.Value, found bool) {
	pointer, err := url.PathUnescape(reference)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return target, false
	}
	target = root
	for _, step := range steps[1:] {
		if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(target.Items) {
			target = target.Items[index]
		} else {
			target = target.At(pointerEscapes.Replace(step))
		}
	}
	return target, isSchema(target)
}

// distinct keeps the first of each value.
func distinct(values []exact.Value) []exact.Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(values), func(value exact.Value) bool {
		text := value.Canonical()
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}
