package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/web/channels/telegram/telegramtest"
	"github.com/countersign/countersign/web/channels/webhook/webhooktest"
)

func TestTelegramFromTheSettingsPageToASignature(t *testing.T) {
	s := newSite(t)
	admin, p := s.visitor("admin"), telegramtest.Phone{BotAPI: s.telegram, ID: 7}
	admin.open("/settings/telegram").save("token", telegramtest.BotToken)
	p.Write(admin.open(channelsPage).submit("#telegram form").text("#telegram pre"))
	p.Sees("now linked")
	admin.open(channelsPage).submit(`#telegram [action$="/test"]`).want(http.StatusOK)
	p.Sees("This is a test")
	s.clerk.hold("shop.send_mail", `{"n":1}`)
	assert.Equal(t, "Signed.", p.Press(p.Sees(`"n": 1`).Buttons[signMail]))
	assert.Equal(t, []string{`send_mail {"n":1}`}, s.shop.calls())
}

func TestAFailingChannelIsSaidWhereAdminsLook(t *testing.T) {
	s := newSite(t)
	p, admin, hook := s.phone("owner"), s.visitor("admin"), webhooktest.NewReceiver(t)
	warned := func(words string) {
		t.Helper()
		s.untilShown(admin, "/", words)
		assert.Contains(t, admin.open("/settings/notifications").text("main"), words)
		assert.Empty(t, s.visitor("editor").open("/").text("#failing"))
	}
	p.Change(func() { p.Faults = []int{http.StatusForbidden} })
	card := s.clerk.hold("shop.send_mail", `{}`)
	warned("Telegram cannot reach Owner: the account has blocked the bot")
	s.untilShown(admin, card.path(), "Nobody could be reached")
	admin.open("/settings/notifications").submit(`#telegram [action*="/retry"]`).want(http.StatusOK)
	assert.NotContains(t, s.untilShown(admin, card.path(), "Sent in Telegram").text("main"), "Nobody could be reached")
	assert.Empty(t, admin.open("/").text("#failing"))

	p.Change(func() { p.Refusing = http.StatusConflict })
	warned("another program polls for this bot")
	p.Change(func() { p.Refusing = http.StatusUnauthorized })
	warned("Telegram does not know this token")

	s.inSlack("owner")
	admin.open("/webhooks/new").save("name", "ledger", "url", hook.URL)
	hook.Status.Store(http.StatusBadGateway)
	s.slack.Change(func() { s.slack.Revoked = true })
	s.clerk.hold("shop.send_mail", `{"n":2}`, `"run":"b"`)
	warned("Slack is failing: Slack does not know this token")
	warned("it answered HTTP 502")
}

//countersign:race
func TestASlowChannelDelaysNoOther(t *testing.T) {
	s := newSite(t)
	p, slack := s.phone("owner"), s.inSlack("owner")
	slack.Change(func() { slack.Stuck = true })
	defer slack.Change(func() { slack.Stuck = false })
	s.clerk.hold("shop.send_mail", `{"n":1}`)
	assert.Equal(t, "Signed.", p.Press(p.Sees(`"n": 1`).Buttons[signMail]))
	p.Sees("Done")
	slack.Change(func() { assert.Len(t, slack.Messages, 1, "only the word that it is linked") })
}

func TestQuietHoursAndMutedChannels(t *testing.T) {
	s := newSite(t)
	p, slack, owner := s.phone("owner"), s.inSlack("owner"), s.visitor("owner")
	clock := func(in time.Duration) string { return time.Now().UTC().Add(in).Format("15:04") }
	assert.Contains(
		t,
		owner.open(channelsPage).submit(mainForm, "quiet_from", "22:00").text(".field-error"),
		"Give another time",
	)
	owner.open(channelsPage).
		save("channels", "slack", "quiet_from", clock(-time.Hour), "quiet_to", clock(2*time.Hour), "zone", "UTC")
	decided := s.clerk.hold("shop.create_refund", `{"amount":1}`, `"run":"a"`)
	left := s.clerk.hold("shop.create_refund", `{"amount":2}`, `"run":"b"`)
	s.untilShown(owner, left.path(), "waits for the end of someone’s quiet hours")
	s.owner.refuse(decided, "No")
	s.pass(2 * time.Hour)
	slack.Sees(`"amount": 2`)
	slack.Change(func() { assert.Len(t, slack.Messages, 2, "and that it is linked") })
	assert.Zero(t, p.Count("refund"))
}
