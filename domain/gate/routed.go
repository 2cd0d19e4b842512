package gate

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// This file brings the panel's word to lists and counts.

// TeamStore keeps what teams need. Where a Store is none, lists go by roles alone, and no cap can be signed under.
type TeamStore interface {
	// RoutedRequests lists the waiting requests that Routed is about, with only what a panel reads of them.
	RoutedRequests(ctx context.Context, money bool, now time.Time) ([]domain.Request, error)
	Ledger
	Comments(ctx context.Context, id domain.RequestID) ([]domain.Comment, error)
	// SaveContext does nothing if the request has one already.
	SaveContext(ctx context.Context, id domain.RequestID, found domain.Context) error
}

// TeamTx is a Tx of a TeamStore.
type TeamTx interface {
	Ledger
	// LockLedger makes signatures for money take turns, on every replica.
	LockLedger(ctx context.Context) error
	// AddComment gives the number of comments that the request then has.
	AddComment(ctx context.Context, id domain.RequestID, comment domain.Comment) (int, error)
}

// filterFor gives the store the actor's rights.
func (g *Gate) filterFor(ctx context.Context, s permissions, query Query) (Filter, error) {
	filter := s.scope(Filter{Query: query, Now: g.now()})
	listsWaiting := len(query.Statuses) == 0 || slices.Contains(query.Statuses, domain.StatusPending)
	picksByID := query.IDs != nil && !query.Signable && query.Order != SignableFirst
	if g.teams == nil || s.calls() || !listsWaiting || picksByID {
		return filter, nil
	}
	routed := Routed{Judged: true, Money: len(s.snapshot.Caps)+len(s.snapshot.MoneySigners) > 0}
	requests, err := g.teams.RoutedRequests(ctx, routed.Money, filter.Now)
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
		if routed.Signable = append(routed.Signable, r.ID); panel.Theirs(s.person) {
			routed.Theirs = append(routed.Theirs, r.ID)
		}
	}
	filter.Signer.Routed = routed
	return filter, err
}

// Reroute gives the locked requests the demands, the payments and the mark of money that they have under a changed workspace, for lists to go by.
// A store calls it in the transaction that makes the change. Cards and signatures work both out anew, so one that it misses is still safe.
func Reroute(ctx context.Context, tx Tx, snapshot *policy.Snapshot, locked []domain.Request, now time.Time) error {
	for _, r := range locked {
		current := checkRelease(snapshot, r, now).request
		if reflect.DeepEqual(current.Demands, r.Demands) && current.Payment == r.Payment && current.Money == r.Money {
			continue
		}
		r.Demands = current.Demands
		r.Payment = current.Payment
		r.Money = current.Money
		r.TwoSignatures = r.TwoSignatures || current.Demands.Signatures() > 1
		if err := update(ctx, tx, r, domain.SignersChanged); err != nil {
			return err
		}
	}
	return nil
}
