package account

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/account"
	"github.com/countersign/countersign/views/confirm"
	"github.com/countersign/countersign/views/ui"
)

func (p Pages) keyring(ctx context.Context, session account.Session) (k views.Keyring, err error) {
	k.Passkeys, err = p.Passkeys.Of(ctx, session.Person)
	if err != nil {
		return k, err
	}
	k.Challenge = p.Passkeys.NewChallenge()
	k.Off = p.Passkeys.MayChange(session)
	if k.Off == nil {
		k.Options, err = p.Passkeys.CreationOptions(session.Person, k.Passkeys)
	}
	return k, err
}

// addFirstPasskey is for someone whose role needs one. They then sign in with it.
func (p Pages) addFirstPasskey(v page.Visit, halfway account.Session, in *page.Input) error {
	actor := domain.Actor{Person: halfway.Person, Via: domain.ViaBrowser, Address: v.RealIP()}
	if err := p.Passkeys.Add(v.Ctx(), actor, halfway, "Passkey", in.Get(ui.PasskeyField)); err != nil {
		return err
	}
	return v.GoTo("/sign-in?" + url.Values{"next": in.Values["next"]}.Encode())
}

// AddPasskey stores the one that the browser has just made.
func (p Pages) AddPasskey(v page.Visit) error {
	name, err := workspace.ParseName[string](cmp.Or(strings.TrimSpace(v.FormValue("name")), "Passkey"))
	if err != nil {
		return domain.Errorf(domain.CodeInvalid, "%v", err)
	}
	if err := p.Passkeys.Add(v.Ctx(), v.Actor(), v.Session, name, v.FormValue(ui.PasskeyField)); err != nil {
		return err
	}
	return v.GoToDone(ui.Saved, "/account")
}

// RemovePasskey asks, and then takes one of the visitor's away.
func (p Pages) RemovePasskey(v page.Visit) error {
	passkeys, err := p.Passkeys.Of(v.Ctx(), v.Person.Email)
	if err != nil {
		return err
	}
	question := confirm.Question{
		Title:   "Remove this passkey?",
		Text:    "It will no longer sign you in, or sign for you. Its receipts stay good.",
		Button:  "Remove it for good",
		Section: "/account",
		Back:    "/account",
	}
	if len(passkeys) == 1 {
		question.Text += " It is your last one, so your password or single sign-on alone will then be enough to add another."
		if v.Workspace.Settings.MoneyNeedsPasskey && v.Workspace.SignsMoney(v.Person.Email) {
			question.Text += " You cannot sign for money until you have, and the owner has confirmed it."
		}
	}
	return v.Confirm(
		question,
		func() error { return p.Passkeys.Remove(v.Ctx(), v.Actor(), v.Session, v.FormValue("id")) },
	)
}
