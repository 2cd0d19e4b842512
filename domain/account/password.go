package account

import (
	"context"
	"unicode/utf8"

	"github.com/alexedwards/argon2id"
	"golang.org/x/text/unicode/norm"

	"github.com/countersign/countersign/domain"
)

// MinPasswordLength is in characters.
const MinPasswordLength = 10

// cost is the first of the argon2id settings that OWASP recommends.
var cost = &argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// hashing bounds the memory and cores that a flood of sign-ins can take from the gate.
var hashing = make(chan struct{}, 2)

func takeTurnToHash(ctx context.Context) (done func(), err error) {
	select {
	case hashing <- struct{}{}:
		return func() { <-hashing }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func checkNewPassword(password string) error {
	if utf8.RuneCountInString(password) < MinPasswordLength {
		return domain.Errorf(domain.CodeInvalid, "Choose a password of at least %d characters.", MinPasswordLength)
	}
	return domain.CheckText("password", password, 1000)
}

func hashPassword(ctx context.Context, password string) (string, error) {
	done, err := takeTurnToHash(ctx)
	if err != nil {
		return "", err
	}
	defer done()
	return argon2id.CreateHash(asTyped(password), cost)
}

// checkPassword takes as long where there is no hash, so that timing does not tell who has an account.
func checkPassword(ctx context.Context, password, hash string) (bool, error) {
	if hash == "" {
		_, err := hashPassword(ctx, password)
		return false, err
	}
	done, err := takeTurnToHash(ctx)
	if err != nil {
		return false, err
	}
	defer done()
	return argon2id.ComparePasswordAndHash(asTyped(password), hash)
}

// asTyped makes é the same password whether a keyboard sends it as one character or two.
func asTyped(password string) string { return norm.NFKC.String(password) }

// SetPassword gives the actor a new password, and ends their sessions and links.
func (s *Service) SetPassword(ctx context.Context, actor domain.Actor, password string) error {
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return err
	}
	return s.store.SetPassword(ctx, actor.Person, hash, s.entry(actor, "password_set"))
}

// ChangePassword is SetPassword for someone who shows that they know the old one. It starts a new session.
func (s *Service) ChangePassword(ctx context.Context, actor domain.Actor, old, password string) (SessionToken, error) {
	if err := checkNewPassword(password); err != nil {
		return "", domain.InField("password", err)
	}
	if known, err := s.knows(ctx, actor, old); err != nil {
		return "", err
	} else if !known {
		return "", domain.InField("old", domain.Errorf(domain.CodeInvalid, "That is not your current password."))
	}
	if err := s.SetPassword(ctx, actor, password); err != nil {
		return "", err
	}
	return s.startSession(ctx, actor)
}

// knows makes one attempt at the actor's password, which counts against the limits.
func (s *Service) knows(ctx context.Context, actor domain.Actor, password string) (bool, error) {
	if err := s.throttle(ctx, Attempt{actor.Person, actor.Address, s.now()}); err != nil {
		return false, err
	}
	hash, err := s.store.PasswordHash(ctx, actor.Person)
	if err != nil {
		return false, err
	}
	return checkPassword(ctx, password, hash)
}

// WithPassword lists the people who have chosen one, for someone who may see people.
func (s *Service) WithPassword(ctx context.Context, actor domain.Actor) ([]domain.Email, error) {
	if _, err := s.workspace.For(ctx, actor, domain.RightToSeePeople); err != nil {
		return nil, err
	}
	return s.store.WithPassword(ctx)
}
