package schema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain/exact"
)

// keywordKinds says what a keyword's value must be. Generators write null for what they lack, [] for an empty
// mapping, and the forms of older drafts, such as required: true.
var keywordKinds = func() map[string]exact.Kind {
	kinds := map[string]exact.Kind{}
	for kind, keywords := range map[exact.Kind]string{
		exact.String: "$schema $id $ref title description pattern format",
		exact.Number: "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems " +
			"maxItems minProperties maxProperties",
		exact.Bool:   "uniqueItems deprecated readOnly writeOnly nullable",
		exact.List:   "required enum examples allOf anyOf oneOf prefixItems",
		exact.Object: "properties patternProperties $defs definitions",
	} {
		for keyword := range strings.FieldsSeq(keywords) {
			kinds[keyword] = kind
		}
	}
	return kinds
}()

var typeNames = strings.Fields("object array string number integer boolean null")

// Repair leaves out each keyword that cannot be read, so that it does not cost the rest of the schema.
func Repair(schema exact.Value) exact.Value {
	return everywhere(schema, func(s exact.Value) exact.Value {
		s.Fields = slices.DeleteFunc(s.Fields, isBroken)
		for i, field := range s.Fields {
			if field.Name == "properties" {
				s.Fields[i].Value = repairProperties(field.Value)
			}
		}
		return s
	})
}

func isBroken(field exact.Field) bool {
	keyword := field.Name
	value := field.Value
	if kind, known := keywordKinds[keyword]; known && value.Kind != kind {
		return true
	}
	switch {
	case keyword == "type":
		types := typesOf(anything.With("type", value))
		return len(types) < max(1, len(value.Items)) ||
			slices.ContainsFunc(types, func(name string) bool { return !slices.Contains(typeNames, name) })
	case keyword == "required":
		return slices.ContainsFunc(value.Items, func(name exact.Value) bool { return name.Kind != exact.String })
	case keyword == "enum":
		return len(value.Items) == 0
	case value.Kind == exact.List && slices.Contains(holdsList, keyword):
		return len(value.Items) == 0 ||
			slices.ContainsFunc(value.Items, func(item exact.Value) bool { return !isSchema(item) })
	}
	return slices.Contains(holdsOne, keyword) && !isSchema(value)
}

// repairProperties keeps an argument whose schema is none, as one that can be anything.
func repairProperties(properties exact.Value) exact.Value {
	for i, property := range properties.Fields {
		if !isSchema(property.Value) {
			properties.Fields[i].Value = anything
		}
	}
	return properties
}

// WithoutBooleans spells the properties whose schema is true or false as objects, which is all that older readers take.
func WithoutBooleans(schema exact.Value) exact.Value {
	return everywhere(schema, func(s exact.Value) exact.Value {
		return eachChild(s, func(keyword string, child exact.Value) exact.Value {
			if keyword != "properties" && keyword != "items" {
				return child
			}
			return spelledOut(child)
		})
	})
}

func spelledOut(schema exact.Value) exact.Value {
	switch {
	case schema.Kind != exact.Bool:
		return schema
	case isTrue(schema):
		return anything
	default:
		return anything.With("not", anything)
	}
}

// WithoutKeyword leaves a keyword out at every depth.
func WithoutKeyword(schema exact.Value, keyword string) exact.Value {
	return everywhere(schema, func(s exact.Value) exact.Value { return s.Without(keyword) })
}

// portablePattern is what Go and JavaScript, in its strict Unicode mode, both read alike.
var portablePattern = regexp.MustCompile(
	`^(\\[dDwWsSbnrt^$\\.*+?()\[\]{}|/]|\(\?:|\{\d+(,\d*)?\}|\[(\\[nrt^$\\.*+?()\[\]{}|/-]|[^\\\[\]])+\]|\([^?\\\[{}]|[^\\(\[\]{}])*$`,
)

// ForValidators loosens an output schema until the validator of the official TypeScript client can compile it. That
// client compiles every one as it lists the tools, and loses the whole list over one that fails. The result is null
// if the schema refers to something that it does not hold.
func ForValidators(schema exact.Value) exact.Value {
	whole := true
	loosened := everywhere(schema, func(s exact.Value) exact.Value {
		if _, found := resolve(schema, s.At("$ref").Text); has(s, "$ref") && !found {
			whole = false
		}
		if isNullable(s) {
			s = orNull(s)
		}
		return withoutPatterns(
			s.Without("id", "nullable"),
			func(pattern string) bool { return compiles(pattern) && portablePattern.MatchString(pattern) },
		)
	})
	if !whole {
		return exact.Value{}
	}
	return loosened
}
