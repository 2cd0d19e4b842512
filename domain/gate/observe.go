package gate

import (
	"cmp"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// Observer is told of each call, for traces and counts. It gets no arguments, and no text that could quote them.
type Observer interface {
	// Begin gives the trace as the call is to pass it on.
	Begin(caller domain.Trace) (own domain.Trace, end func(Observed))
}

// Observed is what came of one call.
type Observed struct {
	Agent   domain.AgentName
	Tool    domain.ToolName
	Via     domain.Via
	Call    domain.RequestID // as the log has it
	Verdict string           // empty if it got none
	Reason  domain.Reason
	Class   domain.Class
	Waited  time.Duration // in line, for a signature
	Failure domain.Code
}

type unobserved struct{}

func (unobserved) Begin(caller domain.Trace) (domain.Trace, func(Observed)) {
	return caller, func(Observed) {}
}

// observed goes by the verdict that its caller got, or else by the one that it was sent under.
func (a *attempt) observed(
	snapshot *policy.Snapshot,
	got domain.Verdict,
	held domain.RequestID,
	failure error,
) Observed {
	o := Observed{
		Agent:  a.caller(snapshot).Agent,
		Tool:   a.tool,
		Via:    a.actor.Via,
		Call:   cmp.Or(held, a.awaited, a.id),
		Waited: a.waited,
	}
	if verdict := cmp.Or(got, a.sentUnder); verdict.Reason != "" {
		o.Verdict = verdict.Effect.String()
		o.Reason = verdict.Reason
		o.Class = verdict.Class
	}
	if failure != nil {
		o.Failure = domain.Coded(failure).Code
	}
	return o
}
