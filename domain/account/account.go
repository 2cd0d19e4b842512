// Package account is how people get in: passwords, passkeys, single sign-on, sessions and one-time links.
package account

import (
	"cmp"
	"context"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
)

// SessionLifetime is how long a sign-in lasts.
const SessionLifetime = 14 * 24 * time.Hour

// Store keeps accounts. Tokens reach it only as hashes.
type Store interface {
	Append(ctx context.Context, entry domain.Entry) error

	PasswordHash(ctx context.Context, person domain.Email) (string, error)
	WithPassword(ctx context.Context) ([]domain.Email, error)
	SetPassword(ctx context.Context, person domain.Email, hash string, entry domain.Entry) error
	NoteAttempt(ctx context.Context, attempt Attempt, since time.Time, admit func(related []Attempt) error) error

	StartSession(ctx context.Context, session Session, entry domain.Entry) error
	Session(ctx context.Context, hash string) (Session, error)
	EndSessions(ctx context.Context, person domain.Email, hash string) error

	Passkeys(ctx context.Context, person domain.Email) ([]Passkey, error)
	Passkey(ctx context.Context, id string) (Passkey, error)
	ChangePasskeys(ctx context.Context, work func(PasskeyTx) error) error

	UpdatePasskey(ctx context.Context, passkey Passkey) error
	ConfirmPasskey(ctx context.Context, id string, entry domain.Entry) error

	SpendChallenge(ctx context.Context, hash string, now, until time.Time) (wasUnspent bool, err error)

	AddLink(ctx context.Context, link Link, entry domain.Entry) error
	Link(ctx context.Context, hash string) (Link, error)
	UseLink(ctx context.Context, hash string) (wasUnused bool, err error)

	// Identities lists those at an issuer that have this subject or this person.
	Identities(ctx context.Context, like Identity) ([]Identity, error)
	WithIdentity(ctx context.Context, issuer string) ([]domain.Email, error)
	// AddIdentity does nothing if the subject or the person has one at that issuer already.
	AddIdentity(ctx context.Context, identity Identity) error
	ForgetIdentity(ctx context.Context, issuer string, person domain.Email, entry domain.Entry) error
}

// Session is one browser's sign-in.
type Session struct {
	Hash            string
	Person          domain.Email
	ExpiresAt       time.Time
	StartedAt       time.Time
	ByPasskey       bool
	BySSO           bool
	ByOperatorsLink bool // it began with a link from the server's command line

	HadPasskey             bool // its person had one when it began
	HasPasskey, NoPassword bool // of its person; the store works them out, and counts no unconfirmed passkey
}

// Fresh reports whether the sign-in was moments ago, so that its browser is not just one that was left open.
func (s Session) Fresh(now time.Time) bool { return now.Before(s.StartedAt.Add(10 * time.Minute)) }

// SessionToken is what a browser holds of its session.
type SessionToken string

// Service signs people in and out.
type Service struct {
	store     Store
	workspace *workspace.Service
	now       func() time.Time

	noPasskeys bool // browsers would offer none at the public URL
}

// New makes the service.
func New(store Store, workspace *workspace.Service, now func() time.Time) *Service {
	return &Service{store: store, workspace: workspace, now: now}
}

// The same answer for a wrong address and a wrong password tells a stranger nothing.
var (
	errWrongPassword = domain.Errorf(domain.CodeUnauthorized, "That mail address and password do not match.")
	errSignedOut     = domain.Errorf(domain.CodeUnauthorized, "Sign in to go on.")
	errUseSSO        = domain.Errorf(
		domain.CodeForbidden, "Single sign-on is required here. Only owners get in any other way.",
	)
)

// SignIn starts a session for whoever knows the password.
func (s *Service) SignIn(ctx context.Context, typedEmail, password, address string) (SessionToken, error) {
	email, err := domain.ParseEmail(typedEmail)
	if err != nil {
		return "", errWrongPassword
	}
	known, err := s.knows(ctx, inBrowser(email, address), password)
	if err != nil {
		return "", err
	}
	if person, err := s.person(ctx, email); err != nil {
		return "", err
	} else if known && person.Active && s.needsSSO(person) {
		return "", errUseSSO
	} else if known && person.Active {
		return s.startSession(ctx, inBrowser(email, address))
	}
	if err := s.store.Append(ctx, s.entry(inBrowser(email, address), "failed")); err != nil {
		return "", err
	}
	return "", errWrongPassword
}

// needsSSO follows a call of person, which has brought the workspace up to date.
func (s *Service) needsSSO(person domain.Person) bool {
	return s.workspace.Cached().Settings.SSO.Binds(person)
}

func (s *Service) startSession(ctx context.Context, actor domain.Actor) (SessionToken, error) {
	return s.startSessionLike(ctx, actor, Session{})
}

// startSessionLike keeps how a session came about, and its end if it has one.
func (s *Service) startSessionLike(ctx context.Context, actor domain.Actor, session Session) (SessionToken, error) {
	token := secret.NewToken()
	session.Hash = secret.Hash(token)
	session.Person = actor.Person
	session.StartedAt = s.now()
	session.ByPasskey = actor.Passkey
	session.ExpiresAt = cmp.Or(session.ExpiresAt, s.now().Add(SessionLifetime))
	entry := s.entry(actor, "signed_in")
	if actor.Passkey {
		entry.Message = "with a passkey"
	} else if session.BySSO {
		entry.Message = "with single sign-on"
	} else if asked, err := s.hasPasskey(ctx, actor.Person); err != nil {
		return "", err
	} else if asked {
		entry.Message = "with a password or a link, and was then asked for a passkey"
	}
	if err := s.store.StartSession(ctx, session, entry); err != nil {
		return "", err
	}
	return SessionToken(token), nil
}

// Whose finds the person whose session this is, as they are now. One that still owes a passkey is nobody's.
func (s *Service) Whose(ctx context.Context, token SessionToken) (domain.Person, Session, error) {
	person, session, err := s.find(ctx, token)
	if err == nil && s.owesPasskey(person, session) {
		return domain.Person{}, Session{}, errSignedOut
	}
	return person, session, err
}

func (s *Service) find(ctx context.Context, token SessionToken) (person domain.Person, session Session, err error) {
	if token == "" {
		return person, session, errSignedOut
	}
	session, err = s.store.Session(ctx, secret.Hash(string(token)))
	if err != nil {
		return person, session, err
	}
	person, err = s.person(ctx, session.Person)
	if err == nil && (!person.Active || !s.now().Before(session.ExpiresAt) || s.needsSSO(person) && !session.BySSO) {
		return domain.Person{}, Session{}, errSignedOut
	}
	return person, session, err
}

// SignOut ends one session.
func (s *Service) SignOut(ctx context.Context, actor domain.Actor, token SessionToken) error {
	return s.endSessions(ctx, actor, secret.Hash(string(token)), "signed_out")
}

// SignOutEverywhere ends all of the actor's sessions.
func (s *Service) SignOutEverywhere(ctx context.Context, actor domain.Actor) error {
	return s.endSessions(ctx, actor, "", "signed_out_everywhere")
}

func (s *Service) endSessions(ctx context.Context, actor domain.Actor, hash, event string) error {
	if err := s.store.EndSessions(ctx, actor.Person, hash); err != nil {
		return err
	}
	return s.store.Append(ctx, s.entry(actor, event))
}

// person is zero, and so not active, for an address that nobody has.
func (s *Service) person(ctx context.Context, email domain.Email) (domain.Person, error) {
	snapshot, err := s.workspace.Fresh(ctx)
	if err != nil {
		return domain.Person{}, err
	}
	return snapshot.People[email], nil
}

func inBrowser(person domain.Email, address string) domain.Actor {
	return domain.Actor{Person: person, Via: domain.ViaBrowser, Address: address}
}

func (s *Service) entry(actor domain.Actor, event string) domain.Entry {
	return domain.Entry{At: s.now(), Kind: domain.EntrySignIn, Event: event, Actor: actor}
}
