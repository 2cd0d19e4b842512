package gate

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

const maxWaitingPerKey = 1000

// step is what an attempt does next. One of its parts is set.
type step struct {
	verdict *recorded       // act on it
	held    *domain.Request // wait for it
	answer  Answer          // leave with what became of an earlier request,
	failure error           // or with why there is nothing to leave with
}

// settle takes an attempt one step on, in one transaction: an earlier request answers
// it, or it gets a new verdict.
func (g *Gate) settle(ctx context.Context, a *attempt) (next step, err error) {
	err = g.transact(ctx, func(t *txn) error {
		earlier, err := t.lockEarlier(ctx, a, g.now())
		if err != nil {
			return err
		}
		if err := mayCall(t.snapshot, a.actor); err != nil {
			return err
		}
		taint, err := t.TaintOf(ctx, a.runKey(), t.now)
		if err != nil {
			return err
		}
		ruling := a.judge(t.snapshot, taint, t.now)

		var answered bool
		if next, answered, err = t.repeat(ctx, a, earlier, ruling); answered || err != nil {
			return err
		}
		if err := a.check(t.snapshot, ruling); err != nil {
			return err
		}
		entry := a.entry(t.snapshot, ruling.Verdict, t.now)
		entry.Tainted = taint != nil
		if ruling.Effect == domain.Ask {
			next.held, err = t.hold(ctx, a, ruling, earlier)
		} else {
			next.verdict = &recorded{ruling, t.snapshot, entry}
			err = t.taintIf(ctx, a, ruling.Effect == domain.Allow && ruling.Target.Taints())
		}
		if err != nil {
			return err
		}
		return t.Append(ctx, entry)
	})
	return next, err
}

func (t *txn) taintIf(ctx context.Context, a *attempt, readsOutside bool) error {
	if !readsOutside {
		return nil
	}
	return t.AddTaint(ctx, a.runKey(), domain.Taint{Tool: a.tool, At: t.now})
}

func (t *txn) hold(ctx context.Context, a *attempt, ruling policy.Ruling, earlier domain.Request) (*domain.Request, error) {
	waiting, err := t.CountWaiting(ctx, Filter{Key: a.actor.Key, Now: t.now})
	if err != nil {
		return nil, err
	}
	if waiting.All >= maxWaitingPerKey {
		return nil, domain.Errorf(domain.CodeTooManyWaiting, "This key has reached the limit of 1,000 waiting requests. Cancel some, or wait for decisions.")
	}
	caller := callerOf(t.snapshot.Keys[a.actor.Key])
	request := domain.Request{
		ID: a.id, Status: domain.StatusPending,
		Caller: caller, Via: a.actor.Via, Run: a.Run,
		Tool: a.tool, Module: ruling.Target.Module.Name, Class: ruling.Class,
		Money: ruling.Target.Money(), CallerRun: !ruling.Target.Relayed(),
		Args: a.Args, Note: a.Note, Grounds: ruling.Grounds,
		Digest: digest(a.id, caller, a.fingerprint), Fingerprint: a.fingerprint,
		CreatedAt: t.now, ExpiresAt: t.now.Add(time.Duration(t.snapshot.Settings.RequestTTL)),
		LastRanAt: lastRan(earlier),
	}
	return &request, t.InsertRequest(ctx, request)
}

func lastRan(earlier domain.Request) time.Time {
	switch earlier.Status {
	case domain.StatusDone, domain.StatusFailed, domain.StatusUnknown:
		return earlier.Outcome.At
	default:
		return earlier.LastRanAt
	}
}
