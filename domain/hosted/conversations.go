package hosted

import (
	"cmp"
	"context"

	"github.com/countersign/countersign/domain"
)

// PrefersAuto reports whether the actor last left the Assistant's switch on Auto.
func (e *Engine) PrefersAuto(ctx context.Context, actor domain.Actor) (bool, error) {
	return e.store.PrefersAuto(ctx, actor.Person)
}

// SetPrefersAuto keeps that for their next conversation.
func (e *Engine) SetPrefersAuto(ctx context.Context, actor domain.Actor, auto bool) error {
	return e.store.SetPrefersAuto(ctx, actor.Person, auto)
}

// DeleteConversation stops and deletes one of the actor's own. The log and the archive keep its calls.
func (e *Engine) DeleteConversation(ctx context.Context, actor domain.Actor, id domain.RunID) error {
	run, err := e.Run(ctx, actor, id)
	if err != nil || !run.IsConversation() || run.Person != actor.Person {
		return cmp.Or[error](err, domain.Errorf(domain.CodeInvalid, "Only your own conversations can be deleted."))
	}
	if err := e.Stop(ctx, actor, id); err != nil {
		return err
	}
	run.Why = ""
	if deleted, err := e.store.DeleteRun(ctx, id, e.entry(run, "deleted")); err != nil || deleted {
		return err
	}
	return domain.Errorf(domain.CodeChanged, "The conversation has just gone on, so it was not deleted.")
}
