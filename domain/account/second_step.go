package account

import (
	"context"
	"errors"
	"slices"

	"github.com/countersign/countersign/domain"
)

// A password, a link or the provider may only get someone halfway in. Their passkey does the rest.

// owesPasskey leaves the provider to ask for its own second factor, unless the role must have a passkey.
func (s *Service) owesPasskey(person domain.Person, session Session) bool {
	required := slices.Contains(s.workspace.Cached().Settings.RequirePasskey, person.Role)
	return !s.noPasskeys && !session.ByPasskey && (required || session.HadPasskey && !session.BySSO)
}

func (s *Service) hasPasskey(ctx context.Context, person domain.Email) (bool, error) {
	all, err := s.store.Passkeys(ctx, person)
	return !s.noPasskeys && slices.ContainsFunc(all, func(p Passkey) bool { return !p.Unconfirmed }), err
}

// Halfway gives a session that owes a passkey. It takes a recent sign-in to add a first one.
func (s *Service) Halfway(ctx context.Context, token SessionToken) (session Session, found bool, err error) {
	person, session, err := s.find(ctx, token)
	if errors.Is(err, errSignedOut) {
		return Session{}, false, nil
	}
	return session, err == nil && s.owesPasskey(person, session) && (session.HasPasskey || session.Fresh(s.now())), err
}
