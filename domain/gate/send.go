package gate

import (
	"context"
	"log/slog"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/mask"
	"github.com/countersign/countersign/domain/policy"
)

// This file takes a call that may run to its server, and its reply back.

// deadline is when the outcome of an allowed call is due.
func (v recorded) deadline() time.Time { return deadline(v.entry.At, v.Target.Module) }

func (g *Gate) sendAllowed(ctx context.Context, a *attempt, verdict recorded) Reply {
	a.sentUnder = verdict.Verdict
	// A caller who hangs up must not turn a known outcome into an unknown one.
	ctx = context.WithoutCancel(ctx)
	return g.awaitAllowed(ctx, a, verdict, g.startCall(ctx, verdict.snapshot, verdict.deadline(), Invocation{
		ID:         a.id,
		Caller:     a.caller(verdict.snapshot),
		Via:        a.actor.Via,
		Run:        a.Run,
		Tool:       a.tool,
		Args:       a.Args,
		MaskedArgs: a.stored,
		TaintedBy:  verdict.taintedBy,
		Report:     a.Report,
		Trace:      a.Trace,
		CanAnswer:  a.CanAnswer,
		Answering:  a.answering,
	}))
}

// awaitAllowed waits for what an allowed call's server says next, and logs it.
func (g *Gate) awaitAllowed(ctx context.Context, a *attempt, verdict recorded, out *callOut) Reply {
	reply := out.next()
	if reply.Question != nil {
		err := g.askCaller(ctx, a, verdict, out, *reply.Question)
		if err == nil {
			return reply
		}
		slog.ErrorContext(ctx, "cannot keep a server's question", "error", err)
		reply = out.cancel(*reply.Question)
	}
	if reply.Taint != "" && a.hosted == nil {
		if err := g.store.AddTaint(ctx, a.runKey(), domain.Taint{Tool: reply.Taint, At: g.now()}); err != nil {
			reply = Reply{
				Status:  domain.StatusFailed,
				Message: "The answer is outside content, and is held back because that could not be recorded.",
			}
		}
	}
	g.store.AppendSoon(verdict.outcome(g.now(), string(reply.Status), a.secrets.Text(reply.Message)))
	return reply
}

func (v recorded) outcome(at time.Time, event, message string) domain.Entry {
	outcome := v.entry
	outcome.At = at
	outcome.Kind = domain.EntryOutcome
	outcome.Event = event
	outcome.Message = domain.Storable(message)
	outcome.Rule = ""
	outcome.Args = nil
	outcome.Before = nil
	return outcome
}

// send is the one place where a tool is run. Past its deadline a call counts as unknown, and people may
// have it made again, so a replica that has stalled until then must not send it.
func (g *Gate) send(ctx context.Context, snapshot *policy.Snapshot, deadline time.Time, call Invocation) Reply {
	call.TooLate = func() bool { return !g.now().Before(deadline.Add(-sendMargin)) }
	if call.TooLate() {
		return NotSentInTime()
	}
	module := snapshot.Modules[call.Tool.Module()]
	if report := call.Report; report != nil && len(module.Private.Answers) > 0 {
		call.Report = func(p Progress) { report(Progress{Done: p.Done, Total: p.Total}) }
	}
	var reply Reply
	switch {
	case module.BuiltIn:
		return g.builtIns.Run(ctx, snapshot, call)
	case module.IsAPI():
		reply = g.apis.Run(ctx, snapshot.Workspace, call)
	default:
		reply = g.connectors.Run(ctx, snapshot.Workspace, call)
	}
	if reply.Status == domain.StatusUnknown {
		slog.WarnContext(
			ctx,
			"a call's outcome is unknown",
			"tool",
			call.Tool,
			"why",
			mask.NewSet(snapshot.Secrets).Text(reply.Message),
		)
	}
	return withoutPrivate(snapshot.Secrets, module, reply)
}

func (v recorded) answerWith(reply Reply, asked *OpenQuestion) (Answer, error) {
	switch {
	case reply.Question != nil:
		return Answer{Verdict: v.Verdict, Question: asked}, nil
	case reply.Status == domain.StatusUnknown: // an allowed call leaves no request behind to answer a repeat
		return Answer{}, domain.Errorf(
			domain.CodeOutcomeUnknown,
			"%s It may or may not have run. Check before you repeat it: "+
				"it needs no signature, so a repeat runs again, unless both carry the same Idempotency-Key.",
			reply.Message,
		)
	case reply.Result == nil:
		failed := failure(reply.Status, reply.Message, reply.Complaint)
		failed.Upstream = reply.ErrorCode
		return Answer{}, failed
	}
	return Answer{Verdict: v.Verdict, Result: reply.Result}, nil
}

// failure is the error for a call that was let through and has no result.
func failure(status domain.Status, message, complaint string) *domain.Error {
	if status == domain.StatusUnknown {
		return domain.Errorf(
			domain.CodeOutcomeUnknown,
			"%s It may or may not have run, and Countersign will not send it again.",
			message,
		)
	}
	if complaint != "" {
		message += " It said: " + complaint
	}
	return domain.Errorf(domain.CodeUpstreamFailed, "%s", message)
}
