package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

//countersign:race
func TestALinkWorksOnceAndLookingDoesNotUseIt(t *testing.T) {
	s := newSite(t)
	link := s.passwordLink("admin")
	s.stranger().open(link).want(http.StatusOK)

	form := s.stranger().open(link)
	tooShort := form.submit("form", "password", "short").want(http.StatusBadRequest)
	assert.Contains(t, tooShort.text(alert), "at least 10")
	assert.Equal(t, 1, tooShort.Find("#password[aria-invalid]").Length())
	assert.Equal(t, "/approvals", tooShort.submit("form", "password", "cafe\u0301 con leche").path)
	s.stranger().open(link).want(http.StatusNotFound)

	assert.Equal(t, "/approvals", s.stranger().signIn(" Admin@Example.com ", "caf\u00e9 con leche").path)
}

func TestTheSetUpLinkIsForAnOwnerWhoCannotSignInYet(t *testing.T) {
	s := newSite(t)
	link, err := s.Accounts.NewSetUpLink(t.Context())
	require.NoError(t, err)
	spare, err := s.Accounts.NewSetUpLink(t.Context())
	require.NoError(t, err)

	form := s.stranger().open(link.Path())
	assert.Contains(
		t,
		form.submit("form", "email", "admin@example.com", "password", password).text(alert),
		"owner@example.com",
	)
	assert.Equal(t, "/", form.submit("form", "password", password).path)
	s.stranger().open(spare.Path()).want(http.StatusNotFound)
	link, err = s.Accounts.NewSetUpLink(t.Context())
	require.NoError(t, err)
	assert.Empty(t, link)
}

func TestSignInLeadsBackToTheCardAndNowhereElse(t *testing.T) {
	s := newSite(t)
	s.visitor("admin")
	held := s.clerk.hold("shop.send_mail", `{}`)
	for from, to := range map[string]string{
		held.path():                     held.path(),
		"/sign-in?next=//other.example": "/approvals",
	} {
		assert.Equal(
			t,
			to,
			s.stranger().open(from).submit("form", "email", "admin@example.com", "password", password).path,
		)
	}
}

func TestSignInIsThrottled(t *testing.T) {
	s := newSite(t)
	s.visitor("admin")
	s.visitor("editor")
	guesser := s.stranger()
	unknown := guesser.signIn("nobody@example.com", password).want(http.StatusUnauthorized)
	for range 10 {
		wrong := guesser.signIn("admin@example.com", "a wrong guess").want(http.StatusUnauthorized)
		assert.Equal(t, unknown.text(alert), wrong.text(alert))
	}
	throttled := guesser.signIn("admin@example.com", password).want(http.StatusTooManyRequests)
	assert.NotEmpty(t, throttled.header.Get("Retry-After"))
	assert.Equal(t, "admin@example.com", throttled.Find("#email").AttrOr("value", ""))
	guesser.signIn("editor@example.com", password).want(http.StatusOK)
	assert.Len(t, s.logged("person", "event = 'failed'"), 11)
}

func TestSessionsCanBeRevoked(t *testing.T) {
	s := newSite(t)
	signedIn := func(v visitor) bool { return v.open("/account").path == "/account" }
	another := func() visitor { v := s.stranger(); v.signIn("admin@example.com", password); return v }

	laptop, phone := s.visitor("admin"), another()
	copied := s.stranger()
	copied.http.Jar.SetCookies(s.PublicURL, laptop.http.Jar.Cookies(s.PublicURL))
	require.True(t, signedIn(copied))
	laptop.open("/account").submit(`form[action="/sign-out"]`)
	assert.False(t, signedIn(copied), "a copy of the cookie ends with the session")
	assert.True(t, signedIn(phone))

	another().open("/account").submit(`form[action="/sign-out"]`, "everywhere", "yes")
	assert.False(t, signedIn(phone))

	phone = another()
	laptop = s.visitor("admin")
	assert.False(t, signedIn(phone), "a new password ends the old sessions")

	s.apply("people: [{email: admin@example.com, active: false}]")
	assert.False(t, signedIn(laptop))
	assert.False(t, signedIn(another()))
}

func TestAFormFromAnotherSiteSignsNothing(t *testing.T) {
	s := newSite(t)
	held := s.clerk.hold("shop.send_mail", `{}`)
	owner := s.visitor("owner")
	card := owner.open(held.path())
	assert.Contains(t, card.header.Get("Content-Security-Policy"), "default-src 'none'")

	_, anothers := s.visitor("admin").open(held.path()).form(signForm)
	for _, token := range []string{"", anothers.Get("csrf")} {
		card.submit(signForm, "csrf", token).want(http.StatusForbidden)
	}
	action, values := card.form(signForm)
	owner.send(http.MethodPost, action, values, http.Header{"Sec-Fetch-Site": {"cross-site"}}).
		want(http.StatusForbidden)
	owner.open(action + "&" + values.Encode()).want(http.StatusMethodNotAllowed)
	owner.send(http.MethodPost, "/api/v1/requests/"+held.ID+"/sign", nil, nil).want(http.StatusUnauthorized)
	assert.Empty(t, s.shop.calls())

	assert.Contains(t, card.submit(signForm).text(".receipt"), "Signed by Owner")
}

func TestANewPasswordLinkEndsTheOldOne(t *testing.T) {
	s := newSite(t)
	first, second := s.passwordLink("member"), s.passwordLink("member")
	assert.Contains(t, s.stranger().open(first).text("main"), "replaced by a newer one")
	s.stranger().open(second).submit("form", "password", password).want(http.StatusOK)
}

func TestAPasswordManagersPasskeyWorksFromThePrintedLink(t *testing.T) {
	s := newSite(t)
	b := s.browser("owner").withAuthenticator()
	const asAManager = `PublicKeyCredential.prototype.toJSON = () => { throw new TypeError("Illegal invocation") }; true`
	b.open(s.url + "/account")
	evaluate[bool](b, asAManager)
	b.fill("#name", "Manager")
	b.follow("[data-create]")
	b.waitFor("#passkeys", "Manager")

	otherTab := evaluate[string](b, `document.querySelector("[name=csrf]").value`)
	evaluate[bool](b, asAManager)
	b.follow("#passkeys [data-challenge]")
	b.waitFor(".done", "Confirmed")
	assert.Equal(
		t,
		http.StatusOK,
		evaluate[int](
			b,
			`fetch("/notifications/read", {method: "POST", body: new URLSearchParams({csrf: "`+otherTab+`"})}).then((r) => r.status)`,
		),
	)

	b.follow("#passkeys li a.button")
	assert.Contains(t, b.text("main"), "It is your last one")
}

func TestAnAppConnectsByEitherNameOfThisMachine(t *testing.T) {
	s := newSite(t)
	local := strings.Replace(s.url, "127.0.0.1", "localhost", 1)
	metadata := client{t: t, url: &local}.send(http.MethodGet, "/.well-known/oauth-protected-resource/mcp", "")
	assert.Contains(t, metadata.body, `"resource":"`+local+`/mcp"`)
	wish := s.registerApp("Editor").wish()
	wish.Set("resource", local+"/mcp")
	assert.NotEmpty(
		t,
		s.visitor("owner").consent(s.url+"/oauth/authorize?"+wish.Encode(), "use", "agent:clerk").Query().Get("code"),
	)
}
