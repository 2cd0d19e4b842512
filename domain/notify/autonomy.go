package notify

import (
	"context"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// This file tells those who set how far an agent may go that they have something to do.

// scheduleEndOfWatch leaves a day to add rules in, or of a short watch its last quarter.
func (t teller) scheduleEndOfWatch(ctx context.Context, name domain.AgentName) error {
	agent := t.snapshot.Agents[name]
	if !agent.WatchedAt(t.now) {
		return nil
	}
	ahead := min(24*time.Hour, agent.WatchUntil.Sub(t.now)/4)
	return t.Schedule(ctx, domain.Event{Kind: watchEnds, Subject: string(name)}, agent.WatchUntil.Add(-ahead))
}

func (t teller) tellOfEndOfWatch(ctx context.Context, name domain.AgentName) error {
	if !t.snapshot.Agents[name].WatchedAt(t.now) {
		return nil
	}
	for _, person := range t.snapshot.People {
		modules := t.snapshot.Agents[name].Modules
		if !person.Has(domain.RightToRules) || len(modules) > 0 && !slices.ContainsFunc(modules, person.Uses) {
			continue
		}
		if err := t.add(ctx, Notice{Person: person.Email, Kind: WatchEnding, Subject: string(name)}); err != nil {
			return err
		}
	}
	return nil
}

// tellOfFailedCheck tells those who may take back what allows a refused spot check, once an hour at most.
func (t teller) tellOfFailedCheck(ctx context.Context, r domain.Request) error {
	back, found := t.snapshot.TakeBackOf(policy.CallOf(r, t.now))
	if !found {
		return nil
	}
	for _, person := range t.snapshot.People {
		if back.WhyNot(t.snapshot.Workspace, person) != nil || !person.Uses(r.Tool.Module()) {
			continue
		}
		notice := Notice{
			Person:   person.Email,
			Kind:     FailedCheck,
			Subject:  back.Mark(),
			Requests: []domain.RequestID{r.ID},
		}
		told, err := t.HasHad(ctx, notice, t.now.Add(-time.Hour))
		if err == nil && !told {
			err = t.add(ctx, notice)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
