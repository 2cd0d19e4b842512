package e2e

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain/hosted"
)

// twin is the same browser with the cookies that it has now, as when the answer to a first click is never read.
func (v visitor) twin() visitor {
	jar, err := cookiejar.New(nil)
	require.NoError(v.t, err)
	site, err := url.Parse(*v.url)
	require.NoError(v.t, err)
	jar.SetCookies(site, v.http.Jar.Cookies(site))
	return visitor{v.t, v.url, &http.Client{Jar: jar}}
}

// submitThrice sends a form twice at once, and then again. All three must lead to the same page, which it gives.
func (p page) submitThrice(selector string, typed ...string) page {
	t := p.visitor.t
	t.Helper()
	action, values := p.form(selector, typed...)
	twin := p.visitor.twin()
	racing := meanwhile(func() page { return twin.send(http.MethodPost, action, values, nil) })
	first := p.visitor.send(http.MethodPost, action, values, nil).want(http.StatusOK)
	for _, again := range []page{racing(), p.visitor.send(http.MethodPost, action, values, nil)} {
		assert.Equal(t, first.path, again.want(http.StatusOK).path)
		assert.Equal(t, first.text("h1, .snippet"), again.text("h1, .snippet"))
	}
	return first
}

func TestAFormThatIsSentAgainShowsWhatItDid(t *testing.T) {
	h := newHosting(t)
	owner := h.visitor("owner")
	owner.open("/tasks/new").submitThrice(mainForm, "title", "Once")
	owner.open("/tasks/new").save("title", "Once")
	assert.Len(t, owner.open("/tasks").all("main li"), 2, "filling a form in again is not sending it again")

	owner.open("/chat").submitThrice(mainForm, "agent", "clerk", "prompt", "Hello")
	owner.pipeline("plain", "Hello")
	owner.open("/pipeline?name=plain").submitThrice(mainForm)
	started, err := h.DB.Runs(t.Context(), hosted.Filter{Topmost: true, Limit: 9})
	require.NoError(t, err)
	assert.Len(t, started, 2)
	owner.open("/schedules/new?name=clerk").submitThrice(mainForm, "prompt", "Daily work")
	assert.Len(t, h.Workspace.Cached().Schedules, 1)

	one, two := h.clerk.hold("shop.send_mail", `{"n":1}`), h.clerk.hold("shop.send_mail", `{"n":2}`)
	batch := owner.open("/batches/new?to=sign&id=" + one.ID + "&id=" + two.ID).submitThrice(`form[action="/batches"]`)
	h.untilShown(owner, batch.path, "Signed 2 of 2")
	owner.open(h.clerk.hold("shop.send_mail", `{"n":3}`).path() + "/always").submitThrice(mainForm)
	assert.Len(t, h.shop.calls(), 3)

	shown := owner.open("/keys/new").submitThrice(mainForm, "name", "mine", "use", "call").text("main") +
		owner.open("/people/new").submitThrice(mainForm, "email", "new@example.com", "role", "member").text("main") +
		owner.open("/webhooks/new").submitThrice(mainForm, "name", "hook", "url", h.shop.URL).text("main")
	secrets := regexp.MustCompile(`cs_\w{26}|whsec_\S{20}|welcome/\w{26}`).FindAllString(shown, -1)
	require.GreaterOrEqual(t, len(secrets), 3)
	var stored string
	require.NoError(
		t,
		h.database.SQL(t).
			QueryRowContext(t.Context(), `SELECT string_agg(s::text, '') FROM submissions s`).
			Scan(&stored),
	)
	for _, secret := range secrets {
		assert.NotContains(t, stored, secret)
	}

	assert.Equal(
		t,
		"/account?done=saved",
		owner.open("/account").submitThrice(`form[action="/account"]`, "old", password, "password", password+"!").path,
	)
}

func TestASweepDropsAFormsAnswerAfterAnHour(t *testing.T) {
	s := newSite(t)
	owner := s.visitor("owner")
	action, values := owner.open("/keys/new").form(mainForm, "name", "mine", "use", "call")
	assert.Contains(t, owner.send(http.MethodPost, action, values, nil).body, "cs_")

	_, err := s.database.SQL(t).ExecContext(t.Context(), `UPDATE submissions SET at = at - interval '61 minutes'`)
	require.NoError(t, err)
	s.sweep()
	assert.Contains(
		t,
		owner.send(http.MethodPost, action, values, nil).want(http.StatusConflict).text("main"),
		"sent before",
	)
}

func TestANewPasswordEndsWhatSignsUnlessItIsKept(t *testing.T) {
	s := newSite(t)
	phone, kept := s.phone("owner"), s.key("owner", "--decide")
	held := s.clerk.hold("shop.send_mail", `{}`)
	message := phone.Sees("send mail")
	account := s.visitor("owner").open("/account")
	assert.Equal(t, []string{"Keep the key key-2", "Keep the key " + kept.name, "Keep the link to Telegram"},
		regexp.MustCompile(`Keep the (key key-\d|link to Telegram)`).FindAllString(account.text("main"), -1))

	account.submit(`form[action="/account"]`, "old", "not the password", "password", password+"!").
		want(http.StatusBadRequest)
	s.owner.get(held)
	account.submit(`form[action="/account"]`, "old", password, "password", password+"!", "keep_key", kept.name).
		want(http.StatusOK)
	s.owner.sign(held).want(t, http.StatusUnauthorized)
	assert.Contains(t, phone.Press(message.Buttons[signMail]), "not linked")
	kept.sign(held).want(t, http.StatusOK)
	s.clerk.call("shop.get_order", `{}`).want(t, http.StatusOK)

	s.stranger().
		open(s.passwordLink("owner")).
		submit("form", "password", password, "keep_key", unticked).
		want(http.StatusOK)
	kept.sign(held).want(t, http.StatusUnauthorized)
}

func TestSomeoneLimitedToSomeModulesGrantsNoOthers(t *testing.T) {
	s := newSite(t)
	s.apply("people: [{email: admin@example.com, modules: [local]}, {email: editor@example.com, modules: [local]}]")
	admin := s.visitor("admin")
	for _, refused := range []page{
		admin.open("/person?name=admin@example.com").submit(mainForm, "modules", unticked),
		admin.post("/person/link?name=member@example.com"),
		s.visitor("editor").open("/agent?name=clerk").submit(mainForm, "level", "autonomous"),
	} {
		assert.Contains(t, strings.ToLower(refused.want(http.StatusForbidden).text("main")), "modules")
	}
	s.clerk.hold("shop.send_mail", `{}`)
}
