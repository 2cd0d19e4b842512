package gate

import (
	"context"
	"encoding/json"

	"github.com/countersign/countersign/domain"
)

// What a signature may need beyond its signer's role: a passkey, and a second person.

// Passkeys checks that a person's passkey has signed a digest.
type Passkeys interface {
	// Prove gives what a receipt needs to show the same.
	Prove(ctx context.Context, person domain.Email, digest, assertion string) (proof json.RawMessage, err error)
}

// SignWithPasskey is Sign with a WebAuthn assertion over the digest.
func (g *Gate) SignWithPasskey(ctx context.Context, actor domain.Actor, id domain.RequestID, digest, assertion string) (Card, error) {
	proof, err := g.passkeys.Prove(ctx, actor.Person, digest, assertion)
	if err != nil {
		return Card{}, err
	}
	return g.signAnd(ctx, actor, id, signature{digest: digest, proof: proof})
}

var errNeedsPasskey = domain.Errorf(domain.CodeForbidden, "Money needs a passkey. Sign this call on its own card, in a browser.")

func (s permissions) whyNoPasskey() *domain.Error {
	if s.snapshot.Settings.MoneyNeedsPasskey && s.via != domain.ViaBrowser {
		return errNeedsPasskey
	}
	return nil
}

func (s permissions) whyNotOneOfTwo(c Card) *domain.Error {
	switch {
	case c.TwoSignatures && c.Person == s.person.Email:
		return domain.Errorf(domain.CodeForbidden, "This call needs two signatures, and neither may be yours: it was made for you.")
	case c.First.By == s.person.Email:
		return domain.Errorf(domain.CodeAlreadyDecided, "You have signed. The second signature must be someone else's.")
	}
	return nil
}

// firstSignatureStands reports whether whoever gave it could give it now. If not, the request needs two again.
func (s permissions) firstSignatureStands(c Card) bool {
	first := permissions{snapshot: s.snapshot, person: s.snapshot.People[c.First.By]}
	return first.person.Active && first.knowsOf(c.Request) && first.whyNotDecideOn(c.Request) == nil &&
		(!c.Money || first.whyNotMoney() == nil) && (!c.NeedsPasskey || c.First.Proof != nil)
}

// signFirst leaves the request waiting.
func (t *txn) signFirst(ctx context.Context, actor domain.Actor, r domain.Request, proof json.RawMessage) error {
	now, err := t.countDecision(ctx, actor)
	if err != nil {
		return err
	}
	r.First = domain.Decision{By: actor.Person, Via: actor.Via, At: now, Proof: proof}
	if err := t.UpdateRequest(ctx, r); err != nil {
		return err
	}
	return t.Append(ctx, entryAbout(r, actor, now, domain.EntryDecision, "signed_first", signedWith(r, proof)))
}

// signedWith puts the digest on the log, which ties the chain to the request's receipt.
func signedWith(r domain.Request, proof json.RawMessage) string {
	if proof != nil {
		return "With a passkey, for the digest " + r.Digest
	}
	return "For the digest " + r.Digest
}
