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
	done, err := g.turns.take(ctx, a.actor.Key, a.following != "")
	if err != nil {
		return next, err
	}
	defer done()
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
		if next, err = t.record(ctx, a, ruling, taint, earlier); err != nil {
			return err
		}
		return t.taintIf(ctx, a, ruling.Effect == domain.Allow && ruling.Target.Taints())
	})
	return next, err
}

// record logs a new verdict, and holds the call if that is ask.
func (t *txn) record(ctx context.Context, a *attempt, ruling policy.Ruling, taint *domain.Taint, earlier domain.Request) (next step, err error) {
	verdict := recorded{Ruling: ruling, snapshot: t.snapshot, entry: a.entry(t.snapshot, ruling, t.now)}
	if taint != nil {
		verdict.entry.Tainted, verdict.taintedBy = true, taint.Tool
	}
	if ruling.Effect != domain.Ask {
		next.verdict = &verdict
	} else if next.held, err = t.hold(ctx, a, verdict, earlier); err != nil {
		return next, err
	}
	return next, t.Append(ctx, verdict.entry)
}

func (t *txn) taintIf(ctx context.Context, a *attempt, readsOutside bool) error {
	if !readsOutside {
		return nil
	}
	return t.AddTaint(ctx, a.runKey(), domain.Taint{Tool: a.tool, At: t.now})
}

func (t *txn) hold(ctx context.Context, a *attempt, verdict recorded, earlier domain.Request) (*domain.Request, error) {
	caller, tool := a.caller(t.snapshot), verdict.Target
	request := domain.Request{
		ID: a.id, Kind: domain.KindCall, Status: domain.StatusPending,
		Caller: caller, Via: a.actor.Via, Run: a.Run, TaintedBy: verdict.taintedBy,
		Tool: a.tool, DefinedAs: tool.Alias.Name, Module: tool.Module.Name, Class: verdict.Class, Money: tool.Money(), CallerRun: !tool.Relayed(),
		Args: a.Args, Note: a.Note, Grounds: verdict.Grounds,
		Digest: digest(a.id, caller, a.fingerprint), Fingerprint: a.fingerprint,
		CreatedAt: t.now, ExpiresAt: t.now.Add(time.Duration(t.snapshot.Settings.RequestTTL)),
		LastRanAt: lastRan(earlier), TwoSignatures: verdict.TwoSignatures,
	}
	if a.hosted != nil {
		request.HandedBy = a.hosted.HandedBy
	}
	return &request, t.file(ctx, request)
}

// file stores a request, within the limit. A hosted run pauses at its first turn that asks, and so needs none.
func (t *txn) file(ctx context.Context, r domain.Request) error {
	if _, hosted := r.HostedIn(); hosted && r.Kind != domain.KindDraft {
		return t.InsertRequest(ctx, r)
	}
	waiting, err := t.CountWaiting(ctx, Filter{Key: r.Key, Query: Query{Match: Match{For: r.Person}}, Drafts: r.Kind == domain.KindDraft, Now: t.now})
	if err != nil {
		return err
	}
	if waiting.All >= maxWaitingPerKey {
		return domain.Errorf(domain.CodeTooManyWaiting, "This caller has reached the limit of 1,000 waiting requests. Cancel some, or wait for decisions.")
	}
	return t.InsertRequest(ctx, r)
}

func lastRan(earlier domain.Request) time.Time {
	switch earlier.Status {
	case domain.StatusDone, domain.StatusFailed, domain.StatusUnknown:
		return earlier.Outcome.At
	default:
		return earlier.LastRanAt
	}
}
