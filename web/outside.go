package web

import (
	"context"
	"net"
	"net/http"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/handlers"
	"github.com/countersign/countersign/views"
	"github.com/countersign/countersign/web/channels/mail"
	"github.com/countersign/countersign/web/channels/push"
	"github.com/countersign/countersign/web/channels/slack"
	"github.com/countersign/countersign/web/outbound/oidc"
)

// WaysOut connect to other servers. An address that was typed in a browser may lead to fewer of them than one from the operator.
type WaysOut interface {
	For(typed bool) *http.Client
	Dial(ctx context.Context, typed bool, address string) (net.Conn, error)
}

// AddChannels gives a service Slack, push and mail, and returns what pages need of them.
func AddChannels(notices *notify.Service, out WaysOut, slackURL string) handlers.Channels {
	app := slack.App{URL: slackURL, HTTP: out.For(false), Notices: notices}
	devices := push.Channel{HTTP: out.For(true), Secrets: notices.Secrets, Workspace: notices.Workspace, PublicURL: notices.PublicURL}
	post := mail.Channel{Dial: out.Dial, Secrets: notices.Secrets, Workspace: notices.Workspace, PublicURL: notices.PublicURL}
	notices.Channels = map[domain.Channel]notify.Channel{domain.ViaSlack: app, domain.ViaPush: devices, domain.ViaMail: post}
	return handlers.Channels{Slack: app, Push: devices, Mail: post}
}

// NewProvider speaks OpenID Connect to whichever provider it is given.
func NewProvider(out WaysOut, secrets secret.Key, publicURL string) account.Provider {
	return &oidc.Client{HTTP: out.For, Secrets: secrets, Callback: publicURL + views.SSOCallbackPath}
}
