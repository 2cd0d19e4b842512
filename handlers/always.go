package handlers

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/problem"
	"github.com/countersign/countersign/views"
)

// Always shows the rule that goes with a signature, and adds it once it has been shown as it stands.
func (p Pages) Always(v Visit) error {
	card, err := p.Gate.Card(v.ctx(), v.actor(), v.requestID(), 0)
	if err != nil {
		return err
	}
	if card.AlwaysOff != nil && card.OnlyWhenOff != nil {
		if wantsFragment(v) {
			return card.AlwaysOff
		}
		return p.answered(v, card, card.AlwaysOff, "")
	}
	view := func(f views.Form) templ.Component {
		return views.Always(views.Card{Card: card, Alone: true}, f, p.propose(v, card, &typed{Values: f.Values}))
	}
	return p.edit(v, editor{values: fields("when", v.QueryParam("when"), "back", cameFrom(v)), view: view, save: func(in *typed) error {
		terms := in.terms()
		switch {
		case in.on(views.RedrawField):
			return p.show(v, http.StatusOK, view(views.Form{Values: in.Values}))
		case in.err != nil:
			return in.err
		case in.Get("shown") != in.markOfTerms():
			return domain.Errorf(domain.CodeChanged, "Nothing is signed yet. Read the rule that your choices make, and sign again.")
		}
		signed, err := p.Gate.Always(v.ctx(), v.actor(), card.ID, in.Get("digest"), terms)
		if err != nil {
			return err
		}
		return p.afterAlways(v, signed, in.Get("back"))
	}})
}

// afterAlways offers the other cards that the rule covers. Anything but success is for the signer to see first.
func (p Pages) afterAlways(v Visit, signed gate.Card, back string) error {
	if signed.Status != domain.StatusDone && !signed.CallerRun {
		return v.done(views.Ruled, signed.ID.Path())
	}
	switch covered, err := p.Gate.Covered(v.ctx(), v.actor(), signed.Tool); {
	case err == nil && len(covered) > 0:
		return v.done(views.Covers, "/batches/new?"+url.Values{"id": texts(covered)}.Encode())
	case ownPath.MatchString(back):
		return v.done(views.Ruled, back)
	default:
		return v.done(views.Ruled, signed.ID.Path())
	}
}

func (in *typed) terms() gate.Terms {
	if in.Has("when") && !in.Has("only") && !in.Has("wider") {
		in.fail("only", errors.New("tick at least one value that the rule is limited to"))
	}
	return gate.Terms{Only: in.Values["only"], Wider: in.Values["wider"], Expires: in.expiry()}
}

func (in *typed) markOfTerms() string {
	return string(workspace.MarkOf([][]string{in.Values["only"], in.Values["wider"], {in.Get("expires"), in.Get("expires_at")}}))
}

func (p Pages) propose(v Visit, card gate.Card, in *typed) views.Proposal {
	rule, err := p.Gate.RuleFor(v.ctx(), v.actor(), card, in.terms())
	if err = cmp.Or(in.err, err); err != nil {
		return views.Proposal{Off: problem.Shown(v.ctx(), err).Message}
	}
	replay, err := p.Insight.ReplayRule(v.ctx(), v.actor(), rule)
	if err != nil {
		return views.Proposal{Off: problem.Shown(v.ctx(), err).Message}
	}
	return views.Proposal{Rule: rule, Terms: in.markOfTerms(), Replay: replay}
}
