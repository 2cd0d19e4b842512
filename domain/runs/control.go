package runs

import (
	"cmp"
	"context"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/policy"
)

var errNoRun = domain.Errorf(domain.CodeNotFound, "There is no such run.")

// oversees reports whether a person reads others' runs. Conversations stay with the one who has them.
func oversees(person domain.Person) bool {
	return person.Has(domain.RightToAgents) && len(person.Modules) == 0
}

// ReadableBy reports whether the person may read all of the run.
func (r Run) ReadableBy(person domain.Person) bool {
	return r.Person == person.Email || oversees(person) && r.Via != domain.ViaChat
}

// as gives a run as a person may see it. Someone who started a pipeline may follow it behind a gate, but not read what others did there.
func (r Run) as(person domain.Person) (seen Run, known bool) {
	if r.ReadableBy(person) {
		return r, true
	}
	r.Answer, r.Why = "", ""
	return r, r.ID != "" && r.Starter == person.Email
}

// Run gives one run.
func (e *Engine) Run(ctx context.Context, actor domain.Actor, id domain.RunID) (Run, error) {
	snapshot, err := e.snapshotFor(ctx, actor)
	if err != nil {
		return Run{}, err
	}
	stored, err := e.store.Run(ctx, id)
	if err != nil {
		return Run{}, err
	}
	run, known := stored.as(snapshot.People[actor.Person])
	if !known || stored.ID == "" || actor.Key != "" && (run.Via != actor.Via || run.Source != string(actor.Key)) {
		return Run{}, errNoRun
	}
	return run, nil
}

// Runs lists those that the actor may know of.
func (e *Engine) Runs(ctx context.Context, actor domain.Actor, filter Filter) ([]Run, error) {
	snapshot, err := e.snapshotFor(ctx, actor)
	if err != nil {
		return nil, err
	}
	person := snapshot.People[actor.Person]
	filter.KnownTo, filter.Shared = person.Email, oversees(person)
	runs, err := e.store.Runs(ctx, filter)
	for i, run := range runs {
		runs[i], _ = run.as(person)
	}
	return runs, err
}

// Story is a run with all that has happened in it, as one person may see that.
type Story struct {
	Run
	Turns    []Turn
	Cards    []gate.Card // oldest first, as are
	Children []Run
	Below    []gate.Card // the waiting cards of the runs that it waits for
}

// Story gives one.
func (e *Engine) Story(ctx context.Context, actor domain.Actor, id domain.RunID) (story Story, err error) {
	const most = 500
	if story.Run, err = e.Run(ctx, actor, id); err != nil {
		return story, err
	}
	if story.Turns, err = e.store.Turns(ctx, id); err != nil {
		return story, err
	}
	if story.Children, err = e.Runs(ctx, actor, Filter{Parent: id, Limit: most}); err != nil {
		return story, err
	}
	if story.Below, err = e.cardsBelow(ctx, actor, story.Children); err != nil {
		return story, err
	}
	page, err := e.gate.Cards(ctx, actor, gate.Query{HostedIn: id, Limit: most})
	story.Cards = page.Cards
	slices.Reverse(story.Cards)
	slices.Reverse(story.Children)
	story.hideWhatCardsHide()
	return story, err
}

func (e *Engine) cardsBelow(ctx context.Context, actor domain.Actor, children []Run) (cards []gate.Card, err error) {
	for _, child := range children {
		if !child.Status.Open() {
			continue
		}
		below, err := e.Story(ctx, actor, child.ID)
		if err != nil {
			return nil, err
		}
		waiting := slices.DeleteFunc(below.Cards, func(card gate.Card) bool { return card.Status != domain.StatusPending })
		cards = slices.Concat(cards, waiting, below.Below)
	}
	return cards, nil
}

// hideWhatCardsHide keeps a run from being a way round a role that has been lowered since.
func (s Story) hideWhatCardsHide() {
	for _, turn := range s.Turns {
		for i, call := range turn.Calls {
			if slices.ContainsFunc(s.Cards, func(card gate.Card) bool { return card.Hidden && card.ID == call.Ruled.Request }) {
				turn.Calls[i].Args, turn.Calls[i].Result.Text = "", ""
			}
		}
	}
}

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
	for _, child := range children {
		err = cmp.Or(err, e.withdraw(ctx, child.ID))
	}
	return cmp.Or(err, e.gate.Withdraw(ctx, id))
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
			return domain.Errorf(domain.CodeTooLarge, "The model can read no more of this conversation. Start a new one.")
		}
		run.Level = message.levelFor(run.Agent)
		return e.resume(ctx, tx, snapshot, run, text)
	})
}

// MayRetry reports whether Retry is for this person. It goes on as the run's person, so nobody else may press it.
func (r Run) MayRetry(person domain.Email) bool {
	return r.Person == person && r.Parent == "" && r.Via != domain.ViaTask && !r.Status.Open() && r.Status != Done && (!r.Full || !r.IsConversation())
}

// Retry has a run that has ended early go on from where it is, and gives the run that does. One whose context is full starts over.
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
			again := Run{Agent: run.Agent, Person: run.Person, Origin: run.Origin, Plan: run.Plan, Level: run.Level, Taint: run.Taint}
			err := e.begin(ctx, tx, snapshot, &again, turns[0].Text)
			next = again.ID
			return err
		}
		next = run.ID
		return e.resume(ctx, tx, snapshot, run, goOn(turns))
	})
	return next, err
}

// goOn is what a model is told on a retry, unless what it was last told is still unanswered.
func goOn(turns []Turn) string {
	if len(turns) == 0 || !turns[len(turns)-1].ByModel {
		return ""
	}
	return "Please try again, from where you were."
}

// takeUp locks a run of the actor's own that has ended.
func (e *Engine) takeUp(ctx context.Context, actor domain.Actor, id domain.RunID, work func(Tx, *policy.Snapshot, Run) error) error {
	if _, err := e.Run(ctx, actor, id); err != nil {
		return err
	}
	return e.store.ChangeRuns(ctx, func(tx Tx) error {
		switch run, err := tx.LockRun(ctx, id); {
		case err != nil:
			return err
		case run.Person != actor.Person:
			return domain.Errorf(domain.CodeForbidden, "This run acts for someone else, so only they can have it go on.")
		case run.Status.Open():
			return domain.Errorf(domain.CodeAlreadyDecided, "The agent has not finished yet. Wait for it, or stop it first.")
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
	run.Status, run.Why, run.Awaiting, run.UpdatedAt, run.DueAt = Running, "", "", e.now(), e.now().Add(wakeAgainAfter)
	run.allow(snapshot.Agents[run.Agent])
	return cmp.Or(tx.UpdateRun(ctx, run), e.setGoing(ctx, tx, run, "resumed", said))
}
