package e2e

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/views/ui"
	"github.com/countersign/countersign/web/channels/webhook/webhooktest"
	"github.com/countersign/countersign/web/outbound/model/modeltest"
)

func TestTheToolsTabSaysWhatAVerdictDependsOn(t *testing.T) {
	s := newSite(t)
	s.apply(`rules: [{effect: deny, for: "person:editor@example.com", tool: shop.get_order}]`)
	s.clerk.call("local.fetch", `{}`)
	tab := s.visitor("owner").open("/agent/tools?name=clerk")
	assert.Contains(t, tab.text(`li:contains("edit_product")`), "With the key key-1 it asks. That key is tainted now")
	assert.Equal(t, "tainted", s.clerk.hold("shop.edit_product", `{}`).Reason)
	assert.Contains(t, tab.text(`li:contains("get_order")`), "For Editor it is denied")
	assert.Equal(t, "deny", s.key("editor", "--agent", "clerk").call("shop.get_order", `{}`).Verdict)

	s.shop.CloseClientConnections()
	s.shop.Close()
	s.clerk.call("shop.get_order", `{}`)
	assert.Contains(t, tab.visitor.open(tab.path).text("main"), "Its connector is down")
}

func TestARemovalSaysWhatFollowsAndWaits(t *testing.T) {
	h := newHosting(t)
	h.apply(`
skills: [{name: mail, tools: [shop.send_mail]}, {name: orders, tools: [shop.get_order]}]
agents: [{name: clerk, skills: [mail, orders]}]
rules: [{name: careful, effect: ask, for: "agent:clerk", tool: shop.get_order}]`)
	owner := h.visitor("owner")
	h.clerk.hold("shop.send_mail", `{}`)
	assert.Equal(
		t,
		[]string{"clerk loses shop.send_mail.", "1 waiting request can no longer be signed."},
		owner.open("/skill/remove?name=mail").all("#consequences li"),
	)

	owner.pipeline("nightly", "Hello")
	owner.open("/tasks/new").
		save("title", h.model.Script(modeltest.Calling(`shop__send_mail {"n":1}`)), "assignee", "clerk")
	h.cards(2)
	assert.Regexp(
		t,
		"loses its agent.*The pipeline nightly will fail",
		owner.open("/agent/remove?name=clerk").text("#consequences"),
	)

	asked := owner.open("/rules").follow("careful").follow("Remove…")
	assert.Contains(t, asked.text("#consequences"), "For clerk, a call that asks now will run unasked: shop.get_order.")
	assert.Len(t, h.current().Rules, 1)
	asked.submit("main form").want(http.StatusOK)
	assert.Empty(t, h.current().Rules)

	h.phone("admin")
	asked = owner.open("/settings/telegram").follow("Remove the bot")
	assert.NotEmpty(t, h.current().Settings.ChatTokens)
	asked.submit("main form").want(http.StatusOK)
	assert.Empty(t, h.current().Settings.ChatTokens)
}

func TestPlacingAToolLeavesItsCardCurrent(t *testing.T) {
	s := newSite(t)
	owner := s.visitor("owner")
	held := s.clerk.hold("Local.tidy", `{}`)
	card := owner.open(held.path())
	assert.Contains(t, card.text("main"), "existing caller-run module local")
	card.submit(`[action^="/tools/place"]`, "class", "write").confirmed().want(http.StatusOK)
	assert.Contains(
		t,
		owner.open(held.path()).text(".card"),
		"held before the owner said that local.tidy is of class write",
	)
	assert.Equal(t, "allow", s.clerk.call("Local.tidy", `{"n":1}`).Verdict)
	assert.Empty(t, s.apply(s.command("export").succeeded(t).out))

	assert.Contains(
		t, owner.open(s.clerk.hold("Shop.x", `{}`).path()).text("main"), "may mean the existing module shop",
	)
}

func TestAFailureSaysWhatToTry(t *testing.T) {
	s := newSite(t)
	owner := s.visitor("owner")
	late := owner.open("/rules/new").
		submit(mainForm, "effect", "deny", "about", "tool:shop.send_mail", "expires", ui.AtATime, "expires_at", "9999-12-31T23:59:00-08:00")
	assert.Contains(t, late.want(http.StatusBadRequest).text(".field-error"), "too far away")

	gone := webhooktest.NewReceiver(t)
	gone.Close()
	failed := owner.open("/modules/attach").submit(mainForm, "name", "gone", "url", gone.URL)
	assert.Contains(t, failed.text("main"), "it refused the connection. Check that it is running")
	assert.Contains(t, failed.text("details pre"), "connect: connection refused")

	owner.open("/webhooks/new").save("name", "hook", "url", gone.URL)
	s.clerk.hold("shop.send_mail", `{}`)
	s.untilShown(owner, "/webhook?name="+url.QueryEscape("hook"), "Check that it is running")
}

func TestACardAboveItsReadersLimitSaysOnlyThat(t *testing.T) {
	s := newSite(t)
	s.apply(`
settings: {money_signers: [{who: "person:member@example.com", up_to: {EUR: 500}}]}
modules: [{name: shop, tools: [{name: create_refund, takes: {amount: amount, currency: EUR}}]}]
rules: [{effect: ask, tool: shop.create_refund, approvers: ["person:member@example.com"]}]`)
	card := s.visitor("member").open(s.clerk.hold("shop.create_refund", `{"amount":700}`).path())
	assert.Contains(t, card.text(".why-off"), "You sign for up to")
	assert.Contains(t, card.text(".card"), "It waits for the owner.")
	assert.NotContains(t, card.text(".card"), "first signature")
}
