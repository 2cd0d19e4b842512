package handlers

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/problem"
	"github.com/countersign/countersign/views"
)

// Always shows the rule that goes with a signature, and adds it once it has been shown as it stands.
func (p QueuePages) Always(v Visit) error {
	card, err := p.Queue.Card(v.ctx(), v.actor(), requestID(v), 0)
	if err != nil {
		return err
	}
	scope := gate.ForAgent
	if v.FormValue("scope") == string(gate.ForRun) {
		scope = gate.ForRun
	} else if err := v.Person.May(domain.RightToRules); err != nil {
		return err
	}
	if off := whyNoAlways(card, scope); off != nil {
		if wantsFragment(v) {
			return off
		}
		return p.answered(v, card, off, "")
	}
	view := func(f views.Form) templ.Component {
		return views.Always(views.Card{Card: card, Alone: true}, f, p.propose(v, card, &Input{Values: f.Values}))
	}
	return v.edit(editor{values: formValues("when", v.QueryParam("when"), "scope", string(scope), "back", cameFrom(v)), view: view, save: func(in *Input) error {
		terms := readTerms(in)
		switch {
		case in.on(views.RedrawField):
			return v.show(http.StatusOK, view(views.Form{Values: in.Values}))
		case in.err != nil:
			return in.err
		case in.Get("shown") != etagOfTerms(in):
			return domain.Errorf(domain.CodeChanged, "Nothing is signed yet. Read the rule that your choices make, and sign again.")
		}
		signed, err := p.Gate.Always(v.ctx(), v.actor(), card.ID, in.Get("digest"), terms)
		if err != nil {
			return err
		}
		return p.afterAlways(v, signed, terms.Scope, in.Get("back"))
	}})
}

func whyNoAlways(card gate.Card, scope gate.Scope) *domain.Error {
	switch {
	case scope == gate.ForRun:
		return card.WhyNoRunRule
	case card.WhyNoOnlyWhen == nil:
		return nil
	default:
		return card.WhyNoAlways
	}
}

// afterAlways offers the other cards that the rule covers. Anything but success is for the signer to see first.
func (p QueuePages) afterAlways(v Visit, signed gate.Card, scope gate.Scope, back string) error {
	done := views.Ruled
	if scope == gate.ForRun {
		done = views.RuledForRun
	}
	if signed.Status != domain.StatusDone && !signed.CallerRun {
		return v.goToDone(done, signed.ID.Path())
	}
	switch covered, err := p.Queue.Covered(v.ctx(), v.actor(), signed.Tool); {
	case err == nil && len(covered) > 0 && scope != gate.ForRun:
		return v.goToDone(views.Covers, "/batches/new?"+url.Values{"id": texts(covered)}.Encode())
	case strings.HasPrefix(back, signed.ID.Path()+"?") && strings.Contains(back, "in=queue"):
		return v.redirect(strings.Replace(back, "?", "/next?", 1))
	case ownPath.MatchString(back):
		return v.goToDone(done, back)
	default:
		return v.goToDone(done, signed.ID.Path())
	}
}

func readTerms(in *Input) gate.Terms {
	if in.Has("when") && !in.Has("only") && !in.Has("wider") {
		in.fail("only", errors.New("tick at least one value that the rule is limited to"))
	}
	return gate.Terms{Only: in.Values["only"], Wider: in.Values["wider"], Expires: in.expiry(), Scope: readField(in, "scope", gate.ParseScope)}
}

func etagOfTerms(in *Input) string {
	return string(workspace.ETagOf([][]string{in.Values["only"], in.Values["wider"], {in.Get("expires"), in.Get("expires_at"), in.Get("scope")}}))
}

func (p QueuePages) propose(v Visit, card gate.Card, in *Input) views.Proposal {
	terms := readTerms(in)
	rules, err := p.Gate.RulesFor(v.ctx(), v.actor(), card, terms)
	if err = cmp.Or(in.err, err); err != nil {
		return views.Proposal{Off: problem.Shown(v.ctx(), err).Message}
	}
	proposal := views.Proposal{Rule: rules[0], More: rules[1:], ForRun: terms.Scope == gate.ForRun, Terms: etagOfTerms(in)}
	if proposal.ForRun {
		return proposal
	}
	if proposal.Replay, err = p.Insight.ReplayRules(v.ctx(), v.actor(), rules...); err != nil {
		return views.Proposal{Off: problem.Shown(v.ctx(), err).Message}
	}
	return proposal
}
