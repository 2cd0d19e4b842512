package handlers

import (
	"bytes"
	"context"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/views"
)

// Site is what the frame around every page is drawn from.
type Site struct {
	Accounts      *account.Service
	Queue         *gate.Queue
	Notices       *notify.Service
	PublicURL     string
	PasskeyOrigin string // where passkeys work, if anywhere
	Sample        bool   // the data is the demo's
}

// show renders a page or a fragment for the visitor.
func (v Visit) show(status int, view templ.Component) (err error) {
	frame := views.Frame{
		Person: v.Person, Workspace: v.Workspace, CSRF: v.Jar.CSRF(), Once: secret.NewToken(), Zone: v.zone(), PublicURL: v.Site.PublicURL, Done: views.Done(v.QueryParam("done")),
		PasskeyOrigin: v.Site.PasskeyOrigin, HasPasskey: v.Session.HasPasskey, NoPassword: v.Session.NoPassword, Sample: v.Site.Sample,
	}
	if v.Person.Email == "" {
		frame.Settings, err = v.Site.Accounts.Settings(v.ctx())
	} else if frame.Waiting, err = v.Site.Queue.Count(v.ctx(), v.actor()); err == nil {
		frame.Unseen, err = v.Site.Notices.Unseen(v.ctx(), v.actor())
	}
	if err != nil {
		return err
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

func wantsFragment(c echo.Context) bool { return c.Request().Header.Get("HX-Request") != "" }

// listLength is how many items one page of a list has.
const listLength = 50
