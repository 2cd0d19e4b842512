package account

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// Provider speaks OpenID Connect. Its errors name their cause, and are fit to show.
type Provider interface {
	// Check says why not, if the provider could sign nobody in.
	Check(ctx context.Context, sso domain.SSO) error
	// SignInPage is where a browser goes to sign in.
	SignInPage(ctx context.Context, sso domain.SSO, trip Trip) (string, error)
	// Claims checks the answer that the browser has come back with.
	Claims(ctx context.Context, sso domain.SSO, trip Trip, answer url.Values) (Claims, error)
}

// Trip is one browser's way to the provider and back. The browser carries it, wrapped.
type Trip struct {
	State, Nonce, Verifier string
	Until                  time.Time

	Next  string    // the page that it was going to
	SetUp LinkToken // makes whoever signs in the first owner
	Trial bool      // an owner's test, which signs nobody in
}

// Purpose keeps its tokens apart from others.
func (Trip) Purpose() string { return "single sign-on" }

// TripLifetime is how long someone may take at the provider.
const TripLifetime = 30 * time.Minute

// Identity is who a person is at a provider. An address can pass to someone else; a subject never does.
type Identity struct {
	Issuer, Subject string
	Person          domain.Email
}

func issuerOf(sso domain.SSO) string { return strings.TrimRight(sso.Issuer, "/") }

// SSO signs people in through the workspace's provider.
type SSO struct {
	*Service
	Provider Provider
	secrets  secret.Key
}

// WithSSO adds single sign-on to a service whose store is an IdentityStore.
func (s *Service) WithSSO(provider Provider, secrets secret.Key) *SSO {
	return &SSO{s, provider, secrets}
}

var (
	errNoSSO = domain.Errorf(
		domain.CodeNotFound,
		"Single sign-on has not been set up here. The owner can do that under Settings.",
	)
	errNoTrip = domain.Errorf(
		domain.CodeInvalid,
		"This sign-in was started in another browser, or more than half an hour ago, or has been used. Start again.",
	)
)

// Begin gives the provider's page, and what the browser must keep until it is back with this state.
func (s *SSO) Begin(ctx context.Context, trip Trip) (page, state, kept string, err error) {
	snapshot, err := s.workspace.Fresh(ctx)
	if err != nil || !snapshot.Settings.SSO.On() {
		return "", "", "", cmp.Or[error](err, errNoSSO)
	}
	trip.State = secret.NewToken()
	trip.Nonce = secret.NewToken()
	trip.Verifier = secret.NewToken() + secret.NewToken()
	trip.Until = s.now().Add(TripLifetime)
	page, err = s.Provider.SignInPage(ctx, snapshot.Settings.SSO, trip)
	return page, trip.State, secret.Wrap(s.secrets, trip), err
}

// Arrival is a browser that has come back from the provider with a token that holds.
type Arrival struct {
	Trip
	Claims Claims
	sso    domain.SSO
}

// Arrive checks a browser's answer against what it kept.
func (s *SSO) Arrive(ctx context.Context, kept string, answer url.Values) (a Arrival, err error) {
	trip, genuine := secret.Unwrap[Trip](s.secrets, kept)
	if !genuine || trip.State != answer.Get("state") || s.now().After(trip.Until) {
		return a, errNoTrip
	}
	snapshot, err := s.workspace.Fresh(ctx)
	if err != nil || !snapshot.Settings.SSO.On() {
		return a, cmp.Or[error](err, errNoSSO)
	}
	a = Arrival{Trip: trip, sso: snapshot.Settings.SSO}
	a.Claims, err = s.Provider.Claims(ctx, a.sso, trip, answer)
	return a, err
}

// Try says who an arrival would be signed in as, or why not.
// It changes nobody, and marks the provider as tested if it would work.
func (s *SSO) Try(ctx context.Context, actor domain.Actor, a Arrival) (domain.Person, error) {
	if _, err := s.workspace.For(ctx, actor, domain.RightToWaysIn); err != nil {
		return domain.Person{}, err
	}
	person, err := s.admit(ctx, a)
	if err != nil {
		return person, err
	}
	return person, s.workspace.NoteSSOTested(ctx, actor, a.sso)
}

// Enter starts a session for an arrival, or logs why not.
func (s *SSO) Enter(ctx context.Context, a Arrival, address string) (SessionToken, error) {
	person, err := s.welcome(ctx, a, address)
	if refused, ok := errors.AsType[*domain.Error](err); ok {
		entry := s.entry(inBrowser("", address), "failed")
		entry.Message = "Single sign-on: " + domain.Storable(refused.Message)
		return "", cmp.Or(s.store.Append(ctx, entry), err)
	}
	if err != nil {
		return "", err
	}
	return s.startSessionLike(ctx, inBrowser(person.Email, address), Session{BySSO: true})
}

func (s *SSO) welcome(ctx context.Context, a Arrival, address string) (person domain.Person, err error) {
	if a.SetUp != "" {
		if err := s.setUp(ctx, a, address); err != nil {
			return person, err
		}
	}
	person, err = s.admit(ctx, a)
	if err != nil {
		return person, err
	}
	if err := s.workspace.Welcome(ctx, address, person, a.Claims.Groups); err != nil {
		return person, err
	}
	if err := s.store.AddIdentity(ctx, Identity{issuerOf(a.sso), a.Claims.Subject, person.Email}); err != nil {
		return person, err
	}
	return s.admit(ctx, a) // another subject with the same address may have got there first
}

// setUp makes the first owner. It is the link that does that, and the provider only says who holds it.
func (s *SSO) setUp(ctx context.Context, a Arrival, address string) error {
	link, err := s.Link(ctx, a.SetUp)
	if err != nil || link.Purpose != ForSetUp {
		return cmp.Or[error](err, errNoLink)
	}
	email, err := a.Claims.vouchedAddress()
	if err == nil {
		_, err = s.checkOwner(ctx, string(email), "")
	}
	if err != nil {
		return err
	}
	if unused, err := s.store.UseLink(ctx, link.Hash); err != nil || !unused {
		return cmp.Or[error](err, errNoLink)
	}
	if link.Person != "" {
		return nil
	}
	return s.workspace.AddFirstOwner(ctx, inBrowser(email, address), a.Claims.name())
}

func (s *SSO) admit(ctx context.Context, a Arrival) (domain.Person, error) {
	snapshot, err := s.workspace.Fresh(ctx)
	if err != nil {
		return domain.Person{}, err
	}
	email, _ := a.Claims.vouchedAddress() // whoEnters says why not, where that matters
	known, err := s.store.Identities(
		ctx, Identity{issuerOf(a.sso), a.Claims.Subject, knownAs(snapshot.Workspace, email)},
	)
	if err != nil {
		return domain.Person{}, err
	}
	return whoEnters(snapshot.Workspace, a.Claims, known)
}

// WithIdentity lists the people who have signed in through the provider, for someone who may see people.
func (s *SSO) WithIdentity(ctx context.Context, actor domain.Actor) ([]domain.Email, error) {
	snapshot, err := s.workspace.For(ctx, actor, domain.RightToSeePeople)
	if err != nil {
		return nil, err
	}
	return s.store.WithIdentity(ctx, issuerOf(snapshot.Settings.SSO))
}

// Forget lets the next account that has a person's address become theirs, as when the provider has made them a new one.
func (s *SSO) Forget(ctx context.Context, actor domain.Actor, email domain.Email) error {
	snapshot, err := s.mayHandOver(ctx, actor, email)
	if err != nil {
		return err
	}
	entry := s.entry(actor, "identity_forgotten")
	entry.Message = string(email)
	return s.store.ForgetIdentity(ctx, issuerOf(snapshot.Settings.SSO), email, entry)
}

// Settings gives the ways in, for a page that nobody has signed in to.
func (s *Service) Settings(ctx context.Context) (domain.Settings, error) {
	snapshot, err := s.workspace.Fresh(ctx)
	if err != nil {
		return domain.Settings{}, err
	}
	return snapshot.Settings, nil
}
