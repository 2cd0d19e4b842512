package workspace

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

const brakedShop = `
people: [{email: owner@example.com, role: owner}, {email: admin@example.com, role: admin}]
modules: [{name: shop, tools: [{name: edit, class: write}, {name: mail, class: external}, {name: frobnicate}]}]
models: [{name: m, api: openai, key: k}]
skills: [{name: a, tools: [shop.edit, shop.mail]}, {name: b, tools: [shop.frobnicate]}, {name: unused}]
agents: [{name: clerk, skills: [a, b], instructions: Be kind., spot_check: 5%, max_repeats: 20}]
rules: [{effect: allow, tool: shop.mail, spot_check: 5%}]
caps: [{for: "agent:clerk", class: write, max_calls: 200, per: hour}]`

func inDays(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }

func TestWhatLoosensABrake(t *testing.T) {
	before := applied(t, domain.NewWorkspace(), brakedShop).Workspace
	for change, want := range map[string]string{
		"agents: [{name: clerk, watch_until: " + inDays(3) + "}]":                  "neither pay nor delete, and they will run unasked: shop.frobnicate",
		"agents: [{name: clerk, spot_check: 1%}]":                                  "spot checks of 1%, where it had 5%",
		"agents: [{name: clerk, max_repeats: null}]":                               "50 times before it asks, where it was 20",
		"settings: {max_repeats: 500}":                                             "500 times in ten minutes",
		"rules: [{effect: allow, tool: shop.mail}]":                                "where it said to allow shop.mail for everyone, with spot checks of 5%",
		"rules: [{effect: allow, tool: shop.mail, for: 'agent:clerk'}]":            "A new rule says to allow",
		"caps: [{for: 'agent:clerk', class: write, max_calls: 201, per: hour}]":    "at most 201 unasked write calls by agent clerk each hour",
		"agents: [{name: clerk, watch_until: " + inDays(-1) + "}]":                 "",
		"agents: [{name: clerk, spot_check: 10%, max_repeats: 5, max_waiting: 1}]": "",
		"rules: [{effect: allow, tool: shop.mail, spot_check: 10%}]":               "",
		"caps: [{for: 'agent:clerk', class: write, max_calls: 100, per: hour}]":    "",
	} {
		after := applied(t, before, change).Workspace
		loosenings := policy.Loosenings(before, after, time.Now())
		if want == "" {
			assert.Empty(t, loosenings, change)
		} else {
			assert.Contains(t, fmt.Sprint(loosenings), want, change)
		}
		assert.Len(t, after.CallCaps, 1, "a cap with no name is found by what it counts")
	}
}

func TestOnlyTheOwnerStartsOrExtendsAWatch(t *testing.T) {
	watch := func(until string) string { return "agents: [{name: clerk, watch_until: " + until + "}]" }
	before := applied(t, applied(t, domain.NewWorkspace(), brakedShop).Workspace, watch(inDays(5))).Workspace
	for change, isForAdmins := range map[string]bool{
		watch(inDays(6)):  false,
		watch(inDays(14)): false,
		"agents: [{name: new, watch_until: " + inDays(2) + "}]": false,
		watch(inDays(4)):                       true,
		watch("null"):                          true,
		"agents: [{name: clerk, level: semi}]": true,
	} {
		revision := applied(t, before, change)
		require.NoError(t, checkWatches(before.People["owner@example.com"], before, revision), change)
		assert.Equal(t, isForAdmins, checkWatches(before.People["admin@example.com"], before, revision) == nil, change)
	}
	assert.ErrorContains(t, MergeFile(watch(inDays(15)), before.Clone()), "within 14 days")
}

func TestWhatStartsANewStretch(t *testing.T) {
	before := applied(t, domain.NewWorkspace(), brakedShop).Workspace
	for change, want := range map[string]string{
		"agents: [{name: clerk, connection: m, model: large}]":     "model",
		"agents: [{name: clerk, instructions: Be quick.}]":         "instructions",
		"agents: [{name: clerk, skills: [a], instructions: null}]": "instructions and skills",
		"skills: [{name: a, tools: [shop.edit]}]":                  "skills",
		"skills: [{name: b, instructions: Twice.}]":                "skills",
		`agents: [{name: clerk, instructions: "Be  kind.\r\n"}]`:   "",
		"agents: [{name: clerk, skills: [b, a], level: semi}]":     "",
		"skills: [{name: unused, tools: [shop.edit]}]":             "",
		"agents: [{name: new, instructions: Hello.}]":              "",
	} {
		var causes string
		for _, stretch := range stretchesOf(before, applied(t, before, change).Workspace, time.Now()) {
			causes += stretch.Cause
		}
		assert.Equal(t, want, causes, change)
	}
}
