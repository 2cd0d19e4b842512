package gate

import (
	"context"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// Explain gives the verdict that a call would get, with every step. It records and runs nothing.
func (g *Gate) Explain(ctx context.Context, actor domain.Actor, call Call) (policy.Ruling, error) {
	a, err := newAttempt(actor, call)
	if err != nil {
		return policy.Ruling{}, err
	}
	if err := g.discover(ctx, a); err != nil {
		return policy.Ruling{}, err
	}
	snapshot, err := g.snapshotFor(ctx, actor)
	if err != nil {
		return policy.Ruling{}, err
	}
	now := g.now()
	taint, err := g.store.TaintOf(ctx, a.runKey(), now)
	if err != nil {
		return policy.Ruling{}, err
	}
	ruling := a.judge(snapshot, taint, now)
	return ruling, a.check(snapshot, ruling)
}

// Try is Explain for a call that someone who makes rules has made up, for any caller. A key brings its own person and agent.
func (g *Gate) Try(ctx context.Context, actor domain.Actor, caller domain.Caller, call Call, tainted bool) (policy.Ruling, error) {
	s, err := g.standing(ctx, actor)
	if err != nil {
		return policy.Ruling{}, err
	}
	if err := s.person.May(domain.RightToRules); err != nil {
		return policy.Ruling{}, err
	}
	a, err := newAttempt(actor, call)
	if err != nil {
		return policy.Ruling{}, err
	}
	if key, found := s.snapshot.Keys[caller.Key]; found {
		caller = callerOf(key)
	}
	run := policy.Run{Plan: call.Plan}
	if tainted {
		run.Taint = &domain.Taint{Tool: "another tool", At: g.now()}
	}
	ruling := s.snapshot.Judge(policy.Call{Caller: caller, Tool: a.tool, Args: a.args, Run: run, At: g.now()})
	return ruling, a.check(s.snapshot, ruling)
}

// Offered lists the connectors' tools that a calling key can reach.
func (g *Gate) Offered(ctx context.Context, actor domain.Actor) ([]policy.Target, error) {
	snapshot, err := g.snapshotFor(ctx, actor)
	if err != nil {
		return nil, err
	}
	g.connectors.Ready(ctx, snapshot.Workspace)
	if snapshot, err = g.snapshotFor(ctx, actor); err != nil {
		return nil, err
	}
	return OfferedIn(snapshot, actor), nil
}

// OfferedIn is Offered for a snapshot at hand.
func OfferedIn(snapshot *policy.Snapshot, actor domain.Actor) []policy.Target {
	if mayCall(snapshot, actor) != nil {
		return nil
	}
	var served []policy.Target
	for _, target := range snapshot.Offered(callerOf(snapshot.Keys[actor.Key]), policy.Run{}) {
		if target.Served() {
			served = append(served, target)
		}
	}
	return served
}
