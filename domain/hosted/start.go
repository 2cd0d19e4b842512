package hosted

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

const (

	// maxDepth is how many times work can be passed on, by handing it over or by assigning a task.
	maxDepth    = 3
	maxOpenRuns = 2000 // for one person
)

// Message is what a person says to an agent.
type Message struct {
	Text string
	Plan bool // only when a conversation starts
	Auto bool // only for the Assistant

	IdempotencyKey string // a key's retry gets the run that its first try started
}

func checkPrompt(text string) (string, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if text == "" {
		return "", domain.InField("prompt", domain.Errorf(domain.CodeInvalid, "Say what the agent is to do."))
	}
	return text, domain.InField("prompt", domain.CheckText("prompt", text, domain.MaxPrompt))
}

func (m Message) levelFor(agent domain.AgentName) domain.Level {
	if m.Auto && agent == domain.Assistant {
		return domain.LevelAutonomous
	}
	return ""
}

// CanChat says why not, if people cannot put the agent to work with words of their own.
func CanChat(w *domain.Workspace, agent domain.AgentName) error {
	if err := CanWork(w, agent); err != nil || w.Agents[agent].InChat {
		return err
	}
	return domain.Errorf(domain.CodeForbidden, "Agent %s is not available in chat.", agent)
}

// Start puts an agent to work for the actor: in a conversation, or for a plain key of theirs.
func (e *Engine) Start(ctx context.Context, actor domain.Actor, agent domain.AgentName, message Message) (Run, error) {
	snapshot, err := e.snapshotFor(ctx, actor)
	if err != nil {
		return Run{}, err
	}
	prompt, err := checkPrompt(message.Text)
	if err := cmp.Or(err, CanChat(snapshot.Workspace, agent)); err != nil {
		return Run{}, err
	}
	run := Run{
		Agent:  agent,
		Person: actor.Person,
		Origin: Origin{Via: domain.ViaChat},
		Plan:   message.Plan,
		Level:  message.levelFor(agent),
	}
	if actor.Key != "" {
		run.Origin = Origin{Via: actor.Via, Source: string(actor.Key)}
	} else if _, inChat := actor.Via.Chat(); inChat {
		run.Source = string(actor.Via) // which has its answers sent there
	}
	if message.IdempotencyKey != "" {
		run.ID = domain.RunID(secret.Hash(string(actor.Key) + "\n" + message.IdempotencyKey)[:26])
	}
	err = e.store.ChangeRuns(ctx, func(tx Tx) error { return e.begin(ctx, tx, snapshot, &run, prompt) })
	if err != nil && message.IdempotencyKey != "" {
		return e.startedBefore(ctx, run, prompt, err)
	}
	return run, err
}

// startedBefore gives the run that has taken this one's ID. If there is none, it failed for another reason.
func (e *Engine) startedBefore(ctx context.Context, run Run, prompt string, failure error) (Run, error) {
	first, err := e.store.Run(ctx, run.ID)
	if err != nil || first.ID == "" {
		return Run{}, failure
	}
	turns, err := e.store.Turns(ctx, run.ID)
	if err == nil &&
		(first.Agent != run.Agent || first.Plan != run.Plan || len(turns) == 0 || turns[0].Text != e.masked(prompt)) {
		return Run{}, domain.Errorf(
			domain.CodeIdempotencyMismatch, "This Idempotency-Key was first used with another body.",
		)
	}
	return first, err
}

// snapshotFor admits a person in a browser, or a plain key.
// An agent's key could otherwise get round its agent's limits.
func (e *Engine) snapshotFor(ctx context.Context, actor domain.Actor) (*policy.Snapshot, error) {
	snapshot, err := e.workspace.For(ctx, actor, domain.RightToLook)
	if err != nil || actor.Key == "" {
		return snapshot, err
	}
	switch key := snapshot.Keys[actor.Key]; {
	case key.Revoked:
		return nil, domain.Errorf(domain.CodeUnauthorized, "This key has been revoked.")
	case key.Kind != domain.KeyCalls || key.Agent != "":
		return nil, domain.Errorf(
			domain.CodeForbidden, "Runs take a plain key: one that calls tools, and is bound to no agent.",
		)
	}
	return snapshot, nil
}

// begin stores a new run with its first turn, and wakes it.
func (e *Engine) begin(ctx context.Context, tx Tx, snapshot *policy.Snapshot, run *Run, prompt string) error {
	if open, err := tx.CountOpenRuns(ctx, run.Person); err != nil {
		return err
	} else if open >= maxOpenRuns {
		return domain.Errorf(
			domain.CodeTooManyWaiting,
			"%s has reached the limit of %d runs that are going or waiting.",
			run.Person,
			maxOpenRuns,
		)
	}
	run.ID = cmp.Or(run.ID, domain.RunID(secret.NewToken()))
	run.Starter = run.Person
	run.Title = cmp.Or(e.masked(run.Title), fmt.Sprintf("%.100s", strings.Join(strings.Fields(e.masked(prompt)), " ")))
	run.Status = Running
	run.StartedAt = e.now()
	run.UpdatedAt = e.now()
	run.DueAt = e.now().Add(wakeAgainAfter)
	run.WorkspaceVersion = snapshot.Version
	run.allow(snapshot.Agents[run.Agent])
	err := e.masking(ctx, tx, run.ID, func(v vault) error {
		run.Input = v.Text(run.Input)
		return tx.InsertRun(ctx, *run)
	})
	if err != nil {
		return err
	}
	return e.setGoing(ctx, tx, *run, "started", prompt)
}

func (e *Engine) setGoing(ctx context.Context, tx Tx, run Run, event, said string) error {
	if said != "" {
		if err := e.addTurn(ctx, tx, run.ID, Turn{At: e.now(), Text: said}); err != nil {
			return err
		}
	}
	if err := tx.Append(ctx, e.entry(run, event)); err != nil {
		return err
	}
	return tx.WakeRun(ctx, run.ID)
}

// HandOver starts the run for a call of agents.delegate. It acts for the same person, with the same taint and profile.
func (e *Engine) HandOver(
	ctx context.Context, snapshot *policy.Snapshot, call gate.Invocation, to domain.AgentName, task string,
) error {
	from := snapshot.Agents[call.Agent]
	prompt, err := checkPrompt(task)
	if err := cmp.Or(err, mayHandTo(from, to), CanWork(snapshot.Workspace, to)); err != nil {
		return err
	}
	return e.store.ChangeRuns(ctx, func(tx Tx) error {
		parent, err := tx.LockRun(ctx, domain.RunID(call.Run))
		if err != nil {
			return err
		}
		if !parent.Status.Open() {
			return domain.Errorf(domain.CodeAlreadyDecided, "The run has been stopped.")
		}
		child := parent.child(domain.RunID(call.ID), to)
		child.HandedBy = from.Name
		child.Depth = parent.Depth + 1
		child.Level = from.Level.OrHigher(parent.Level)
		if child.Depth > maxDepth {
			return errTooDeep
		}
		child.Redoes, err = earlierAttempts(ctx, tx, parent, child)
		if err != nil {
			return err
		}
		return e.begin(ctx, tx, snapshot, &child, prompt)
	})
}

var errTooDeep = domain.Errorf(
	domain.CodeTooLarge, "This work has been passed on %d times, which is the limit.", maxDepth,
)

func mayHandTo(from domain.Agent, to domain.AgentName) error {
	if !slices.Contains(from.HandsTo, to) {
		return domain.Errorf(domain.CodeForbidden, "Agent %s may not hand work to %.200q.", from.Name, to)
	}
	return nil
}

func (r Run) child(id domain.RunID, agent domain.AgentName) Run {
	return Run{
		ID:     id,
		Agent:  agent,
		Person: r.Person,
		Plan:   r.Plan,
		Taint:  r.Taint,
		Origin: Origin{Via: r.Via, Source: r.Source, Parent: r.ID},
	}
}
