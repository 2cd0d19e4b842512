package handlers

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // people's time zones, on servers that have none installed

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/problem"
	"github.com/countersign/countersign/views"
)

// typed reads the fields of a form, and keeps the first thing that is wrong with them.
type typed struct {
	url.Values
	err error
}

func (in *typed) fail(field string, err error) {
	if err != nil && in.err == nil {
		in.err = domain.InField(field, domain.Errorf(domain.CodeInvalid, "%v", err))
	}
}

func read[T any](in *typed, field string, parse func(string) (T, error)) T {
	value, err := parse(in.Get(field))
	in.fail(field, err)
	return value
}

// readIfGiven takes an empty field for the zero value.
func readIfGiven[T any](in *typed, field string, parse func(string) (T, error)) (value T) {
	if strings.TrimSpace(in.Get(field)) == "" {
		return value
	}
	return read(in, field, parse)
}

func readAll[T any](in *typed, field string, parse func(string) (T, error)) (values []T) {
	for _, text := range in.Values[field] {
		value, err := parse(text)
		in.fail(field, err)
		values = append(values, value)
	}
	return values
}

func (in *typed) text(field string, maxCharacters int) string {
	text := strings.TrimSpace(strings.ReplaceAll(in.Get(field), "\r\n", "\n"))
	in.fail(field, domain.CheckText("text", text, maxCharacters))
	return text
}

func (in *typed) on(field string) bool { return in.Get(field) == views.On }

func (in *typed) seen() workspace.Mark { return workspace.Mark(in.Get(views.SeenField)) }

func parseZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return time.UTC, fmt.Errorf("%.80q is no time zone: write one such as Europe/Berlin", name)
	}
	return zone, nil
}

// time reads a date or a time in the zone that its form was shown in.
func (in *typed) time(field string) time.Time {
	zone := read(in, "zone", parseZone)
	return readIfGiven(in, field, func(text string) (time.Time, error) { return domain.ParseTime(text, zone) })
}

// expiry is zero for never.
func (in *typed) expiry() time.Time {
	switch in.Get("expires") {
	case "":
		return time.Time{}
	case views.AtATime:
		if in.Get("expires_at") == "" {
			in.fail("expires_at", errors.New("give the date and the time"))
		}
		return in.time("expires_at")
	default:
		return time.Now().Add(time.Duration(read(in, "expires", workspace.ParseTTL))).UTC().Truncate(time.Second)
	}
}

// fields builds a form's values from pairs of names and values. Empty values are left out.
func fields(pairs ...string) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			values.Add(pair[0], pair[1])
		}
	}
	return values
}

func texts[T ~string](list []T) (all []string) {
	for _, item := range list {
		all = append(all, string(item))
	}
	return all
}

func switched(on bool) string {
	if on {
		return views.On
	}
	return ""
}

// editor is a page with a form, which is sent back to the same address.
type editor struct {
	values url.Values     // as stored
	mark   workspace.Mark // of what they come from
	view   func(views.Form) templ.Component
	save   func(in *typed) error // it answers the browser itself, unless it fails
}

// edit shows the form, or saves it. If that fails it shows the form as it was typed, and why.
func (p Pages) edit(v Visit, e editor) error {
	if !v.posted() {
		form := views.Form{Values: fields(views.SeenField, string(e.mark))}
		maps.Copy(form.Values, e.values)
		return p.show(v, http.StatusOK, e.view(form))
	}
	in := &typed{Values: v.Request().PostForm}
	err := e.save(in)
	if err == nil || v.Response().Committed {
		return err
	}
	if domain.HasCode(err, domain.CodeChanged) {
		in.Set(views.SeenField, string(e.mark)) // they have been told, so saving again goes through
	}
	return p.show(v, problem.Of(v, err).Status, e.view(views.Form{Values: in.Values, Failed: *domain.Coded(err)}))
}

// opened finds the thing that a form is for. If it was removed while the form was open, it
// gives the blank instead, so that saving can say so and keep what was typed.
func opened[Name ~string, T any](v Visit, noun domain.Noun, all map[Name]T, name Name, blank T) (T, workspace.Mark, error) {
	thing, err := workspace.Find(noun, all, name)
	switch {
	case err == nil:
		return thing, workspace.MarkOf(thing), nil
	case v.posted():
		_, err = workspace.ParseName[Name](string(name))
	}
	return blank, workspace.AsNew, err
}
