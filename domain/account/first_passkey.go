package account

import (
	"context"
	"fmt"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
)

// Where money needs a passkey, a password must not be enough to get one.

var errUnconfirmed = domain.Errorf(
	domain.CodeForbidden, "This passkey works once the owner has confirmed it. Nothing was done.",
)

// needsConfirming reports whether a passkey that the session adds must wait for the owner.
// An owner may have nobody to ask, so for them the server's command line will do.
func needsConfirming(w *domain.Workspace, session Session) bool {
	fromTheServer := session.ByOperatorsLink && w.People[session.Person].Role == domain.RoleOwner
	return w.Settings.MoneyNeedsPasskey && !session.HasPasskey && !fromTheServer
}

// Unconfirmed lists a person's passkeys that wait for the owner.
func (p *Passkeys) Unconfirmed(ctx context.Context, person domain.Email) ([]Passkey, error) {
	all, err := p.Of(ctx, person)
	return slices.DeleteFunc(all, func(passkey Passkey) bool { return !passkey.Unconfirmed }), err
}

// Confirm is the owner's word that a passkey is its person's own.
func (p *Passkeys) Confirm(ctx context.Context, actor domain.Actor, id string) error {
	snapshot, err := p.workspace.For(ctx, actor, domain.RightToVouch)
	if err != nil {
		return err
	}
	passkey, err := p.store.Passkey(ctx, domain.Storable(id))
	switch {
	case err != nil:
		return err
	case !passkey.Unconfirmed:
		return domain.Errorf(domain.CodeNotFound, "No such passkey waits to be confirmed.")
	case passkey.Person == actor.Person:
		return domain.Errorf(domain.CodeForbidden, "Nobody confirms their own passkey. Ask another owner.")
	case snapshot.Settings.MoneyNeedsPasskey && !actor.Passkey:
		return workspace.ErrNeedsPasskey
	}
	entry := p.entry(actor, "passkey_confirmed")
	entry.Message = fmt.Sprintf(
		"%s of %s, with the fingerprint %s", passkey.Name, passkey.Person, passkey.Fingerprint(),
	)
	return p.store.ConfirmPasskey(ctx, passkey.ID, entry)
}
