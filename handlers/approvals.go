package handlers

import (
	"net/http"
	"strconv"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/views"
)

const pageSize = 50

var (
	queue = gate.Query{Statuses: []domain.Status{domain.StatusPending}, Order: gate.SignableFirst, Limit: pageSize}

	archive = gate.Query{Order: gate.LastDecidedFirst, Limit: pageSize, Statuses: []domain.Status{
		domain.StatusSigned, domain.StatusDone, domain.StatusFailed, domain.StatusUnknown,
		domain.StatusRefused, domain.StatusExpired, domain.StatusCancelled,
	}}
)

// page starts from the top where the address names no place to go on from.
func (p Pages) page(v Visit, query gate.Query) (gate.Page, error) {
	query.After, _ = strconv.ParseInt(v.QueryParam("after"), 10, 64)
	return p.Gate.Cards(v.ctx(), v.actor(), query)
}

// Pending shows the queue.
func (p Pages) Pending(v Visit) error {
	page, err := p.page(v, queue)
	if err != nil {
		return err
	}
	var place views.Place
	if v.QueryParam("after") == "" {
		place = views.AtTheQueuesHead
	}
	return p.show(v, http.StatusOK, views.Pending(page, place, p.PublicURL))
}

// Archive shows the requests that have left it.
func (p Pages) Archive(v Visit) error {
	page, err := p.page(v, archive)
	if err != nil {
		return err
	}
	return p.show(v, http.StatusOK, views.Archive(page))
}
