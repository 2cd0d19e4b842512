package handlers

import (
	"net/http"
	"regexp"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/handlers/problem"
	"github.com/countersign/countersign/views"
)

// SignInForm asks for a password.
func (p Pages) SignInForm(v Visit) error {
	return p.show(v, http.StatusOK, views.SignIn("", v.QueryParam("next"), ""))
}

// SignIn checks it.
func (p Pages) SignIn(v Visit) error {
	email, next := v.FormValue("email"), v.FormValue("next")
	session, err := p.Accounts.SignIn(v.ctx(), email, v.FormValue("password"), v.RealIP())
	if err != nil {
		failed := problem.Of(v, err)
		return p.show(v, failed.Status, views.SignIn(email, next, failed.Detail))
	}
	return enter(v, session, next)
}

// ownPath matches only what every browser reads as a path on this site: not //host, nor /\host.
var ownPath = regexp.MustCompile(`^/[a-z][\w/?=&%.+-]*$`)

func enter(v Visit, session account.SessionToken, next string) error {
	if err := v.Jar.Keep(session); err != nil {
		return err
	}
	if !ownPath.MatchString(next) {
		next = "/approvals"
	}
	return v.goTo(next)
}

// WelcomeForm is the page behind a one-time link. Opening it changes nothing, since mail scanners open links too.
func (p Pages) WelcomeForm(v Visit) error {
	link, err := p.Accounts.Link(v.ctx(), account.LinkToken(v.Param("token")))
	if err != nil {
		return err
	}
	return p.show(v, http.StatusOK, views.Welcome(link, account.Welcome{Email: string(link.Person)}, domain.Error{}))
}

// Welcome uses the link.
func (p Pages) Welcome(v Visit) error {
	token := account.LinkToken(v.Param("token"))
	form := account.Welcome{Email: v.FormValue("email"), Name: v.FormValue("name"), Password: v.FormValue("password"), Address: v.RealIP()}
	session, refused := p.Accounts.UseLink(v.ctx(), token, form)
	if refused == nil {
		return enter(v, session, "")
	}
	link, err := p.Accounts.Link(v.ctx(), token)
	if err != nil {
		return err
	}
	return p.show(v, problem.Of(v, refused).Status, views.Welcome(link, form, *domain.Coded(refused)))
}

// Account is the visitor's own page.
func (p Pages) Account(v Visit) error { return p.show(v, http.StatusOK, views.Account()) }

// SignOut ends this session, or all of the visitor's.
func (p Pages) SignOut(v Visit) (err error) {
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
