package workspace

import (
	"maps"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// noteRouting works out what a revision means for requests that wait, and for the rules that say who signs them.
func (r *Revision) noteRouting(before *domain.Workspace) {
	after := r.Workspace
	for _, change := range r.Changes {
		switch change.Noun {
		case domain.NounPerson, domain.NounGroup, domain.NounMoneySigner, domain.NounSettings, domain.NounCap:
			r.ChangesSigners = true
			r.ChangesRouting = true
		case domain.NounRule, domain.NounTool, domain.NounModule, domain.NounAgent, domain.NounSkill:
			r.ChangesRouting = true // if only by lifting a denial, under which a request had kept its old demands
		default:
		}
	}
	r.ChangesRouting = r.ChangesRouting &&
		(routesAnything(before) || routesAnything(after) || r.makesMoneyCalls(before))
	if !r.ChangesRouting {
		return
	}
	was := policy.NewSnapshot(before)
	is := policy.NewSnapshot(after)
	for _, id := range slices.Sorted(maps.Keys(after.Rules)) {
		if rule := after.Rules[id]; rule.Routes() && !is.OutlookOf(rule).Satisfied && was.OutlookOf(rule).Satisfied {
			r.Unsatisfiable = append(r.Unsatisfiable, id)
		}
	}
}

// makesMoneyCalls reports whether some tool's calls may have become money calls.
func (r *Revision) makesMoneyCalls(before *domain.Workspace) bool {
	return slices.ContainsFunc(r.Changes, func(change domain.Change) bool {
		switch change.Noun {
		case domain.NounTool:
			was := policy.Resolve(before, domain.ToolName(change.ID))
			is := policy.Resolve(r.Workspace, domain.ToolName(change.ID))
			return is.Money() && !was.Money() || is.Takes != was.Takes || !slices.Equal(is.Operations, was.Operations)
		case domain.NounModule:
			module := domain.ModuleName(change.ID)
			return r.Workspace.Modules[module].Sensitivity != before.Modules[module].Sensitivity
		default:
			return false
		}
	})
}

// routesAnything reports whether any request could have demands or a payment.
func routesAnything(w *domain.Workspace) bool {
	for _, rule := range w.Rules {
		if rule.Routes() {
			return true
		}
	}
	for action := range w.Actions() {
		if policy.ResolveAction(w, action).Takes.Amount != "" {
			return true
		}
	}
	return false
}

// Events lists what the owners must hear of a revision.
func (r *Revision) Events(before *domain.Workspace) (events []domain.Event) {
	for _, rule := range r.Unsatisfiable {
		events = append(events, domain.Event{Kind: domain.RuleUnsatisfiable, Subject: string(rule)})
	}
	for name, agent := range r.Workspace.Agents {
		if !agent.WatchUntil.Equal(before.Agents[name].WatchUntil) {
			events = append(events, domain.Event{Kind: domain.WatchChanged, Subject: string(name)})
		}
	}
	for name, key := range r.Workspace.Keys {
		if !key.Expires.Equal(before.Keys[name].Expires) {
			events = append(events, domain.Event{Kind: domain.KeyWillExpire, Subject: string(name)})
		}
	}
	for _, change := range r.Changes {
		if change.Noun != domain.NounTool || change.Before == nil {
			continue
		}
		name := domain.ToolName(change.ID)
		if r.Workspace.Tools[name].Changed != "" && r.Workspace.Tools[name].Changed != before.Tools[name].Changed {
			events = append(events, domain.Event{Kind: domain.ToolChanged, Subject: change.ID})
		}
	}
	return events
}
