package gate

import (
	"context"
	"slices"

	"github.com/countersign/countersign/domain"
)

// This file brings the panel's word to lists and counts.

// filterFor gives the store the actor's rights.
func (q *Queue) filterFor(ctx context.Context, s permissions, query Query) (Filter, error) {
	filter := s.scope(Filter{Query: query, Now: q.now()})
	listsWaiting := len(query.Statuses) == 0 || slices.Contains(query.Statuses, domain.StatusPending)
	picksByID := query.IDs != nil && !query.Signable && query.Order != SignableFirst
	if s.calls() || !listsWaiting || picksByID {
		return filter, nil
	}
	routed := Routed{Judged: true, Money: len(s.snapshot.Caps)+len(s.snapshot.MoneySigners) > 0}
	requests, err := q.store.RoutedRequests(ctx, routed.Money, filter.Now)
	for _, r := range requests {
		r = asMoneyNow(s.snapshot, r)
		panel := s.snapshot.Panel(r, filter.Now)
		if !panel.Knows(s.person) {
			continue
		}
		routed.Known = append(routed.Known, r.ID)
		if _, why := s.seat(panel, r.Money); why != nil {
			continue
		}
		routed.Signable = append(routed.Signable, r.ID)
		if panel.Theirs(s.person) {
			routed.Theirs = append(routed.Theirs, r.ID)
		}
	}
	filter.Signer.Routed = routed
	return filter, err
}
