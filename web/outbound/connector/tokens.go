package connector

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"golang.org/x/oauth2"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/web/outbound"
)

// Grants keeps the tokens of connectors' sign-ins, encrypted. They change too often to be part of the workspace.
type Grants interface {
	AddGrant(ctx context.Context, id domain.GrantID, wrapped string) error
	// ChangeGrant makes replicas take turns, as a refresh token may work only once.
	ChangeGrant(ctx context.Context, id domain.GrantID, change func(wrapped string) (string, error)) error
}

// grant is a sign-in to the server at one URL.
type grant struct {
	URL, Resource string
	Typed         bool
	Client        *oauth2.Config
	Token         *oauth2.Token
}

func (grant) Purpose() string { return "connector grants" }

func (g grant) forResource() oauth2.AuthCodeOption {
	return oauth2.SetAuthURLParam("resource", g.Resource)
}

func (p *Pool) forOAuth(ctx context.Context, g grant) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, p.Clients.For(g.Typed))
}

// tokens gives one connector its access token.
type tokens struct {
	pool             *Pool
	endpoint         domain.Endpoint
	cached, rejected atomic.Pointer[oauth2.Token]
}

func (p *Pool) tokensOf(endpoint domain.Endpoint) *tokens {
	if endpoint.Grant == "" {
		return nil
	}
	shared, _ := p.tokens.LoadOrStore(string(endpoint.Grant)+endpoint.URL, &tokens{pool: p, endpoint: endpoint})
	return shared.(*tokens)
}

var errSignedOut = plainFault{errors.New("its sign-in has ended, and the owner must sign in to it again")}

func (t *tokens) usable(token *oauth2.Token) bool {
	rejected := t.rejected.Load()
	return token.Valid() && (rejected == nil || rejected.AccessToken != token.AccessToken)
}

func (t *tokens) current(ctx context.Context) (*oauth2.Token, error) {
	if cached := t.cached.Load(); t.usable(cached) {
		return cached, nil
	}
	// A new refresh token must be stored, whatever becomes of the call that needed it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), signInTimeout)
	defer cancel()
	var g grant
	err := t.pool.Grants.ChangeGrant(ctx, t.endpoint.Grant, func(wrapped string) (_ string, err error) {
		if g, _ = secret.Unwrap[grant](t.pool.Secrets, wrapped); g.URL != t.endpoint.URL {
			return "", errSignedOut
		}
		if !t.usable(g.Token) {
			g.Token, err = t.refresh(ctx, g)
		}
		return secret.Wrap(t.pool.Secrets, g), err
	})
	if err != nil {
		return nil, err
	}
	t.cached.Store(g.Token)
	return g.Token, nil
}

func (t *tokens) refresh(ctx context.Context, g grant) (*oauth2.Token, error) {
	token, err := g.Client.TokenSource(t.pool.forOAuth(ctx, g), &oauth2.Token{RefreshToken: g.Token.RefreshToken}).Token()
	answer, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case g.Token.RefreshToken == "", answered && answer.Response.StatusCode < http.StatusInternalServerError:
		return nil, errSignedOut
	case err != nil: // its text may quote the token
		return nil, plainFault{errors.New("its token cannot be renewed: " + outbound.Why(err))}
	}
	return token, nil
}
