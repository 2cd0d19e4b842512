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
			r.ChangesSigners, r.ChangesRouting = true, true
		case domain.NounRule, domain.NounTool, domain.NounModule, domain.NounAgent, domain.NounSkill:
			r.ChangesRouting = true // if only by lifting a denial, under which a request had kept its old demands
		default:
		}
	}
	if r.ChangesRouting = r.ChangesRouting && (routesAnything(before) || routesAnything(after)); !r.ChangesRouting {
		return
	}
	was, is := policy.NewSnapshot(before), policy.NewSnapshot(after)
	for _, id := range slices.Sorted(maps.Keys(after.Rules)) {
		if rule := after.Rules[id]; rule.Routes() && !is.OutlookOf(rule).Satisfied && was.OutlookOf(rule).Satisfied {
			r.Unsatisfiable = append(r.Unsatisfiable, id)
		}
	}
}

// routesAnything reports whether any request could have demands or a payment.
func routesAnything(w *domain.Workspace) bool {
	for _, rule := range w.Rules {
		if rule.Routes() {
			return true
		}
	}
	for _, tool := range w.Tools {
		if tool.Takes.Amount != "" {
			return true
		}
	}
	return false
}
