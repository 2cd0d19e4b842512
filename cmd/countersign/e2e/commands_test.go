package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const everyKindOfEntry = `
settings: {editors_sign_money: true, request_ttl: 90m}
people: [{email: Temp@Example.com, role: member, modules: [shop]}]
modules:
  - name: bank
    mcp: {command: [bank, --quiet], env: {TOKEN: abc}}
    sensitivity: money
    state: disabled
    timeout: 1500ms
    tools: [{name: sync, hints: {read_only: false}}, {name: monthly, class: read, self_written: true}]
models: [{name: local, api: openai-compatible, url: "http://127.0.0.1:11434/v1", key: abc}]
skills: [{name: refunds, tools: [shop.create_refund]}]
agents: [{name: refunder, skills: [refunds], forbidden: [shop.send_mail], connection: local, model: m, instructions: "Be kind."}]
rules:
  - {name: small, effect: allow, for: "agent:clerk", tool: shop.send_mail, when: [{arg: a.id, op: eq, value: 9007199254740993}], expires: 2127-03-01}
  - {effect: deny, class: destructive}
`

func TestApplyingTwiceIsTheSameAsOnce(t *testing.T) {
	s := newDeployment(t)
	file := writeFile(t, everyKindOfEntry)
	planned := s.command("apply", "--dry-run", file).succeeded(t).out
	assert.Contains(t, planned, "added agent refunder")
	assert.Equal(t, planned, s.command("apply", file).succeeded(t).out)
	assert.Empty(t, s.command("apply", file).succeeded(t).out)
	assert.Equal(t, `updated agent refunder: level "assist" → "semi"

This loosens:
  At level semi, agent refunder runs write calls unasked.
`, s.apply("agents: [{name: refunder, level: Semi}]"))
	assert.Equal(t, []string{"command"}, s.logged("via", "message LIKE 'updated agent refunder%'"))
}

func TestAFileAsPeopleSaveItChangesNothingAfterACleanOne(t *testing.T) {
	s := newDeployment(t)
	assert.NotEmpty(t, s.apply(`
people: [{email: temp@example.com, role: member}]
agents: [{name: one, level: semi}, {name: two, level: semi}]
rules: [{name: r, effect: deny, for: "person:temp@example.com", class: write, expires: "2127-03-01T00:00:00Z"}]`))
	assert.Empty(t, s.apply("\uFEFF"+strings.ReplaceAll(`# Who is here
people:
  - email: Temp@Example.COM # for the summer
    role: Member
agents:
  - &usual {name: one, level: Semi}
  - {<<: *usual, name: two}
rules:
  - {name: r, effect: Deny, for: "person:TEMP@example.com", class: Write, expires: 2127-03-01}
`, "\n", "\r\n")))
}

func TestApplyIsAllOrNothing(t *testing.T) {
	s := newDeployment(t)
	before := s.logged("message", "true")
	for broken, cause := range map[string]string{
		"agents: [{name: b, lvel: semi}]":                     `:2: `,
		"agents: [{name: b, modules: [shpo]}]":                `shpo`,
		"rules: [{effect: allow, tool: shop.create_refund}]":  "cannot hold",
		"people: [{email: owner@example.com, active: false}]": "last owner",
	} {
		failed := s.command("apply", writeFile(t, "skills: [{name: fine}]\n"+broken))
		assert.Equal(t, 1, failed.exitCode)
		assert.Contains(t, failed.remarks, cause)
		assert.Empty(t, failed.out)
	}
	assert.Equal(t, before, s.logged("message", "true"))
}

func TestPruneRemovesWhatTheFileDoesNotName(t *testing.T) {
	s := newSite(t)
	s.apply(everyKindOfEntry)
	held := s.clerk.hold("local.shell", `{}`)
	pruned := s.command("apply", "--prune", writeFile(t, "modules: [{name: shop}]")).succeeded(t).out
	for _, gone := range []string{"module local", "module bank", "agent clerk", "skill refunds", `rule "small"`} {
		assert.Contains(t, pruned, "removed "+gone)
	}
	assert.NotContains(t, pruned, "person temp")
	s.clerk.call("shop.get_order", `{}`).want(t, http.StatusUnauthorized)
	assert.Contains(t, s.owner.get(held).Outcome.Message, "was removed")
}

func TestKeyCreate(t *testing.T) {
	s := newDeployment(t)
	create := func(flags string) outcome { return s.command(strings.Fields("key create " + flags)...) }
	assert.Regexp(t, `^cs_\w{26}\n$`, create("--person Owner@example.com --name one").succeeded(t).out)
	s.command("key", "revoke", "--name", "one").succeeded(t)
	for flags, cause := range map[string]string{
		"--person owner@example.com --name one":                        "never reused",
		"--person nobody@example.com --name two":                       "no person",
		"--person owner@example.com --name two --agent nobody":         "no agent",
		"--person owner@example.com --name two --agent clerk --decide": "together",
		"--person owner@example.com --name two --money":                "--decide",
	} {
		failed := create(flags)
		assert.NotZero(t, failed.exitCode)
		assert.Contains(t, failed.remarks, cause)
		assert.Empty(t, failed.out)
	}
}

func TestLinkPointsAtTheServer(t *testing.T) {
	s := newSite(t)
	link := func(flags ...string) string {
		return s.command(append([]string{"link", "--person", "admin@example.com"}, flags...)...).succeeded(t).out
	}
	assert.Regexp(t, `^`+s.url+`/welcome/\w+\n$`, link())
	assert.Regexp(t, `^https://sign.example/welcome/\w+\n$`, link("--public-url", "https://Sign.example/"))
}

func TestPolicyTest(t *testing.T) {
	t.Parallel()
	cases, err := filepath.Glob("../../../domain/workspace/file/testdata/policy-cases/*.yaml")
	require.NoError(t, err)
	assert.NotContains(t, countersign(t, append([]string{"policy", "test"}, cases...)...).succeeded(t).out, "FAIL")

	failed := countersign(t, "policy", "test", "--json", writeFile(t, `
people: [{email: a@example.com, role: owner}]
tests:
  - {name: right, person: a@example.com, tool: get_x, want: {verdict: allow}}
  - {name: wrong, person: a@example.com, tool: pay_x, want: {verdict: allow}}`))
	assert.Equal(t, 1, failed.exitCode)
	assert.Equal(t, []string{
		`{"name":"right","verdict":"allow","reason":"default","class":"read","ok":true}`,
		`{"name":"wrong","verdict":"ask","reason":"money","class":"spend","ok":false}`,
	}, strings.Split(strings.TrimSpace(failed.out), "\n"))
}

func TestMistakesOnTheCommandLineNameTheirCause(t *testing.T) {
	t.Parallel()
	data := " --data " + t.TempDir()
	for line, cause := range map[string]string{
		"serv": "serve",
		"serve --addr 127.0.0.1:0 --public-url sign.example" + data:                       "--public-url",
		"serve --addr 127.0.0.1:0 --database-url postgres://u:hunter2@127.0.0.1:x" + data: "database URL",
		"apply no-such-file.yaml" + data:                                                  "no-such-file.yaml",
	} {
		failed := countersign(t, strings.Fields(line)...)
		assert.NotZero(t, failed.exitCode)
		assert.Contains(t, failed.remarks, cause)
		assert.NotContains(t, failed.remarks, "hunter2")
	}
}

func TestServeStartsAgainAfterBeingKilled(t *testing.T) {
	t.Parallel()
	data, shop := t.TempDir(), newShop(t)
	var url string
	serve := func() *process {
		// Every flag is a variable too.
		server := start(
			t,
			[]string{roleVariable + "=countersign", "COUNTERSIGN_DATA=" + data, "COUNTERSIGN_ADDR=127.0.0.1:0"},
			testBinary(t),
			"serve",
		)
		url, _, _ = strings.Cut(server.readLine(t), "/welcome/")
		return server
	}
	key := func(flags ...string) client {
		made := countersign(
			t,
			append([]string{"key", "create", "--data", data, "--person", "owner@example.com"}, flags...)...)
		return client{t: t, url: &url, key: strings.TrimSpace(made.succeeded(t).out)}
	}
	first := serve()
	countersign(t, "apply", "--data", data, writeFile(t, fmt.Sprintf(shopWorkspace, shop.URL))).succeeded(t)
	clerk := key("--name", "clerk")
	held := clerk.hold("shop.send_mail", `{"act":"hang"}`)
	first.end(syscall.SIGKILL)

	second, owner := serve(), key("--name", "owner", "--decide")
	assert.Equal(t, held.ExpiresAt, owner.get(held).ExpiresAt)

	lost := clerk.hold("shop.send_mail", `{"act":"hang","and":"be cut off"}`)
	cutOff := meanwhile(func() reply { return owner.sign(lost) })
	<-shop.hanging
	shop.CloseClientConnections()
	assert.Equal(t, "unknown", cutOff().request(t).Status)
	shop.release <- struct{}{}

	// Asked to stop, it lets the call that is out finish first.
	signed := meanwhile(func() reply { return owner.sign(held) })
	<-shop.hanging
	require.NoError(t, second.Process.Signal(syscall.SIGTERM))
	shop.release <- struct{}{}
	assert.Equal(t, "done", signed().request(t).Status)
	require.NoError(t, second.Wait())
	assert.Regexp(t, `(?s)outcome is unknown.*send_mail.* request_id=\w.*stopping`, second.stderr.String())
	assert.NoFileExists(
		t, filepath.Join(data, "postgres", "data", "postmaster.pid"), "PostgreSQL stops with its last user",
	)
}

func TestApplyWarnsOfEntriesThatWouldDoNothing(t *testing.T) {
	s := newSite(t)
	s.clerk.call("shop.get_order", `{}`)
	warnings := s.command("apply", "--dry-run", writeFile(t, `
modules:
  - {name: shop, tools: [{name: create_refnud, class: spend}]}
  - {name: other, mcp: {command: [server, "${TOKEN}"], env: {AUTH: Bearer $SHOP_TOKEN}}}
agents: [{name: Clerk}]
rules:
  - {effect: deny, tool: shop.create_refund, when: [{arg: amuont, op: gt, value: 1}], expires: 2020-01-01}`)).succeeded(t).remarks
	for _, warning := range []string{`no tool named "create_refnud"`, "as written", `no argument "amuont"`, "expired already", ":4: warning: this secret is stored as written", `"Clerk" and "clerk" are two agents`} {
		assert.Contains(t, warnings, warning)
	}
}

func TestPruneSaysWhatStillNeedsAThing(t *testing.T) {
	s := newSite(t)
	s.apply("people: [{email: member@example.com, modules: [shop]}]")
	assert.Contains(t, s.command("apply", "--prune", writeFile(t, "agents: [{name: clerk}]")).remarks,
		`member@example.com names the module "shop", and --prune would remove that`)
}
