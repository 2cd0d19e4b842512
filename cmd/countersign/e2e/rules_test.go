package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRulesAreListedAsTheyWinWithTheirMarks(t *testing.T) {
	s := newSite(t)
	s.apply(`
rules:
  - {effect: allow, class: external}
  - {effect: allow, tool: local.shell}
  - {effect: allow, for: "agent:clerk", tool: shop.send_mail}
  - {effect: deny, for: "agent:clerk", tool: shop.send_mail}
  - {effect: ask, for: "person:member@example.com", class: read, expires: 2020-01-01}`)
	s.apply("modules: [{name: local, sensitivity: money}]")
	list := s.visitor("admin").open("/rules")
	assert.Equal(t, []string{"Ask before", "Deny", "Allow", "Allow", "Allow"}, list.all(".item > :first-child .effect"))
	assert.Equal(t, []string{"Expired", "", "Outranked", "Not honoured", "Partly outranked"}, list.all(".item > .row"))
}

func TestARuleFormTakesWhatPeopleType(t *testing.T) {
	s := newSite(t)
	s.clerk.hold("shop.create_refund", `{"amount":1}`)
	form := s.visitor("admin").
		open("/rules/new").
		save("effect", "deny", "about", "tool:shop.create_refund", "add", "yes")
	assert.Equal(t, []string{"Choose", "amount", "currency", "customer", "id"}, form.all("#arg-0 option"))

	failed := form.submit(mainForm, "arg-0", "amount", "op-0", "gt", "value-0", "10,5", "name", "Big refunds",
		"expires", "at", "expires_at", "2099-07-01T09:30", "zone", "Europe/Berlin").want(http.StatusBadRequest)
	assert.Contains(t, failed.text(".field-error"), "write decimals with a point")
	assert.Equal(t, "10,5", failed.Find("[aria-invalid]").AttrOr("value", ""))

	list := failed.save("value-0", " 10.50 ")
	want := []string{
		"deny shop.create_refund for everyone when amount is more than 10.50 until 1 Jul 2099 07:30:00 UTC",
	}
	assert.Equal(t, want, s.rules())
	list.follow("Big refunds").save()
	assert.Equal(t, want, s.rules(), "saving it untouched changes nothing")
	s.clerk.call("shop.create_refund", `{"amount":11}`).want(t, http.StatusForbidden)

	list.follow("Big refunds").save("drop", "0").save("expires", "").save() // past its replay
	assert.Equal(t, []string{"deny shop.create_refund for everyone"}, s.rules())
	list.follow("Big refunds").save("remove", "yes")
	assert.Empty(t, s.rules())
}

func TestTryingACallShowsEachStepAndRecordsNothing(t *testing.T) {
	s := newSite(t)
	s.clerk.call("shop.get_order", `{}`)
	form := s.visitor("admin").open("/rules/try?by=agent:clerk&tool=shop.edit_product")
	assert.Contains(t, form.save().text("#verdict h2"), "would run")
	assert.Regexp(
		t,
		"would wait.*can reach.*At level semi.*outside content",
		form.save("tainted", "yes").text("#verdict"),
	)
	assert.Contains(t, form.save("for", "viewer@example.com").text("#verdict"), "may only read")
	broken := form.submit(mainForm, "args", `{"a":1,"a":2}`).want(http.StatusBadRequest)
	assert.Equal(t, `{"a":1,"a":2}`, broken.text("textarea"))
	assert.Len(t, s.logged("event", "kind = 'verdict'"), 1)
}

func TestARuleFindsItsToolInAnyCaseAndIsOutrankedOnlyWhereItCanBe(t *testing.T) {
	s := newSite(t)
	s.apply(
		`rules: [{effect: allow, for: "agent:clerk", tool: shop.send_mail, when: [{arg: to, op: domain, value: example.com}]}]`,
	)
	deny := func(tool, host string) page {
		return s.visitor("admin").
			open("/rules/new").
			save("effect", "deny", "about", "another", "tool", tool, "arg-0", "to", "op-0", "domain", "value-0", host)
	}
	assert.Equal(t, []string{"", ""}, deny(" Shop.Send_Mail ", "example.org").all(".item > .row"))
	s.clerk.call("shop.send_mail", `{"to":"a@example.org"}`).want(t, http.StatusForbidden)
	deny("shop.send_mail", "sales.example.com")
	assert.ElementsMatch(
		t,
		[]string{"", "", "Partly outranked", "No such tool yet"},
		deny("shop.send_mial", "example.net").all(".item > .row"),
	)
}
