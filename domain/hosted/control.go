package hosted

import (
	"context"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// Stop ends a run with those that it waits for, and cancels their waiting cards.
func (e *Engine) Stop(ctx context.Context, actor domain.Actor, id domain.RunID) error {
	if _, err := e.Run(ctx, actor, id); err != nil {
		return err
	}
	why := e.workspace.Cached().Label(actor.Person) + " stopped it."
	if err := e.store.ChangeRuns(ctx, func(tx Tx) error { return e.halt(ctx, tx, id, why) }); err != nil {
		return err
	}
	return e.withdraw(context.WithoutCancel(ctx), id)
}

// withdraw does at once what the runs' jobs would do in a moment, so that no card outlives the answer to Stop.
func (e *Engine) withdraw(ctx context.Context, id domain.RunID) error {
	children, err := e.store.Runs(ctx, Filter{Parent: id, Limit: maxOpenRuns})
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := e.withdraw(ctx, child.ID); err != nil {
			return err
		}
	}
	return e.gate.Withdraw(ctx, id)
}

// Say adds a message to one of the actor's conversations.
func (e *Engine) Say(ctx context.Context, actor domain.Actor, id domain.RunID, message Message) error {
	text, err := checkPrompt(message.Text)
	if err != nil {
		return err
	}
	return e.takeUp(ctx, actor, id, func(tx Tx, snapshot *policy.Snapshot, run Run) error {
		switch {
		case !run.IsConversation():
			return domain.Errorf(domain.CodeInvalid, "This run is no conversation.")
		case run.Full:
			return domain.Errorf(
				domain.CodeTooLarge, "The model can read no more of this conversation. Start a new one.",
			)
		}
		run.Level = message.levelFor(run.Agent)
		return e.resume(ctx, tx, snapshot, run, text)
	})
}

// MayRetry reports whether Retry is for this person. It goes on as the run's person, so nobody else may press it.
func (r Run) MayRetry(person domain.Email) bool {
	return r.Person == person && r.Parent == "" && r.Via != domain.ViaTask && !r.Status.Open() && r.Status != Done &&
		(!r.Full || !r.IsConversation())
}

// Retry has a run that has ended early go on from where it is, and gives the run that does.
// One whose context is full starts over.
func (e *Engine) Retry(ctx context.Context, actor domain.Actor, id domain.RunID) (next domain.RunID, err error) {
	turns, err := e.store.Turns(ctx, id)
	if err != nil {
		return "", err
	}
	err = e.takeUp(ctx, actor, id, func(tx Tx, snapshot *policy.Snapshot, run Run) error {
		switch {
		case !run.MayRetry(actor.Person), run.Full && len(turns) == 0:
			return domain.Errorf(domain.CodeAlreadyDecided, "This run cannot be retried from here.")
		case run.Full:
			again := Run{
				Agent:  run.Agent,
				Person: run.Person,
				Origin: run.Origin,
				Plan:   run.Plan,
				Level:  run.Level,
				Taint:  run.Taint,
				Redoes: append(run.Redoes, run.ID),
			}
			err := e.begin(ctx, tx, snapshot, &again, turns[0].Text)
			next = again.ID
			return err
		}
		next = run.ID
		return e.resume(ctx, tx, snapshot, run, goOn(turns))
	})
	return next, err
}

// resumeWithAnswers is what a model is told on a retry, unless what it was last told is still unanswered.
func goOn(turns []Turn) string {
	if len(turns) == 0 || !turns[len(turns)-1].ByModel {
		return ""
	}
	if _, refused := turns[len(turns)-1].resultThatIs(domain.StatusRefused); refused {
		return "Please try again, from where you were. You may make the refused call again: it will be put to a person anew."
	}
	return "Please try again, from where you were."
}

// takeUp locks a run of the actor's own that has ended.
func (e *Engine) takeUp(
	ctx context.Context, actor domain.Actor, id domain.RunID, work func(Tx, *policy.Snapshot, Run) error,
) error {
	if _, err := e.Run(ctx, actor, id); err != nil {
		return err
	}
	return e.store.ChangeRuns(ctx, func(tx Tx) error {
		switch run, err := tx.LockRun(ctx, id); {
		case err != nil:
			return err
		case run.Person != actor.Person:
			return domain.Errorf(
				domain.CodeForbidden, "This run acts for someone else, so only they can have it go on.",
			)
		case run.Status.Open():
			return domain.Errorf(
				domain.CodeAlreadyDecided, "The agent has not finished yet. Wait for it, or stop it first.",
			)
		case run.AgentIsGone(e.workspace.Cached().Workspace):
			return run.checkAgent(e.workspace.Cached().Workspace)
		default:
			return work(tx, e.workspace.Cached(), run)
		}
	})
}

func (e *Engine) resume(ctx context.Context, tx Tx, snapshot *policy.Snapshot, run Run, said string) error {
	if run.IsConversation() {
		if err := CanChat(snapshot.Workspace, run.Agent); err != nil {
			return err
		}
	}
	if run.worksOnATask() { // or its task would show these words as those of the next attempt
		run.Answer = ""
	}
	run.Status = Running
	run.Why = ""
	run.Awaiting = ""
	run.UpdatedAt = e.now()
	run.DueAt = e.now().Add(wakeAgainAfter)
	run.allow(snapshot.Agents[run.Agent])
	if err := tx.UpdateRun(ctx, run); err != nil {
		return err
	}
	return e.setGoing(ctx, tx, run, "resumed", said)
}
