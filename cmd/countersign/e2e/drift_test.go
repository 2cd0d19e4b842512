package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain/workspace/file"
)

func TestCIAppliesAndChecksWithAKeyAlone(t *testing.T) {
	s := newSite(t)
	base := writeFile(t, fmt.Sprintf(shopWorkspace, s.shop.URL)+`
webhooks: [{name: siem, url: "https://staging.example/in", secret: "${PATH_LIKE:-whsec_`+strings.Repeat("A", 32)+`}"}]
schedules: [{name: daily, agent: clerk, person: owner@example.com, prompt: Look., cron: "0 9 * * *"}]`)
	production := writeFile(t, `
agents: [{name: clerk, level: assist}]
webhooks: [{name: siem, url: "https://production.example/in"}]`)
	key := s.key("owner", "--apply").key
	ci := func(args ...string) outcome {
		return countersign(t, append([]string{"apply", "--url", s.url, "--key", key, "--data", "/nowhere"}, args...)...)
	}
	s.clerk.call("shop.edit_product", `{"text":"confidential"}`)

	assert.Equal(t, 2, ci("--check", base, production).exitCode)
	assert.Equal(t, 1, ci("--check", "--slip", base).exitCode)
	for _, dry := range []outcome{ci("--dry-run", base, production), s.command("apply", "--dry-run", base, production)} {
		assert.Contains(t, dry.succeeded(t).out, "\n1 ")
		assert.NotContains(t, dry.out, confidential)
	}
	assert.Contains(t, s.command("apply", "--dry-run", "--show-calls", base, production).out, confidential)
	ci(base, production).succeeded(t)
	assert.Equal(t, "https://production.example", s.current().Webhooks["siem"].Origin)
	ci("--check", base, production).succeeded(t)
	s.command("apply", "--check", writeFile(t, s.command("export").out)).succeeded(t)

	owner := s.visitor("owner")
	owner.open("/people/new").save("email", "extra@example.com", "role", "admin")
	s.apply("agents: [{name: clerk, open_to_keys: true}]")
	drifted := ci("--check", "--json", base, production)
	assert.Equal(t, 2, drifted.exitCode)
	var report file.Report
	require.NoError(t, json.Unmarshal([]byte(drifted.out), &report))
	require.Len(t, report.Unlisted, 2)
	assert.Equal(t, "admin extra@example.com is not in the file", report.Unlisted[0].Summary)
	assert.Contains(t, report.Unlisted[1].Summary, "open_to_keys")

	s.apply(`modules: [{name: crm, mcp: {url: "https://crm.example/mcp", headers: {X-Key: sesame}}}]`)
	version := s.current().Version
	for text, want := range map[string]string{
		"people: [{email: admin@example.com, role: owner}]":                     "an owner",
		"people: [{email: owner@example.com, name: Other}]":                     "an owner",
		"settings: {money_signers: [{who: admin@example.com}]}":                 "who signs for money",
		"settings: {editors_sign_money: true}":                                  "who signs for money",
		"caps: [{name: c, module: shop, per: day, max: {EUR: 5}}]":              "cap",
		"modules: [{name: x, mcp: {command: [touch, x]}}]":                      "a command",
		"modules: [{name: shop, tools: [{name: create_refund, class: write}]}]": "what counts as money",
		"settings: {mail: {host: mail.example, from: a@example.com}}":           "the ways to sign in",
		"settings: {keep_log: 30d}":                                             "how long records are kept",
		`modules: [{name: crm, mcp: {url: "https://elsewhere.example/mcp"}}]`:   "needs its headers",
	} {
		refused := ci(writeFile(t, text))
		assert.Equal(t, 1, refused.exitCode, text)
		assert.Contains(t, refused.remarks, want, text)
	}
	for _, unsent := range []string{
		`models: [{name: m, api: openai, key: "${HOME}"}]`, `modules: [{name: api, openapi: {spec: /etc/passwd}}]`,
	} {
		body, _ := json.Marshal(file.Parcel{Files: []file.Text{{Name: "f", Text: unsent}}})
		assert.Regexp(
			t,
			"is not set|was not sent",
			client{t: t, url: &s.url, key: key}.send(http.MethodPost, "/api/v1/apply", string(body)).Detail,
		)
	}
	assert.Equal(t, version, s.current().Version)
}
