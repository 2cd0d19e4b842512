package slack

import (
	"context"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
)

// manifest is also in docs/examples.
const manifest = `display_information:
  name: Countersign
features:
  bot_user:
    display_name: countersign
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
oauth_config:
  scopes:
    bot: [chat:write, im:history, users:read]
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events: [message.im]
`

// Guide says how the app is made.
func (App) Guide() notify.Guide {
	return notify.Guide{
		Offers:   "Direct messages with the whole call, Sign and Refuse. The server needs no public address.",
		Steps:    "Choose Create New App, then From a manifest, and paste this. Then install the app.",
		URL:      "https://api.slack.com/apps",
		Manifest: manifest,
		Hints: map[string]string{
			botToken: "Under OAuth & Permissions. It starts with xoxb-.",
			appToken: "Under Basic Information, make an app-level token with the scope connections:write. " +
				"It starts with xapp-.",
		},
	}
}

// Invite has the code sent to the app as a direct message.
func (a App) Invite(ctx context.Context, code string) (notify.Invitation, error) {
	api, err := a.api()
	if err != nil {
		return notify.Invitation{}, err
	}
	me, err := api.AuthTestContext(ctx)
	if err != nil {
		return notify.Invitation{}, failure(err)
	}
	return notify.Invitation{Program: me.User, Message: code}, nil
}

// Test says which of two tokens does not work, as an error in that token's field.
func (a App) Test(ctx context.Context, tokens map[string]string) error {
	api := a.withTokens(tokens)
	if _, err := api.AuthTestContext(ctx); err != nil {
		return domain.InField(botToken, domain.Errorf(domain.CodeInvalid, "%v", failure(err)))
	}
	if _, _, err := api.StartSocketModeContext(ctx); err != nil {
		return domain.InField(appToken, domain.Errorf(domain.CodeInvalid, "%v", failure(err)))
	}
	return nil
}
