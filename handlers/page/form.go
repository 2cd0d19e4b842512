package page

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views/ui"
)

// Input reads the fields of a form, and keeps the first thing that is wrong with them.
type Input struct {
	url.Values
	Err error
}

// Fail notes what is wrong with a field, unless something else was wrong first.
func (in *Input) Fail(field string, err error) {
	if err != nil && in.Err == nil {
		in.Err = domain.InField(field, domain.Errorf(domain.CodeInvalid, "%v", err))
	}
}

// ReadField parses a field, and notes its error.
func ReadField[T any](in *Input, field string, parse func(string) (T, error)) T {
	value, err := parse(in.Get(field))
	in.Fail(field, err)
	return value
}

// ReadIfGiven takes an empty field for the zero value.
func ReadIfGiven[T any](in *Input, field string, parse func(string) (T, error)) (value T) {
	if strings.TrimSpace(in.Get(field)) == "" {
		return value
	}
	return ReadField(in, field, parse)
}

// ReadAll parses each value of a field that has several.
func ReadAll[T any](in *Input, field string, parse func(string) (T, error)) []T {
	return readEach(in, field, in.Values[field], parse)
}

// ReadWords reads a list that was typed with spaces, commas or line breaks between its items.
func ReadWords[T any](in *Input, field string, parse func(string) (T, error)) []T {
	return readEach(in, field, strings.Fields(strings.ReplaceAll(in.Get(field), ",", " ")), parse)
}

func readEach[T any](in *Input, field string, texts []string, parse func(string) (T, error)) (values []T) {
	for _, text := range texts {
		value, err := parse(text)
		in.Fail(field, err)
		values = append(values, value)
	}
	return values
}

// Text reads free text, without the space around it.
func (in *Input) Text(field string, maxCharacters int) string {
	text := strings.TrimSpace(strings.ReplaceAll(in.Get(field), "\r\n", "\n"))
	in.Fail(field, domain.CheckText("text", text, maxCharacters))
	return text
}

// Lines reads a list with one item on each line.
// Left as it was shown, it is the stored one, whose items may hold anything.
func (in *Input) Lines(field string, stored []string) (items []string) {
	text := in.Text(field, 100_000)
	if text == strings.TrimSpace(strings.Join(stored, "\n")) {
		return stored
	}
	for line := range strings.Lines(text) {
		if item := strings.TrimSpace(line); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// On reports whether a box is ticked.
func (in *Input) On(field string) bool { return in.Get(field) == ui.On }

// Seen is the ETag of what the form was filled in from.
func (in *Input) Seen() workspace.ETag { return workspace.ETag(in.Get(ui.SeenField)) }

// time reads a date or a time in the zone that its form was shown in.
func (in *Input) time(field string) time.Time {
	zone := ReadField(in, "zone", domain.ParseZone)
	return ReadIfGiven(in, field, func(text string) (time.Time, error) { return domain.ParseTime(text, zone) })
}

// Expiry is zero for never.
func (in *Input) Expiry() time.Time {
	switch in.Get("expires") {
	case "":
		return time.Time{}
	case ui.AtATime:
		if in.Get("expires_at") == "" {
			in.Fail("expires_at", errors.New("give the date and the time"))
		}
		return in.time("expires_at")
	default:
		return time.Now().Add(time.Duration(ReadField(in, "expires", workspace.ParseTTL))).UTC().Truncate(time.Second)
	}
}

// TimeField is how a browser's field for a date and time holds it.
const TimeField = "2006-01-02T15:04"

// FutureTime reads a time that is still to come.
func (in *Input) FutureTime(field string) time.Time {
	at := in.time(field)
	if !at.After(time.Now()) {
		in.Fail(field, errors.New("give a date and a time that are still to come"))
	}
	return at
}

// FormValues builds a form's values from pairs of names and values. Empty values are left out.
func FormValues(pairs ...string) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			values.Add(pair[0], pair[1])
		}
	}
	return values
}

// Texts gives names as the values of a field.
func Texts[T ~string](list []T) (all []string) {
	for _, item := range list {
		all = append(all, string(item))
	}
	return all
}

// Checkbox is the value of a box that is ticked or not.
func Checkbox(on bool) string {
	if on {
		return ui.On
	}
	return ""
}

// Days reads a span of whole days, the last one included.
func (in *Input) Days(first, last string) (from, before time.Time) {
	from = in.time(first)
	before = in.time(last)
	if before.IsZero() {
		return from, before
	}
	if before.Before(from) {
		in.Fail(last, errors.New("the last day is before the first"))
	}
	return from, before.In(ReadField(in, "zone", domain.ParseZone)).AddDate(0, 0, 1)
}

// InField moves an error to the field that stands for another in a form.
func InField(err error, from, to string) error {
	if failed := *domain.Coded(err); failed.Field == from {
		failed.Field = to
		return &failed
	}
	return err
}

// UnlessZero is the value of a field that is left empty for none.
func UnlessZero[T comparable](value T) string {
	if value == *new(T) {
		return ""
	}
	return fmt.Sprint(value)
}

// OwnAsTyped is the value of the field not_own, which is blank where a rule says nothing of it.
func OwnAsTyped(notOwn, signsOwn bool) string {
	if signsOwn {
		return ui.Off
	}
	return Checkbox(notOwn)
}
