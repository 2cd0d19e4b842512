package handlers

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// SecondPress holds back every form that would loosen something.
type SecondPress struct {
	Secrets secret.Key
	Insight *insight.Service
}

// heldForm is a form that waits for a second press. It is sealed, since it may hold a secret, which no page shows.
type heldForm struct {
	Person  domain.Email
	Address string
	Fields  url.Values
}

func (heldForm) Purpose() string { return "form that waits for a second press" }

// Serve serves a page. If its form would loosen something, it says what, and sends the same form again on a second press.
func (p SecondPress) Serve(v Visit, serve func(Visit) error) error {
	if err := p.takeUpHeldForm(v); err != nil {
		return err
	}
	err := serve(v)
	loosens, held := errors.AsType[*workspace.Loosens](err)
	if !held || !v.posted() {
		return err
	}
	request := v.Request()
	shown := views.SecondPress{
		Loosenings: loosens.Loosenings,
		Accepts:    workspace.ETagOfLoosenings(loosens.Loosenings),
		Again:      request.PostForm.Has(views.AcceptsField),
		Editable:   v.Get(editableKey) != nil,
		Back:       cmp.Or(cameFrom(v), "/"),
	}
	request.PostForm.Del(views.AcceptsField)
	shown.Held = secret.Wrap(p.Secrets, heldForm{v.Person.Email, request.URL.RequestURI(), request.PostForm})
	if shown.Replay, err = replayOf(v, p.Insight, loosens.Loosenings, loosens.Revision); err != nil {
		return err
	}
	return v.show(http.StatusOK, views.Loosening(shown))
}

// replayOf is nil unless verdicts are among what is loosened.
func replayOf(v Visit, past *insight.Service, loosenings []policy.Loosening, revision workspace.Revision) (*insight.Replay, error) {
	if !slices.ContainsFunc(loosenings, func(l policy.Loosening) bool { return l.Kind == policy.LoosensCalls }) {
		return nil, nil
	}
	replay, err := past.ReplayRevision(v.ctx(), v.actor(), revision)
	return &replay, err
}

// editableKey marks a request whose page can show its form again, as it was typed.
const editableKey = "editable"

// takeUpHeldForm puts the form of the first press in the place of the second's.
func (p SecondPress) takeUpHeldForm(v Visit) error {
	request := v.Request()
	sent := request.PostForm
	if !sent.Has(views.HeldField) {
		return nil
	}
	held, genuine := secret.Unwrap[heldForm](p.Secrets, sent.Get(views.HeldField))
	if !genuine || held.Person != v.Person.Email || held.Address != request.URL.RequestURI() {
		return domain.Errorf(domain.CodeInvalid, "This form is out of date. Nothing was done. Load the page again, and repeat it.")
	}
	held.Fields.Set(views.AcceptsField, sent.Get(views.AcceptsField))
	held.Fields.Set(views.ReopenField, sent.Get(views.ReopenField))
	request.PostForm = held.Fields
	request.Form = request.URL.Query()
	maps.Copy(request.Form, held.Fields)
	return nil
}
