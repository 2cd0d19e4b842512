package file

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABadBrakeIsRefusedAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"caps: [{class: write, per: hour}]":                              "max for money, or max_calls",
		"caps: [{class: write, max_calls: 5}]":                           "per is missing",
		"caps: [{max_calls: 0, per: hour}]":                              "no whole number from 1",
		"caps: [{max_calls: 5, per: call}]":                              "no period",
		"caps: [{max_calls: 5, max: {EUR: 5}, per: day}]":                "takes no max",
		"caps: [{max_calls: 5, per: day, for: 'agent:nobody'}]":          "there is no agent",
		"caps: [{max_calls: 5, per: day, tool: shop.mial}]":              "there is no tool",
		"caps: [{max_calls: 5, per: day, module: shpo}]":                 "there is no module",
		"caps: [{max_calls: 5, per: day, tool: shop.refund}]":            "money always asks",
		"caps: [{max_calls: 5, per: day}, {max_calls: 6, per: day}]":     "already on line",
		"caps: [{name: c, tool: shop.refund, max: {EUR: 5}, per: hour}]": "no period",
		"caps: [{name: c, class: spend, max: {EUR: 5}, per: day}]":       "takes no class",
		"rules: [{effect: ask, tool: shop.mail, spot_check: 5%}]":        "only a rule that allows",
		"rules: [{effect: allow, tool: shop.mail, spot_check: 0.05}]":    "as in 5%",
		"agents: [{name: a, max_waiting: none}]":                         "no whole number",
		"agents: [{name: a, watch_until: 07/01/2027}]":                   "is no time",
	} {
		_, _, err := runTests(teamFile + text)
		if assert.ErrorContains(t, err, want, text) {
			assert.ErrorContains(t, err, "w.yaml:11", text)
		}
	}
}
