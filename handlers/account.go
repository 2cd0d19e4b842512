package handlers

import (
	"cmp"
	"net/http"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/views"
)

// SignIn asks for a password, and checks it.
func (p AccountPages) SignIn(v Visit) error {
	view := func(f views.Form) templ.Component { return views.SignIn(f, p.Passkeys.NewChallenge()) }
	return v.edit(editor{values: formValues("next", v.QueryParam("next"), "unsaved", v.QueryParam("unsaved")), view: view, save: func(in *Input) (err error) {
		var session account.SessionToken
		if in.Has(views.PasskeyField) {
			session, err = p.Passkeys.SignInAgain(v.ctx(), v.Jar.Session(), in.Get(views.PasskeyField), v.RealIP())
		} else {
			session, err = p.Accounts.SignIn(v.ctx(), in.Get("email"), in.Get("password"), v.RealIP())
		}
		if err != nil {
			return err
		}
		return enter(v, session, in.Get("next"))
	}})
}

// ResetPassword mails someone a link to choose a new password.
func (p AccountPages) ResetPassword(v Visit) error {
	return v.edit(editor{view: func(f views.Form) templ.Component { return views.ResetPassword(f, false) }, save: func(in *Input) error {
		email := readField(in, "email", domain.ParseEmail)
		settings, err := p.Accounts.Settings(v.ctx())
		if err := cmp.Or(in.err, err); err != nil {
			return err
		}
		if !settings.Offers(domain.ChannelMail) {
			return domain.Errorf(domain.CodeInvalid, "This server sends no mail. Ask an admin for a link.")
		}
		link, write, err := p.Accounts.NewResetLink(v.ctx(), email, v.RealIP())
		if write {
			err = p.Notices.MailLink(v.ctx(), notify.Reset, email, link.URL(v.Site.PublicURL))
		}
		if err != nil {
			return err
		}
		return v.show(http.StatusOK, views.ResetPassword(views.Form{}, true))
	}})
}

func enter(v Visit, session account.SessionToken, next string) error {
	if err := v.Jar.Keep(session); err != nil {
		return err
	}
	if !ownPath.MatchString(next) {
		next = "/approvals"
	}
	return v.redirect(next)
}

// Welcome is the page behind a one-time link. Opening it changes nothing, since mail scanners open links too.
func (p AccountPages) Welcome(v Visit) error {
	token := account.LinkToken(v.Param("token"))
	link, err := p.Accounts.Link(v.ctx(), token)
	if err != nil {
		return err
	}
	if link.Purpose == account.ForSetUp && p.Workspace.Cached().Settings.SSO.On() && !v.posted() && v.QueryParam("password") == "" {
		return v.show(http.StatusOK, views.SetUpBySSO(token))
	}
	var signers views.Signers
	replaces, err := p.Accounts.ReplacesPassword(v.ctx(), link)
	if err != nil {
		return err
	}
	if replaces {
		if signers, err = p.signersOf(v, link.Person); err != nil {
			return err
		}
	}
	// Most who come by a link have only forgotten their password, so here everything starts out as kept.
	values := signers.AllKept()
	values.Set("email", string(link.Person))
	return v.edit(editor{
		values: values,
		view:   func(f views.Form) templ.Component { return signers.Welcome(link, f) },
		save: func(in *Input) error {
			session, err := p.Accounts.UseLink(v.ctx(), token, account.Welcome{
				Email: in.Get("email"), Name: in.Get("name"), Password: in.Get("password"), Address: v.RealIP(),
			})
			if err == nil && replaces && in.Has(views.SignersField) {
				err = p.endSigners(v, link.Person, in)
			}
			switch {
			case err != nil:
				return err
			case link.Purpose == account.ForSetUp:
				return enter(v, session, "/") // where the guide is
			default:
				return enter(v, session, "")
			}
		},
	})
}

// Account is the visitor's own page, where they change their password.
func (p AccountPages) Account(v Visit) error {
	keyring, err := p.keyring(v)
	if err != nil {
		return err
	}
	signers, err := p.signersOf(v, v.Person.Email)
	if err != nil {
		return err
	}
	return v.edit(editor{view: func(f views.Form) templ.Component { return signers.Account(f, keyring) }, save: func(in *Input) error {
		session, err := p.Accounts.ChangePassword(v.ctx(), v.actor(), in.Get("old"), in.Get("password"))
		if err != nil {
			return err
		}
		if err := v.Jar.Keep(session); err != nil {
			return err
		}
		if err := p.endSigners(v, v.Person.Email, in); err != nil {
			return err
		}
		return v.goToDone(views.Saved, "/account")
	}})
}

// SignOut ends this session, or all of the visitor's.
func (p AccountPages) SignOut(v Visit) (err error) {
	if v.FormValue("everywhere") != "" {
		err = p.Accounts.SignOutEverywhere(v.ctx(), v.actor())
	} else {
		err = p.Accounts.SignOut(v.ctx(), v.actor(), v.Jar.Session())
	}
	if err != nil {
		return err
	}
	return enter(v, "", "/sign-in")
}
