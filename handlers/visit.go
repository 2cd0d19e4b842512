package handlers

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// Cookie is what a browser keeps for us.
type Cookie interface {
	Session() account.SessionToken
	CSRF() string
	// Keep replaces the session, and the CSRF token too unless it is the same person's.
	Keep(session account.SessionToken) error
}

// Visit is one request from a browser.
type Visit struct {
	echo.Context
	Site *Site
	Jar  Cookie
	// These are zero on the pages that need no sign-in.
	Person    domain.Person
	Session   account.Session
	Workspace *policy.Snapshot
}

func (v Visit) ctx() context.Context { return v.Request().Context() }

func (v Visit) actor() domain.Actor {
	return domain.Actor{
		Person: v.Person.Email, Via: domain.ViaBrowser, Address: v.RealIP(), Passkey: v.Session.ByPasskey && v.Session.Fresh(time.Now()), Accepts: v.Request().PostForm.Get(views.AcceptsField),
	}
}

func (v Visit) redirect(path string) error { return v.Redirect(http.StatusSeeOther, path) }

// goToDone goes to a page, which says what has just been done.
func (v Visit) goToDone(what views.Done, path string) error {
	if strings.Contains(path, "?") {
		return v.redirect(path + "&done=" + string(what))
	}
	return v.redirect(path + "?done=" + string(what))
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

// ownPath matches only what every browser reads as a path on this site: not //host, nor /\host.
var ownPath = regexp.MustCompile(`^/([a-z][\w/?=&%.+~-]*)?$`)

func (v Visit) place() views.Place { return views.Place(v.QueryParam("place")) }
