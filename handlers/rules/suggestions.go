package rules

import (
	"cmp"
	"net/http"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/rules"
	"github.com/countersign/countersign/views/ui"
)

// replayIsUnseen reports whether this form has yet to show the replay of the rule that it now holds.
func replayIsUnseen(in *page.Input, rule domain.Rule) bool {
	rule.Expires = time.Time{} // "in a day" is another time with each post
	etag := string(workspace.ETagOf(rule))
	shown := in.Get(ui.ReplayedField) == etag
	in.Set(ui.ReplayedField, etag)
	return !shown
}

// loosensWith reports whether saving a rule leads to the page that says what is loosened, which has its replay too.
func loosensWith(v page.Visit, rule domain.Rule) bool {
	rule.ID = cmp.Or(rule.ID, "new")
	after := v.Workspace.Clone()
	after.Rules[rule.ID] = rule
	return len(policy.Loosenings(v.Workspace.Workspace, after, time.Now())) > 0
}

// Suggestions lists the rules that would save cards, and those that save none.
func (p Pages) Suggestions(v page.Visit) error {
	suggestions, err := p.Insight.Suggestions(v.Ctx(), v.Actor())
	if err != nil {
		return err
	}
	unused, err := p.Insight.Unused(v.Ctx(), v.Actor())
	if err != nil {
		return err
	}
	doubts, err := p.Insight.Doubts(v.Ctx(), v.Actor())
	if err != nil {
		return err
	}
	return v.Show(http.StatusOK, views.Suggestions(doubts, suggestions, unused))
}

// Suggestion opens one in the rule form.
func (p Pages) Suggestion(v page.Visit) error {
	suggestions, err := p.Insight.Suggestions(v.Ctx(), v.Actor())
	if err != nil {
		return err
	}
	for _, suggestion := range suggestions {
		if string(workspace.ETagOf(suggestion.Rule)) == v.QueryParam("mark") {
			suggestion.Rule.SpotCheck, _ = domain.ParseShare(v.QueryParam("spot_check")) // with none, it has none
			return p.editRule(v, suggestion.Rule, workspace.AsNew)
		}
	}
	if v.Posted() { // it has moved on since the form was opened, and what was typed still counts
		return p.NewRule(v)
	}
	return v.GoTo("/rules/suggestions")
}
