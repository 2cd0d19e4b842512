package oauth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// grant is a code, which is generation 0, or a refresh token. Each gives the next.
type grant struct {
	Key                 domain.KeyName
	Client              string
	Generation          int
	Connection          int    `json:",omitempty"` // how often its key had been reconnected
	Redirect, Challenge string `json:",omitempty"`
	Until               time.Time
}

func (grant) Purpose() string { return "app grants" }

// serial rises with each generation, and with each connection.
func (g grant) serial() int { return g.Connection<<32 + g.Generation }

type access struct {
	Key        domain.KeyName
	Audience   string
	Until      time.Time
	Connection int `json:",omitempty"`
}

func (access) Purpose() string { return "app access" }

// Tokens is what an app gets for a code or a refresh token.
type Tokens struct {
	Access    string  `json:"access_token"`
	Type      string  `json:"token_type"`
	ExpiresIn float64 `json:"expires_in"`
	Refresh   string  `json:"refresh_token"`
}

var errGrant = Fault{
	"invalid_grant",
	"the code or token is not valid for this request, or has expired, been used or been revoked",
}

// Exchange answers a token request.
func (s *Service) Exchange(ctx context.Context, asked url.Values, address string) (Tokens, error) {
	g, err := s.readGrant(asked)
	if err := cmp.Or(err, s.checkResource(asked)); err != nil {
		return Tokens{}, err
	}
	snapshot, err := s.Workspace.Fresh(ctx)
	if err != nil {
		return Tokens{}, err
	}
	key := snapshot.Keys[g.Key]
	now := s.Now()
	if key.Revoked || g.Connection != key.Reconnected || !snapshot.People[key.Person].Active {
		return Tokens{}, errGrant
	}
	if err := s.spend(ctx, g, address); err != nil {
		return Tokens{}, err
	}
	return Tokens{
		Type:      "Bearer",
		ExpiresIn: accessLifetime.Seconds(),
		Access: AccessPrefix + secret.Wrap(
			s.Secrets, access{g.Key, s.Resource(), now.Add(accessLifetime), g.Connection},
		),
		Refresh: secret.Wrap(
			s.Secrets,
			grant{
				Key:        g.Key,
				Connection: g.Connection,
				Client:     g.Client,
				Generation: g.Generation + 1,
				Until:      now.Add(refreshLifetime),
			},
		),
	}, nil
}

// spend lets a code work once, and a refresh token until its successor has been used: an app's processes share one.
func (s *Service) spend(ctx context.Context, g grant, address string) error {
	fresh, spentAt, err := s.Store.SpendToken(ctx, g.Key, g.serial(), s.Now())
	if err != nil || fresh {
		return err
	}
	if g.Generation > 0 {
		if last, err := s.Store.LastSpent(ctx, g.Key); err != nil || last == g.serial() {
			return err
		}
	}
	if s.Now().Sub(spentAt) > reuseGrace { // two parties hold it, and nothing says which is the app
		return cmp.Or(
			s.disconnect(ctx, domain.Actor{Key: g.Key, Via: domain.ViaSystem, Address: address}, g.Connection),
			error(errGrant),
		)
	}
	return errGrant
}

func (s *Service) readGrant(asked url.Values) (g grant, err error) {
	var sound bool
	switch asked.Get("grant_type") {
	case "authorization_code":
		g, sound = secret.Unwrap[grant](s.Secrets, asked.Get("code"))
		proof := sha256.Sum256([]byte(asked.Get("code_verifier")))
		sound = sound && g.Challenge == base64.RawURLEncoding.EncodeToString(proof[:]) &&
			cmp.Or(asked.Get("redirect_uri"), g.Redirect) == g.Redirect
	case "refresh_token":
		g, sound = secret.Unwrap[grant](s.Secrets, asked.Get("refresh_token"))
		sound = sound && g.Generation > 0
	default:
		return g, Fault{"unsupported_grant_type", "grant_type must be authorization_code or refresh_token"}
	}
	if !sound || g.Client != secret.Hash(asked.Get("client_id")) || s.Now().After(g.Until) {
		return g, errGrant
	}
	return g, nil
}

// KeyOf gives the key that an access token stands for. Whether that has been revoked is for the gate to say.
func (s *Service) KeyOf(token string) (key domain.KeyName, valid bool) {
	a, valid := s.readAccess(token)
	return a.Key, valid && a.Connection >= s.Workspace.Cached().Keys[a.Key].Reconnected
}

func (s *Service) readAccess(token string) (a access, valid bool) {
	a, genuine := secret.Unwrap[access](s.Secrets, strings.TrimPrefix(token, AccessPrefix))
	return a, genuine && a.Audience == s.Resource() && s.Now().Before(a.Until)
}

// Revoke disconnects the app whose token this is. As RFC 7009 asks, an unknown token is no error.
func (s *Service) Revoke(ctx context.Context, token, address string) error {
	if a, valid := s.readAccess(token); valid {
		return s.disconnect(ctx, domain.Actor{Key: a.Key, Via: domain.ViaMCP, Address: address}, a.Connection)
	}
	if g, genuine := secret.Unwrap[grant](s.Secrets, token); genuine {
		return s.disconnect(ctx, domain.Actor{Key: g.Key, Via: domain.ViaMCP, Address: address}, g.Connection)
	}
	return nil
}

// disconnect names no person, since none has done it: it is the app, or Countersign.
func (s *Service) disconnect(ctx context.Context, by domain.Actor, connection int) error {
	snapshot, err := s.Workspace.Fresh(ctx)
	if err != nil || snapshot.Keys[by.Key].Reconnected != connection {
		return err
	}
	return s.Workspace.DisconnectApp(ctx, by, by.Key)
}
