package page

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
	"github.com/countersign/countersign/views/confirm"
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

// Serve serves a page.
// If its form would loosen something, it says what, and sends the same form again on a second press.
func (p SecondPress) Serve(v Visit, serve func(Visit) error) error {
	if err := p.takeUpHeldForm(v); err != nil {
		return err
	}
	err := serve(v)
	loosens, held := errors.AsType[*workspace.Loosens](err)
	if !held || !v.Posted() {
		return err
	}
	request := v.Request()
	shown := confirm.SecondPress{
		Loosenings: loosens.Loosenings,
		Accepts:    workspace.ETagOfLoosenings(loosens.Loosenings),
		Again:      request.PostForm.Has(confirm.AcceptsField),
		Editable:   v.Get(editableKey) != nil,
		Back:       cmp.Or(CameFrom(v), "/"),
	}
	request.PostForm.Del(confirm.AcceptsField)
	shown.Held = secret.Wrap(p.Secrets, heldForm{v.Person.Email, request.URL.RequestURI(), request.PostForm})
	shown.Replay, err = replayOf(v, p.Insight, loosens.Loosenings, loosens.Revision)
	if err != nil {
		return err
	}
	return v.Show(http.StatusOK, confirm.Loosening(shown))
}

// replayOf is nil unless verdicts are among what is loosened.
func replayOf(
	v Visit, past *insight.Service, loosenings []policy.Loosening, revision workspace.Revision,
) (*insight.Replay, error) {
	if !slices.ContainsFunc(loosenings, func(l policy.Loosening) bool { return l.Kind == policy.LoosensCalls }) {
		return nil, nil
	}
	replay, err := past.ReplayRevision(v.Ctx(), v.Actor(), revision)
	return &replay, err
}

// editableKey marks a request whose page can show its form again, as it was typed.
const editableKey = "editable"

// takeUpHeldForm puts the form of the first press in the place of the second's.
func (p SecondPress) takeUpHeldForm(v Visit) error {
	request := v.Request()
	sent := request.PostForm
	if !sent.Has(confirm.HeldField) {
		return nil
	}
	held, genuine := secret.Unwrap[heldForm](p.Secrets, sent.Get(confirm.HeldField))
	if !genuine || held.Person != v.Person.Email || held.Address != request.URL.RequestURI() {
		return domain.Errorf(
			domain.CodeInvalid,
			"This form is out of date. Nothing was done. Load the page again, and repeat it.",
		)
	}
	held.Fields.Set(confirm.AcceptsField, sent.Get(confirm.AcceptsField))
	held.Fields.Set(confirm.ReopenField, sent.Get(confirm.ReopenField))
	request.PostForm = held.Fields
	request.Form = request.URL.Query()
	maps.Copy(request.Form, held.Fields)
	return nil
}
