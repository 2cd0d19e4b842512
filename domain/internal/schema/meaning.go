package schema

import (
	"math/big"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/secret"
)

// Meaning is the same for two ways to write one schema.
// Servers respell theirs whenever a library is upgraded, or a set is walked in another order.
func Meaning(root exact.Value) string {
	m := meaning{root: root, referred: map[string]exact.Value{}}
	return digest(m.of(root)).Text
}

// meaning writes each schema in one way, with those inside it as digests,
// so that references cost nothing to follow twice.
type meaning struct {
	root     exact.Value
	referred map[string]exact.Value
}

func digest(normal exact.Value) exact.Value { return exact.Text(secret.Hash(normal.Canonical())) }

// saysNothing has the value at which a keyword may as well be left out.
var saysNothing = func() map[string]string {
	open := digest(anything).String()
	return map[string]string{
		"additionalProperties":  open,
		"unevaluatedProperties": open,
		"additionalItems":       open,
		"items":                 open,
		"propertyNames":         digest(anything.With("type", textList([]string{"string"}))).String(),
		"properties":            "{}",
		"patternProperties":     "{}",
		"required":              "[]",
		"examples":              "[]",
		"title":                 `""`,
		"description":           `""`,
		"minLength":             "0",
		"minItems":              "0",
		"minProperties":         "0",
		"uniqueItems":           "false",
		"deprecated":            "false",
		"readOnly":              "false",
		"writeOnly":             "false",
	}
}()

func (m meaning) of(schema exact.Value) exact.Value {
	s := spelledOut(schema)
	if isNullable(s) {
		s = orNull(s.Without("nullable", "x-nullable"))
	}
	s = s.Without("$schema", "$comment", "$defs", "definitions", "nullable")
	slices.SortFunc(s.Fields, func(a, b exact.Field) int { return strings.Compare(a.Name, b.Name) })
	var same []exact.Value // schemas that only stand for more of this one's keywords
	if target, found := m.follow(s.At("$ref").Text); found {
		s = s.Without("$ref")
		same = append(same, target)
	}
	branches := map[string][]exact.Value{}
	s = eachChild(s, func(keyword string, child exact.Value) exact.Value {
		normal := m.of(child)
		branches[keyword] = append(branches[keyword], normal)
		return digest(normal)
	})
	for _, keyword := range combinators {
		if one, found := asOne(keyword, branches[keyword]); found {
			s = s.Without(keyword)
			same = append(same, one)
		}
	}
	s = normalKeywords(s)
	for _, other := range same {
		s = merged(s, other)
	}
	return s
}

func (m meaning) follow(reference string) (normal exact.Value, found bool) {
	target, found := resolve(m.root, reference)
	if _, known := m.referred[reference]; found && !known {
		// What a schema finds where it refers to itself.
		m.referred[reference] = anything.With(
			"$ref", exact.Text(strings.Replace(reference, "#/definitions/", "#/$defs/", 1)),
		)
		m.referred[reference] = m.of(target)
	}
	return m.referred[reference], found
}

// asOne finds the one schema that a list of them comes to: there is only one, or they differ by type.
func asOne(keyword string, branches []exact.Value) (one exact.Value, found bool) {
	if len(branches) == 1 {
		return branches[0], true
	}
	var types []string
	for _, branch := range branches {
		rest := branch.Without("type")
		isDetailed := len(rest.Fields) > 0
		if !has(branch, "type") || has(rest, "enum", "not", "if") || has(rest, combinators...) ||
			isDetailed && len(one.Fields) > 0 {
			return one, false
		}
		types = append(types, typesOf(branch)...)
		if isDetailed {
			one = rest
		}
	}
	// Keywords for one type say nothing of null, but they might of another type.
	apart := len(one.Fields) == 0 || len(types) == 2 && slices.Contains(types, "null")
	return normalKeywords(one.With("type", textList(types))), keyword == "anyOf" && len(branches) > 0 && apart
}

// merged never lets one keyword hide another, whose change would then go unseen.
func merged(s, other exact.Value) exact.Value {
	for _, field := range other.Fields {
		if own, given := s.Field(field.Name); given && own.Canonical() != field.Value.Canonical() {
			field.Value = listOf(own, field.Value)
		}
		s = s.With(field.Name, field.Value)
	}
	return s
}

func normalKeywords(s exact.Value) exact.Value {
	if value, given := s.Field("const"); given && !has(s, "enum") {
		s = s.Without("const").With("enum", listOf(value))
	}
	normal := anything
	for _, field := range s.Fields {
		value := normalNumbers(field.Value)
		switch field.Name {
		case "title", "description":
			value.Text = Words(value.Text)
		case "type":
			value = asSet(textList(typesOf(s)))
		case "required", "enum", "allOf", "anyOf":
			value = asSet(value)
		case "oneOf": // in which a repeat counts
			value = sorted(value)
		}
		if saysNothing[field.Name] != value.Canonical() {
			normal.Fields = append(normal.Fields, exact.Field{Name: field.Name, Value: value})
		}
	}
	return normal
}

// Words is a text without its indentation and line breaks,
// which differ with the version of the language that a docstring is in.
func Words(text string) string { return strings.Join(strings.Fields(text), " ") }

func asSet(list exact.Value) exact.Value {
	list.Items = distinct(list.Items)
	return sorted(list)
}

func sorted(list exact.Value) exact.Value {
	list.Items = slices.SortedFunc(
		slices.Values(list.Items),
		func(a, b exact.Value) int { return strings.Compare(a.Canonical(), b.Canonical()) },
	)
	return list
}

func normalNumbers(value exact.Value) exact.Value {
	if value.Kind == exact.Number {
		number, _ := new(big.Rat).SetString(value.Text) // it has been parsed
		value.Text = number.RatString()
	}
	value.Items = slices.Clone(value.Items)
	value.Fields = slices.Clone(value.Fields)
	for i, item := range value.Items {
		value.Items[i] = normalNumbers(item)
	}
	for i, field := range value.Fields {
		value.Fields[i].Value = normalNumbers(field.Value)
	}
	return value
}
