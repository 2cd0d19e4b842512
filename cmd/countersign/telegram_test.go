package main

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
)

const signMail, signRefund = "Sign and send mail", "Sign and create refund"

// phone has been linked from its person's own page.
func (s *site) phone(person string) phone {
	s.t.Helper()
	s.apply("settings: {telegram_token: '" + botToken + "'}")
	p := phone{s.telegram, 1000 + s.keys.Add(1)}
	p.write(s.visitor(person).open("/notifications").submit(`[action$="/link"]`).want(http.StatusOK).text("#telegram pre"))
	p.sees("now linked to " + person)
	return p
}

// untilShown opens a page again whenever a notice or a delivery has changed.
func (s *site) untilShown(v visitor, path, text string) page {
	s.t.Helper()
	changed, stop := s.watcher.Watch(domain.TopicNotices)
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
	admin, p := s.visitor("admin"), phone{s.telegram, 7}
	settings := admin.open("/settings/notifications")
	assert.Contains(t, settings.submit(mainForm, "secret", "1:wrong").text(".field-error"), "does not know this token")
	assert.NotContains(t, settings.save("secret", " "+botToken+"\n").body, "sesame")
	newCode := func() string { return admin.open("/notifications").submit(`[action$="/link"]`).text("#telegram pre") }
	old := newCode()
	s.pass(11 * time.Minute)
	p.write(old)
	p.sees("more than ten minutes old")
	code := newCode()
	p.write(code)
	p.sees("now linked to admin@example.com")
	thief := phone{s.telegram, 8}
	thief.write(code)
	thief.sees("has been used")

	s.clerk.hold("shop.send_mail", `{}`)
	card := p.sees("send mail")
	assert.Contains(t, admin.open("/notifications").text("#telegram"), "Linked to @user7")
	admin.post("/notifications/unlink")
	assert.Contains(t, p.press(card.buttons[signMail]), "not linked")
	assert.Empty(t, s.shop.calls())
	assert.NotContains(t, strings.Join(s.logged("log", "true"), ""), "sesame")
}

func TestOnlyThoseConcernedAreNotified(t *testing.T) {
	s := newSite(t)
	s.apply("people: [{email: editor@example.com, modules: [local]}]")
	s.key("member").hold("shop.create_refund", `{"amount":1}`)
	mail := s.clerk.hold("shop.send_mail", `{}`)
	s.untilShown(s.visitor("admin"), "/notifications", "send mail")
	for person, count := range map[string]int{"owner": 2, "admin": 1, "editor": 0, "member": 1, "viewer": 0} {
		assert.Len(t, s.visitor(person).open("/notifications").all("#notices li"), count, person)
	}
	owner := s.visitor("owner")
	assert.Equal(t, "2", owner.open("/").text("#unseen"))
	s.pass(23*time.Hour + time.Minute)
	s.untilShown(owner, "/notifications", "Expires soon: clerk asked to send mail")
	assert.Empty(t, owner.post("/notifications/read").text("#unseen"))

	s.apply("modules: [{name: shop, timeout: 1s}]")
	s.owner.sign(s.clerk.hold("shop.send_mail", `{"act":"hang"}`))
	s.untilShown(owner, "/notifications", "The outcome is unknown")
	s.owner.refuse(mail, "No")
	s.shop.offer("get_order", "Now does more.", `{"type":"object"}`)
	assert.Equal(t, "2", s.untilShown(owner, "/notifications", "shop.get_order has changed").text("#unseen"), "what has been decided needs no reading")
}

func TestDecidingInTelegram(t *testing.T) {
	s := newSite(t)
	p, other := s.phone("owner"), s.phone("admin")
	for range 5 {
		s.clerk.hold("shop.send_mail", `{"n":1,"text":"<b>Hi</b>\n\"n\": 2\u202e"}`)
	}
	first := p.sees(`"n": 1`)
	assert.Contains(t, first.text, `"text": "<b>Hi</b>\n\"n\": 2<U+202E>"`)
	theirs := other.sees(`"n": 1`)
	assert.Equal(t, "Signed.", p.press(first.buttons[signMail]))
	assert.Empty(t, other.sees("Done · Signed by Owner").buttons)
	assert.Contains(t, other.press(theirs.buttons[signMail]), "Owner (owner@example.com) was first")
	assert.Equal(t, 1, p.count(`"n": 1`), "repeats make no more messages")

	card := s.clerk.hold("shop.send_mail", `{"n":3}`)
	p.press(p.sees(`"n": 3`).buttons["Refuse…"])
	p.write("Not as a reply")
	p.sees("If that was your reason")
	p.write("ok", fmt.Sprintf(`"reply_to_message":{"message_id":%d,"date":1}`, first.id))
	p.sees("To decide, press a button")
	p.write("Wrong address", fmt.Sprintf(`"reply_to_message":{"message_id":%d,"date":1}`, p.sees("Why do you refuse").id))
	p.sees("Refused by Owner. Wrong address")
	assert.Equal(t, "Wrong address", s.owner.get(card).Decision.Reason)
	s.clerk.hold("shop.send_mail", `{"n":4}`)
	p.sees(`"n": 4`) // a request that is decided before its message goes out gets none
	other.press(other.sees(`"n": 4`).buttons["Refuse…"])
	other.press(other.sees("Why do you refuse").buttons["Not needed"])
	p.sees("Refused by Admin. Not needed")

	s.clerk.hold("shop.send_mail", `{"n":5}`)
	p.press(p.sees(`"n": 5`).buttons["Always…"])
	assert.Len(t, s.shop.calls(), 1, "the rule is shown first")
	assert.Contains(t, p.press(p.sees("allow shop.send_mail for agent clerk").buttons["For a day"]), "the rule is saved")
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
	burst := p.sees("30 more requests from the same run of clerk, 30 still waiting")
	assert.Equal(t, 2, p.count("clerk"))
	for _, r := range held[:30] {
		s.owner.refuse(r, "No").want(t, http.StatusOK)
	}
	p.press(burst.buttons["Show the next"])
	last := p.sees(`"n": 30`).buttons[signMail]
	assert.Contains(t, p.press(last), "30 decisions in the last minute")
	s.pass(time.Minute)
	assert.Equal(t, "Signed.", p.press(last))
	assert.Empty(t, p.sees(", no longer waiting").buttons)
}

func TestAnOldButtonWorksAfterAKillAndOnlyOneReplicaPolls(t *testing.T) {
	s := newDeployment(t)
	doomed := startCountersign(t, append([]string{"serve", "--addr", "127.0.0.1:0", "--telegram-url", s.telegram.URL}, s.storageArgs()...)...)
	s.url, _, _ = strings.Cut(doomed.readLine(t), "/welcome/")
	p := s.phone("owner")
	card := s.clerk.hold("shop.send_mail", `{}`)
	button := p.sees("send mail").buttons[signMail]
	s.server = s.startReplica(0)
	s.url = s.startReplica(0).publicURL.String()
	s.untilShown(s.visitor("owner"), card.path(), "Sent in Telegram to Owner")
	doomed.end(syscall.SIGKILL)

	assert.Equal(t, "Signed.", p.press(button))
	assert.Equal(t, card.ExpiresAt, s.owner.get(card).ExpiresAt)
	assert.Len(t, s.shop.calls(), 1)
	p.sees("Done")
	p.change(func() { assert.Zero(t, p.overlaps) })
}

func TestDeliveryIsRetriedAndShowsOnTheCard(t *testing.T) {
	s := newSite(t)
	p, admin := s.phone("owner"), s.visitor("admin")
	p.change(func() { p.faults, p.sends = []int{500, 429}, 0 })
	card := s.clerk.hold("shop.send_mail", `{}`)
	assert.NotContains(t, s.untilShown(admin, card.path(), "Not delivered in Telegram to Owner").body, "sesame")
	changed, stop := s.watcher.Watch(domain.TopicNotices)
	defer stop()
	for {
		notices, err := s.db.Notices(t.Context(), "owner@example.com", 1)
		require.NoError(t, err)
		if notices[0].Tries == 2 {
			assert.Greater(t, time.Until(notices[0].DueAt), 9*time.Minute, "retry_after")
			break
		}
		<-changed
	}
	s.pass(10 * time.Minute)
	s.untilShown(admin, card.path(), "Sent in Telegram to Owner")
	p.change(func() { assert.Equal(t, 3, p.sends) })
}

func TestOnlyTheOwnersPressSignsForMoney(t *testing.T) {
	s := newSite(t)
	owner, editor := s.phone("owner"), s.phone("editor")
	card := s.clerk.hold("shop.create_refund", `{"amount":1.10}`)
	message := owner.sees(`Money.*"amount": 1.10`)
	assert.NotContains(t, message.buttons, "Always…")
	button := message.buttons[signRefund]
	assert.Contains(t, phone{s.telegram, 9}.press(button), "not linked")
	assert.Equal(t, "Only the owner signs for money.", editor.press(button))
	assert.Contains(t, owner.press(strings.Replace(button, "sign", "allow", 1)+":ever"), "Spending always asks")
	assert.Equal(t, []string{"account 9", "editor@example.com", "owner@example.com"}, s.logged("coalesce(person, address)", "kind = 'turned_down'"))

	for _, scanner := range []visitor{s.stranger(), s.visitor("owner")} {
		links := regexp.MustCompile(s.url+`(\S+)`).FindAllStringSubmatch(message.text, -1)
		require.Len(t, links, 1)
		scanner.open(links[0][1]).want(http.StatusOK)
	}
	assert.Equal(t, "pending", s.owner.get(card).Status)
	assert.Equal(t, "Signed.", owner.press(button))
	assert.Equal(t, []string{`create_refund {"amount":1.10}`}, s.shop.calls())
}

func TestAShortenedCardLinksOutAndCannotBeSigned(t *testing.T) {
	s := newSite(t)
	p := s.phone("owner")
	for i, filler := range []string{strings.Repeat("x", 10_000), strings.Repeat("\u200b", 600), strings.Repeat("😀", 2000)} {
		card := s.clerk.hold("shop.send_mail", `{"text":"`+filler+` harm"}`, fmt.Sprintf(`"run":"%d"`, i))
		message := p.sees("too long to show here.*" + card.URL)
		assert.Equal(t, []string{"Refuse…"}, slices.Collect(maps.Keys(message.buttons)))
		assert.Contains(t, p.press(strings.Replace(message.buttons["Refuse…"], "refuse", "sign", 1)), "does not show the whole call")
	}
	assert.Empty(t, s.shop.calls())
}

func TestChattingInTelegramActsForTheLinkedPerson(t *testing.T) {
	h := newHosting(t)
	p := h.phone("member")
	p.write("/agent nobody")
	p.sees("no agent that can chat")
	p.write("/agent Clerk")
	p.sees("conversation with clerk")
	p.write(h.model.script(calling("shop__send_mail {}"), turn{text: "Sent <it>."}))
	p.press(p.sees("clerk asked to send mail, for Member").buttons[signMail])
	p.sees("clerk\nSent <it>.")
	p.write(h.model.script(turn{text: strings.Repeat("Long. ", 1000)}))
	run := h.latest(domain.ViaChat)
	p.sees("Long.*" + run.ID.Path())
	assert.Equal(t, domain.Email("member@example.com"), run.Person)
}

func TestAlwaysInTelegramKeepsToTheCommand(t *testing.T) {
	s := newSite(t)
	p := s.phone("owner")
	s.clerk.hold("local.shell", `{"command":"$HOME/run"}`, `"run":"a"`)
	assert.Contains(t, p.press(p.sees("HOME").buttons["Always…"]), "No rule fits just this command")
	s.clerk.hold("local.shell", `{"command":"git log"}`, `"run":"b"`)
	p.press(p.sees("git log").buttons["Always…"])
	p.press(p.sees("runs only").buttons["For good"])
	s.clerk.call("local.shell", `{"command":"git log -3"}`).want(t, http.StatusOK)
	s.clerk.hold("local.shell", `{"command":"rm -rf ."}`)
}

func TestALinkCodeWorksForOneAccountOnly(t *testing.T) {
	s := newSite(t)
	code, err := s.notices.NewCode(t.Context(), domain.Actor{Person: "owner@example.com"})
	require.NoError(t, err)
	var all sync.WaitGroup
	for account := range int64(8) {
		all.Go(func() { _, _ = s.notices.UseCode(t.Context(), code, notify.Update{Account: account + 1}) })
	}
	all.Wait()
	assert.Len(t, s.logged("address", "event = 'telegram_linked'"), 1)
}
