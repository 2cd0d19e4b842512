package handlers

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
	"github.com/countersign/countersign/handlers/internal/merge"
	"github.com/countersign/countersign/handlers/problem"
	"github.com/countersign/countersign/views"
)

// editor is a page with a form, which is sent back to the same address.
type editor struct {
	values url.Values     // as stored
	etag   workspace.ETag // of what they come from
	view   func(views.Form) templ.Component
	save   func(in *Input) error // it answers the browser itself, unless it fails
}

// edit shows the form, or saves it. If that fails it shows the form as it was typed, and why.
func (v Visit) edit(e editor) error {
	if !v.posted() {
		return v.showStored(e)
	}
	in := &Input{Values: v.Request().PostForm}
	if in.on(views.ReopenField) {
		return v.show(http.StatusOK, e.view(views.Form{Values: in.Values}))
	}
	v.Set(editableKey, true)
	err := e.save(in)
	if _, loosens := errors.AsType[*workspace.Loosens](err); err == nil || loosens || v.Response().Committed {
		return err
	}
	form := views.Form{Values: in.Values, Failed: *domain.Coded(err)}
	if form.Failed.Code == domain.CodeChanged {
		e.mergeInto(&form)
	}
	return v.show(problem.Of(v, err).Status, e.view(form))
}

func (v Visit) showStored(e editor) error {
	form := views.Form{Values: e.origin()}
	maps.Copy(form.Values, e.values)
	return v.show(http.StatusOK, e.view(form))
}

// origin is what a form carries of the thing that it was filled in from: a mark of the whole, and of each field's items.
func (e editor) origin() url.Values {
	if e.etag == workspace.AsNew {
		return url.Values{views.SeenField: nil, views.WasField: nil}
	}
	return formValues(views.SeenField, string(e.etag), views.WasField, merge.Remember(e.values))
}

// mergeInto brings someone else's changes into a form that could not be saved because of them.
func (e editor) mergeInto(form *views.Form) {
	if was := form.Get(views.WasField); was != "" && e.etag != workspace.AsNew {
		form.Failed.Message += " Their changes are now in the form, with yours."
		for _, clash := range merge.Forms(was, e.values, form.Values, merge.Lists{Ticks: form.Values[views.TicksField], Lines: form.Values[views.LinesField]}) {
			shown := views.Clash{Field: strings.ReplaceAll(clash.Field, "_", " "), Theirs: clash.Theirs, Yours: clash.Mine}
			form.Clashes = append(form.Clashes, shown)
			if len(shown.Theirs) > 80 || strings.Contains(shown.Theirs, "\n") {
				form.Failed.Message += fmt.Sprintf(" You both changed the %s; saving replaces their version, which is below.", shown.Field)
			} else {
				form.Failed.Message += fmt.Sprintf(" You both changed the %s; saving replaces their %q.", shown.Field, shown.Theirs)
			}
		}
	}
	if form.Get("secret") != "" {
		form.Failed.Message += " Type the key or secret again before you save: it is never sent back to a form."
	}
	maps.Copy(form.Values, e.origin()) // they have been told, so saving again goes through
}

// unchanged is for a thing whose service does not look at marks.
func (in *Input) unchanged(etag workspace.ETag) error {
	if in.Has(views.SeenField) && in.seen() != etag {
		return workspace.ErrChanged
	}
	return nil
}

// opened finds the thing that a form is for. If it was removed while the form was open, it
// gives the blank instead, so that saving can say so and keep what was typed.
func opened[Name ~string, T any](v Visit, noun domain.Noun, all map[Name]T, name Name, blank T) (T, workspace.ETag, error) {
	thing, err := workspace.Find(noun, all, name)
	switch {
	case err == nil:
		return thing, workspace.ETagOf(thing), nil
	case v.posted():
		_, err = workspace.ParseName[Name](string(name))
	}
	return blank, workspace.AsNew, err
}

// confirm does something once the question has been answered, and goes back to its section.
func (v Visit) confirm(question views.Question, do func() error) error {
	return v.edit(editor{view: func(f views.Form) templ.Component { return views.Confirm(question, f) }, save: func(*Input) error {
		if err := do(); err != nil {
			return err
		}
		return v.goToDone(views.Removed, question.Section)
	}})
}
