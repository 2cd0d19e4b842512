package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/db/dbtest"
)

func (b browser) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		b.do(chromedp.KeyEvent(key))
	}
}

func (b browser) choose(selector, value string) {
	b.t.Helper()
	b.waitFor(selector, "")
	evaluate[bool](
		b,
		fmt.Sprintf(
			`Object.assign(document.querySelector(%q), {value: %q}).dispatchEvent(new Event("change", {bubbles: true}))`,
			selector,
			value,
		),
	)
}

// stopTheClocksOfNewPages keeps a slow machine from giving a hasty hand its moment.
func (b browser) stopTheClocksOfNewPages() {
	_, err := chromedp.Call(
		b.ctx,
		cdppage.AddScriptToEvaluateOnNewDocument,
		cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: "performance.now = () => 0"},
	)
	require.NoError(b.t, err)
}

func (b browser) saveAndLoosen() {
	b.t.Helper()
	b.follow("button.primary")
	b.waitFor("main", "This loosens")
	b.follow("button.primary")
}

func TestAnAdminAnswersByKeyboardAndOnAPhone(t *testing.T) {
	s := newSite(t)
	var held []request
	for n := range 6 {
		held = append(
			held,
			s.clerk.hold(
				"shop.send_mail",
				fmt.Sprintf(`{"to":"a@example.com","n":%d}`, n),
				fmt.Sprintf(`"run":"run %d"`, n/3),
			),
		)
	}
	b := s.browser("admin")
	b.press("?")
	b.waitFor("#shortcuts:popover-open", "Sign the open card")
	open := func(key string, r request) { b.press(key); b.waitFor("#card-"+r.ID, ""); b.waitUntil(readyToSign) }
	b.press("?")
	open("j", held[0])
	b.press(kb.Enter)
	assert.Empty(t, s.shop.calls(), "Enter alone signs nothing")
	b.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(kb.ModifierCtrl)))
	b.waitFor("#foot-"+held[0].ID, "Signed by Admin")
	b.press("j")
	open("j", held[2])
	open("k", held[1])
	b.press("r")
	b.do(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(kb.ModifierShift)))
	b.press(kb.Enter)
	b.waitFor("#foot-"+held[1].ID, "Refused by Admin")
	b.waitUntil(`document.title.startsWith("(4)")`)

	b.press("j", "x")
	b.do(chromedp.EmulateViewport(360, 740))
	b.waitFor("#card-"+held[2].ID, "")
	b.click("#pane .back")
	b.click(".pick:has([value='" + held[4].ID + "'])")
	b.waitFor("#selection", "2 selected")
	b.follow("#selection [value=sign]")
	assert.Contains(t, b.text("main"), "28 decisions left")
	b.follow("button.primary")
	b.waitFor("#batch", "Signed 2 of 2")
	b.audit()

	b.open(s.url + "/approvals")
	b.click("#rows [data-request]")

	b.follow(`.always a[href*="when"]`)
	b.click("[name=wider]")
	b.waitFor("#proposal", `is in the domain "example.com"`)
	b.follow("button.primary")
	s.clerk.call("shop.send_mail", `{"to":"b@example.com"}`).want(t, http.StatusOK)
	b.waitFor(".done", "these waiting calls")

	b.open(s.url + "/approvals")
	b.click(".pick")
	b.follow("#selection [value=refuse]")
	b.follow("[name=preset]")
	b.waitFor("#batch", "Refused 1 of 1")
	assert.Len(t, s.shop.calls(), 5)
}

func TestAnOwnerFollowsTheGuideAndSignsForMoney(t *testing.T) {
	t.Parallel()
	b, till := newBrowser(t), newShop(t)
	link := startCountersign(
		t, "serve", "--data", t.TempDir(), "--database-url", dbtest.New(t).URL, "--addr", "127.0.0.1:0",
	).readLine(t)
	url, _, _ := strings.Cut(link, "/welcome/")
	nextStep := func(ticked int) {
		b.open(url)
		b.waitUntil(fmt.Sprintf(`document.querySelectorAll(".ticked").length == %d`, ticked))
		b.open(evaluate[string](b, `document.getElementById("next-step").href`))
	}
	b.open(link)
	b.fill("#email", "owner@example.com")
	b.fill("#password", password)
	b.follow("button.primary")
	b.audit()

	nextStep(0)
	b.fill("#name", "till")
	b.fill("#url", till.URL)
	b.follow("button.primary")
	b.audit()
	b.click("[name=money][value=yes]")
	b.click("[name=strangers][value=no]")
	b.saveAndLoosen()
	b.follow("[name=confirm]")

	nextStep(1)
	b.fill("#name", "cashier")
	b.follow("button.primary")
	nextStep(1) // it has no tools yet
	b.click("[name=limit][value=none]")
	b.saveAndLoosen()

	nextStep(2)
	b.fill("#name", "laptop")
	b.follow("button.primary")
	b.audit()
	assert.True(t, json.Valid([]byte(b.text("#for-mcp pre"))))
	answer, err := exec.CommandContext(t.Context(), "sh", "-c", b.text("#for-curl pre")).Output()
	require.NoError(t, err)
	assert.Contains(t, string(answer), `"reason":"money"`)

	nextStep(3)
	b.click("#rows [data-request]")
	b.waitFor(".card .badge", "Money")
	b.click(".card button.primary")
	b.waitFor(".receipt", "Done")
	assert.Len(t, till.calls(), 1)
	b.open(url)
	b.waitFor("#guide", "You are set up")
}

func TestAnEditorSetsHowFarAnAgentMayGo(t *testing.T) {
	s := newSite(t)
	s.clerk.call("shop.get_order", `{}`)
	b := s.browser("editor")
	b.open(s.url + "/agents/new")
	b.fill("#name", "mailer")
	b.follow("button.primary")
	key := s.key("editor", "--agent", "mailer")
	assert.Equal(t, "outside_skills", key.call("shop.get_order", `{}`).Reason, "it starts with no tools")

	b.follow(`a[href^="/skills/new"]`)
	b.fill("#name", "mail")
	b.click(`[value="shop.send_mail"]`)
	b.click(`[value="shop.create_refund"]`)
	b.saveAndLoosen()
	assert.Regexp(t, `(?s)send_mail.*Ask.*From the skill mail`, b.text("main > .list"))

	b.follow(".tabs a")
	assert.NotContains(t, b.text("main"), "nobody asked")
	b.click("[value=autonomous]")
	assert.Contains(t, b.text(".if-autonomous"), "that means: shop.send_mail.")
	b.saveAndLoosen()
	key.call("shop.send_mail", `{}`).want(t, http.StatusOK)
	key.hold("shop.create_refund", `{"amount":1}`)
}

func TestARuleIsBuiltFromTheToolsSchemaInTheReadersTimeZone(t *testing.T) {
	s := newSite(t)
	s.clerk.call("shop.get_order", `{}`)
	b := s.browser("admin")
	_, err := chromedp.Call(
		b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"},
	)
	require.NoError(t, err)
	b.open(s.url + "/rules")
	b.follow(`[href="/rules/new"]`)
	b.click("[value=deny]")
	b.choose("#about", "tool:shop.create_refund")
	b.waitUntil(`!document.querySelector(".htmx-request")`)
	b.click("#add-condition")
	b.choose("#arg-0", "amount")
	b.waitFor("#conditions", "A number")
	b.choose("#op-0", "gt")
	b.choose("#expires", "at")
	b.choose("#expires_at", "2099-01-01T09:00")
	b.fill("#value-0", "100")
	_, err = chromedp.RunResponse(b.ctx, chromedp.KeyEvent(kb.Enter))
	require.NoError(t, err)
	assert.Equal(
		t,
		[]string{"deny shop.create_refund for everyone when amount is more than 100 until 1 Jan 2099 00:00:00 UTC"},
		s.rules(),
	)
}

func TestADecisionWithScriptsOff(t *testing.T) {
	s := newSite(t)
	s.clerk.hold("shop.send_mail", `{}`)
	b := s.browser("admin")
	_, err := chromedp.Call(
		b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true},
	)
	require.NoError(t, err)
	b.open(s.url + "/approvals")
	for _, selector := range []string{"#rows a", ".card button.primary"} {
		require.Eventually(
			t,
			func() bool { return evaluate[bool](b, "document.getAnimations().length === 0") },
			patience,
			50*time.Millisecond,
			"no script can wait here",
		)
		_, err = chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector)))
		require.NoError(t, err)
	}
	assert.Equal(t, "undefined", evaluate[string](b, "typeof htmx"))
	assert.Contains(t, b.text(".decided"), "Signed by Admin")
	assert.Len(t, s.shop.calls(), 1)
}

func TestANewKeySaysWhenItsFirstCallWouldBeDenied(t *testing.T) {
	s := newSite(t)
	s.apply("agents: [{name: idle, skills: []}]")
	made := s.visitor("owner").open("/keys/new?name=idle").save("name", "laptop")
	assert.Contains(t, made.text("#for-curl"), "this call is denied. No skill of agent idle")
}

func TestTheCardAfterAlwaysTakesNoHastyPress(t *testing.T) {
	s := newSite(t)
	mail, next := s.clerk.hold("shop.send_mail", `{}`), s.clerk.hold("shop.delete_customer", `{}`)
	b := s.browser("owner")
	b.open(s.url + mail.inQueue())
	b.follow(".always a")
	b.stopTheClocksOfNewPages()
	b.follow("[data-signs]")
	b.waitFor("#card-"+next.ID+" [data-signs][aria-disabled]", "")
	b.do(chromedp.Click(chromedp.CSS(signButton)))
	b.waitFor("#announcer", "too soon")
	assert.Len(t, s.shop.calls(), 1)
}
