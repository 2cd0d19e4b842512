package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/db/dbtest"
	"github.com/countersign/countersign/web/channels/telegram/telegramtest"
)

// answerMail has six mails to colleagues signed, and one to a stranger refused.
func (s *site) answerMail() (refused request) {
	for n := range 6 {
		s.owner.sign(s.clerk.hold("shop.send_mail", fmt.Sprintf(`{"to":"p%d@example.com","kind":"note"}`, n))).
			want(s.t, http.StatusOK)
	}
	refused = s.clerk.hold("shop.send_mail", `{"to":"x@example.org","kind":"note"}`)
	s.owner.refuse(refused, "No")
	return refused
}

func TestAChangeIsReplayedBeforeItIsSaved(t *testing.T) {
	s := newSite(t)
	refused, admin := s.answerMail(), s.visitor("admin")
	s.clerk.call("shop.edit_product", `{}`)
	const sentence = "would have let through 1 call that was refused, and 6 that were signed."

	form := admin.open("/rules/new").
		submit(mainForm, "effect", "allow", "about", "tool:shop.send_mail", "for", "agent:clerk")
	assert.Contains(t, form.text("#replay"), sentence)
	assert.Equal(t, refused.path(), form.Find("#replay details[open] a").AttrOr("href", ""))
	form = form.submit(mainForm, "reopen", "yes").save("effect", "deny", "about", "class:write")
	assert.Contains(t, form.text("#replay"), "denied 1 call that was allowed")
	assert.Contains(t, form.follow("shop.edit_product").text(".log"), "write calls run unasked")
	assert.Empty(t, s.logged("message", "message LIKE 'added rule%'"))
	assert.Contains(t, form.save().path, "done=saved")

	assert.Contains(
		t,
		s.command("apply", "--dry-run", writeFile(t, "agents: [{name: clerk, level: autonomous}]")).succeeded(t).out,
		sentence,
	)
	waiting := s.clerk.hold("shop.send_mail", `{"to":"q@example.com"}`)
	assert.Contains(t, admin.open(waiting.path()+"/always").text("#replay"), "1 call that was refused")
	assert.NotContains(
		t,
		admin.open(waiting.path()+"/always").save("wider", "to", "redraw", "yes").text("#replay"),
		"refused",
	)
	s.owner.refuse(waiting, "No")
	form = s.visitor("editor").open("/agent?name=clerk").submit(mainForm, "level", "autonomous")
	assert.Contains(t, form.text("#replay"), "2 calls that were refused")
	assert.Contains(t, form.save().path, "done=saved")
}

func TestSuggestionsAndUnusedRules(t *testing.T) {
	s := newSite(t)
	s.answerMail()
	member := s.key("member")
	for n := range 5 {
		s.pass(time.Minute)
		s.owner.sign(member.hold("shop.edit_product", fmt.Sprintf(`{"text":"Free %d"}`, n))).want(t, http.StatusOK)
		for tool, args := range map[string]string{
			"shop.create_refund": `{"amount":1}`, "shop.delete_customer": `{}`, "local.shell": `{"command":"rm a"}`,
		} {
			s.owner.sign(s.clerk.hold(tool, args, fmt.Sprintf(`"run":"%d"`, s.keys.Add(1)))).want(t, http.StatusOK)
		}
	}
	s.apply("rules: [{name: idle, effect: allow, tool: local.shell, when: [{arg: command, op: command, value: ls}]}]")
	admin := s.visitor("admin")
	list := admin.open("/rules/suggestions")
	assert.Equal(
		t,
		[]string{`Allow shop.send_mail for agent clerk when to is in the domain "example.com" and kind is "note"`},
		list.all("#suggestions a > :first-child"),
	)
	assert.Empty(t, list.all("#unused li"))
	review := list.follow("Would have saved 6 cards")
	assert.Contains(t, review.text("#replay"), "let through 6 calls that were signed.")
	review.save()
	assert.Empty(t, admin.open("/rules/suggestions").all("#suggestions li"))

	s.tamper("UPDATE rules SET added_at = added_at - interval '31 days'")
	s.clerk.call("shop.send_mail", `{"to":"new@example.com","kind":"note"}`).want(t, http.StatusOK)
	s.seal()
	assert.Equal(
		t,
		[]string{`Allow local.shell for everyone when command runs only "ls"`},
		admin.open("/rules/suggestions").all("#unused a > :first-child"),
	)
}

func TestAlwaysOffersTheOtherCardsThatItsRuleCovers(t *testing.T) {
	s := newSite(t)
	mail := func(to string, fields ...string) request {
		return s.clerk.hold("shop.send_mail", `{"to":"`+to+`"}`, append(fields, `"note":""`)...)
	}
	first := mail("a@example.com")
	mail("b@example.com")
	mail("c@example.org")
	s.clerk.call("local.fetch", `{}`, `"run":"inbox"`)
	mail("d@example.com", `"run":"inbox"`)
	offer := s.visitor("admin").open(first.path()+"/always").save("wider", "to", "redraw", "yes").save()
	assert.Contains(t, offer.text(".done"), "these waiting calls")
	assert.Equal(
		t,
		[]string{"b@example.com"},
		slices.Compact(regexp.MustCompile(`\b\w@example\.\w{3}`).FindAllString(offer.body, -1)),
	)
	assert.Len(t, s.shop.calls(), 1)
}

func TestChartsCountWhatHappened(t *testing.T) {
	s := newSite(t)
	s.answerMail()
	slow := s.key("member").hold("shop.edit_product", `{}`)
	s.pass(10 * time.Minute)
	s.owner.sign(slow)
	s.clerk.call("shop.get_order", `{}`)
	s.clerk.call("shop.edit_product", `{}`, `"plan":true`)
	s.seal()
	s.seal() // which counts nothing twice
	owner := s.visitor("owner")
	briefing := owner.open("/")
	assert.Equal(t, []string{"Allowed 1", "Asked 8", "Denied 1"}, briefing.all(".legend > span"))
	assert.Equal(t, []string{"7", "0", "1", "0", "0", "0", "7", "1"}, briefing.all(".bars td:last-child"))
	assert.NotEmpty(t, briefing.all(".numbers td"))
	assert.Contains(t, owner.open("/agent/work?name=clerk").text(".legend"), "Asked 7")
	assert.Equal(t, []string{"Allowed 0", "Asked 1", "Denied 0"}, s.visitor("member").open("/").all(".legend > span"))
}

func TestExportAndApplyRoundTrip(t *testing.T) {
	s := newSite(t)
	s.clerk.call("shop.get_order", `{}`)
	s.visitor("owner").
		open("/modules/attach").
		save("name", "till", "url", s.shop.URL, "secret", "sesame-header").
		save("money", "yes", "strangers", "yes")
	s.apply(`
settings: {keep_arguments: 90d, telegram_token: "` + telegramtest.BotToken + `"}
people: [{email: member@example.com, name: "No", modules: [shop]}]
models: [{name: m, api: openai, key: sesame-key}]
modules: [{name: tasks, tools: [{name: delete, enabled: false}]}, {name: cc, preset: claude-code}, {name: local, tools: [{name: sync, hints: {read_only: false}}]}]
skills: [{name: "a: b # c", tools: [shop.send_mail], instructions: "One\n\t\"two\" \\ é \u2028 \ufffd ${HOME}\n"}]
agents: [{name: "007", skills: [], connection: m, model: "1.10", emoji: "👩🏽‍💻"}, {name: Assistant, memory: true}]
rules:
  - {effect: ask, tool: shop.send_mail, signatures: 2, when: [{arg: id, op: in, value: [9007199254740993, 1.10, 1e400, "1", null, {"y": [true]}]}], expires: 2099-01-01}
  - {name: stale, effect: allow, tool: shop.edit_product}`)
	s.apply("modules: [{name: shop, tools: [{name: edit_product, class: spend}]}]")
	exported := s.command("export").succeeded(t).out
	assert.NotContains(t, exported, "sesame")
	assert.Contains(t, exported, "9007199254740993, 1.10")
	assert.Empty(t, s.command("apply", "--prune", writeFile(t, exported)).succeeded(t).out, exported)

	tests := writeFile(
		t,
		"tests: [{name: money asks, person: owner@example.com, agent: clerk, tool: shop.edit_product, want: {reason: money}}]",
	)
	countersign(t, "policy", "test", "--workspace", writeFile(t, exported), tests).succeeded(t)

	s.apply("rules: [{name: stale, effect: ask, tool: shop.edit_product}]")
	exported = s.command("export").out
	elsewhere := &site{t: t, flags: server.Location{Data: t.TempDir(), DatabaseURL: dbtest.New(t).URL}}
	elsewhere.apply(exported)
	assert.Equal(t, exported, elsewhere.command("export").out)
}
