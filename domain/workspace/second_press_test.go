package workspace

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

const guardedShop = `
settings: {money_needs_passkey: true, money_signers: [{who: "group:finance", up_to: {EUR: 500}}]}
people:
  - {email: owner@example.com, role: owner}
  - {email: a@example.com, role: admin}
  - {email: b@example.com, role: admin}
  - {email: fin@example.com, role: member}
  - {email: law@example.com, role: member}
  - {email: near@example.com, role: editor, modules: [shop]}
  - {email: left@example.com, role: member, active: false}
groups: [{name: finance, members: [fin@example.com]}, {name: legal, members: [law@example.com]}]
modules:
  - name: shop
    tools:
      - {name: look, class: read}
      - {name: page, class: read, outside: true}
      - {name: edit, class: write}
      - {name: mail, class: external}
      - {name: wipe, class: destructive, enabled: false}
      - {name: refund, class: spend, takes: {amount: amount, currency: EUR}}
  - {name: vault, sensitivity: secrets, state: disabled}
agents: [{name: clerk, level: semi, forbidden: [shop.page], modules: [shop]}]
rules:
  - {name: finance, effect: ask, tool: shop.refund, approvers: ["group:finance"]}
  - {name: legal, effect: ask, tool: shop.mail, approvers: ["group:legal"], not_own: true}
  - {name: pairs, effect: ask, class: destructive, signatures: 2}
  - {name: small, effect: allow, tool: shop.edit, when: [{arg: price, op: lte, value: 100}]}
  - {name: no secrets, effect: deny, tool: shop.look, when: [{arg: table, op: eq, value: keys}]}
caps: [{name: daily, tool: shop.refund, max: {EUR: 1000}, per: day}]`

func TestWhatAChangeLoosens(t *testing.T) {
	before := applied(t, domain.NewWorkspace(), guardedShop).Workspace
	tool := func(fields string) string { return "modules: [{name: shop, tools: [{" + fields + "}]}]" }
	for change, want := range map[string]string{
		"agents: [{name: clerk, level: autonomous}]":    "At level autonomous, agent clerk runs",
		"agents: [{name: clerk, forbidden: []}]":        "no longer forbidden: shop.page",
		"agents: [{name: clerk, modules: []}]":          "every module, where it was only shop",
		tool("name: wipe, enabled: true"):               "switched on: shop.wipe",
		tool("name: mail, class: read"):                 "Of class read, where it was external",
		tool("name: refund, class: write"):              "no longer count as money",
		tool("name: page, outside: false"):              "no longer count as outside content",
		"modules: [{name: vault, state: enabled}]":      "enabled: vault",
		"modules: [{name: vault, sensitivity: none}]":   "no longer sensitive",
		"rules: [{effect: allow, class: irreversible}]": "A new rule says to allow",

		"rules: [{name: small, effect: allow, tool: shop.edit, when: [{arg: price, op: lte, value: 200}]}]":      "at most 200, where it said",
		"rules: [{name: no secrets, effect: deny, tool: shop.look, when: [{arg: table, op: eq, value: other}]}]": "where it said to deny",
		"rules: [{name: pairs, effect: ask, class: destructive, signatures: 1}]":                                 "where it said to ask",
		`rules: [{name: legal, effect: ask, tool: shop.mail, approvers: ["group:legal", "group:finance"]}]`:      "finance",
		`rules: [{name: finance, effect: ask, tool: shop.refund, approvers: ["group:finance"], not_own: false}]`: "where it said to ask",
		"groups: [{name: legal, members: [law@example.com, fin@example.com]}]":                                   "goes to the group legal: fin@example.com",
		"groups: [{name: finance, members: [law@example.com, fin@example.com]}]":                                 "May now sign for money, up to 500.00 EUR: law@example.com",
		"people: [{email: law@example.com, role: editor}]":                                                       "Raised from member to editor",
		"people: [{email: law@example.com, role: auditor}]":                                                      "May read every request",
		"modules: [{name: shop, mcp: {url: 'https://live.example.com'}}]":                                        "another server",
		"people: [{email: near@example.com, modules: []}]":                                                       "every module",
		"people: [{email: left@example.com, active: true}]":                                                      "Active again",
		`settings: {money_signers: [{who: "group:finance"}]}`:                                                    "any amount, where it was up to 500.00 EUR",
		"settings: {editors_sign_money: true}":                                                                   "Every editor",
		"settings: {money_needs_passkey: false}":                                                                 "no longer needs a passkey",
		"caps: [{name: daily, tool: shop.refund, max: {EUR: 2000}, per: day}]":                                   "2,000.00 EUR",
		"caps: [{name: daily, tool: shop.refund, max: {EUR: 1000}, per: call}]":                                  "The cap “daily” allows",
		tool("name: refund, takes: {amount: amount, currency: EUR, minor_units: true}"):                          "read in another way",

		// A needless list teaches people to press twice blind.
		"agents: [{name: clerk, level: assist, paused: true, description: New}]":                           "",
		"agents: [{name: clerk, forbidden: [shop.page, shop.mail]}]":                                       "",
		tool("name: edit, enabled: false"):                                                                 "",
		tool("name: edit, class: external"):                                                                "",
		"rules: [{effect: deny, class: external}, {effect: ask, tool: shop.page}]":                         "",
		"rules: [{name: pairs, effect: ask, class: destructive, signatures: 3}]":                           "",
		"rules: [{name: small, effect: allow, tool: shop.edit, when: [{arg: price, op: lte, value: 50}]}]": "",
		"rules: [{name: no secrets, effect: deny, tool: shop.look, when: []}]":                             "",
		"caps: [{name: daily, tool: shop.refund, max: {EUR: 900}, per: week}]":                             "",
		`settings: {emergency_stop: true, money_signers: [{who: "group:finance", up_to: {EUR: 100}}]}`:     "",
		"people: [{email: near@example.com, role: member}, {email: new@example.com, role: member}]":        "",
	} {
		var said []string
		for _, loosening := range policy.Loosenings(before, applied(t, before, change).Workspace, time.Now()) {
			said = append(said, loosening.String())
		}
		if want == "" {
			assert.Empty(t, said, change)
		} else {
			assert.Contains(t, strings.Join(said, "\n"), want, change)
		}
	}
}

func TestASecondPressAcceptsOnlyTheListThatWasShown(t *testing.T) {
	before := applied(t, domain.NewWorkspace(), guardedShop).Workspace
	raised := applied(t, before, "agents: [{name: clerk, level: autonomous}]")
	actor := domain.Actor{Person: "owner@example.com", Via: domain.ViaBrowser}
	held, isHeld := errors.AsType[*Loosens](checkAccepted(actor, before, raised))
	require.True(t, isHeld)

	actor.Accepts = ETagOfLoosenings(held.Loosenings)
	require.NoError(t, checkAccepted(actor, before, raised))
	require.Error(
		t,
		checkAccepted(actor, before, applied(t, before, "agents: [{name: clerk, level: autonomous, forbidden: []}]")),
	)
	require.NoError(t, checkAccepted(domain.Operator, before, raised), "apply prints the list")
}

func TestAFileStopsAndPausesAndNeverTheReverse(t *testing.T) {
	halted := applied(
		t,
		domain.NewWorkspace(),
		"{settings: {emergency_stop: true}, agents: [{name: clerk, paused: true}]}",
	).Workspace
	after := applied(t, halted, "{settings: {emergency_stop: false}, agents: [{name: clerk, paused: false}]}")
	assert.True(t, after.Workspace.Settings.EmergencyStop)
	assert.True(t, after.Workspace.Agents["clerk"].Paused)
	assert.Empty(t, after.Changes)
}
