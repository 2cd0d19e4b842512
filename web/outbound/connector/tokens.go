package connector

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/web/outbound"
	"github.com/countersign/countersign/web/outbound/connector/internal/client"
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

// RewrapGrant puts a stored sign-in under the next secret key.
func RewrapGrant(key secret.Key, wrapped string, next secret.Key) string {
	return secret.Rewrap[grant](key, wrapped, next)
}

func (g grant) forResource() oauth2.AuthCodeOption {
	return oauth2.SetAuthURLParam("resource", g.Resource)
}

func (p *Pool) forOAuth(ctx context.Context, g grant) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, p.Clients.For(g.Typed))
}

// tokens gives one sign-in its access token.
type tokens struct {
	pool             *Pool
	id               domain.GrantID
	url              string
	signedOut        client.Fault
	cached, rejected atomic.Pointer[oauth2.Token]
}

// tokens is nil for a link that has no OAuth sign-in.
func (l *link) tokens() *tokens {
	module := l.settings.Load()
	t := &tokens{
		pool:      l.pool,
		id:        module.Grant,
		url:       module.URL,
		signedOut: "its sign-in has ended, and the owner must sign in to it again",
	}
	if l.signIn.ID != "" {
		t.id = l.signIn.Grant
		t.signedOut = client.Fault(
			"the sign-in of " + l.signIn.Person + " has ended, and they must sign in to it again, at " + domain.SignInsPath,
		)
	}
	if t.id == "" {
		return nil
	}
	shared, _ := l.pool.tokens.LoadOrStore(string(t.id)+t.url, t)
	return shared.(*tokens)
}

func (t *tokens) usable(token *oauth2.Token) bool {
	rejected := t.rejected.Load()
	return token.Valid() && (rejected == nil || rejected.AccessToken != token.AccessToken)
}

func (t *tokens) current(ctx context.Context, registered domain.OAuthClient) (*oauth2.Token, error) {
	if cached := t.cached.Load(); t.usable(cached) {
		return cached, nil
	}
	// A new refresh token must be stored, whatever becomes of the call that needed it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), signInTimeout)
	defer cancel()
	var g grant
	err := t.pool.Grants.ChangeGrant(ctx, t.id, func(wrapped string) (_ string, err error) {
		g, _ = secret.Unwrap[grant](t.pool.Secrets, wrapped)
		if g.URL != t.url {
			return "", t.signedOut
		}
		if g.Client.ClientID == registered.ID { // its secret may have been replaced since
			g.Client.ClientSecret = t.pool.secretOf(registered)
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
	if g.Token.RefreshToken == "" {
		return nil, t.signedOut
	}
	// The library's own refresh takes no parameters, and MCP requires resource.
	// This form of request lets its grant type be set.
	token, err := (&clientcredentials.Config{
		ClientID:       g.Client.ClientID,
		ClientSecret:   g.Client.ClientSecret,
		TokenURL:       g.Client.Endpoint.TokenURL,
		AuthStyle:      g.Client.Endpoint.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Token.RefreshToken}, "resource": {g.Resource}},
	}).Token(t.pool.forOAuth(ctx, g))
	answer, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case answered && answer.Response.StatusCode < http.StatusInternalServerError && answer.Response.StatusCode != http.StatusTooManyRequests:
		return nil, t.signedOut
	case err != nil: // its text may quote the token
		return nil, client.Fault("its token cannot be renewed: " + outbound.Why(err))
	}
	return token, nil
}

func (p *Pool) secretOf(registered domain.OAuthClient) string {
	opened, _ := p.Secrets.Open(registered.Secret) // without it, the server turns the client down, and says so
	return opened[secret.Only]
}
