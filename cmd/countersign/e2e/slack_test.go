package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/web/channels/slack/slacktest"
)

const channelsPage = "/notifications/channels"

// inSlack has been linked from its person's own page.
func (s *site) inSlack(person string) slacktest.Account {
	s.t.Helper()
	s.apply(
		fmt.Sprintf(
			"settings: {slack: {bot_token: %s, app_token: %s}}",
			slacktest.BotToken,
			slacktest.AppToken,
		),
	)
	account := slacktest.Account{WebAPI: s.slack, ID: "U-" + person}
	account.Write(
		" `" + s.visitor(person).open(channelsPage).submit("#slack form").want(http.StatusOK).text("#slack pre") + "` ",
	)
	account.Sees("now linked to " + person)
	return account
}

func TestSlackFromTheSettingsPageToASignature(t *testing.T) {
	s := newSite(t)
	admin, account := s.visitor("admin"), slacktest.Account{WebAPI: s.slack, ID: "U1"}
	settings := admin.open("/settings/notifications").follow("Set it up")
	manifest, err := os.ReadFile("../../../docs/examples/slack-app.yaml")
	require.NoError(t, err)
	assert.Equal(t, string(manifest), settings.Find("main pre").Text())
	assert.Contains(
		t,
		settings.submit(mainForm, "bot_token", slacktest.AppToken, "app_token", slacktest.BotToken).
			text(".field-error"),
		"starts with xoxb-",
	)
	assert.Contains(
		t,
		settings.submit(mainForm, "bot_token", slacktest.BotToken, "app_token", "xapp-old").
			text("#app_token-notes"),
		"does not know this token",
	)
	settings.save("bot_token", slacktest.BotToken+"\n", "app_token", slacktest.AppToken)
	code := admin.open(channelsPage).submit("#slack form").text("#slack pre")
	account.Write(code)
	account.Sees("now linked to admin@example.com")
	thief := slacktest.Account{WebAPI: s.slack, ID: "U2"}
	thief.Write(code)
	thief.Sees("has been used")
	admin.open(channelsPage).submit(`#slack [action$="/test"]`).want(http.StatusOK)
	account.Sees("This is a test")

	card := s.clerk.hold("shop.send_mail", `{"text":"<!channel> *hi* :tada:\u202e"}`)
	message := account.Sees("send mail")
	assert.Contains(t, message.Text, `"text": "<!channel> *hi* :tada:<U+202E>"`)
	s.untilShown(admin, card.path(), "Sent in Slack to Admin")
	thief.Press(message, signMail)
	thief.Sees("not linked")
	account.Press(message, signMail)
	assert.Empty(t, account.Sees("Done · Signed by Admin").Buttons)
	account.Press(message, signMail)
	account.Sees("was first")
	assert.Len(t, s.shop.calls(), 1)

	s.clerk.hold("shop.send_mail", `{"n":2}`)
	account.Press(account.Sees(`"n": 2`), "Refuse…")
	assert.Contains(t, account.Submit(" "), "Pick a reason")
	account.Submit("Wrong address")
	account.Sees("Refused by Admin. Wrong address")
	assert.Equal(t, []string{"slack", "slack"}, s.logged("via", "kind = 'decision'"))
	assert.Contains(t, admin.open("/settings/notifications").text("#slack .health"), "Working")
	assert.NotContains(t, strings.Join(s.logged("log", "true"), "")+s.command("export").succeeded(t).out, "sesame")
}

//countersign:race
func TestSlackKeepsTheRulesOfEveryChannel(t *testing.T) {
	s := newSite(t)
	owner := s.inSlack("owner")
	editor := s.inSlack("editor")
	finance := slacktest.Account{
		WebAPI: s.slack,
		ID:     "#finance",
	}
	s.apply(`
groups: [{name: finance, members: [editor@example.com], slack_channel: finance}]
rules: [{tool: shop.delete_customer, effect: ask, approvers: ["group:finance"]}]`)
	routed := s.clerk.hold("shop.delete_customer", `{"id":"confidential"}`, `"note":"confidential"`)
	posted := finance.Sees("delete customer.*" + routed.URL)
	assert.NotContains(t, posted.Text, confidential)
	assert.Empty(t, posted.Buttons)
	s.owner.refuse(routed, confidential)
	assert.NotContains(t, finance.Sees("Refused by Owner").Text, confidential)
	assert.Empty(t, editor.Sees("Refused by Owner").Buttons)

	for i, filler := range []string{strings.Repeat("x", 13_000), strings.Repeat("<", 3000), strings.Repeat("\u200b", 1500)} {
		long := s.clerk.hold("shop.send_mail", `{"text":"`+filler+` harm"}`, fmt.Sprintf(`"run":"%d"`, i))
		assert.Equal(
			t,
			[]string{"Refuse…"},
			slices.Collect(maps.Keys(owner.Sees("too long to show here.*"+long.URL).Buttons)),
		)
	}

	s.clerk.hold("shop.create_refund", `{"amount":1}`, `"run":"a"`)
	money := owner.Sees(`"amount": 1`)
	editor.Press(money, signRefund)
	editor.Sees("Only the owner signs for money")
	s.apply("settings: {money_needs_passkey: true}")
	owner.Press(money, signRefund)
	owner.Sees("^Money needs a passkey")
	s.clerk.hold("shop.create_refund", `{"amount":2}`, `"run":"a"`)
	owner.Press(owner.Sees("1 more request"), "Show the next")
	assert.NotContains(t, owner.Sees(`"amount": 2.*Money needs a passkey`).Buttons, signRefund)
	assert.Empty(t, s.shop.calls())
}
