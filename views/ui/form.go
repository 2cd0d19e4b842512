package ui

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
)

// These carry marks of the thing that a form was filled in from: of the whole, and of each field.
const (
	SeenField = "seen"
	WasField  = "was"
)

// These name a form's lists, which are merged item by item when two people edit them.
const (
	TicksField = "ticks"
	LinesField = "lines"
)

// Clash is a field that the reader and someone else have both changed.
type Clash struct{ Field, Theirs, Yours string }

// Form is what a form shows: its values as stored or as typed, and why they were not taken.
type Form struct {
	url.Values
	Failed  domain.Error
	Clashes []Clash
	Scope   string // keeps IDs apart where a page has the same form many times
}

// Input describes one field of a form.
type Input struct {
	Name, Label, Hint string
	Kind              string // text, if empty
	Autocomplete      string // off, if empty
	Optional          bool
	Secret            bool
	Unlabelled        bool // the label is only for screen readers
	More              templ.Attributes
}

// Option is one answer that a field offers.
type Option struct {
	Value, Label, Hint string
	Group              string
	Off                bool // the hint says why
}

// OptionsOf offers each of some values under its own name.
func OptionsOf[T ~string](values []T) (options []Option) {
	for _, value := range values {
		options = append(options, Option{Value: string(value), Label: string(value)})
	}
	return options
}

// inGroups splits options where their group changes.
func inGroups(options []Option) (groups [][]Option) {
	for i, o := range options {
		if i == 0 || o.Group != options[i-1].Group {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], o)
	}
	return groups
}

// including adds the chosen values that are not on offer, so that saving a form never drops one unseen.
func (f Form) including(name string, options []Option) []Option {
	options = slices.Clone(options)
	for _, value := range f.Values[name] {
		if value != "" && !slices.ContainsFunc(options, func(o Option) bool { return o.Value == value }) {
			options = append(options, Option{Value: value, Label: value, Group: "Not known now"})
		}
	}
	return options
}

// Chosen reports whether a field has a value.
func (f Form) Chosen(name, value string) bool { return slices.Contains(f.Values[name], value) }

func (f Form) id(in Input) string { return f.Scope + url.PathEscape(in.Name) }

func (f Form) failedIn(in Input) bool { return f.Failed.Field == in.Name }

// control gives a field's own element its attributes.
func (f Form) control(in Input) templ.Attributes {
	attributes := templ.Attributes{
		"id":          f.id(in),
		"name":        in.Name,
		"autofocus":   f.failedIn(in),
		"data-secret": in.Secret,
	}
	if f.failedIn(in) {
		attributes["aria-invalid"] = "true"
	}
	if f.failedIn(in) || in.Hint != "" {
		attributes["aria-describedby"] = f.id(in) + "-notes"
	}
	return attributes
}

// shown never sends a secret back.
func (f Form) shown(in Input) string {
	if in.Kind == "password" || in.Secret {
		return ""
	}
	return f.Get(in.Name)
}

// Zone is the time zone that the form's times are in.
func (f Form) Zone(ctx context.Context) string {
	return cmp.Or(f.Get("zone"), FrameOf(ctx).Zone.String())
}
