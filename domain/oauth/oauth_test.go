package oauth

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

var noon = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)

func newService(t *testing.T) *Service {
	key, err := secret.ParseKey(secret.GenerateKey())
	require.NoError(t, err)
	return &Service{Secrets: key, Issuer: "http://127.0.0.1:8080", Now: func() time.Time { return noon }}
}

func TestWhichRedirectsMayBeRegistered(t *testing.T) {
	for redirect, want := range map[string]bool{
		"https://app.example.com/back": true, "http://localhost:1/back": true, "http://[::1]/": true, "editor://back": true,
		"http://app.example.com/": false, "https://app.example.com/#a": false, "https://me@app.example.com/": false, "javascript:alert(1)": false, "/back": false,
	} {
		_, err := newService(t).Register(Client{Redirects: []string{redirect}})
		assert.Equal(t, want, err == nil, redirect)
	}
}

func TestWhichAuthorizationRequestsAreSound(t *testing.T) {
	s := newService(t)
	id, err := s.Register(Client{Redirects: []string{"http://localhost:1/back"}})
	require.NoError(t, err)
	for _, c := range []struct{ field, value, fault string }{
		{"redirect_uri", "", ""},
		{"redirect_uri", "http://localhost:2/back", ""},
		{"redirect_uri", "http://localhost:1/other", "redirect_uri"},
		{"client_id", "made-up", "not registered"},
		{"code_challenge_method", "plain", "PKCE"},
		{"resource", "http://localhost:8080/mcp/", ""},
		{"resource", "http://localhost:8081/mcp", "tokens are only for"},
	} {
		asked := url.Values{
			"client_id":             {id},
			"response_type":         {"code"},
			"code_challenge_method": {"S256"},
			"code_challenge":        {challengeFor("a")},
		}
		asked.Set(c.field, c.value)
		if _, err := s.ReadAuthorizationRequest(t.Context(), asked); c.fault == "" {
			require.NoError(t, err, c)
		} else {
			require.ErrorContains(t, err, c.fault, c)
		}
	}
}

func challengeFor(verifier string) string {
	hash := sha256.Sum256([]byte(verifier))
	return base64.RawURLEncoding.EncodeToString(hash[:])
}

func TestWhichCodesAndTokensAreTaken(t *testing.T) {
	s := newService(t)
	code := grant{Client: secret.Hash("app"), Challenge: challengeFor("right"), Until: noon}
	lapsed, refresh := code, grant{Client: code.Client, Generation: 1, Until: noon}
	lapsed.Until = noon.Add(-time.Second)
	for name, c := range map[string]struct {
		grant                  grant
		kind, client, verifier string
		taken                  bool
	}{
		"a code":                    {code, "authorization_code", "app", "right", true},
		"another verifier":          {code, "authorization_code", "app", "wrong", false},
		"another client":            {code, "authorization_code", "other", "right", false},
		"a lapsed code":             {lapsed, "authorization_code", "app", "right", false},
		"a refresh token":           {refresh, "refresh_token", "app", "", true},
		"a code as a refresh token": {code, "refresh_token", "app", "", false},
		"a refresh token as a code": {refresh, "authorization_code", "app", "", false},
	} {
		token := secret.Wrap(s.Secrets, c.grant)
		_, err := s.readGrant(
			url.Values{
				"grant_type":    {c.kind},
				"client_id":     {c.client},
				"code_verifier": {c.verifier},
				"code":          {token},
				"refresh_token": {token},
			},
		)
		assert.Equal(t, c.taken, err == nil, name)
	}
}

// lastUsed is the generation that an app has used just now.
type lastUsed int

func (l lastUsed) SpendToken(
	_ context.Context, _ domain.KeyName, generation int, now time.Time,
) (bool, time.Time, error) {
	return generation > int(l), now, nil
}

func (l lastUsed) LastSpent(context.Context, domain.KeyName) (int, error) { return int(l), nil }

func TestARefreshTokenWorksUntilItsSuccessorIsUsedAndACodeOnce(t *testing.T) {
	s := newService(t)
	for _, c := range []struct {
		last, given int
		works       bool
	}{{-1, 0, true}, {0, 0, false}, {0, 1, true}, {1, 1, true}, {2, 1, false}} {
		s.Store = lastUsed(c.last)
		assert.Equal(t, c.works, s.spend(t.Context(), grant{Generation: c.given}, "") == nil, c)
	}
}
