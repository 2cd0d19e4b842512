// Package handlers serves the pages: the way in for people. It has a file for each screen.
package handlers

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/app"
	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/runs"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/problem"
	"github.com/countersign/countersign/views"
)

// Pages holds the handlers.
type Pages struct {
	Gate       *gate.Gate
	Workspace  *workspace.Service
	Accounts   *account.Service
	Runs       *runs.Engine
	Passkeys   *account.Passkeys
	Log        *audit.Service
	Insight    *insight.Service
	Apps       *app.Service
	Notices    *notify.Service
	Connectors Connectors
	Models     Models
	Database   Database
	Telegram   Telegram
	Watcher    domain.Watcher
	PublicURL  string
	Closing    <-chan struct{} // ends the streams of live pages
}

// Connectors is what pages may do with connectors, which leaves out calling their tools.
type Connectors interface {
	Probe(ctx context.Context, module domain.Module) (map[domain.ToolName]domain.Definition, error)
	BeginSignIn(ctx context.Context, module domain.Module, callback string) (page, kept string, err error)
	FinishSignIn(ctx context.Context, kept string, answer url.Values) (domain.Module, error)
	Refresh(ctx context.Context, workspace *domain.Workspace, module domain.ModuleName) error
	Health(workspace *domain.Workspace, module domain.ModuleName) domain.Health
}

// Models tests model connections.
type Models interface {
	Models(ctx context.Context, connection domain.Model) ([]string, error)
}

// Database tests the URL of the user's own PostgreSQL.
type Database interface {
	Test(ctx context.Context, url string) error
}

// Telegram asks for the name of the bot with a token, or with none of the workspace's.
type Telegram interface {
	Name(ctx context.Context, token string) (string, error)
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
	Jar Cookie
	// These are zero on the pages that need no sign-in.
	Person    domain.Person
	Session   account.Session
	Workspace *policy.Snapshot
}

func (v Visit) ctx() context.Context { return v.Request().Context() }

func (v Visit) actor() domain.Actor {
	return domain.Actor{Person: v.Person.Email, Via: domain.ViaBrowser, Address: v.RealIP(), Passkey: v.Session.ByPasskey && v.Session.Fresh(time.Now())}
}

func (v Visit) goTo(path string) error { return v.Redirect(http.StatusSeeOther, path) }

// done goes to a page, which says what has just been done.
func (v Visit) done(what views.Done, path string) error {
	if strings.Contains(path, "?") {
		return v.goTo(path + "&done=" + string(what))
	}
	return v.goTo(path + "?done=" + string(what))
}

// download takes only a name of our own making.
func (v Visit) download(name string) {
	v.Response().Header().Set("Content-Disposition", `attachment; filename="countersign-`+name+`"`)
}

func (v Visit) posted() bool { return v.Request().Method == http.MethodPost }

// zone is the browser's time zone, which a script leaves in a cookie. Without script it is UTC, and forms say so.
func (v Visit) zone() *time.Location {
	if cookie, err := v.Cookie("zone"); err == nil {
		if zone, err := domain.ParseZone(cookie.Value); err == nil {
			return zone
		}
	}
	return time.UTC
}

// named finds the thing that the address names.
func named[Name ~string, T any](v Visit, noun domain.Noun, all map[Name]T) (T, error) {
	return workspace.Find(noun, all, Name(v.QueryParam("name")))
}

func wantsFragment(c echo.Context) bool { return c.Request().Header.Get("HX-Request") != "" }

// show renders a page or a fragment for the visitor.
func (p Pages) show(v Visit, status int, view templ.Component) (err error) {
	frame := views.Frame{
		Person: v.Person, Workspace: v.Workspace, CSRF: v.Jar.CSRF(), Zone: v.zone(), PublicURL: p.PublicURL, Done: views.Done(v.QueryParam("done")),
		PasskeyOrigin: p.Passkeys.Origin(), HasPasskey: v.Session.HasPasskey,
	}
	if v.Person.Email != "" {
		if frame.Waiting, err = p.Gate.Queue(v.ctx(), v.actor()); err != nil {
			return err
		}
		if frame.Unseen, err = p.Notices.Unseen(v.ctx(), v.actor()); err != nil {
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
		header.Set("HX-Reselect", "p")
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
		return c.Redirect(http.StatusSeeOther, "/sign-in?next="+url.QueryEscape(strings.TrimSuffix(request.URL.EscapedPath()+"?"+request.URL.Query().Encode(), "?")))
	case request.Method == http.MethodPost && cameFrom(c) != "":
		return c.Redirect(http.StatusSeeOther, "/sign-in?unsaved=yes&next="+url.QueryEscape(cameFrom(c)))
	default:
		return c.Redirect(http.StatusSeeOther, "/sign-in")
	}
}

// cameFrom is the page before this one, if the browser says and it is ours.
func cameFrom(c echo.Context) string {
	before, err := url.Parse(c.Request().Referer())
	if err != nil || before.Host != c.Request().Host || !ownPath.MatchString(before.RequestURI()) {
		return ""
	}
	return before.RequestURI()
}
