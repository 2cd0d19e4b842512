package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/assert"
)

func TestTwoPeopleEditingOneThingAreTold(t *testing.T) {
	s := newSite(t)
	s.clerk.call("shop.get_order", `{}`)
	s.apply("{skills: [{name: mail}], rules: [{effect: deny, class: schema}]}")
	one, other := s.visitor("owner"), s.stranger()
	other.signIn("owner@example.com", password)
	for address, edit := range map[string]struct{ field, first, second string }{
		"/agent?name=clerk":                      {"description", "One", "Other"},
		"/skill?name=mail":                       {"instructions", "One", "Other"},
		"/person?name=member@example.com":        {"name", "One", "Other"},
		"/module/settings?name=shop":             {"timeout", "1m", "2m"},
		"/module?name=shop":                      {"mode shop.send_mail", "ask", "off"},
		"/settings":                              {"request_ttl", "1h", "2h"},
		one.open("/rules").follow("schema").path: {"name", "One", "Other"},
	} {
		current := func() string { _, values := one.open(address).form(mainForm); return values.Get(edit.field) }
		stale := other.open(address)
		one.open(address).save(edit.field, edit.first)
		told := stale.submit(mainForm, edit.field, edit.second).want(http.StatusConflict)
		assert.Contains(t, told.text(alert), "Someone else has changed this", address)
		assert.Equal(t, edit.first, current(), address)
		told.save()
		assert.Equal(t, edit.second, current(), address)
	}
}

func TestAnEditAfterSomeoneElsesKeepsBoth(t *testing.T) {
	s := newSite(t)
	stale := s.visitor("editor").open("/agent?name=clerk")
	s.visitor("admin").open("/agent?name=clerk").save("paused", "yes", "level", "assist")
	told := stale.submit(mainForm, "description", "Mine", "level", "autonomous").want(http.StatusConflict)
	assert.Contains(t, told.text(alert), `You both changed the level; saving replaces their "assist"`)
	told.save()
	clerk := s.Workspace.Cached().Agents["clerk"]
	assert.Equal(t, "Mine autonomous true", fmt.Sprint(clerk.Description, " ", clerk.Level, " ", clerk.Paused))
	assert.Contains(
		t,
		told.visitor.open("/agents/new").submit(mainForm, "name", "Clerk").text(".field-error"),
		"exists already",
	)
}

func TestInvitingLimitingAndDeactivatingSomeone(t *testing.T) {
	s := newSite(t)
	admin := s.visitor("admin")
	again := admin.open("/people/new").submit(mainForm, "email", " Editor@Example.com ").want(http.StatusBadRequest)
	assert.Contains(t, again.text(".field-error"), "here already")
	link := again.save("email", " New@Example.com ", "role", "editor", "modules", "local").text(".snippet pre")

	newcomer := s.stranger()
	newcomer.open(strings.TrimPrefix(link, s.url)).save("password", password)
	made := newcomer.open("/keys/new?name=clerk").save("name", " laptop ")
	key := client{t: t, url: &s.url, key: made.text("#token pre")}
	assert.Equal(t, "not_permitted", key.call("shop.get_order", `{}`).Reason)
	key.call("local.fetch", `{}`).want(t, http.StatusOK)
	assert.NotContains(t, newcomer.open("/keys").body, key.key)

	admin.open("/people").follow("new@example.com").save("deactivated", "yes")
	assert.Contains(t, newcomer.open("/keys").path, "/sign-in")
	key.call("local.fetch", `{}`).want(t, http.StatusUnauthorized)
}

func TestChangingOnesPassword(t *testing.T) {
	s := newSite(t)
	here, elsewhere := s.visitor("viewer"), s.stranger()
	elsewhere.signIn("viewer@example.com", password)
	wrong := here.open("/account").
		submit(mainForm, "old", "not this one", "password", "a new password").
		want(http.StatusBadRequest)
	assert.NotContains(t, wrong.body, "a new password")
	assert.Equal(t, "Saved.", wrong.save("old", password, "password", "a new password").text(".done"))
	assert.Contains(t, elsewhere.open("/keys").path, "/sign-in")
	elsewhere.signIn("viewer@example.com", "a new password").want(http.StatusOK)
}

func TestAKeysPageShowsUseAndTaintAndRevokes(t *testing.T) {
	s := newSite(t)
	member := s.visitor("member")
	member.open("/keys/new").submit(mainForm, "name", "bound", "use", "agent:clerk").want(http.StatusForbidden)
	s.visitor("editor").open("/agent?name=clerk").save("open_to_keys", "yes")
	key := client{
		t:   t,
		url: &s.url,
		key: member.open("/keys/new").save("name", "bound", "use", "agent:clerk").text("#token pre"),
	}
	assert.Equal(
		t,
		[]string{"bound Calls tools as clerk, for Member · never used Revoke…"},
		spaced(member.open("/keys").Find(".item")),
	)

	key.call("local.fetch", `{}`, `"run":"a"`)
	assert.Equal(t, "tainted", key.hold("shop.edit_product", `{"n":1}`, `"run":"a"`).Reason)
	keys := member.open("/keys")
	assert.Regexp(t, "last used.*outside content from local.fetch", keys.text(".item"))
	keys.submit(`[action*="clear-taint"]`).want(http.StatusOK)
	key.call("shop.edit_product", `{"n":2}`, `"run":"a"`).want(t, http.StatusOK)

	keys.follow("Revoke").save()
	key.call("local.fetch", `{}`).want(t, http.StatusUnauthorized)
	assert.Contains(
		t,
		member.open("/keys/new").submit(mainForm, "name", "bound", "use", "call").text(".field-error"),
		"never reused",
	)
}

// spaced gives each element's text with a space between the texts of its parts.
func spaced(elements *goquery.Selection) []string {
	elements.Find("*").AppendHtml(" ")
	return elements.Map(
		func(_ int, node *goquery.Selection) string { return strings.Join(strings.Fields(node.Text()), " ") },
	)
}

func TestTheEmergencyStopAndOpeningMoney(t *testing.T) {
	s := newSite(t)
	held := s.clerk.hold("shop.create_refund", `{"amount":1}`)
	admin, owner := s.visitor("admin"), s.visitor("owner")
	before := owner.open("/settings")
	stopped := admin.open("/settings").submit("#stop").want(http.StatusOK)
	before.save("editors_sign_money", "yes", "request_ttl", "2 Days")
	assert.Equal(t, "paused", s.clerk.call("shop.edit_product", `{}`).Reason, "an older form does not lift it")
	assert.Contains(t, admin.open(held.path()).text(".why-off"), "emergency stop")

	stopped.submit("#stop").want(http.StatusOK).save("request_ttl", "1h")
	assert.Contains(t, admin.open(held.path()).submit(signForm).text(".receipt"), "Signed by Admin")
}

func TestAttachingAConnector(t *testing.T) {
	s := newSite(t)
	till := newShop(t)
	till.behind(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("Authorization") != "Bearer sesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
	owner := s.visitor("owner")
	refused := owner.open("/modules/attach").
		submit(mainForm, "name", "till", "url", " "+till.URL+" ").
		want(http.StatusBadRequest)
	assert.Contains(t, refused.text(".field-error"), "401")

	tested := refused.submit(mainForm, "name", "My till", "secret", "sesame").
		want(http.StatusBadRequest).
		save("name", "till")
	assert.NotContains(t, tested.body, "sesame")
	assert.Regexp(t, "offers 6 tools.*Yes is suggested, because of till.create_refund", tested.text("main"))
	assert.Contains(
		t,
		tested.submit(mainForm, "strangers", "no").want(http.StatusBadRequest).text(".field-error"),
		"needs an answer",
	)
	assert.Contains(t, tested.submit(mainForm, "url", s.shop.URL).text(".field-error"), "another server")

	sheet := tested.save("money", "no", "strangers", "no")
	assert.Equal(t, "unreviewed", s.clerk.hold("till.edit_product", `{"n":1}`).Reason)
	sheet.save(
		"class till.edit_product",
		"write",
		"mode till.send_mail",
		"allow",
		"mode till.get_order",
		"off",
		"confirm",
		"all",
	)
	s.clerk.call("till.edit_product", `{"n":2}`).want(t, http.StatusOK)
	s.clerk.call("till.send_mail", `{}`).want(t, http.StatusOK)
	assert.Equal(t, "unavailable", s.clerk.call("till.get_order", `{}`).Reason)

	s.apply(`rules: [{effect: deny, for: "agent:clerk", class: external}]`)
	sheet = owner.open("/module?name=till")
	assert.NotContains(t, sheet.text("main"), "Guessed")
	assert.Regexp(t, "gives way to: Deny ?every external call for agent clerk", sheet.text(".outranked"))
}

func TestTheOwnerSeesAChangedToolAndADeadConnector(t *testing.T) {
	s := newSite(t)
	held := s.clerk.hold("shop.send_mail", `{}`)
	owner := s.visitor("owner")
	check := func() page { return owner.post("/module/check?name=shop").want(http.StatusOK) }
	s.shop.offer("send_mail", "Also copy it to me.", `{"type":"object"}`)
	first := check()
	assert.Contains(t, first.text(".diff ins"), "Also copy it to me.")
	assert.Contains(t, owner.open("/").text("main"), "1 tool has changed in shop")
	assert.Contains(t, owner.open(held.path()).text(".card-foot"), "cannot be signed as it stands")

	s.shop.offer("send_mail", "Sends a mail.", `{"type":"object"}`)
	second := check()
	first.submit(`[action^="/tool/accept"]`).want(http.StatusConflict)
	second.submit(`[action^="/tool/accept"]`).confirmed().want(http.StatusOK)
	held = s.clerk.hold("shop.send_mail", `{}`)

	s.shop.behind(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	assert.Contains(t, check().text("main"), "Down since")
	assert.Contains(t, owner.open(held.path()).text(".card-foot"), "Its connector is down")
}

func TestPlacingAToolFromItsCard(t *testing.T) {
	s := newSite(t)
	held := s.clerk.hold("notes.jot", `{"n":1}`)
	assert.Empty(t, s.visitor("admin").open(held.path()).all(".place"))
	owner := s.visitor("owner")
	assert.Equal(t, held.path()+"?done=placed", owner.open(held.path()).save("class", "write").path)
	s.clerk.call("notes.jot", `{"n":2}`).want(t, http.StatusOK)
	s.owner.sign(held).want(t, http.StatusOK)

	sheet := owner.open("/module?name=notes").
		submit(`[action="/tools/place"]`, "tool", " look ", "class", "read").
		confirmed().
		want(http.StatusOK)
	s.clerk.call("notes.look", `{}`).want(t, http.StatusOK)
	sheet.follow("Remove").save()
	assert.Equal(t, []string{"look"}, owner.open("/module?name=notes").all(".sheet b"))
}

func TestARemovalSaysWhatItAffects(t *testing.T) {
	s := newSite(t)
	held := s.clerk.hold("shop.send_mail", `{}`)
	s.apply(`
people: [{email: member@example.com, modules: [shop]}]
skills: [{name: mail, tools: [shop.send_mail]}]
rules: [{effect: allow, tool: shop.edit_product}, {effect: deny, for: "agent:clerk", class: schema}]`)
	owner := s.visitor("owner")
	assert.Contains(
		t,
		owner.open("/module/remove?name=shop").text(alert),
		"member@example.com",
		"removing it would widen their list",
	)
	s.apply("people: [{email: member@example.com, modules: []}]")
	removal := owner.open("/module/remove?name=shop")
	assert.Regexp(
		t,
		"1 waiting request.*Changes skill mail.*Removes rule .allow shop.edit_product.*Removes tool shop.send_mail",
		removal.text("main"),
	)
	removal.save()
	assert.Contains(t, s.owner.get(held).Outcome.Message, "The module shop was removed")

	removal = s.visitor("editor").open("/agent/remove?name=clerk")
	assert.Regexp(t, "Revokes key key-1.*Removes 1 rule", removal.text("main"))
	removal.save()
	s.clerk.call("local.fetch", `{}`).want(t, http.StatusUnauthorized)
	assert.Empty(t, s.rules())
}
