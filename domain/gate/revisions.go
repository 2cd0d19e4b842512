package gate

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// This file brings open requests in line with a change, in the transaction that makes the change.
// Cards and signatures work everything out anew, so a request that is missed here is still safe.

// CancelRetired cancels the open requests that name something which the workspace has just retired.
func CancelRetired(ctx context.Context, tx Tx, w *domain.Workspace, retired []domain.Ref, by domain.Actor) error {
	if len(retired) == 0 {
		return nil
	}
	open, err := tx.LockOpenNaming(ctx, retired)
	if err != nil {
		return err
	}
	t := &txn{Tx: tx, now: time.Now().UTC().Truncate(time.Microsecond)}
	for _, r := range open {
		why, isRetired := whyRetired(w, r)
		if !isRetired || !r.AsOf(t.now).Status.Open() || !nothingIsOut(r) {
			continue
		}
		if err := t.cancel(ctx, r, by, why); err != nil {
			return fmt.Errorf("cancel request %s: %w", r.ID, err)
		}
	}
	return nil
}

// Reroute gives waiting calls the demands, the payments and the mark of money that they have now, for lists to go by.
func Reroute(ctx context.Context, tx Tx, snapshot *policy.Snapshot) error {
	const atOnce = 100 // each may be a megabyte
	var after int64
	for {
		waiting, err := tx.LockWaitingCalls(ctx, after, atOnce)
		if err != nil || len(waiting) == 0 {
			return err
		}
		for _, r := range waiting {
			if err := reroute(ctx, tx, snapshot, r); err != nil {
				return fmt.Errorf("reroute request %s: %w", r.ID, err)
			}
			after = r.Seq
		}
	}
}

func reroute(ctx context.Context, tx Tx, snapshot *policy.Snapshot, r domain.Request) error {
	current := checkRelease(snapshot, r, time.Now()).request
	if reflect.DeepEqual(current.Demands, r.Demands) && current.Payment == r.Payment && current.Money == r.Money {
		return nil
	}
	return update(ctx, tx, current, domain.SignersChanged)
}

// WithdrawSignatures takes a person's signatures off the requests that still wait.
// It may wait for their locks: only Always holds one while it waits for the workspace, and never beside a signature.
func WithdrawSignatures(ctx context.Context, tx Tx, person domain.Email) error {
	signed, err := tx.LockSignedBy(ctx, person)
	if err != nil {
		return err
	}
	for _, r := range signed {
		r.Earlier = slices.DeleteFunc(r.Earlier, func(signature domain.Decision) bool { return signature.By == person })
		if err := update(ctx, tx, r, domain.SignersChanged); err != nil {
			return fmt.Errorf("withdraw a signature from request %s: %w", r.ID, err)
		}
	}
	return nil
}
