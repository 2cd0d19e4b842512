package schema

import (
	"regexp"
	"slices"

	"github.com/countersign/countersign/domain/exact"
)

// The formats that Lenient gives a number or a boolean that may come as a string. Its result has no others.
const (
	FormatNumber  = "number"
	FormatBoolean = "boolean"
)

// Lenient gives a schema that passes whatever a server might: servers differ on formats, on null where
// a schema says nullable, on patterns that Go cannot compile, and on numbers and booleans that come as strings.
func Lenient(schema exact.Value) exact.Value {
	if schema.Kind != exact.Object {
		return schema
	}
	// Where matching more makes a schema refuse more, the loosened part cannot stay as it was.
	loosened := map[string]bool{}
	s := eachChild(schema, func(keyword string, child exact.Value) exact.Value {
		lenient := Lenient(child)
		if slices.Contains([]string{"not", "if", "oneOf", "contains"}, keyword) {
			loosened[keyword] = loosened[keyword] || lenient.String() != child.String() || refers(child)
		}
		return lenient
	})
	if loosened["not"] {
		s = s.Without("not")
	}
	if loosened["if"] {
		s = s.Without("if", "then", "else", "unevaluatedProperties")
	}
	if loosened["contains"] {
		s = s.Without("maxContains")
	}
	if loosened["oneOf"] {
		s = oneOfAsAnyOf(s)
	}
	s = orString(withoutPatterns(s.Without("format", "contentEncoding", "contentMediaType"), compiles))
	if isNullable(s) {
		return orNull(s)
	}
	return s
}

func refers(schema exact.Value) (found bool) {
	everywhere(schema, func(s exact.Value) exact.Value {
		found = found || has(s, "$ref")
		return s
	})
	return found
}

func oneOfAsAnyOf(s exact.Value) exact.Value {
	if has(s, "anyOf") {
		return s.Without("oneOf")
	}
	return s.Without("oneOf").With("anyOf", s.At("oneOf"))
}

func compiles(pattern string) bool {
	_, err := regexp.Compile(pattern)
	return err == nil
}

// withoutPatterns leaves out the patterns that are not usable, and what depends on which properties those match.
func withoutPatterns(s exact.Value, usable func(pattern string) bool) exact.Value {
	if has(s, "pattern") && !usable(s.At("pattern").Text) {
		s = s.Without("pattern")
	}
	unusable := func(field exact.Field) bool { return !usable(field.Name) }
	if slices.ContainsFunc(s.At("patternProperties").Fields, unusable) {
		s = s.Without("patternProperties", "additionalProperties", "unevaluatedProperties")
	}
	return s
}

func isNullable(s exact.Value) bool { return isTrue(s.At("nullable")) || isTrue(s.At("x-nullable")) }

func orNull(s exact.Value) exact.Value {
	if has(s, "$ref", "const", "not") || has(s, combinators...) {
		return anything.With("anyOf", listOf(s.Without("nullable"), anything.With("type", exact.Text("null"))))
	}
	if types := typesOf(s); len(types) > 0 && !slices.Contains(types, "null") {
		s = set(s, "type", textList(append(types, "null")))
	}
	return withChoices(s, exact.Value{})
}

func orString(s exact.Value) exact.Value {
	types := typesOf(s)
	if slices.Contains(types, "string") && !has(s, "enum", "const") {
		return s
	}
	if value, given := s.Field("const"); given && (value.Kind == exact.Number || value.Kind == exact.Bool) {
		s = s.Without("const").With("enum", listOf(value))
	}
	var spelt []exact.Value
	for _, choice := range s.At("enum").Items {
		if choice.Kind == exact.Number || choice.Kind == exact.Bool {
			spelt = append(spelt, exact.Text(choice.Text))
		}
	}
	s = withChoices(s, spelt...)
	isNumber := slices.Contains(types, "number") || slices.Contains(types, "integer")
	isBoolean := slices.Contains(types, "boolean")
	if !isNumber && !isBoolean || slices.Contains(types, "string") {
		return s
	}
	s = set(s, "type", textList(append(types, "string")))
	switch {
	case !isBoolean:
		return s.With("format", exact.Text(FormatNumber))
	case !isNumber:
		return s.With("format", exact.Text(FormatBoolean))
	}
	return s
}

// withChoices adds values to those that a schema lists, if it lists any.
func withChoices(s exact.Value, more ...exact.Value) exact.Value {
	if !has(s, "enum") {
		return s
	}
	return set(s, "enum", listOf(distinct(slices.Concat(s.At("enum").Items, more))...))
}
