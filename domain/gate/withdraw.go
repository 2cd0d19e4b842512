package gate

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/countersign/countersign/domain"
)

// WithdrawWaiting cancels the waiting requests of an agent, in the modules that the actor may use.
// It is one act and no decision, so the limit on decisions does not hold it up: nothing runs because of it.
func WithdrawWaiting(
	ctx context.Context, tx Tx, w *domain.Workspace, agent domain.AgentName, actor domain.Actor,
) (withdrawn int, err error) {
	const atOnce = 100 // each may be a megabyte
	by := w.Acting(actor)
	why := fmt.Sprintf(
		"%s paused agent %s, and withdrew all of its requests. Nothing ran.", cmp.Or(by.Label(), "The operator"), agent,
	)
	t := &txn{Tx: tx, now: time.Now().UTC().Truncate(time.Microsecond)}
	for after := int64(0); ; {
		waiting, err := tx.LockWaitingOf(ctx, agent, after, atOnce)
		if err != nil {
			return 0, err
		}
		if len(waiting) == 0 {
			return withdrawn, t.logWithdrawal(ctx, agent, actor, withdrawn)
		}
		for _, r := range waiting {
			after = r.Seq
			if r.AsOf(t.now).Status != domain.StatusPending || !by.Uses(r.Tool.Module()) {
				continue
			}
			if err := t.cancel(ctx, r, system, why); err != nil {
				return 0, fmt.Errorf("cancel request %s: %w", r.ID, err)
			}
			withdrawn++
		}
	}
}

func (t *txn) logWithdrawal(ctx context.Context, agent domain.AgentName, actor domain.Actor, withdrawn int) error {
	if withdrawn == 0 {
		return nil
	}
	return t.Append(ctx, domain.Entry{
		At:      t.now,
		Kind:    domain.EntryChange,
		Event:   "withdrew",
		Actor:   actor,
		Message: fmt.Sprintf("withdrew the waiting requests of paused agent %s (%d)", agent, withdrawn),
	})
}

// CancelToErase ends those of some requests that are open, unless a server has their call.
func CancelToErase(ctx context.Context, tx Tx, ids []domain.RequestID, now time.Time) error {
	t := &txn{Tx: tx, now: now}
	for _, id := range ids {
		r, err := tx.LockRequest(ctx, id)
		if err == nil && r.Status.Open() && nothingIsOut(r) {
			err = t.cancel(ctx, r, system, "Someone that it mentions was erased from the records. Nothing ran.")
		}
		if err != nil {
			return fmt.Errorf("cancel request %s: %w", id, err)
		}
	}
	return nil
}
