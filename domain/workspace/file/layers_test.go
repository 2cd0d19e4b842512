package file

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
)

func exportOf(t *testing.T, texts ...string) (string, error) {
	t.Helper()
	var files []Text
	for i, text := range texts {
		files = append(files, Text{fmt.Sprintf("%d.yaml", i+1), text})
	}
	all, err := Layered(files)
	require.NoError(t, err)
	draft := workspace.WithBuiltIns(domain.NewWorkspace())
	_, err = all.MergeInto(draft, secret.Key{}, ApplyOptions{})
	return Export(policy.NewSnapshot(draft)), err
}

func TestALaterFileGoesOnTop(t *testing.T) {
	for name, c := range map[string]struct{ base, top, same string }{
		"fields":                {"agents: [{name: a, level: semi, instructions: Hi}, {name: b}]", "agents: [{name: a, level: assist}]", "agents: [{name: a, level: assist, instructions: Hi}, {name: b}]"},
		"people":                {"people: [{email: a@b.example, role: admin, name: A}]", "people: [{email: A@b.example, role: member}]", "people: [{email: a@b.example, role: member, name: A}]"},
		"tools":                 {"modules: [{name: m, tools: [{name: a, class: read}]}]", "modules: [{name: m, tools: [{name: b, class: write}]}]", "modules: [{name: m, tools: [{name: a, class: read}, {name: b, class: write}]}]"},
		"a list of names":       {"skills: [{name: s, tools: [data.query]}]", "skills: [{name: s, tools: [data.change]}]", "skills: [{name: s, tools: [data.change]}]"},
		"a URL for a command":   {"modules: [{name: m, mcp: {command: [x], env: {A: b}}}]", "modules: [{name: m, mcp: {url: 'https://a.example'}}]", "modules: [{name: m, mcp: {url: 'https://a.example'}}]"},
		"a rule, whole":         {"rules: [{name: r, effect: allow, tool: m.a, spot_check: 5%}, {effect: deny, tool: m.b}]", "rules: [{name: r, effect: ask, tool: m.a}]", "rules: [{name: r, effect: ask, tool: m.a}, {effect: deny, tool: m.b}]"},
		"a cap with no name":    {"caps: [{class: write, per: day, max_calls: 9}]", "caps: [{per: day, class: write, max_calls: 2}]", "caps: [{class: write, per: day, max_calls: 2}]"},
		"a name from the later": {"agents: [{name: a, skills: [s]}]", "skills: [{name: s}]", "{agents: [{name: a, skills: [s]}], skills: [{name: s}]}"},
	} {
		got, err := exportOf(t, c.base, c.top)
		require.NoError(t, err, name)
		want, err := exportOf(t, c.same)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestAMistakeIsFoundInItsOwnFile(t *testing.T) {
	_, err := exportOf(
		t,
		"agents:\n  - {name: a, colour: none}\n",
		"\nagents:\n  - {name: a, level: high}\n  - {name: a}",
	)
	require.Error(t, err)
	assert.Regexp(t, `^1.yaml:2: colour.*\n2.yaml:3: level.*\n2.yaml:4: agent a is already on line 3$`, err.Error())
}

func TestWorkAndWebhooksInAFile(t *testing.T) {
	const staff = `
people: [{email: a@b.example, role: owner}]
models: [{name: m, api: openai}]
agents: [{name: a, connection: m, model: small}]
`
	exported, err := exportOf(t, staff+`
schedules: [{name: daily, agent: a, person: a@b.example, prompt: Look., cron: 0 9 * * 1-5}]
pipelines: [{name: p, steps: [{agent: a, prompt: Draft.}, {passers: [a@b.example]}]}]
webhooks: [{name: w, url: "https://a.example/sesame"}, {name: c, url: c.example/back, events: [callback]}]`)
	require.NoError(t, err)
	assert.NotContains(t, exported, "sesame")
	again, err := exportOf(t, exported, `webhooks: [{name: w, url: "https://a.example/sesame"}]`)
	require.NoError(t, err)
	assert.Equal(t, exported, again)

	for text, want := range map[string]string{
		"schedules: [{name: s, agent: a, prompt: x, cron: '@daily'}]":                      "person is missing",
		"schedules: [{name: s, agent: b, person: a@b.example, prompt: x, cron: '@daily'}]": `names the agent "b"`,
		"pipelines: [{name: p, steps: [{prompt: x}]}]":                                     "either an agent",
		"pipelines: [{name: p}]": "1 to 20 steps",
		"webhooks: [{name: w, url: 'https://a.example', secret: short}]":             "whsec_",
		"webhooks: [{name: w, url: 'https://a.example', events: [asked, callback]}]": "callback alone",
	} {
		_, err := exportOf(t, staff+text)
		assert.ErrorContains(t, err, want)
	}
}
