package hosted

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

// Work that is started again must not silently do again what it has done. This file finds what that is.

const (
	maxEffectsTold = 50
	maxArgsTold    = 500 // characters
	effectsOpening = "An earlier attempt at this work has already made these calls. Do not make them again unless you mean them to happen twice."
)

// Effect is a call that has changed something, or may have.
type Effect struct {
	Tool    domain.ToolName
	Args    string // empty for someone who may not read its run
	At      time.Time
	Certain bool // it is known to have run

	run Run
}

// effectOf reports whether a call is one. A hand-over is none by itself: the run that it starts has its own.
func effectOf(run Run, call Call) (Effect, bool) {
	effect := Effect{
		Tool:    call.Tool,
		Args:    call.Args,
		At:      call.AnsweredAt,
		Certain: call.Result.Status == domain.StatusDone,
		run:     run,
	}
	if call.Ruled.At.IsZero() || call.Ruled.Effect == domain.Deny || call.Ruled.Class == domain.ClassRead ||
		call.Handed() != "" {
		return effect, false
	}
	if call.Result.Status == "" {
		effect.At = call.Ruled.At
		return effect, call.Ruled.Effect == domain.Allow
	}
	return effect, effect.Certain || call.Result.Status == domain.StatusUnknown
}

// effectsOf lists what some runs and all that worked for them have done, oldest first.
func (e *Engine) effectsOf(ctx context.Context, ids ...domain.RunID) (effects []Effect, err error) {
	for ids = slices.Clone(ids); len(ids) > 0; ids = ids[1:] {
		run, err := e.store.Run(ctx, ids[0])
		if err != nil {
			return nil, err
		}
		own, err := e.ownEffects(ctx, run)
		if err != nil {
			return nil, err
		}
		children, err := e.store.Runs(ctx, Filter{Parent: ids[0], Limit: maxOpenRuns})
		if err != nil {
			return nil, err
		}
		for _, child := range children {
			ids = append(ids, child.ID)
		}
		effects = append(effects, own...)
	}
	slices.SortStableFunc(effects, func(a, b Effect) int { return a.At.Compare(b.At) })
	return effects, nil
}

func (e *Engine) ownEffects(ctx context.Context, run Run) (effects []Effect, err error) {
	turns, err := e.store.Turns(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	for _, turn := range turns {
		for _, call := range turn.Calls {
			// A run that was stopped may not have heard yet what came of a call that was signed.
			if call.Result.Status == "" && call.Ruled.Request != "" {
				call.Result.Status, call.AnsweredAt, err = e.gate.OutcomeSoFar(ctx, call.Ruled.Request)
				if err != nil {
					return nil, err
				}
			}
			if effect, is := effectOf(run, call); is {
				effects = append(effects, effect)
			}
		}
	}
	return effects, nil
}

// AlreadyRan lists what a run, those that worked for it and earlier attempts at the same work have done,
// as the actor may see it.
func (e *Engine) AlreadyRan(ctx context.Context, actor domain.Actor, id domain.RunID) ([]Effect, error) {
	snapshot, err := e.snapshotFor(ctx, actor)
	if err != nil || id == "" {
		return nil, err
	}
	run, err := e.store.Run(ctx, id)
	if err != nil {
		return nil, err
	}
	effects, err := e.effectsOf(ctx, append(run.Redoes, id)...)
	return asSeenBy(snapshot.People[actor.Person], effects), err
}

func asSeenBy(person domain.Person, effects []Effect) []Effect {
	for i, effect := range effects {
		if !effect.run.ReadableBy(person) || !person.Role.AtLeast(domain.RoleMember) ||
			!person.Uses(effect.Tool.Module()) {
			effects[i].Args = ""
		}
	}
	return effects
}

// earlierAttempts gives the runs whose work a new child of this run may be doing again.
func earlierAttempts(ctx context.Context, tx Tx, parent, child Run) ([]domain.RunID, error) {
	siblings, err := tx.Runs(ctx, Filter{Parent: parent.ID, Limit: maxOpenRuns})
	attempts := slices.Clone(parent.Redoes)
	for _, sibling := range siblings {
		sameWork := !parent.IsPipeline() || sibling.Title == child.Title // which names the step
		if sameWork && !sibling.Status.Open() && sibling.Status != Done {
			attempts = append(attempts, sibling.ID)
		}
	}
	return attempts, err
}

// tellEffects words effects for a model. Arguments from a tainted run are outside content, so it gives that taint too.
func tellEffects(effects []Effect) (text string, taint domain.ToolName) {
	if len(effects) == 0 {
		return "", ""
	}
	lines := []string{effectsOpening}
	if left := len(effects) - maxEffectsTold; left > 0 {
		lines = append(lines, fmt.Sprintf("- %d earlier calls, which are not listed", left))
		effects = effects[left:]
	}
	for _, effect := range effects {
		outcome := "ran"
		if !effect.Certain {
			outcome = "may have run"
		}
		args := domain.Cut(canonical(effect.Args), maxArgsTold, "…")
		lines = append(
			lines,
			fmt.Sprintf("- %s %s: %s at %s", effect.Tool.Published(), args, outcome, domain.Moment(effect.At)),
		)
		if effect.Args != "" && effect.run.Taint.Tool != "" {
			taint = effect.run.Taint.Tool
		}
	}
	return strings.Join(lines, "\n"), taint
}

// withoutEffects leaves out of a hand-over's result what is meant for the model. Pages list the effects themselves.
func withoutEffects(result string) string {
	text, _, _ := strings.Cut(result, "\n\n"+effectsOpening)
	return text
}

// lastRan is when an earlier attempt, or a run that this one handed work to, last made the same call.
func (w *worker) lastRan(ctx context.Context, turns []Turn, call Call) (at time.Time, err error) {
	related := slices.Clone(w.Redoes)
	for _, turn := range turns {
		for _, earlier := range turn.Calls {
			if earlier.Handed() != "" && earlier.Result.Status != "" {
				related = append(related, earlier.Handed())
			}
		}
	}
	effects, err := w.effectsOf(ctx, related...)
	for _, effect := range effects {
		if effect.Tool == call.Tool && canonical(effect.Args) == canonical(call.Args) {
			at = effect.At
		}
	}
	return at, err
}

// canonical is the same for arguments that differ only in order and spacing.
func canonical(args string) string {
	parsed, err := exact.Parse([]byte(args))
	if err != nil {
		return args
	}
	return parsed.Canonical()
}
