// Package oauth connects apps to /mcp by OAuth 2.1. A connected app is a key that is bound to an agent. It never sees
// that key's token, and holds short-lived ones in its place, so revoking the key ends them all.
package oauth

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
)

const (
	codeLifetime    = 5 * time.Minute
	accessLifetime  = time.Hour
	refreshLifetime = 30 * 24 * time.Hour
	// An app that refreshes from two threads at once has not been robbed.
	reuseGrace = 10 * time.Second

	// AccessPrefix tells an access token from a key.
	AccessPrefix = "csa_"
)

// Store remembers which tokens have been used.
type Store interface {
	SpendToken(
		ctx context.Context, key domain.KeyName, generation int, now time.Time,
	) (fresh bool, lastSpent time.Time, err error)

	// LastSpent says which token was used last. That one works until its successor has been used.
	LastSpent(ctx context.Context, key domain.KeyName) (generation int, err error)
}

// Service is the authorisation server.
type Service struct {
	Store     Store
	Workspace *workspace.Service
	Documents Documents
	Secrets   secret.Key
	Issuer    string // the public URL
	Now       func() time.Time
}

// Fault is an error as OAuth words it.
type Fault struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func (f Fault) Error() string { return f.Description }

// Resource is the one thing that tokens are for.
func (s *Service) Resource() string { return s.Issuer + "/mcp" }

// Twin is the other name of an origin on this machine: localhost for 127.0.0.1, and the other way round.
// Any other has none.
func Twin(origin string) string {
	if port, isAddress := strings.CutPrefix(origin, "http://127.0.0.1:"); isAddress {
		return "http://localhost:" + port
	}
	if port, isName := strings.CutPrefix(origin, "http://localhost:"); isName {
		return "http://127.0.0.1:" + port
	}
	return ""
}

// OriginFor is the public URL, by the name that a client has used for it.
func (s *Service) OriginFor(host string) string {
	if Twin(s.Issuer) == "http://"+host {
		return Twin(s.Issuer)
	}
	return s.Issuer
}

func (s *Service) checkResource(asked url.Values) error {
	for _, resource := range asked["resource"] {
		origin := strings.TrimSuffix(strings.ToLower(strings.TrimRight(resource, "/")), "/mcp")
		if origin != strings.ToLower(s.Issuer) && Twin(origin) != s.Issuer {
			return Fault{"invalid_target", "tokens are only for " + s.Resource()}
		}
	}
	return nil
}

// AuthorizationRequest is an OAuth authorization request that has passed its checks, and waits for a person's consent.
type AuthorizationRequest struct {
	Name                               string
	client, redirect, challenge, state string
}

// Place describes the redirect URI for the consent page, such as "claude.ai" or "a program on this device".
func (w AuthorizationRequest) Place() string { return w.placeOn("this device") }

// App is the place as a key keeps it.
func (w AuthorizationRequest) App() string { return w.placeOn("its person's device") }

func (w AuthorizationRequest) placeOn(device string) string {
	switch to, _ := url.Parse(w.redirect); to.Scheme { // it has been checked
	case "https":
		return to.Host
	case "http":
		return "a program on " + device
	default:
		return "the program that opens " + to.Scheme + ": links"
	}
}

// ReadAuthorizationRequest checks an OAuth authorization request.
// An error is shown to the person and never redirected, since anyone can register a redirect URI.
func (s *Service) ReadAuthorizationRequest(ctx context.Context, asked url.Values) (AuthorizationRequest, error) {
	client, err := s.client(ctx, asked.Get("client_id"))
	request := AuthorizationRequest{
		client:    asked.Get("client_id"),
		redirect:  asked.Get("redirect_uri"),
		challenge: asked.Get("code_challenge"),
		state:     asked.Get("state"),
	}
	if request.redirect == "" && len(client.Redirects) == 1 {
		request.redirect = client.Redirects[0]
	}
	switch {
	case err != nil:
	case !client.takes(request.redirect):
		err = errors.New("its redirect_uri is not one that it registered")
	case asked.Get("response_type") != "code" || asked.Get("code_challenge_method") != "S256" || len(request.challenge) != 43:
		err = errors.New("it must ask for a code, with PKCE by S256")
	default:
		err = s.checkResource(asked)
	}
	if err != nil {
		return AuthorizationRequest{}, domain.Errorf(domain.CodeInvalid, "This app cannot be connected: %v.", err)
	}
	request.Name = cmp.Or(strings.Join(strings.Fields(domain.Cut(domain.Visible(client.Name), 60, "…")), " "), "app")
	return request, nil
}

// Consent makes the app's key, and gives the address that takes its code back to it.
func (s *Service) Consent(
	ctx context.Context, actor domain.Actor, request AuthorizationRequest, agent domain.AgentName,
) (string, error) {
	if agent == "" {
		return "", domain.InField("use", domain.Errorf(domain.CodeInvalid, "Pick the agent that it will act as."))
	}
	key := domain.Key{
		Name:   workspace.WithSuffix(request.Name),
		Person: actor.Person,
		Kind:   domain.KeyCalls,
		Agent:  agent,
		App:    request.App(),
	}
	if _, err := s.Workspace.CreateKey(ctx, actor, key); err != nil {
		return "", err
	}
	return s.backWithCode(request, key), nil
}

// Reconnect is Consent for an app that has had a key, which it gets again.
func (s *Service) Reconnect(
	ctx context.Context, actor domain.Actor, request AuthorizationRequest, name domain.KeyName,
) (string, error) {
	key, err := s.Workspace.ReconnectApp(ctx, actor, name, request.App())
	if err != nil {
		return "", err
	}
	return s.backWithCode(request, key), nil
}

func (s *Service) backWithCode(request AuthorizationRequest, key domain.Key) string {
	return s.back(request, "code", secret.Wrap(s.Secrets, grant{
		Key:        key.Name,
		Connection: key.Reconnected,
		Client:     secret.Hash(request.client),
		Redirect:   request.redirect,
		Challenge:  request.challenge,
		Until:      s.Now().Add(codeLifetime),
	}))
}

// Refuse gives the address that tells the app so.
func (s *Service) Refuse(request AuthorizationRequest) string {
	return s.back(request, "error", "access_denied")
}

func (s *Service) back(request AuthorizationRequest, name, value string) string {
	to, _ := url.Parse(request.redirect) // it has been checked
	query := to.Query()
	query.Set(name, value)
	query.Set("iss", s.Issuer)
	if request.state != "" {
		query.Set("state", request.state)
	}
	to.RawQuery = query.Encode()
	return to.String()
}
