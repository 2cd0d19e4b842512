package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/web/outbound/model/modeltest"
)

// furnished is a site with something on every page, and hostile text in all of it.
type furnished struct {
	*site
	pending, signed request
	pipeline, chat  domain.RunID
	names           *strings.Replacer
}

func furnish(s *site) furnished {
	s.shop.offer(
		"tell"+hostile,
		"Does "+hostile,
		fmt.Sprintf(
			`{"type":"object","properties":{%[1]q:{"type":"string","description":%[1]q,"enum":[%[1]q]}}}`,
			hostile,
		),
	)
	s.apply(fmt.Sprintf(`
people: [{email: member@example.com, name: %[1]q}]
modules: [{name: codex}, {name: local, tools: [{name: pay, class: spend, takes: {amount: amount, currency: EUR, payee: to}}]}]
groups: [{name: %[1]q, members: [viewer@example.com]}, {name: spare}]
settings: {money_signers: [{who: %[4]q, up_to: {EUR: 5}}]}
caps: [{name: %[1]q, tool: local.pay, each: payee, max: {EUR: 100}, per: day}, {name: %[5]q, for: %[3]q, max_calls: 99, per: day}]
skills: [{name: %[1]q, tools: [shop.send_mail, shop.delete_customer, %[2]q], instructions: %[1]q}]
agents: [{name: %[1]q, description: %[1]q, skills: [%[1]q], level: semi}, {name: idle}]
rules: [{name: %[1]q, effect: ask, for: %[3]q, tool: %[2]q, when: [{arg: %[1]q, op: eq, value: %[1]q}], expires: 2099-01-01}]`,
		hostile, "shop.tell"+hostile, "agent:"+hostile, "group:"+hostile, "2"+hostile))
	s.attachHostileAPI()
	made := s.command("key", "create", "--person", "member@example.com", "--name", hostile, "--agent", hostile).
		succeeded(s.t)
	asker, secret := client{t: s.t, url: &s.url, key: strings.TrimSpace(made.out)}, confidential+hostile
	hold := func(tool string, n int) request {
		return asker.hold(
			tool,
			fmt.Sprintf(`{"n":%d,"text":%[2]q,%[2]q:1}`, n, secret),
			fmt.Sprintf(`"note":%[1]q,"run":%[1]q`, secret),
		)
	}
	f := furnished{site: s, signed: hold("shop.tell"+hostile, 1), pending: hold("shop.send_mail", 2)}
	s.owner.sign(f.signed).want(s.t, http.StatusOK)
	s.owner.refuse(hold("shop.delete_customer", 3), secret).want(s.t, http.StatusOK)
	hold("shop.tell"+hostile, 4)
	s.apply(fmt.Sprintf("agents: [{name: %q, watch_until: %s}]", hostile, inDays(3)))
	watched := asker.call("shop.send_mail", fmt.Sprintf(`{%[1]q:%[1]q}`, secret))
	require.Equal(s.t, "watching", watched.Reason)
	s.owner.comment(f.pending, secret).want(s.t, http.StatusOK)
	s.owner.sign(s.clerk.hold("local.pay", fmt.Sprintf(`{"amount":1,"to":%q}`, hostile))).want(s.t, http.StatusOK)
	s.shop.offer("get_order", hostile, `{"type":"object"}`)
	require.NoError(s.t, s.Connectors.Refresh(s.t.Context(), s.Workspace.Cached().Workspace, "shop"))
	rule := slices.Collect(maps.Keys(s.Workspace.Cached().Rules))[0]
	work := f.putToWork()
	f.names = strings.NewReplacer(
		"/:id/receipt",
		"/"+f.signed.ID+"/receipt",
		"{wish}",
		s.registerApp(hostile).wish().Encode(),
		"/runs/:id/retry",
		f.chat.Path()+"/retry",
		"/runs/:id",
		work.Path(),
		"/tasks/:id",
		"/tasks/1",
		"{schedule}",
		string(slices.Collect(maps.Keys(s.Workspace.Cached().Schedules))[0]),
		":id",
		f.pending.ID,
		"{id}",
		f.pending.ID,
		"{signed}",
		f.signed.ID,
		"{rule}",
		string(rule),
		"{self}",
		"owner@example.com",
		"{run}",
		url.QueryEscape(secret),
		"{agent}",
		url.QueryEscape(hostile),
		"{skill}",
		url.QueryEscape(hostile),
		"*",
		"icon.svg",
	)
	return f
}

func (s *site) attachHostileAPI() {
	document := filepath.Join(s.t.TempDir(), "admin.json")
	text := fmt.Appendf(nil, `{"openapi":"3.1.0","info":{"title":%[1]q},"paths":{"/notes":{
		"get":{"summary":%[1]q,"tags":[%[1]q],"parameters":[{"name":%[1]q,"in":"query"}]},
		"put":{"summary":%[1]q,"requestBody":{"$ref":%[1]q}}}}}`, hostile)
	require.NoError(s.t, os.WriteFile(document, text, 0o600))
	s.apply(fmt.Sprintf(`modules: [{name: admin, openapi: {spec: %q, url: "https://admin.example.com"}}]`, document))
}

// putToWork adds what hosted agents leave on pages, and gives a task's run.
func (f *furnished) putToWork() domain.RunID {
	h, owner := host(f.site, "openai-compatible"), f.visitor("owner")
	h.apply(
		fmt.Sprintf(
			"agents: [{name: %q, connection: stand-in, model: %[1]q, memory: true}, {name: clerk, memory: true}]",
			hostile,
		),
	)
	owner.open("/webhooks/new").save("name", hostile, "url", h.model.URL)
	owner.open("/tasks/fields").save("name", hostile[len(hostile)-40:])
	owner.open("/tasks/new").
		save("title", hostile+h.model.Script(modeltest.Turn{Text: confidential + hostile, Calls: []string{
			fmt.Sprintf(`memory__remember {"fact":%q}`, hostile),
			fmt.Sprintf(`mail__draft {"to":%[1]q,"subject":%[1]q,"body":%[1]q}`, "secret"+hostile),
			"nothing " + hostile,
		}}), "notes", hostile, "assignee", "clerk")
	task := h.until(h.latest(domain.ViaTask).ID, hosted.Done)
	owner.open("/schedules/new?name="+url.QueryEscape(hostile)).save("prompt", hostile)
	owner.pipeline(hostile, "owner@example.com", hostile)
	started := owner.open("/pipeline?name="+url.QueryEscape(hostile)).save("input", "secret"+hostile)
	f.pipeline = h.until(runOf(started), hosted.Waiting).ID
	f.chat = h.until(runOf(owner.open("/chat").save("agent", "clerk", "prompt", hostile)), hosted.Done).ID
	return task.ID
}

func (f furnished) address(r route, ownKey string) string {
	return f.names.Replace(r.path + "?" + strings.ReplaceAll(r.query, "{key}", ownKey))
}

// screens lists every page that the owner can open.
func (f furnished) screens() []string {
	addresses := []string{
		f.signed.path(),
		f.pipeline.Path(),
		"/module?name=local",
		"/module?name=admin",
		"/module/settings?name=admin",
		"/module/operations?name=admin",
		"/connect",
		"/batches/new?id=" + f.pending.ID,
	}
	notScreens := []string{
		"/live",
		"/live/updates",
		"/approvals/archive.csv",
		"/batches/:id",
		"/module/signed-in",
		"/module/operations", // not of shop
		"/requests/:id/receipt",
		"/requests/:id/arguments.json",
		"/rules/suggestion",
		"/log.jsonl",
		"/log/checkpoint",
		"/log/evidence",
		"/money.csv",
	}
	for _, r := range pageRoutes {
		if strings.Contains(r.methods, "GET") && r.least != anybody && !slices.Contains(notScreens, r.path) {
			addresses = append(addresses, f.address(r, url.QueryEscape(hostile)))
		}
	}
	return addresses
}

func TestOthersTextStaysTextOnEveryScreen(t *testing.T) {
	f := furnish(newSite(t))
	owner := f.visitor("owner")
	var showing int
	for _, address := range f.screens() {
		page := owner.open(address).want(http.StatusOK)
		assert.NotContains(t, page.body, "<x-evil", address)
		if strings.Contains(page.text("body"), hostile) {
			showing++
		}
	}
	assert.Greater(t, showing, 20, "most screens show it, as text")
}

func TestEveryScreenPassesAxeAndFitsAPhone(t *testing.T) {
	f := furnish(newSite(t))
	b := f.browser("owner")
	for _, address := range f.screens() {
		b.open(f.url + address)
		evaluate[bool](b, `document.querySelectorAll("details").forEach((d) => d.open = true), true`)
		b.audit()
	}
	b.open(f.url + "/sign-in")
	b.audit()
	b.open(f.url + "/nowhere")
	b.audit()
}
