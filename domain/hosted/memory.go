package hosted

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
)

const maxMemories = 500 // of one agent's, for one person

// Memory is a fact that an agent keeps for one person.
type Memory struct {
	ID        int64
	Agent     domain.AgentName
	Person    domain.Email
	Fact      string
	TaintedBy domain.ToolName
	At        time.Time
}

// Memories lists what agents keep for the actor, newest first.
func (e *Engine) Memories(ctx context.Context, actor domain.Actor) ([]Memory, error) {
	return e.store.Memories(ctx, actor.Person)
}

// Forget deletes some of them.
func (e *Engine) Forget(ctx context.Context, actor domain.Actor, ids []int64) error {
	return e.store.DeleteMemories(ctx, actor.Person, ids)
}

// Recall lists what the calling agent keeps for its person, with any of the query's words if it has some.
func (e *Engine) Recall(ctx context.Context, caller domain.Caller, query string) ([]Memory, error) {
	memories, err := e.store.Memories(ctx, caller.Person)
	words := strings.Fields(exact.Fold(query))
	return slices.DeleteFunc(memories, func(memory Memory) bool {
		found := slices.ContainsFunc(
			words, func(word string) bool { return strings.Contains(exact.Fold(memory.Fact), word) },
		)
		return memory.Agent != caller.Agent || len(words) > 0 && !found
	}), err
}

// Remember keeps a fact, with the taint of the run that it comes from.
func (e *Engine) Remember(ctx context.Context, call gate.Invocation, fact string) error {
	kept, err := e.Recall(ctx, call.Caller, "")
	if err != nil {
		return err
	}
	if len(kept) >= maxMemories {
		return domain.Errorf(
			domain.CodeTooLarge,
			"The memory is full, with %d facts. Its person can delete some.",
			maxMemories,
		)
	}
	return e.store.AddMemory(
		ctx,
		Memory{
			Agent:     call.Agent,
			Person:    call.Person,
			Fact:      domain.Storable(fact),
			TaintedBy: call.TaintedBy,
			At:        e.now(),
		},
	)
}
