package handlers

import (
	"net/http"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

const signInCookie = "connector_sign_in"

// SignInToModule starts a sign-in to the server of a connector that is attached already.
func (p ModulesPages) SignInToModule(v Visit) error {
	module, err := named(v, domain.NounModule, v.Workspace.Modules)
	if err != nil {
		return err
	}
	if module.URL == "" {
		return domain.Errorf(domain.CodeInvalid, "Only a connector with a URL can be signed in to.")
	}
	return p.beginSignIn(v, module)
}

func (p ModulesPages) beginSignIn(v Visit, module domain.Module) error {
	address, kept, err := p.Connectors.BeginSignIn(v.ctx(), module, v.Site.PublicURL+views.CallbackPath)
	if err != nil {
		return err
	}
	keepForCallback(v, kept)
	return v.show(http.StatusOK, views.Leaving(address, originOf(address)))
}

// OwnSignIns is where a person gives connectors their own credentials, and takes them back.
func (p ModulesPages) OwnSignIns(v Visit) error {
	return v.edit(editor{view: views.OwnSignIns, save: func(in *Input) (err error) {
		module := v.Workspace.Modules[domain.ModuleName(in.Get("module"))]
		switch err = workspace.MaySignIn(v.Person, module); {
		case err != nil:
		case in.on("sign_out"):
			err = p.Workspace.SignOutOf(v.ctx(), v.actor(), module.Name)
		case module.TokenIn != "":
			err = p.Workspace.SignInWithToken(v.ctx(), v.actor(), module.Name, in.Get("secret"))
		default:
			address, kept, err := p.Connectors.BeginSignIn(v.ctx(), module, v.Site.PublicURL+views.CallbackPath)
			if err != nil {
				return err
			}
			keepForCallback(v, ownPrefix(v)+kept)
			return v.show(http.StatusOK, views.LeavingForOwnSignIn(address, originOf(address)))
		}
		if err != nil {
			return err
		}
		return v.goToDone(views.Saved, domain.SignInsPath)
	}})
}

// ownPrefix starts the cookie of a sign-in that is the visitor's own, so that nobody else who uses the browser can finish it.
func ownPrefix(v Visit) string { return secret.Hash(string(v.Person.Email)) + "." }

func keepForCallback(v Visit, kept string) {
	v.SetCookie(&http.Cookie{
		Name: signInCookie, Value: kept, Path: views.CallbackPath, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(v.Site.PublicURL, "https:"),
	})
}

// SignedInToModule is where a connector's server sends people back to. OAuth makes this a GET; the cookie shows that they started it.
func (p ModulesPages) SignedInToModule(v Visit) error {
	var kept string
	if cookie, err := v.Cookie(signInCookie); err == nil {
		kept = cookie.Value
	}
	kept, own := strings.CutPrefix(kept, ownPrefix(v))
	if err := v.Person.May(domain.RightToModules); err != nil && !own {
		return err
	}
	signedIn, err := p.Connectors.FinishSignIn(v.ctx(), kept, v.QueryParams())
	if err != nil {
		return err
	}
	keepForCallback(v, "")
	if own {
		if err := p.Workspace.SignInWithGrant(v.ctx(), v.actor(), signedIn.Name, signedIn.URL, signedIn.Grant); err != nil {
			return err
		}
		return v.goToDone(views.Saved, domain.SignInsPath)
	}
	module, client := v.Workspace.Modules[signedIn.Name], signedIn.OAuth
	if module.URL != signedIn.URL {
		return v.redirect("/modules/attach?" + formValues("name", string(signedIn.Name), "url", signedIn.URL, "grant", string(signedIn.Grant),
			"client_id", client.ID, "sealed_client", string(client.Secret), "scopes", client.Scopes).Encode())
	}
	seen := workspace.ETagOf(module)
	module.Grant = signedIn.Grant
	if err := p.Workspace.SaveModule(v.ctx(), v.actor(), seen, module, nil); err != nil {
		return err
	}
	return v.goToDone(views.Saved, views.About("/module", module.Name))
}
