package gate

import (
	"cmp"
	"context"
	"time"

	"github.com/countersign/countersign/domain"
)

// This file is what a card tells its signer beyond the call: comments, and its server's context.

const (

	// A slow server must not keep a card from opening.
	waitForContext = 2 * time.Second
)

// addDetails is for people. A caller gets none of it.
func (q *Queue) addDetails(ctx context.Context, s permissions, cards []Card) (err error) {
	if s.calls() {
		return nil
	}
	waiting, stop := context.WithTimeout(ctx, waitForContext)
	defer stop()
	for i := range cards {
		card := &cards[i]
		if card.Hidden {
			continue
		}
		if found := q.startLookup(ctx, card.Request); found != nil {
			select {
			case result := <-found:
				card.Context = result.Val.(domain.Context)
			case <-waiting.Done():
				card.LookingUp = true
			}
		}
		card.Stuck = card.Status == domain.StatusPending && card.Demands.Narrow() &&
			!s.snapshot.Panel(card.Request, q.now()).CanBeMet()
		card.Comments, err = q.store.Comments(ctx, card.ID)
		if err != nil {
			return err
		}
		if card.Status == domain.StatusPending && card.Payment.Readable() &&
			MaySeeTotals(s.snapshot.Workspace, s.person) == nil {
			card.Spending, err = q.spendingOn(ctx, s.snapshot, s.person, card.Request)
			if err != nil {
				return err
			}
			if card.Last {
				card.WhyCannotSign = cmp.Or(card.WhyCannotSign, card.Spending.OverCap)
			}
		}
	}
	return nil
}
