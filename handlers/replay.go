package handlers

import (
	"net/http"

	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// unseen reports whether a replay has something to show that this form has not shown yet, for the change that it now holds.
func (in *typed) unseen(replay insight.Replay, change workspace.Mark) bool {
	shown := in.Get(views.ReplayedField) == string(change)
	in.Set(views.ReplayedField, string(change))
	return in.on("replay") || len(replay.Shifts) > 0 && !shown
}

// Suggestions lists the rules that would save cards, and those that save none.
func (p Pages) Suggestions(v Visit) error {
	suggestions, err := p.Insight.Suggestions(v.ctx(), v.actor())
	if err != nil {
		return err
	}
	unused, err := p.Insight.Unused(v.ctx(), v.actor())
	if err != nil {
		return err
	}
	return p.show(v, http.StatusOK, views.Suggestions(suggestions, unused))
}

// Suggestion opens one in the rule form.
func (p Pages) Suggestion(v Visit) error {
	suggestions, err := p.Insight.Suggestions(v.ctx(), v.actor())
	if err != nil {
		return err
	}
	for _, suggestion := range suggestions {
		if string(workspace.MarkOf(suggestion.Rule)) == v.QueryParam("mark") {
			return p.editRule(v, suggestion.Rule, workspace.AsNew)
		}
	}
	if v.posted() { // it has moved on since the form was opened, and what was typed still counts
		return p.NewRule(v)
	}
	return v.goTo("/rules/suggestions")
}
