package domain

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/countersign/countersign/domain/exact"
)

// QuestionPart is one part of a question, as a person is shown it: a form to fill in, or a page to visit.
type QuestionPart struct {
	Key, Message string
	Link         *url.URL // nil for a form, and for what is no web address
	IsVisit      bool
	Fields       []AskedField
}

// AskedField is one value that a server asks for.
type AskedField struct {
	Name, Label, Description string
	Kind                     exact.Kind // a list is several of the choices
	Required                 bool
	Choices                  []Choice
	Default                  exact.Value
	schema                   exact.Value
}

// Choice is one of the values that a field can have.
type Choice struct {
	Value exact.Value
	Label string
}

// Parts reads the question for a person.
func (q Question) Parts() (parts []QuestionPart) {
	for _, ask := range q.Asks.Fields {
		params := ask.Value.At("params")
		part := QuestionPart{
			Key:     ask.Name,
			Message: params.At("message").Text,
			IsVisit: params.At("mode").Text == "url",
		}
		link, err := url.Parse(params.At("url").Text)
		if part.IsVisit && err == nil && (link.Scheme == "https" || link.Scheme == "http") && link.Host != "" {
			part.Link = link
		}
		form := params.At("requestedSchema")
		for _, property := range form.At("properties").Fields {
			field := askedField(property.Name, property.Value)
			field.Required = slices.ContainsFunc(
				form.At("required").Items, func(name exact.Value) bool { return name.Text == property.Name },
			)
			part.Fields = append(part.Fields, field)
		}
		parts = append(parts, part)
	}
	return parts
}

var askedKinds = map[string]exact.Kind{
	"number":  exact.Number,
	"integer": exact.Number,
	"boolean": exact.Bool,
	"array":   exact.List,
}

func askedField(name string, schema exact.Value) AskedField {
	field := AskedField{
		Name:        name,
		Label:       cmp.Or(schema.At("title").Text, name),
		Description: schema.At("description").Text,
		Kind:        cmp.Or(askedKinds[schema.At("type").Text], exact.String),
		Default:     schema.At("default"),
		schema:      schema,
	}
	if field.Kind == exact.List {
		schema = schema.At("items")
	}
	for i, value := range schema.At("enum").Items {
		choice := Choice{value, value.Text}
		if labels := schema.At("enumNames").Items; i < len(labels) {
			choice.Label = labels[i].Text
		}
		field.Choices = append(field.Choices, choice)
	}
	for _, option := range slices.Concat(schema.At("oneOf").Items, schema.At("anyOf").Items) {
		if value, given := option.Field("const"); given {
			field.Choices = append(field.Choices, Choice{value, cmp.Or(option.At("title").Text, value.Text)})
		}
	}
	return field
}

// FieldID names a field among all those of a question.
func (p QuestionPart) FieldID(field AskedField) string { return p.Key + "." + field.Name }

// Accept gives the answers that go on with the call. Values has what was given for each field, by its ID, as text.
func (q Question) Accept(values map[string][]string) (exact.Value, error) {
	answers := exact.Value{Kind: exact.Object}
	for _, part := range q.Parts() {
		answer := exact.Value{}.With("action", exact.Text("accept"))
		content := exact.Value{Kind: exact.Object}
		for _, field := range part.Fields {
			value, err := field.read(
				slices.DeleteFunc(
					slices.Clone(values[part.FieldID(field)]),
					func(text string) bool { return strings.TrimSpace(text) == "" },
				),
			)
			if err != nil {
				return answers, InField(part.FieldID(field), Errorf(CodeInvalid, "%.80q %v.", field.Label, err))
			}
			if value.Kind != exact.Null {
				content = content.With(field.Name, value)
			}
		}
		if !part.IsVisit {
			answer = answer.With("content", content)
		}
		answers = answers.With(part.Key, answer)
	}
	return answers, nil
}

type misfit string

func (m misfit) Error() string { return string(m) }

func (f AskedField) read(texts []string) (value exact.Value, err error) {
	switch {
	case len(texts) == 0 && f.Required && f.Kind != exact.List:
		return value, misfit("needs an answer")
	case len(texts) == 0 && !f.Required:
		return value, nil
	case f.Kind != exact.List && len(texts) > 1:
		return value, misfit("takes one answer")
	case f.Kind != exact.List:
		return f.readOne(texts[0])
	}
	value.Kind = exact.List
	for _, text := range texts {
		item, err := f.readOne(text)
		if err != nil {
			return value, err
		}
		value.Items = append(value.Items, item)
	}
	return value, f.within(fmt.Sprint(len(texts)), "minItems", "maxItems", " choices")
}

var wholeNumber = regexp.MustCompile(`^-?\d+$`)

func (f AskedField) readOne(text string) (exact.Value, error) {
	if at := slices.IndexFunc(f.Choices, func(choice Choice) bool { return choice.Value.Text == text }); at >= 0 {
		return f.Choices[at].Value, nil
	}
	value, _ := exact.Parse([]byte(text)) // what is no JSON is no number or boolean
	switch {
	case len(f.Choices) > 0:
		return value, misfit("must be one of the choices")
	case f.Kind == exact.Bool && value.Kind != exact.Bool:
		return value, misfit("must be true or false")
	case f.Kind == exact.Bool:
		return value, nil
	case f.Kind == exact.Number && value.Kind != exact.Number:
		return value, misfit("must be a number, with a point for decimals and nothing between the thousands")
	case f.schema.At("type").Text == "integer" && !wholeNumber.MatchString(value.Text):
		return value, misfit("must be a whole number")
	case f.Kind == exact.Number:
		return value, f.within(value.Text, "minimum", "maximum", "")
	case CheckText("answer", text, 10_000) != nil:
		return value, misfit("must be text of at most 10,000 characters")
	}
	return exact.Text(text), f.within(fmt.Sprint(utf8.RuneCountInString(text)), "minLength", "maxLength", " characters")
}

func (f AskedField) within(number, leastKeyword, mostKeyword, unit string) error {
	value := exact.Value{Kind: exact.Number, Text: number}
	if least := f.schema.At(leastKeyword); least.Kind == exact.Number && exact.Compare(value, least) < 0 {
		return misfit("must be at least " + least.Text + unit)
	}
	if most := f.schema.At(mostKeyword); most.Kind == exact.Number && exact.Compare(value, most) > 0 {
		return misfit("must be at most " + most.Text + unit)
	}
	return nil
}
