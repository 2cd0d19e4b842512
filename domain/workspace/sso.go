package workspace

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

var sharedEntra = regexp.MustCompile(`^https://login\.microsoftonline\.\w+/(common|organizations|consumers)\b`)

// ParseIssuer reads a provider's issuer, or the address of its discovery document.
func ParseIssuer(text string) (string, error) {
	issuer, err := ParseURL(strings.TrimSuffix(strings.TrimSpace(text), "/.well-known/openid-configuration"))
	link, _ := url.Parse(issuer) // it has just been parsed
	switch {
	case err != nil:
		return "", err
	case link.Scheme != "https" && link.Hostname() != "localhost" && !net.ParseIP(link.Hostname()).IsLoopback():
		return "", errors.New(
			"an issuer must start with https://, since whoever could answer in its place could sign in as anyone",
		)
	case sharedEntra.MatchString(issuer):
		return "", errors.New(
			"this issuer stands for every Microsoft account: " +
				"use https://login.microsoftonline.com/TENANT-ID/v2.0, with your own tenant's ID",
		)
	}
	return issuer, nil
}

// ParseMailDomain reads a domain such as example.com.
func ParseMailDomain(text string) (string, error) {
	email, err := domain.ParseEmail("a@" + strings.TrimPrefix(strings.TrimSpace(text), "@"))
	if err != nil || strings.ContainsAny(text, "*/") {
		return "", domain.Errorf(
			domain.CodeInvalid,
			"%.80q is no domain: write what follows the @, such as example.com, and list each subdomain by itself",
			text,
		)
	}
	return email.Domain(), nil
}

// ParseNewcomersRole reads the role that single sign-on gives.
func ParseNewcomersRole(text string) (domain.Role, error) {
	role, err := domain.ParseRole(text)
	if role == domain.RoleOwner {
		return "", errors.New("the provider never makes an owner: choose another role")
	}
	return role, err
}

// ParseSCIMToken never quotes what it refuses.
func ParseSCIMToken(text string) (string, error) {
	if token := strings.TrimSpace(text); len(token) >= 20 && len(strings.Fields(token)) == 1 {
		return token, nil
	}
	return "", errors.New("a SCIM token needs at least 20 characters and no spaces, as “openssl rand -hex 32” prints")
}

// CheckSSO refuses settings for single sign-on that do not go together.
func CheckSSO(sso domain.SSO) error {
	if sso.Role != "" && sso.Domains == "" {
		return InvalidAt(
			"domains",
			"name the domains whose people get that role, or anyone with an account at the provider would",
		)
	}
	return nil
}

// SameProvider reports whether a trial sign-in with one of the settings also holds for the other.
func SameProvider(a, b domain.SSO) bool { return a.Issuer == b.Issuer && a.ClientID == b.ClientID }

// SaveSSO replaces the provider that was seen. A zero one takes it away.
func (s *Service) SaveSSO(ctx context.Context, actor domain.Actor, seen ETag, sso domain.SSO) error {
	return s.changeAs(ctx, actor, domain.RightToWaysIn, func(draft *domain.Workspace, _ domain.Person) error {
		was := draft.Settings.SSO
		same := was.Issuer == sso.Issuer && was.ClientID == sso.ClientID && was.Secret == sso.Secret
		sso.Tested = was.Tested && same
		if sso.Required && !sso.Tested && (!was.Required || !same) {
			return InvalidAt(
				"required",
				"a mistake would lock everyone out: "+
					"save it first without requiring it, test a sign-in, and then require it",
			)
		}
		draft.Settings.SSO = sso
		return cmp.Or(checkUnchanged(seen, was, sso), CheckSSO(sso))
	})
}

// NoteSSOTested records that a sign-in on trial has worked with this provider.
func (s *Service) NoteSSOTested(ctx context.Context, actor domain.Actor, tested domain.SSO) error {
	return s.changeAs(ctx, actor, domain.RightToWaysIn, func(draft *domain.Workspace, _ domain.Person) error {
		draft.Settings.SSO.Tested = draft.Settings.SSO.Tested || draft.Settings.SSO == tested
		return nil
	})
}

// NewSCIMToken gives a token in place of the one that there was. It cannot be had again.
func (s *Service) NewSCIMToken(ctx context.Context, actor domain.Actor) (string, error) {
	token := "scim_" + secret.NewToken()
	return token, s.setSCIMToken(ctx, actor, token)
}

// EndSCIM takes the token away.
func (s *Service) EndSCIM(ctx context.Context, actor domain.Actor) error {
	return s.setSCIMToken(ctx, actor, "")
}

func (s *Service) setSCIMToken(ctx context.Context, actor domain.Actor, token string) error {
	return s.changeAs(ctx, actor, domain.RightToWaysIn, func(draft *domain.Workspace, _ domain.Person) error {
		draft.Settings.SCIMToken = s.secrets.SealOne(token)
		return nil
	})
}

// changesWaysIn is about the settings by which someone could come in as someone else.
// Whoever reads the mail reads the password links.
func changesWaysIn(was, is domain.Settings) bool {
	is.SSO.Tested = was.SSO.Tested
	return was.SSO != is.SSO || was.SCIMToken != is.SCIMToken || was.Mail != is.Mail
}
