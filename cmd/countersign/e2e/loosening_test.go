package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASaveThatLoosensNeedsASecondPress(t *testing.T) {
	s := newSite(t)
	editor := s.visitor("editor")
	held := editor.open("/agent?name=clerk").submit(mainForm, "level", "autonomous", "description", "Mine")
	assert.Contains(t, held.text("#loosenings"), "At level autonomous, agent clerk runs")
	s.clerk.hold("shop.send_mail", `{}`)
	assert.Equal(t, "Mine", held.submit(mainForm, "reopen", "yes").Find("[name=description]").AttrOr("value", ""))

	_, values := held.form(mainForm)
	assert.Contains(
		t,
		s.visitor("admin").post(held.path, "held", values.Get("held"), "accepts", values.Get("accepts")).text("main"),
		"out of date",
		"it is not theirs to press",
	)

	assert.Contains(t, held.submit(mainForm).path, "done=saved")
	s.clerk.call("shop.send_mail", `{"n":2}`).want(t, http.StatusOK)
	assert.Contains(
		t,
		editor.open("/agent?name=clerk").submit(mainForm, "level", "assist").path,
		"done=saved",
		"one press tightens",
	)
}

func TestADoubleClickIsNoSecondPress(t *testing.T) {
	s := newSite(t)
	s.apply("settings: {emergency_stop: true}")
	b := s.browser("owner")
	b.open(s.url + "/settings")
	b.stopTheClocksOfNewPages()
	b.follow("#stop button")
	b.waitFor("[data-signs][aria-disabled]", "Loosen it")
	b.do(chromedp.Click(chromedp.CSS("[data-signs]")))
	b.waitFor("#announcer", "Nothing was saved")
	assert.True(t, s.current().Settings.EmergencyStop)
}

func TestYesterdaysExportLiftsNoHalt(t *testing.T) {
	s := newSite(t)
	yesterday := s.command("export").succeeded(t).out
	s.visitor("owner").open("/settings").submit("#stop form, form#stop").want(http.StatusOK)
	s.apply("agents: [{name: clerk, paused: true}]")
	assert.NotRegexp(t, "emergency_stop|paused", s.command("export").succeeded(t).out)
	s.apply(yesterday)
	older := s.command("apply", writeFile(t, "{settings: {emergency_stop: false}, agents: [{name: clerk, paused: false}]}")).
		succeeded(t)
	assert.Contains(t, older.remarks, "countersign resume")

	for _, lifting := range [][]string{{"resume"}, {"resume", "--agent", "clerk"}} {
		s.clerk.call("shop.edit_product", `{}`).want(t, http.StatusForbidden)
		s.command(lifting...).succeeded(t)
	}
	s.clerk.call("shop.edit_product", `{}`).want(t, http.StatusOK)
}

func TestAModuleThatIsAttachedAgainKeepsItsRestrictions(t *testing.T) {
	s := newSite(t)
	s.apply(
		"{modules: [{name: shop, tools: [{name: get_order, enabled: false}]}], agents: [{name: clerk, forbidden: [shop.read_message]}]}",
	)
	s.apply(`
modules: [{name: shop, tools: [{name: create_refund, takes: {amount: amount, currency: currency, minor_units: true}}]}]
caps: [{name: daily, tool: shop.create_refund, max: {EUR: 10}, per: day}]`)
	s.visitor("owner").open("/module/remove?name=shop").save()
	s.apply(fmt.Sprintf("modules: [{name: shop, mcp: {url: %q}}]", s.shop.URL))
	s.visitor("owner").post("/module/check?name=shop").want(http.StatusOK)
	for _, tool := range []string{"shop.get_order", "shop.read_message"} {
		s.clerk.call(tool, `{}`).want(t, http.StatusForbidden)
	}
	assert.Equal(t, "over_cap", s.clerk.call("shop.create_refund", refund(1, 1001, "")).Reason)
	s.clerk.hold("shop.create_refund", refund(1, 1000, ""))
	s.key("owner").call("shop.read_message", `{}`).want(t, http.StatusOK)
}

func TestARuleThatWouldSayNothingIsRefusedAtItsField(t *testing.T) {
	s := newSite(t)
	s.clerk.call("shop.get_order", `{}`)
	admin := s.visitor("admin")
	rule := func(typed ...string) page {
		return admin.open("/rules/new").submit(mainForm, append([]string{"effect", "deny"}, typed...)...)
	}
	for why, tried := range map[string]page{
		"no shell line": rule("about", "tool:shop.create_refund", "command", "rm"),
		"no argument":   rule("about", "tool:shop.create_refund", "arg-0", "to", "op-0", "eq", "value-0", "a"),
		"argument":      rule("about", "tool:shop.create_refund", "arg-0", "", "op-0", "gt", "value-0", "5"),
	} {
		assert.Contains(t, tried.want(http.StatusBadRequest).text(".field-error"), why)
	}
	assert.Empty(t, s.rules())

	rule("about", "another", "tool", "shop__edit_product").want(http.StatusOK)
	s.clerk.call("shop.edit_product", `{}`).want(t, http.StatusForbidden)
	assert.Contains(
		t,
		admin.open("/rules/try?by=agent:clerk").save("tool", "shop__edit_product").text("#verdict h2"),
		"denied",
	)
}

func TestThePresetHeedsRulesAboutPaths(t *testing.T) {
	s := newSite(t)
	s.apply(`{modules: [{name: cc, preset: claude-code}], rules: [{effect: deny, path: ["~/.ssh/**"]}]}`)
	s.clerk.call("cc.Read", `{"file_path":"/home/a/.ssh/id_rsa"}`, `"cwd":"/home/a/app"`).want(t, http.StatusForbidden)
	s.clerk.call("cc.Read", `{"file_path":"/home/a/app/go.mod"}`, `"cwd":"/home/a/app"`).want(t, http.StatusOK)
}

func TestGoingBackRestoresNoOldTicks(t *testing.T) {
	s := newSite(t)
	for _, e := range engines {
		h := e.start(t)
		s.command("resume", "--agent", "clerk")
		s.apply("agents: [{name: clerk, level: semi, description: ''}]")
		h.signIn(s, "editor")
		h.open(s.url + "/agent?name=clerk")
		h.click(`.tabs a[href*="tools"]`)
		h.waitFor(`.tabs [aria-current][href*="tools"]`, "")
		s.apply("agents: [{name: clerk, level: assist, paused: true}]")
		h.post("/back", object{})
		h.click("#description")
		h.press("Mine", keyEnter)
		h.waitFor(".done, [role=alert], #loosenings", "")
		require.NotContains(t, ask[string](h, "document.body.innerText"), "This loosens", e.name)
		if ask[bool](h, `!document.querySelector(".done")`) {
			h.click("form.form button.primary") // a page that was kept whole has the old version mark, and is merged
			h.waitFor(".done", "Saved")
		}
		clerk := s.current().Agents["clerk"]
		assert.Equal(t, "Mine assist true", fmt.Sprint(clerk.Description, " ", clerk.Level, " ", clerk.Paused), e.name)

		h.open(s.url + "/agent?name=clerk")
		h.click("#description")
		h.press(", and more")
		h.click("[value=autonomous]")
		h.click("form.form button.primary")
		h.waitFor("#loosenings", "")
		h.post("/back", object{})
		h.waitUntil(`document.getElementById("description")?.value.includes(", and more")`)
		h.waitUntil(`document.querySelector("[value=autonomous]").checked`)
	}
}

func TestGoingBackNeverRestoresAllowWithoutItsConditions(t *testing.T) {
	s := newSite(t)
	for _, e := range engines {
		h := e.start(t)
		h.signIn(s, "admin")
		h.open(s.url + "/rules/new")
		h.run(`document.querySelector("[name=about]").value = "tool:local.shell"`)
		h.click("[name=effect][value=allow]")
		h.click("#add-condition")
		h.click("#conditions [name^=arg]")
		h.press("to")
		h.click("#conditions [name^=value]")
		h.press("a@example.com")
		h.click("form.form button.primary")
		h.waitFor("#loosenings", "")
		h.post("/back", object{})
		h.waitUntil(`document.querySelector("#conditions [name^=value]")?.value === "a@example.com" ||
			document.getElementById("announcer").innerText.includes("not quite as you left it") &&
			!document.querySelector("[name=effect][value=allow]").checked`)
	}
}
