package modules

import (
	"net/http"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/modules"
	"github.com/countersign/countersign/views/ui"
)

const signInCookie = "connector_sign_in"

// SignInToModule starts a sign-in to the server of a connector that is attached already.
func (p Pages) SignInToModule(v page.Visit) error {
	module, err := page.Named(v, domain.NounModule, v.Workspace.Modules)
	if err != nil {
		return err
	}
	if module.URL == "" || module.IsAPI() {
		return domain.Errorf(domain.CodeInvalid, "Only a connector with a URL can be signed in to.")
	}
	return p.beginSignIn(v, module)
}

func (p Pages) beginSignIn(v page.Visit, module domain.Module) error {
	address, kept, err := p.Connectors.BeginSignIn(v.Ctx(), module, v.Site.PublicURL+views.CallbackPath)
	if err != nil {
		return err
	}
	keepForCallback(v, kept)
	return v.Show(http.StatusOK, views.Leaving(address, workspace.OriginOf(address)))
}

// OwnSignIns is where a person gives connectors their own credentials, and takes them back.
func (p Pages) OwnSignIns(v page.Visit) error {
	return v.Edit(page.Editor{
		View: views.OwnSignIns,
		Save: func(in *page.Input) (err error) {
			module := v.Workspace.Modules[domain.ModuleName(in.Get("module"))]
			err = workspace.MaySignIn(v.Person, module)
			switch {
			case err != nil:
			case in.On("sign_out"):
				err = p.Workspace.SignOutOf(v.Ctx(), v.Actor(), module.Name)
			case module.TokenIn != "":
				err = p.Workspace.SignInWithToken(v.Ctx(), v.Actor(), module.Name, in.Get("secret"))
			default:
				address, kept, err := p.Connectors.BeginSignIn(v.Ctx(), module, v.Site.PublicURL+views.CallbackPath)
				if err != nil {
					return err
				}
				keepForCallback(v, ownPrefix(v)+kept)
				return v.Show(http.StatusOK, views.LeavingForOwnSignIn(address, workspace.OriginOf(address)))
			}
			if err != nil {
				return err
			}
			return v.GoToDone(ui.Saved, domain.SignInsPath)
		},
	})
}

// ownPrefix starts the cookie of a sign-in that is the visitor's own,
// so that nobody else who uses the browser can finish it.
func ownPrefix(v page.Visit) string { return secret.Hash(string(v.Person.Email)) + "." }

func keepForCallback(v page.Visit, kept string) {
	v.SetCookie(&http.Cookie{
		Name:     signInCookie,
		Value:    kept,
		Path:     views.CallbackPath,
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   strings.HasPrefix(v.Site.PublicURL, "https:"),
	})
}

// SignedInToModule is where a connector's server sends people back to.
// OAuth makes this a GET; the cookie shows that they started it.
func (p Pages) SignedInToModule(v page.Visit) error {
	var kept string
	if cookie, err := v.Cookie(signInCookie); err == nil {
		kept = cookie.Value
	}
	kept, own := strings.CutPrefix(kept, ownPrefix(v))
	if err := v.Person.May(domain.RightToModules); err != nil && !own {
		return err
	}
	signedIn, err := p.Connectors.FinishSignIn(v.Ctx(), kept, v.QueryParams())
	if err != nil {
		return err
	}
	keepForCallback(v, "")
	if own {
		err := p.Workspace.SignInWithGrant(v.Ctx(), v.Actor(), signedIn.Name, signedIn.URL, signedIn.Grant)
		if err != nil {
			return err
		}
		return v.GoToDone(ui.Saved, domain.SignInsPath)
	}
	module := v.Workspace.Modules[signedIn.Name]
	client := signedIn.OAuth
	if module.URL != signedIn.URL {
		filledIn := page.FormValues(
			"name", string(signedIn.Name),
			"url", signedIn.URL,
			"grant", string(signedIn.Grant),
			"client_id", client.ID,
			"sealed_client", string(client.Secret),
			"scopes", client.Scopes,
		)
		return v.GoTo("/modules/attach?" + filledIn.Encode())
	}
	seen := workspace.ETagOf(module)
	module.Grant = signedIn.Grant
	if err := p.Workspace.SaveModule(v.Ctx(), v.Actor(), seen, module, nil); err != nil {
		return err
	}
	return v.GoToDone(ui.Saved, ui.About("/module", module.Name))
}
