package handlers

import (
	"net/http"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/views"
)

// Briefing shows what needs the visitor.
func (p Pages) Briefing(v Visit) error {
	unknown, err := p.Gate.Cards(v.ctx(), v.actor(), gate.Query{Statuses: []domain.Status{domain.StatusUnknown}, Unnoted: true, Limit: pageSize})
	if err != nil {
		return err
	}
	latest := archive
	latest.Limit = 5
	recent, err := p.Gate.Cards(v.ctx(), v.actor(), latest)
	if err != nil {
		return err
	}
	return p.show(v, http.StatusOK, views.Briefing(unknown.Cards, recent.Cards))
}
