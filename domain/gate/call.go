package gate

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// Answer is what a caller gets for a call.
type Answer struct {
	domain.Verdict
	Result json.RawMessage `json:"result,omitempty"` // the MCP result, if Countersign ran the tool
	RanAt  time.Time       `json:"ran_at,omitzero"`  // when a signed call ran
	Stored bool            `json:"-"`                // it ran before this repeat came
	Held   *Card           `json:"-"`                // the request, while the verdict is ask
}

// recorded is an allow or a deny that is in the log, with the workspace that it was made from.
// It is the only thing, beside a claimed request, from which a tool gets run.
type recorded struct {
	policy.Ruling
	snapshot  *policy.Snapshot
	entry     domain.Entry
	taintedBy domain.ToolName // known only to settle
}

// Call gives a call its verdict, records it, and acts on it.
func (g *Gate) Call(ctx context.Context, actor domain.Actor, call Call) (Answer, error) {
	a, err := newAttempt(actor, call)
	if err != nil {
		return Answer{}, err
	}
	if call.IdempotencyKey != "" {
		return g.answerOnce(ctx, a)
	}
	return g.answer(ctx, a, g.act)
}

// An action carries out a recorded verdict.
type action func(context.Context, *attempt, recorded) (Answer, error)

func (g *Gate) answer(ctx context.Context, a *attempt, act action) (answer Answer, err error) {
	if a.Wait == 0 {
		return g.answerNow(ctx, a, act)
	}
	for leave := time.Now().Add(a.Wait); ; {
		aside(func() { answer, err = g.answerNow(ctx, a, act) })
		if err != nil || answer.Held == nil || !time.Now().Before(leave) {
			return answer, err
		}
		held, err := g.await(ctx, answer.Held.ID, time.Until(leave))
		if err != nil {
			return Answer{}, err
		}
		if inProgress(held) {
			return g.heldAnswer(a, held), nil
		}
		a.following = held.ID
	}
}

func (g *Gate) answerNow(ctx context.Context, a *attempt, act action) (Answer, error) {
	if a.following == "" {
		if verdict, stands, err := g.recordFromMemory(ctx, a); err != nil {
			return Answer{}, err
		} else if stands {
			return act(ctx, a, verdict)
		}
		if err := g.discover(ctx, a); err != nil {
			return Answer{}, err
		}
	}
	switch step, err := g.settle(ctx, a); {
	case err != nil:
		return Answer{}, err
	case step.verdict != nil:
		return act(ctx, a, *step.verdict)
	case step.held != nil:
		return g.heldAnswer(a, *step.held), nil
	default:
		return step.answer, step.failure
	}
}

// recordFromMemory is the hot path: one write, shared with other callers, which also checks what the
// verdict assumed. Whatever it cannot finish, an ask or an error included, is left to settle.
func (g *Gate) recordFromMemory(ctx context.Context, a *attempt) (verdict recorded, stands bool, err error) {
	snapshot, now := g.snapshots.Cached(), g.now()
	ruling := a.judge(snapshot, nil, now)
	// A built-in tool must be told of the run's taint.
	if ruling.Effect == domain.Ask || ruling.Target.Module.BuiltIn || mayCall(snapshot, a.actor) != nil || a.check(snapshot, ruling) != nil {
		return recorded{}, false, nil //nolint:nilerr // settle finds the error again, in the latest workspace
	}
	entry, allowed := a.entry(snapshot, ruling, now), ruling.Effect == domain.Allow
	stands, err = g.store.Record(ctx, Assumed{
		Entry: entry, Version: snapshot.Version, Fingerprint: a.fingerprint,
		IfUntainted: allowed && entry.Agent != "" && ruling.Class != domain.ClassRead,
		Taints:      allowed && ruling.Target.Taints(),
	})
	return recorded{Ruling: ruling, snapshot: snapshot, entry: entry}, stands, err
}

// discover asks a connector for its tools if the call names one that we have not seen, so that
// a connector works from the moment that it is attached.
func (g *Gate) discover(ctx context.Context, a *attempt) error {
	if known := policy.Resolve(g.snapshots.Cached().Workspace, a.tool); known.Served() || known.Confirmed && !known.Relayed() {
		return nil
	}
	snapshot, err := g.snapshotFor(ctx, a.actor)
	if err != nil {
		return err
	}
	if target := policy.Resolve(snapshot.Workspace, a.tool); target.Module.IsConnector() && target.Available() && !target.Served() {
		if err := g.connectors.Refresh(ctx, snapshot.Workspace, target.Module.Name); err != nil {
			a.unreachable = domain.Errorf(domain.CodeUpstreamFailed, "Connector %s cannot be reached, so the call was not sent: %v.", target.Module.Name, err)
		}
	}
	return nil
}

func (g *Gate) act(ctx context.Context, a *attempt, verdict recorded) (Answer, error) {
	if !verdict.runsHere() {
		return Answer{Verdict: verdict.Verdict}, nil
	}
	g.busy.RLock()
	defer g.busy.RUnlock()
	return verdict.answer(g.relayAllowed(ctx, a, verdict))
}

func (v recorded) runsHere() bool { return v.Effect == domain.Allow && v.Target.Relayed() }

func (v recorded) answer(reply Reply) (Answer, error) {
	switch {
	case reply.Status == domain.StatusUnknown: // an allowed call leaves no request behind to answer a repeat
		return Answer{}, domain.Errorf(domain.CodeOutcomeUnknown, "%s It may or may not have run. Check before you repeat it: "+
			"it needs no signature, so a repeat runs again, unless both carry the same Idempotency-Key.", reply.Message)
	case reply.Result == nil:
		return Answer{}, failure(reply.Status, reply.Message, reply.Complaint)
	}
	return Answer{Verdict: v.Verdict, Result: reply.Result}, nil
}

func (g *Gate) relayAllowed(ctx context.Context, a *attempt, verdict recorded) Reply {
	// A caller who hangs up must not turn a known outcome into an unknown one.
	ctx = context.WithoutCancel(ctx)
	reply := g.send(ctx, verdict.snapshot, Invocation{
		ID: a.id, Caller: a.caller(verdict.snapshot), Via: a.actor.Via, Run: a.Run, Tool: a.tool, Args: a.Args, TaintedBy: verdict.taintedBy, Report: a.Report,
	})
	if reply.Taint != "" && a.hosted == nil && g.store.AddTaint(ctx, a.runKey(), domain.Taint{Tool: reply.Taint, At: g.now()}) != nil {
		reply = Reply{Status: domain.StatusFailed, Message: "The answer is outside content, and is held back because that could not be recorded."}
	}
	outcome := verdict.entry
	outcome.At, outcome.Kind, outcome.Event = g.now(), domain.EntryOutcome, string(reply.Status)
	outcome.Message, outcome.Rule, outcome.Args = domain.Storable(reply.Message), "", nil
	g.store.AppendSoon(outcome)
	return reply
}

// send is the one place where a tool is run.
func (g *Gate) send(ctx context.Context, snapshot *policy.Snapshot, call Invocation) Reply {
	if snapshot.Modules[call.Tool.Module()].BuiltIn {
		return g.builtIns.Run(ctx, snapshot, call)
	}
	reply := g.connectors.Run(ctx, snapshot.Workspace, call)
	if reply.Status == domain.StatusUnknown {
		slog.WarnContext(ctx, "a call's outcome is unknown", "tool", call.Tool, "why", reply.Message)
	}
	return reply
}

// failure is the error for a call that was let through and has no result.
func failure(status domain.Status, message, complaint string) *domain.Error {
	if status == domain.StatusUnknown {
		return domain.Errorf(domain.CodeOutcomeUnknown, "%s It may or may not have run, and Countersign will not send it again.", message)
	}
	if complaint != "" {
		message += " It said: " + complaint
	}
	return domain.Errorf(domain.CodeUpstreamFailed, "%s", message)
}

func (g *Gate) heldAnswer(a *attempt, r domain.Request) Answer {
	answer := Answer{
		Verdict: domain.Verdict{Effect: domain.Ask, Ground: r.Grounds[0], Class: r.Class},
		Held:    new(standingOf(g.snapshots.Cached(), a.actor).card(r, g.now())),
	}
	if r.Running() {
		answer.Message = "It is signed, and has not finished yet."
	}
	return answer
}
