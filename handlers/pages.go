// Package handlers serves the pages: the way in for people. It has a file for each screen.
package handlers

import (
	"bytes"
	"context"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/oauth"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// Pages holds the handlers.
type Pages struct {
	Gate       *gate.Gate
	Queue      *gate.Queue
	Workspace  *workspace.Service
	Accounts   *account.Service
	Runs       *hosted.Engine
	Passkeys   *account.Passkeys
	Log        *audit.Service
	Insight    *insight.Service
	Apps       *oauth.Service
	Notices    *notify.Service
	Connectors Connectors
	Models     Models
	Database   Database
	Telegram   Telegram
	Channels   Channels
	SSO        *account.SSO
	Watcher    domain.Watcher
	Secrets    secret.Key
	PublicURL  string
	Sample     bool            // the data is the demo's
	Closing    <-chan struct{} // ends the streams of live pages
}

// Connectors is what pages may do with connectors, which leaves out calling their tools.
type Connectors interface {
	BeginSignIn(ctx context.Context, module domain.Module, callback string) (page, kept string, err error)
	FinishSignIn(ctx context.Context, kept string, answer url.Values) (domain.Module, error)
	Refresh(ctx context.Context, workspace *domain.Workspace, module domain.ModuleName) error
	Health(workspace *domain.Workspace, module domain.ModuleName) domain.Health

	Examine(ctx context.Context, module domain.Module) (map[domain.ToolName]domain.Definition, []domain.LeftOut, error)
	Report(workspace *domain.Workspace, module domain.ModuleName) domain.ServerReport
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

// Channels is what pages need of the other ways to reach people.
type Channels struct {
	Slack interface {
		// Test says which of two tokens does not work, as an error in that token's field.
		Test(ctx context.Context, botToken, appToken string) error
		Name(ctx context.Context) (bot string, err error)
	}
	Push interface {
		PublicKey() string
		// Device reads a browser's subscription.
		Device(ctx context.Context, subscription string) (notify.Contact, error)
	}
	Mail interface {
		Test(ctx context.Context, server domain.MailServer, to domain.Email) error
	}
}

func wantsFragment(c echo.Context) bool { return c.Request().Header.Get("HX-Request") != "" }

// show renders a page or a fragment for the visitor.
func (p Pages) show(v Visit, status int, view templ.Component) (err error) {
	frame := views.Frame{
		Person: v.Person, Workspace: v.Workspace, CSRF: v.Jar.CSRF(), Once: secret.NewToken(), Zone: v.zone(), PublicURL: p.PublicURL, Done: views.Done(v.QueryParam("done")),
		PasskeyOrigin: p.Passkeys.Origin(), HasPasskey: v.Session.HasPasskey, NoPassword: v.Session.NoPassword, Sample: p.Sample,
	}
	if v.Person.Email == "" {
		frame.Settings, err = p.Accounts.Settings(v.ctx())
	} else if frame.Waiting, err = p.Queue.Count(v.ctx(), v.actor()); err == nil {
		frame.Unseen, err = p.Notices.Unseen(v.ctx(), v.actor())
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
