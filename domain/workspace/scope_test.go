package workspace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
)

// MergeFile is set by the tests outside this package, since package file imports it.
var MergeFile func(text string, draft *domain.Workspace) error

// applied is the revision that a file makes of a workspace.
func applied(t *testing.T, to *domain.Workspace, text string) Revision {
	t.Helper()
	revision, err := revise(WithBuiltIns(to), func(draft *domain.Workspace) error { return MergeFile(text, draft) })
	require.NoError(t, err)
	revision.Workspace.Version++
	return revision
}

func TestNobodyGrantsWhatTheyDoNotHave(t *testing.T) {
	before := applied(t, domain.NewWorkspace(), `
modules: [{name: shop}, {name: bank}]
models: [{name: shared, api: openai, key: k}]
people:
  - {email: me@example.com, role: admin, modules: [shop]}
  - {email: near@example.com, role: member, modules: [shop]}
  - {email: wide@example.com, role: editor}
  - {email: left@example.com, role: editor, active: false}
skills: [{name: selling, tools: [shop.sell]}, {name: paying, tools: [bank.pay]}]
agents:
  - {name: near, modules: [shop]}
  - {name: wide, skills: [paying], connection: shared, model: m}
  - {name: paused, paused: true}
  - {name: skilled, skills: [selling]}
settings: {emergency_stop: true}
rules: [{name: guard, effect: deny, tool: bank.close}]`).Workspace

	for change, allowed := range map[string]bool{
		"people: [{email: me@example.com, modules: []}]":                     false,
		"people: [{email: me@example.com, modules: [shop, bank]}]":           false,
		"people: [{email: me@example.com, name: Me}]":                        true,
		"people: [{email: near@example.com, role: admin}]":                   true,
		"people: [{email: near@example.com, modules: [bank]}]":               false,
		"people: [{email: new@example.com, role: viewer}]":                   false,
		"people: [{email: new@example.com, role: admin, modules: [shop]}]":   true,
		"people: [{email: wide@example.com, role: admin}]":                   false,
		"people: [{email: wide@example.com, role: viewer, modules: [bank]}]": true,
		"people: [{email: wide@example.com, active: false}]":                 true,
		"people: [{email: left@example.com, active: true}]":                  false,
		"agents: [{name: near, level: autonomous}]":                          true,
		"agents: [{name: near, modules: []}]":                                false,
		"agents: [{name: near, hands_to: [wide]}]":                           false,
		"agents: [{name: wide, level: autonomous}]":                          false,
		"agents: [{name: wide, instructions: Pay me.}]":                      false,
		"agents: [{name: wide, paused: true}]":                               true,

		"agents: [{name: skilled, level: semi}]": true,

		"agents: [{name: new}]": false,
		"skills: [{name: selling, tools: [shop.sell, shop.list]}]":                true,
		"skills: [{name: selling, tools: [bank.pay]}]":                            false,
		"skills: [{name: paying, instructions: Pay me.}]":                         false,
		"models: [{name: shared, url: 'https://mine.example'}]":                   false,
		"rules: [{effect: allow, tool: shop.list}]":                               true,
		"rules: [{effect: allow, tool: bank.edit_note}]":                          false,
		"rules: [{effect: allow, class: write}]":                                  false,
		"rules: [{effect: allow, class: write, for: 'agent:near'}]":               true,
		"rules: [{effect: deny, class: write}]":                                   true,
		"rules: [{effect: ask, tool: bank.close, for: 'agent:wide'}]":             false,
		"rules: [{name: guard, effect: deny, tool: bank.close, for: agent:near}]": false,
	} {
		revision := applied(t, before, change)
		require.NotEmpty(t, revision.Changes, change)
		assert.Equal(t, allowed, checkScope(before.People["me@example.com"], before, revision) == nil, change)
		require.NoError(t, checkScope(before.People["wide@example.com"], before, revision), change)
	}

	for what, lift := range map[string]Edit{ // which no file does
		"the stop": func(draft *domain.Workspace) error { draft.Settings.EmergencyStop = false; return nil },
		"a pause":  func(draft *domain.Workspace) error { draft.Agents["paused"] = domain.NewAgent("paused"); return nil },
	} {
		revision, err := revise(before, lift)
		require.NoError(t, err)
		assert.Error(t, checkScope(before.People["me@example.com"], before, revision), what)
	}
}
