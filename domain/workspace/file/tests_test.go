package file

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/countersign/countersign/domain"
)

var today = time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)

func runTests(text string) ([]TestResult, []string, error) {
	parsed, err := Read("w.yaml", strings.NewReader(text))
	if err != nil {
		return nil, nil, err
	}
	return parsed.Test(today)
}

func TestPolicyCases(t *testing.T) {
	utf16, saved := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder(), map[string]func(string) string{}
	saved["as written"] = func(text string) string { return text }
	saved["by Notepad"] = func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	saved["by PowerShell"] = func(text string) string {
		encoded, err := utf16.String(text)
		require.NoError(t, err)
		return encoded
	}
	saved["in other cases"] = strings.NewReplacer(
		"level: semi",
		"level: Semi",
		"person: o@",
		"person: O@",
		"effect: allow",
		"effect: ALLOW",
		`"2027-01-01T00:00:00Z"`,
		"2027-01-01",
	).Replace

	paths, err := filepath.Glob("testdata/policy-cases/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		for how, save := range saved {
			t.Run(filepath.Base(path)+" "+how, func(t *testing.T) {
				results, _, err := runTests(save(string(text)))
				require.NoError(t, err)
				require.Len(t, results, strings.Count(string(text), "want:"))
				for _, result := range results {
					assert.Empty(t, result.Failure, result.Name)
				}
			})
		}
	}
}

const owner = "people: [{email: o@example.com, role: owner}]\n"

func TestAWrongExpectationFails(t *testing.T) {
	results, _, err := runTests(owner + `
tests:
  - {name: wrong, person: o@example.com, tool: pay_bill, want: {verdict: allow, reason: rule, class: read}}
  - {name: twins, person: o@example.com, tool: get_x, args: {a: 1, A: 2}, want: {verdict: deny}}`)
	require.NoError(t, err)
	assert.Equal(
		t,
		"verdict is ask, not allow; reason is money, not rule; class is spend, not read",
		results[0].Failure,
	)
	assert.Contains(t, results[1].Failure, "differ only by letter case")
}

func TestAnchorsAndMergeKeys(t *testing.T) {
	results, _, err := runTests(owner + `
agents:
  - &base {name: one, level: semi}
  - {<<: *base, name: two}
  - <<: *base
    name: three
    level: assist
modules: [{name: m, tools: [{name: edit, class: write}]}]
tests:
  - {name: inherits, person: &o o@example.com, agent: two, tool: m.edit, want: {verdict: allow}}
  - {name: overrides, person: *o, agent: three, tool: m.edit, want: {verdict: ask}}`)
	require.NoError(t, err)
	assert.Equal(
		t,
		[]domain.Effect{domain.Allow, domain.Ask},
		[]domain.Effect{results[0].Got.Effect, results[1].Got.Effect},
	)
}

func TestARuleThatCannotHoldIsOnlyWarnedOfUnderTest(t *testing.T) {
	_, warnings, err := runTests("rules:\n  - {effect: allow, class: spend}")
	require.NoError(t, err)
	require.Len(t, warnings, 1)
	assert.Regexp(t, `^w.yaml:2: warning: .*cannot hold.*not honoured`, warnings[0])
}

func TestMistakesNameTheirLineAndCause(t *testing.T) {
	rule := func(when string) string { return "rules:\n  - {effect: ask, tool: t, when: [" + when + "]}" }
	bomb := "tests:\n  - args:\n      a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for _, level := range "12345678" {
		bomb += fmt.Sprintf("      a%c: &a%c [%sx]\n", level, level, strings.Repeat("*a"+string(level-1)+", ", 9))
	}
	for text, want := range map[string]string{
		"":                                                            `w.yaml:1: the file is empty`,
		"agent: []":                                                   `w.yaml:1: unknown key "agent"`,
		"# a\r\n# b\r\nagents:\r\n  - lvel: x":                        `w.yaml:4: unknown key "lvel" in an agent`,
		"agents:\n  - name: a\n    level: sem":                        `w.yaml:3: level: "sem" is no level: use one of assist, semi, autonomous`,
		"agents:\n  - name: a\n    name: b":                           `w.yaml:3: mapping key "name" already defined`,
		"agents:\n  - name: a\n  - name: a":                           `w.yaml:3: agent a is already on line 2`,
		"agents:\n  - name: a\n    skills:":                           `w.yaml:3: skills is blank`,
		"agents:\n  - {name: a, skills: [x]}":                         `w.yaml:2: agent a names the skill "x", and there is none`,
		"agents:\n  - {name: a, modules: x}":                          `w.yaml:2: modules must be a list`,
		"agents: [{name: a, forbidden: [x.y]}]":                       `w.yaml:1: agent a names the tool x.y, and there is no module "x"`,
		"agents:\n  - name: a\n    level:\u00a0semi":                  `w.yaml:3: this line has a no-break space`,
		"agents:\n\u00a0\u00a0- name: a":                              `w.yaml:2: this line has a no-break space`,
		"agents:\n\t- name: a":                                        `w.yaml:2: this line is indented with a tab`,
		"rules:\n  - for: agent: a":                                   `w.yaml:2: this line is indented too far, or a value with “: ” in it needs quotes`,
		"agents:\n  - name: a\n   level: semi":                        `w.yaml:3: this line does not line up`,
		"models:\n  - {name: a, key: ${KEY}}":                         `w.yaml:2: a { on this line or above is not closed, a comma is missing, or a value such as ${VARIABLE} needs quotes`,
		"agents: [{name: a}\nrules: []":                               `w.yaml:2: a [ on this line or above is not closed`,
		"agents: [{name: a, skills: [Help]}]\nskills: [{name: help}]": `names the skill "Help", and there is none: there is "help"`,
		"agents: [*nobody]":                                           `w.yaml:1: the alias *nobody has no anchor`,
		"agents: [a":                                                  `w.yaml:1: `,
		"agents: []\n---\nrules: []":                                  `w.yaml:3: a second document`,
		"people:\n  - email: a@example.com":                           `w.yaml:2: role is missing`,
		"people:\n  - name: Ren\xe9":                                  `w.yaml:2: this line is not UTF-8`,
		"settings: {request_ttl: 24}":                                 `w.yaml:1: request_ttl: "24" is no length of time`,
		"modules: [{name: a.b}]":                                      `"a.b" is no module name`,
		"modules: [{name: a, mcp: {}}]":                               `mcp needs either a url or a command`,
		"rules: [{effect: allow}]":                                    `either one tool or one class`,
		"rules: [{effect: ask, class: read, for: 'agent:x'}]":         `there is no agent "x"`,
		"rules: [{effect: ask, class: read, expires: 01/02/2027}]":    `"01/02/2027" is no time`,
		"modules: [{name: a, mcp: {url: 'http://me:pw@host/mcp'}}]":   `no user name or password`,
		rule(`{arg: a, op: gt, value: "10,5"}`):                       `w.yaml:2: gt needs a number such as 10.5, and "10,5" is none`,
		rule(`{arg: a, op: eq, value: 007}`):                          `007 could be a number or text`,
		rule(`{arg: a, op: eq}`):                                      `value is missing`,
		rule(`{arg: a, op: in, value: x}`):                            `in needs a list`,
		rule(`{arg: a, op: domain, value: "@example.com"}`):           `domain needs a bare domain`,
		rule(`{arg: a, op: command, value: "ls; rm"}`):                `command needs the plain first words`,
		bomb: `unfolds to more than the limit`,
	} {
		_, _, err := runTests(text)
		assert.ErrorContains(t, err, want, "for %q", text)
	}
}
