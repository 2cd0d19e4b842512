package page

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page/merge"
	"github.com/countersign/countersign/handlers/problem"
	"github.com/countersign/countersign/views/confirm"
	"github.com/countersign/countersign/views/ui"
)

// Editor is a page with a form, which is sent back to the same address.
type Editor struct {
	Values url.Values     // as stored
	ETag   workspace.ETag // of what they come from
	View   func(ui.Form) templ.Component
	Save   func(in *Input) error // it answers the browser itself, unless it fails
}

// Edit shows the form, or saves it. If that fails it shows the form as it was typed, and why.
func (v Visit) Edit(e Editor) error {
	if !v.Posted() {
		return v.ShowStored(e)
	}
	in := &Input{Values: v.Request().PostForm}
	if in.On(confirm.ReopenField) {
		return v.Show(http.StatusOK, e.View(ui.Form{Values: in.Values}))
	}
	v.Set(editableKey, true)
	err := e.Save(in)
	if _, loosens := errors.AsType[*workspace.Loosens](err); err == nil || loosens || v.Response().Committed {
		return err
	}
	form := ui.Form{Values: in.Values, Failed: *domain.Coded(err)}
	if form.Failed.Code == domain.CodeChanged {
		e.mergeInto(&form)
	}
	return v.Show(problem.Of(v, err).Status, e.View(form))
}

// ShowStored shows the form with what is stored, whatever was sent.
func (v Visit) ShowStored(e Editor) error {
	form := ui.Form{Values: e.Origin()}
	maps.Copy(form.Values, e.Values)
	return v.Show(http.StatusOK, e.View(form))
}

// Origin is what a form carries of the thing that it was filled in from: a mark of the whole,
// and of each field's items.
func (e Editor) Origin() url.Values {
	if e.ETag == workspace.AsNew {
		return url.Values{ui.SeenField: nil, ui.WasField: nil}
	}
	return FormValues(ui.SeenField, string(e.ETag), ui.WasField, merge.Remember(e.Values))
}

// mergeInto brings someone else's changes into a form that could not be saved because of them.
func (e Editor) mergeInto(form *ui.Form) {
	if was := form.Get(ui.WasField); was != "" && e.ETag != workspace.AsNew {
		form.Failed.Message += " Their changes are now in the form, with yours."
		for _, clash := range merge.Forms(was, e.Values, form.Values, merge.Lists{Ticks: form.Values[ui.TicksField], Lines: form.Values[ui.LinesField]}) {
			shown := ui.Clash{Field: strings.ReplaceAll(clash.Field, "_", " "), Theirs: clash.Theirs, Yours: clash.Mine}
			form.Clashes = append(form.Clashes, shown)
			if len(shown.Theirs) > 80 || strings.Contains(shown.Theirs, "\n") {
				form.Failed.Message += fmt.Sprintf(
					" You both changed the %s; saving replaces their version, which is below.", shown.Field,
				)
			} else {
				form.Failed.Message += fmt.Sprintf(
					" You both changed the %s; saving replaces their %q.", shown.Field, shown.Theirs,
				)
			}
		}
	}
	if form.Get("secret") != "" {
		form.Failed.Message += " Type the key or secret again before you save: it is never sent back to a form."
	}
	maps.Copy(form.Values, e.Origin()) // they have been told, so saving again goes through
}

// Unchanged is for a thing whose service does not look at marks.
func (in *Input) Unchanged(etag workspace.ETag) error {
	if in.Has(ui.SeenField) && in.Seen() != etag {
		return workspace.ErrChanged
	}
	return nil
}

// Opened finds the thing that a form is for. If it was removed while the form was open, it
// gives the blank instead, so that saving can say so and keep what was typed.
func Opened[Name ~string, T any](
	v Visit, noun domain.Noun, all map[Name]T, name Name, blank T,
) (T, workspace.ETag, error) {
	thing, err := workspace.Find(noun, all, name)
	switch {
	case err == nil:
		return thing, workspace.ETagOf(thing), nil
	case v.Posted():
		_, err = workspace.ParseName[Name](string(name))
	}
	return blank, workspace.AsNew, err
}

// Confirm does something once the question has been answered, and goes back to its section.
func (v Visit) Confirm(question confirm.Question, do func() error) error {
	return v.Edit(Editor{
		View: func(f ui.Form) templ.Component { return confirm.Confirm(question, f) },
		Save: func(*Input) error {
			if err := do(); err != nil {
				return err
			}
			return v.GoToDone(ui.Removed, question.Section)
		},
	})
}
