package views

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
	scope   string // keeps IDs apart where a page has the same form many times
}

// input describes one field of a form.
type input struct {
	name, label, hint string
	kind              string // text, if empty
	autocomplete      string // off, if empty
	optional          bool
	secret            bool
	unlabelled        bool // the label is only for screen readers
	more              templ.Attributes
}

// option is one answer that a field offers.
type option struct {
	value, label, hint string
	group              string
	off                bool // the hint says why
}

func optionsOf[T ~string](values []T) (options []option) {
	for _, value := range values {
		options = append(options, option{value: string(value), label: string(value)})
	}
	return options
}

// inGroups splits options where their group changes.
func inGroups(options []option) (groups [][]option) {
	for i, o := range options {
		if i == 0 || o.group != options[i-1].group {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], o)
	}
	return groups
}

// including adds the chosen values that are not on offer, so that saving a form never drops one unseen.
func (f Form) including(name string, options []option) []option {
	options = slices.Clone(options)
	for _, value := range f.Values[name] {
		if value != "" && !slices.ContainsFunc(options, func(o option) bool { return o.value == value }) {
			options = append(options, option{value: value, label: value, group: "Not known now"})
		}
	}
	return options
}

func (f Form) chosen(name, value string) bool { return slices.Contains(f.Values[name], value) }

func (f Form) id(in input) string { return f.scope + url.PathEscape(in.name) }

func (f Form) failedIn(in input) bool { return f.Failed.Field == in.name }

// control gives a field's own element its attributes.
func (f Form) control(in input) templ.Attributes {
	attributes := templ.Attributes{"id": f.id(in), "name": in.name, "autofocus": f.failedIn(in), "data-secret": in.secret}
	if f.failedIn(in) {
		attributes["aria-invalid"] = "true"
	}
	if f.failedIn(in) || in.hint != "" {
		attributes["aria-describedby"] = f.id(in) + "-notes"
	}
	return attributes
}

// shown never sends a secret back.
func (f Form) shown(in input) string {
	if in.kind == "password" || in.secret {
		return ""
	}
	return f.Get(in.name)
}

// zone is the time zone that the form's times are in.
func (f Form) zone(ctx context.Context) string {
	return cmp.Or(f.Get("zone"), frameOf(ctx).Zone.String())
}
