package connector

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// The SDK's own handler for this keeps a sign-in in one process's memory, and sends a call again after it.
// So its steps are taken one by one here.

const (
	signInTimeout  = 20 * time.Second
	signInLifetime = 15 * time.Minute
)

// signIn is what the owner's browser keeps while they are at the server's sign-in page.
type signIn struct {
	grant
	Module                  domain.ModuleName
	State, Verifier, Issuer string
	NamesIssuer             bool
	Until                   time.Time
}

func (signIn) Purpose() string { return "connector sign-ins" }

func cannotSignIn(why string) error {
	return domain.Errorf(domain.CodeUpstreamFailed, "Countersign cannot sign in to that server: %s.", why)
}

// BeginSignIn registers Countersign with a server's authorisation server. It gives the page to send the owner to, and what FinishSignIn needs.
func (p *Pool) BeginSignIn(ctx context.Context, module domain.Module, callback string) (page, kept string, err error) {
	ctx, cancel := context.WithTimeout(ctx, signInTimeout)
	defer cancel()
	client := p.Clients.For(module.Typed)
	resource, err := describe(ctx, client, module.URL)
	if err != nil {
		return "", "", cannotSignIn(inOurWords(err))
	}
	server, err := auth.GetAuthServerMetadata(ctx, resource.AuthorizationServers[0], client)
	if err != nil || server == nil || server.RegistrationEndpoint == "" {
		return "", "", cannotSignIn("it names no authorisation server that lets clients register, so give it a token as a header")
	}
	registered, err := oauthex.RegisterClient(ctx, server.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName: "Countersign", RedirectURIs: []string{callback}, TokenEndpointAuthMethod: "none", GrantTypes: []string{"authorization_code", "refresh_token"},
	}, client)
	if err != nil {
		return "", "", cannotSignIn("its authorisation server turned the registration down")
	}
	if slices.Contains(server.ScopesSupported, "offline_access") {
		resource.ScopesSupported = append(resource.ScopesSupported, "offline_access")
	}
	s := signIn{
		Module: module.Name, State: secret.NewToken(), Verifier: oauth2.GenerateVerifier(), Until: time.Now().Add(signInLifetime),
		Issuer: server.Issuer, NamesIssuer: server.AuthorizationResponseIssParameterSupported,
		grant: grant{URL: module.URL, Typed: module.Typed, Resource: resource.Resource, Client: &oauth2.Config{
			ClientID: registered.ClientID, ClientSecret: registered.ClientSecret, RedirectURL: callback, Scopes: resource.ScopesSupported,
			Endpoint: oauth2.Endpoint{AuthURL: server.AuthorizationEndpoint, TokenURL: server.TokenEndpoint, AuthStyle: oauth2.AuthStyleInParams},
		}},
	}
	if registered.ClientSecret != "" && registered.TokenEndpointAuthMethod != "client_secret_post" {
		s.Client.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
	}
	return s.Client.AuthCodeURL(s.State, oauth2.S256ChallengeOption(s.Verifier), s.forResource()), secret.Wrap(p.Secrets, s), nil
}

// describe finds a server's protected resource metadata, in the places and the order that the MCP specification gives.
func describe(ctx context.Context, client *http.Client, address string) (*oauthex.ProtectedResourceMetadata, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	_ = response.Body.Close() // only the header is of use
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate"))
	told := append(challenges, oauthex.Challenge{})[0].Params
	origin := request.URL.Scheme + "://" + request.URL.Host
	wellKnown := origin + "/.well-known/oauth-protected-resource"
	for _, place := range []struct{ document, resource string }{
		{told["resource_metadata"], address}, {wellKnown + request.URL.Path, address}, {told["resource_metadata"], origin}, {wellKnown, origin},
	} {
		if found, err := oauthex.GetProtectedResourceMetadata(ctx, place.document, place.resource, client); err == nil && found != nil && len(found.AuthorizationServers) > 0 {
			if told["scope"] != "" {
				found.ScopesSupported = strings.Fields(told["scope"])
			}
			return found, nil
		}
	}
	return &oauthex.ProtectedResourceMetadata{Resource: address, AuthorizationServers: []string{origin}}, nil // as in the revision of 2025-03-26
}

// FinishSignIn trades the answer that the owner came back with for tokens, and stores them. It gives the module with its new grant.
func (p *Pool) FinishSignIn(ctx context.Context, kept string, answer url.Values) (domain.Module, error) {
	ctx, cancel := context.WithTimeout(ctx, signInTimeout)
	defer cancel()
	s, genuine := secret.Unwrap[signIn](p.Secrets, kept)
	switch issuer := answer.Get("iss"); {
	case !genuine || answer.Get("state") != s.State || time.Now().After(s.Until):
		return domain.Module{}, domain.Errorf(domain.CodeInvalid, "This sign-in was started in another browser, or too long ago. Start it again.")
	case issuer != s.Issuer && (issuer != "" || s.NamesIssuer):
		return domain.Module{}, cannotSignIn("the answer comes from another authorisation server")
	case answer.Has("error"):
		return domain.Module{}, cannotSignIn("access was not given")
	}
	var err error
	if s.Token, err = s.Client.Exchange(p.forOAuth(ctx, s.grant), answer.Get("code"), oauth2.VerifierOption(s.Verifier), s.forResource()); err != nil {
		return domain.Module{}, cannotSignIn("it gave no token for its code")
	}
	module := domain.Module{Name: s.Module, Endpoint: domain.Endpoint{URL: s.URL, Grant: domain.GrantID(secret.NewToken())}}
	return module, p.Grants.AddGrant(ctx, module.Grant, secret.Wrap(p.Secrets, s.grant))
}
