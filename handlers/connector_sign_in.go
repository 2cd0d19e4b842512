package handlers

import (
	"net/http"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

const (
	signInCallback = "/module/signed-in"
	signInCookie   = "connector_sign_in"
)

// SignInToModule starts a sign-in to the server of a connector that is attached already.
func (p Pages) SignInToModule(v Visit) error {
	module, err := named(v, domain.NounModule, v.Workspace.Modules)
	if err != nil {
		return err
	}
	if module.URL == "" {
		return domain.Errorf(domain.CodeInvalid, "Only a connector with a URL can be signed in to.")
	}
	return p.beginSignIn(v, module)
}

func (p Pages) beginSignIn(v Visit, module domain.Module) error {
	page, kept, err := p.Connectors.BeginSignIn(v.ctx(), module, p.PublicURL+signInCallback)
	if err != nil {
		return err
	}
	p.keepForCallback(v, kept)
	return p.show(v, http.StatusOK, views.Leaving(page, originOf(page)))
}

func (p Pages) keepForCallback(v Visit, kept string) {
	v.SetCookie(&http.Cookie{
		Name: signInCookie, Value: kept, Path: signInCallback, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(p.PublicURL, "https:"),
	})
}

// SignedInToModule is where a connector's server sends the owner back to. OAuth makes this a GET; the cookie shows that they started it.
func (p Pages) SignedInToModule(v Visit) error {
	var kept string
	if cookie, err := v.Cookie(signInCookie); err == nil {
		kept = cookie.Value
	}
	signedIn, err := p.Connectors.FinishSignIn(v.ctx(), kept, v.QueryParams())
	if err != nil {
		return err
	}
	p.keepForCallback(v, "")
	module := v.Workspace.Modules[signedIn.Name]
	if module.URL != signedIn.URL {
		return v.goTo("/modules/attach?" + fields("name", string(signedIn.Name), "url", signedIn.URL, "grant", string(signedIn.Grant)).Encode())
	}
	seen := workspace.MarkOf(module)
	module.Grant = signedIn.Grant
	if err := p.Workspace.SaveModule(v.ctx(), v.actor(), seen, module, nil); err != nil {
		return err
	}
	return v.done(views.Saved, views.About("/module", module.Name))
}
