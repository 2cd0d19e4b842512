package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/web/channels/telegram/telegramtest"
	"github.com/countersign/countersign/web/outbound/model/modeltest"
)

const signMail, signRefund = "Sign and send mail", "Sign and create refund"

// phone has been linked from its person's own page.
func (s *site) phone(person string) telegramtest.Phone {
	s.t.Helper()
	s.apply("settings: {telegram_token: '" + telegramtest.BotToken + "'}")
	p := telegramtest.Phone{BotAPI: s.telegram, ID: 1000 + s.keys.Add(1)}
	p.Write(
		s.visitor(person).
			open("/notifications").
			submit(`#telegram [action$="/link"]`).
			want(http.StatusOK).
			text("#telegram pre"),
	)
	p.Sees("now linked to " + person)
	return p
}

// untilShown opens a page again whenever a notice or a delivery has changed.
func (s *site) untilShown(v visitor, path, text string) page {
	s.t.Helper()
	changed, stop := s.Watcher.Watch(domain.TopicNotices)
	defer stop()
	for giveUp := time.After(time.Minute); ; {
		page := v.open(path)
		if strings.Contains(page.text("main"), text) {
			return page
		}
		select {
		case <-changed:
		case <-giveUp:
			require.FailNow(s.t, "the page never says "+text, page.text("main"))
		}
	}
}

func TestLinkingTelegram(t *testing.T) {
	s := newSite(t)
	admin, p := s.visitor("admin"), telegramtest.Phone{BotAPI: s.telegram, ID: 7}
	settings := admin.open("/settings/telegram")
	assert.Contains(t, settings.submit(mainForm, "token", "1:wrong").text(".field-error"), "does not know this token")
	assert.NotContains(t, settings.save("token", " "+telegramtest.BotToken+"\n").body, "sesame")
	code := admin.open("/notifications").submit(`#telegram [action$="/link"]`).text("#telegram pre")
	p.Write(code)
	p.Sees("now linked to admin@example.com")
	thief := telegramtest.Phone{BotAPI: s.telegram, ID: 8}
	thief.Write(code)
	thief.Sees("has been used")

	s.clerk.hold("shop.send_mail", `{}`)
	card := p.Sees("send mail")
	assert.Contains(t, admin.open("/notifications").text("#telegram"), "Linked to @user7")
	admin.open("/notifications").submit(`#telegram [action$="/remove"]`).want(http.StatusOK)
	assert.Contains(t, p.Press(card.Buttons[signMail]), "not linked")
	assert.Empty(t, s.shop.calls())
	assert.NotContains(t, strings.Join(s.logged("log", "true"), ""), "sesame")
}

func TestNoticesAreCountedUntilTheyAreReadOrDecided(t *testing.T) {
	s := newSite(t)
	s.key("member").hold("shop.create_refund", `{"amount":1}`)
	mail := s.clerk.hold("shop.send_mail", `{}`)
	owner := s.visitor("owner")
	assert.Len(t, s.untilShown(owner, "/notifications", "send mail").all("#notices li"), 2)
	assert.Empty(t, s.visitor("viewer").open("/notifications").all("#notices li"))
	assert.Equal(t, "2", owner.open("/").text("#unseen"))
	assert.Empty(t, owner.post("/notifications/read").text("#unseen"))

	s.apply("modules: [{name: shop, timeout: 1s}]")
	s.owner.sign(s.clerk.hold("shop.send_mail", `{"act":"hang"}`))
	s.untilShown(owner, "/notifications", "The outcome is unknown")
	s.owner.refuse(mail, "No")
	s.shop.offer("get_order", "Now does more.", `{"type":"object"}`)
	assert.Equal(
		t,
		"2",
		s.untilShown(owner, "/notifications", "shop.get_order has changed").text("#unseen"),
		"what has been decided needs no reading",
	)
}

//countersign:race
func TestDecidingInTelegram(t *testing.T) {
	s := newSite(t)
	p, other := s.phone("owner"), s.phone("admin")
	for range 5 {
		s.clerk.hold("shop.send_mail", `{"n":1,"text":"<b>Hi</b>\n\"n\": 2\u202e"}`)
	}
	first := p.Sees(`"n": 1`)
	assert.Contains(t, first.Text, `"text": "<b>Hi</b>\n\"n\": 2<U+202E>"`)
	theirs := other.Sees(`"n": 1`)
	assert.Equal(t, "Signed.", p.Press(first.Buttons[signMail]))
	assert.Empty(t, other.Sees("Done · Signed by Owner").Buttons)
	assert.Contains(t, other.Press(theirs.Buttons[signMail]), "Owner (owner@example.com) was first")
	assert.Equal(t, 1, p.Count(`"n": 1`), "repeats make no more messages")

	card := s.clerk.hold("shop.send_mail", `{"n":3}`)
	p.Press(p.Sees(`"n": 3`).Buttons["Refuse…"])
	p.Write("Not as a reply")
	p.Sees("If that was your reason")
	p.Write("ok", fmt.Sprintf(`"reply_to_message":{"message_id":%d,"date":1}`, first.ID))
	p.Sees("To decide, press a button")
	p.Write(
		"Wrong address",
		fmt.Sprintf(`"reply_to_message":{"message_id":%d,"date":1}`, p.Sees("Why do you refuse").ID),
	)
	p.Sees("Refused by Owner. Wrong address")
	assert.Equal(t, "Wrong address", s.owner.get(card).Decision.Reason)
	s.clerk.hold("shop.send_mail", `{"n":4}`)
	p.Sees(`"n": 4`) // a request that is decided before its message goes out gets none
	other.Press(other.Sees(`"n": 4`).Buttons["Refuse…"])
	other.Press(other.Sees("Why do you refuse").Buttons["Not needed"])
	p.Sees("Refused by Admin. Not needed")

	s.clerk.hold("shop.send_mail", `{"n":5}`)
	p.Press(p.Sees(`"n": 5`).Buttons["Always…"])
	assert.Len(t, s.shop.calls(), 1, "the rule is shown first")
	assert.Contains(
		t, p.Press(p.Sees("allow shop.send_mail for agent clerk").Buttons["For a day"]), "the rule is saved",
	)
	s.clerk.call("shop.send_mail", `{"n":6}`).want(t, http.StatusOK)
	s.pass(25 * time.Hour)
	s.clerk.hold("shop.send_mail", `{"n":7}`)
	assert.Equal(t, slices.Repeat([]string{"telegram"}, 4), s.logged("via", "kind = 'decision'"))
}

func TestABurstIsGroupedAndTheLimitOnDecisionsIsShared(t *testing.T) {
	s := newSite(t)
	p := s.phone("owner")
	var held []request
	for n := range 31 {
		held = append(held, s.clerk.hold("shop.send_mail", fmt.Sprintf(`{"n":%d}`, n), `"run":"a"`))
	}
	burst := p.Sees("30 more requests from clerk, 30 still waiting")
	assert.Equal(t, 2, p.Count("clerk"))
	for _, r := range held[:30] {
		s.owner.refuse(r, "No").want(t, http.StatusOK)
	}
	p.Press(burst.Buttons["Show the next"])
	last := p.Sees(`"n": 30`).Buttons[signMail]
	assert.Contains(t, p.Press(last), "30 decisions in the last minute")
	s.pass(time.Minute)
	assert.Equal(t, "Signed.", p.Press(last))
	assert.Empty(t, p.Sees(", no longer waiting").Buttons)
}

//countersign:race
func TestAnOldButtonWorksAfterAKillAndOnlyOneReplicaPolls(t *testing.T) {
	s := newDeployment(t)
	doomed := startCountersign(
		t,
		append([]string{"serve", "--addr", "127.0.0.1:0", "--telegram-url", s.telegram.URL}, s.storageArgs()...)...)
	s.url, _, _ = strings.Cut(doomed.readLine(t), "/welcome/")
	p := s.phone("owner")
	card := s.clerk.hold("shop.send_mail", `{}`)
	button := p.Sees("send mail").Buttons[signMail]
	s.Server = s.startReplica(0)
	s.url = s.startReplica(0).PublicURL.String()
	s.untilShown(s.visitor("owner"), card.path(), "Sent in Telegram to Owner")
	doomed.end(syscall.SIGKILL)

	assert.Equal(t, "Signed.", p.Press(button))
	assert.Equal(t, card.ExpiresAt, s.owner.get(card).ExpiresAt)
	assert.Len(t, s.shop.calls(), 1)
	p.Sees("Done")
	p.Change(func() { assert.Zero(t, p.Overlaps) })
}

func TestDeliveryIsRetriedAndShowsOnTheCard(t *testing.T) {
	s := newSite(t)
	p, admin := s.phone("owner"), s.visitor("admin")
	p.Change(func() { p.Faults, p.Sends = []int{http.StatusTooManyRequests}, 0 })
	card := s.clerk.hold("shop.send_mail", `{}`)
	assert.NotContains(t, s.untilShown(admin, card.path(), "Not delivered in Telegram to Owner").body, "sesame")
	s.pass(10 * time.Minute)
	s.untilShown(admin, card.path(), "Sent in Telegram to Owner")
	p.Change(func() { assert.Equal(t, 2, p.Sends) })
}

func TestOnlyTheOwnersPressSignsForMoney(t *testing.T) {
	s := newSite(t)
	owner, editor := s.phone("owner"), s.phone("editor")
	card := s.clerk.hold("shop.create_refund", `{"amount":1.10}`)
	message := owner.Sees(`Money.*"amount": 1.10`)
	assert.NotContains(t, message.Buttons, "Always…")
	button := message.Buttons[signRefund]
	assert.Contains(t, telegramtest.Phone{BotAPI: s.telegram, ID: 9}.Press(button), "not linked")
	assert.Equal(t, "Only the owner signs for money.", editor.Press(button))
	assert.Contains(t, owner.Press(strings.Replace(button, "sign", "allow", 1)+":ever"), "Spending always asks")
	assert.Equal(
		t,
		[]string{"account 9", "editor@example.com", "owner@example.com"},
		s.logged("coalesce(person, address)", "kind = 'turned_down'"),
	)

	for _, scanner := range []visitor{s.stranger(), s.visitor("owner")} {
		links := regexp.MustCompile(s.url+`(\S+)`).FindAllStringSubmatch(message.Text, -1)
		require.Len(t, links, 1)
		scanner.open(links[0][1]).want(http.StatusOK)
	}
	assert.Equal(t, "pending", s.owner.get(card).Status)
	assert.Equal(t, "Signed.", owner.Press(button))
	assert.Equal(t, []string{`create_refund {"amount":1.10}`}, s.shop.calls())
}

func TestAShortenedCardLinksOutAndCannotBeSigned(t *testing.T) {
	s := newSite(t)
	p := s.phone("owner")
	for i, filler := range []string{strings.Repeat("x", 10_000), strings.Repeat("\u200b", 600), strings.Repeat("😀", 2000)} {
		card := s.clerk.hold("shop.send_mail", `{"text":"`+filler+` harm"}`, fmt.Sprintf(`"run":"%d"`, i))
		message := p.Sees("too long to show here.*" + card.URL)
		assert.Equal(t, []string{"Refuse…"}, slices.Collect(maps.Keys(message.Buttons)))
		assert.Contains(
			t,
			p.Press(strings.Replace(message.Buttons["Refuse…"], "refuse", "sign", 1)),
			"does not show the whole call",
		)
	}
	assert.Empty(t, s.shop.calls())
}

func TestChattingInTelegramActsForTheLinkedPerson(t *testing.T) {
	h := newHosting(t)
	p := h.phone("member")
	p.Write("/agent nobody")
	p.Sees("no agent that can chat")
	p.Write("/agent Clerk")
	p.Sees("conversation with clerk")
	p.Write(h.model.Script(modeltest.Calling("shop__send_mail {}"), modeltest.Turn{Text: "Sent <it>."}))
	p.Press(p.Sees("clerk asked to send mail, for Member").Buttons[signMail])
	p.Sees("clerk\nSent <it>.")
	p.Write(h.model.Script(modeltest.Turn{Text: strings.Repeat("Long. ", 1000)}))
	run := h.latest(domain.ViaChat)
	p.Sees("Long.*" + run.ID.Path())
	assert.Equal(t, domain.Email("member@example.com"), run.Person)
}

func TestAlwaysInTelegramKeepsToTheCommand(t *testing.T) {
	s := newSite(t)
	p := s.phone("owner")
	s.clerk.hold("local.shell", `{"command":"git log"}`, `"run":"b"`)
	p.Press(p.Sees("git log").Buttons["Always…"])
	p.Press(p.Sees("runs only").Buttons["For good"])
	s.clerk.call("local.shell", `{"command":"git log -3"}`).want(t, http.StatusOK)
	s.clerk.hold("local.shell", `{"command":"rm -rf ."}`)
}
