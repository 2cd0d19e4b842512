package handlers

import (
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

func (p SettingsPages) ssoEditor(v Visit, scimToken string) editor {
	stored := v.Workspace.Settings.SSO
	return editor{
		values: formValues("issuer", stored.Issuer, "client_id", stored.ClientID, "domains", strings.Join(stored.Domains.List(), ", "),
			"role", string(stored.Role), "groups_claim", stored.GroupsClaim, "required", checkbox(stored.Required)),
		etag: workspace.ETagOf(stored),
		view: func(f views.Form) templ.Component { return views.SSOSettings(f, scimToken) },
		save: func(in *Input) error {
			sso := p.typedSSO(in, stored)
			if in.err == nil && (sso.Issuer != stored.Issuer || sso.Required) { // a provider that is down can still be made optional
				in.fail("issuer", p.SSO.Provider.Check(v.ctx(), sso))
			}
			if in.err != nil {
				return in.err
			}
			if err := p.Workspace.SaveSSO(v.ctx(), v.actor(), in.seen(), sso); err != nil {
				return err
			}
			return v.goToDone(views.Saved, views.SSOSettingsPath)
		},
	}
}

// SSOSettings saves the provider once it has answered.
func (p SettingsPages) SSOSettings(v Visit) error { return v.edit(p.ssoEditor(v, "")) }

func (p SettingsPages) typedSSO(in *Input, stored domain.SSO) domain.SSO {
	sso := domain.SSO{
		Issuer: readField(in, "issuer", workspace.ParseIssuer), ClientID: readField(in, "client_id", workspace.ParseName[string]), Secret: p.Workspace.SealSecret(in.Get("secret")),
		Domains: domain.NewMailDomains(readWords(in, "domains", workspace.ParseMailDomain)), Role: readIfGiven(in, "role", workspace.ParseNewcomersRole),
		GroupsClaim: readIfGiven(in, "groups_claim", workspace.ParseName[string]), Required: in.on("required"),
	}
	sso.Typed = stored.Typed || sso.Issuer != stored.Issuer
	if sso.Secret == "" && sso.Issuer == stored.Issuer { // it never follows to another provider
		sso.Secret = stored.Secret
	}
	return sso
}

// SCIMToken makes a new one, and shows it once.
func (p SettingsPages) SCIMToken(v Visit) error {
	token, err := p.Workspace.NewSCIMToken(v.ctx(), v.actor())
	if err == nil {
		v.Workspace, err = p.Workspace.Fresh(v.ctx())
	}
	if err != nil {
		return err
	}
	return v.showStored(p.ssoEditor(v, token))
}
