package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// Explain gives the verdict that a call would get, with every step. It records and runs nothing.
func (g *Gate) Explain(ctx context.Context, actor domain.Actor, call Call) (policy.Ruling, error) {
	a, err := newAttempt(g.snapshots.Cached(), actor, call)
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
	if err := g.fillInRun(ctx, a, false); err != nil {
		return policy.Ruling{}, err
	}
	now := g.now()
	taint, err := g.store.TaintOf(ctx, a.runKey(), now)
	if err != nil {
		return policy.Ruling{}, err
	}
	ruling, err := judgeInRun(ctx, g.store, snapshot, a, taint, now)
	if err != nil {
		return policy.Ruling{}, err
	}
	return ruling, a.validate(snapshot, ruling)
}

// Try is Explain for a call that someone who makes rules has made up, for any caller.
// A key brings its own person and agent.
func (g *Gate) Try(
	ctx context.Context, actor domain.Actor, caller domain.Caller, call Call, tainted bool,
) (policy.Ruling, error) {
	s, err := g.permissions(ctx, actor)
	if err != nil {
		return policy.Ruling{}, err
	}
	if err := s.person.May(domain.RightToRules); err != nil {
		return policy.Ruling{}, err
	}
	a, err := newAttempt(g.snapshots.Cached(), actor, call)
	if err != nil {
		return policy.Ruling{}, err
	}
	a.Project = cmp.Or(a.Project, a.Cwd)
	if key, found := s.snapshot.Keys[caller.Key]; found {
		caller = callerOf(key)
	}
	run := policy.Run{Plan: call.Plan}
	if tainted {
		run.Taint = &domain.Taint{Tool: "another tool", At: g.now()}
	}
	ruling := s.snapshot.Judge(
		policy.Call{Caller: caller, Tool: a.tool, Args: a.args, Surroundings: a.Surroundings, Run: run, At: g.now()},
	)
	return ruling, a.validate(s.snapshot, ruling)
}

// Offered is OfferedTo for a calling key.
func (g *Gate) Offered(ctx context.Context, actor domain.Actor) ([]policy.Target, error) {
	if _, err := g.snapshotFor(ctx, actor); err != nil {
		return nil, err
	}
	snapshot, err := g.snapshotWithTools(ctx)
	if err != nil {
		return nil, err
	}
	if err := mayCall(snapshot, actor); err != nil { // it may have been revoked during the wait
		return nil, err
	}
	return onlyCallable(snapshot.Offered(callerOf(snapshot.Keys[actor.Key]), policy.Run{})), nil
}

// OfferedTo lists the tools that a caller can reach, and that Countersign runs.
func (g *Gate) OfferedTo(ctx context.Context, caller domain.Caller, profile policy.Run) ([]policy.Target, error) {
	snapshot, err := g.snapshotWithTools(ctx)
	if err != nil {
		return nil, err
	}
	return onlyCallable(snapshot.Offered(caller, profile)), nil
}

// snapshotWithTools waits for connectors that have not listed their tools yet.
func (g *Gate) snapshotWithTools(ctx context.Context) (*policy.Snapshot, error) {
	snapshot, err := g.snapshots.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	g.connectors.Ready(ctx, snapshot.Workspace)
	return g.snapshots.Fresh(ctx)
}

func onlyCallable(tools []policy.Target) []policy.Target {
	return slices.DeleteFunc(tools, func(tool policy.Target) bool { return !tool.Callable() })
}
