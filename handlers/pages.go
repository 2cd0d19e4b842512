// Package handlers serves the pages: the way in for people. It has a file for each screen.
package handlers

import (
	"bytes"
	"context"
	"net/http"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/handlers/problem"
	"github.com/countersign/countersign/views"
)

// Pages holds the handlers.
type Pages struct {
	Gate      *gate.Gate
	Accounts  *account.Service
	Watcher   domain.Watcher
	PublicURL string
	Closing   <-chan struct{} // ends the streams of live pages
}

// Cookie is what a browser keeps for us.
type Cookie interface {
	Session() account.SessionToken
	CSRF() string
	// Keep replaces the session, and the CSRF token with it.
	Keep(session account.SessionToken) error
}

// Visit is one request from a browser.
type Visit struct {
	echo.Context
	Jar    Cookie
	Person domain.Person // zero on the pages that need no sign-in
}

func (v Visit) ctx() context.Context { return v.Request().Context() }

func (v Visit) actor() domain.Actor {
	return domain.Actor{Person: v.Person.Email, Via: domain.ViaBrowser, Address: v.RealIP()}
}

func (v Visit) goTo(path string) error { return v.Redirect(http.StatusSeeOther, path) }

func wantsFragment(c echo.Context) bool { return c.Request().Header.Get("HX-Request") != "" }

// show renders a page or a fragment for the visitor.
func (p Pages) show(v Visit, status int, view templ.Component) (err error) {
	frame := views.Frame{Person: v.Person, CSRF: v.Jar.CSRF()}
	if v.Person.Email != "" {
		if frame.Waiting, err = p.Gate.Waiting(v.ctx(), v.actor()); err != nil {
			return err
		}
	}
	return render(frame.Around(v.ctx()), v, status, view)
}

// render sends nothing unless it has all of it: half a card must never come with a Sign button.
func render(ctx context.Context, c echo.Context, status int, view templ.Component) error {
	var page bytes.Buffer
	if err := view.Render(ctx, &page); err != nil {
		return err
	}
	return c.HTMLBlob(status, page.Bytes())
}

// ShowError answers a browser with an error that no screen has explained in place.
func ShowError(c echo.Context, err error) error {
	trouble, header := problem.Of(c, err), c.Response().Header()
	switch {
	case trouble.Code == domain.CodeUnauthorized:
		return askToSignIn(c)
	case wantsFragment(c):
		header.Set("HX-Retarget", "#announcer")
		header.Set("HX-Reswap", "innerHTML")
		return render(c.Request().Context(), c, trouble.Status, views.Announcement(trouble.Detail))
	default:
		return render(c.Request().Context(), c, trouble.Status, views.Trouble(trouble.Title, trouble.Detail))
	}
}

func askToSignIn(c echo.Context) error {
	switch request := c.Request(); {
	case wantsFragment(c):
		c.Response().Header().Set("HX-Refresh", "true") // the page itself then leads there, and back
		return c.NoContent(http.StatusUnauthorized)
	case request.Method == http.MethodGet && request.URL.Path != "/":
		return c.Redirect(http.StatusSeeOther, "/sign-in?next="+url.QueryEscape(request.URL.RequestURI()))
	default:
		return c.Redirect(http.StatusSeeOther, "/sign-in")
	}
}
