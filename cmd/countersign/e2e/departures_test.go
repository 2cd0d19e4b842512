package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheProviderDoesNotUndoADeactivationByHand(t *testing.T) {
	s := newSite(t)
	d, owner, key := s.directory(), s.visitor("owner"), s.key("admin", "--decide")
	user := "/Users/" + d.idOf("admin")
	owner.open("/person?name=admin@example.com").save("deactivated", "yes")
	updated := d.do(
		http.MethodPut,
		user,
		aUser+`"userName":"admin@example.com","displayName":"New name","active":true}`,
		http.StatusOK,
	)
	assert.Equal(t, "false", updated.At("active").Text)
	assert.False(t, s.current().People["admin@example.com"].Active)

	owner.open("/person?name=admin@example.com").save("deactivated", unticked)
	assert.True(t, s.current().People["admin@example.com"].Active)
	key.send(http.MethodGet, "/api/v1/requests", "").want(t, http.StatusUnauthorized)
}

func TestSessionsThatSingleSignOnEndedStayEnded(t *testing.T) {
	s := newSite(t)
	member := s.visitor("member")
	s.apply("settings: {sso: {issuer: 'https://id.example.com', client_id: c, client_secret: s, required: true}}")
	s.apply("settings: {sso: {required: false}}")
	assert.Contains(t, member.open("/approvals").path, "/sign-in")
}

func TestAPersonIsNotTheirAddress(t *testing.T) {
	s := newSite(t)
	d := s.directory()
	theirs := s.key("member").hold("shop.send_mail", `{"to":"private@example.com"}`)
	s.visitor("member").open(theirs.path()).submit(signForm).want(http.StatusOK)
	d.do(http.MethodDelete, "/Users/"+d.idOf("member"), "", http.StatusNoContent)
	d.do(
		http.MethodPost,
		"/Users",
		aUser+`"userName":"member@example.com","displayName":"Newcomer"}`,
		http.StatusCreated,
	)

	newcomer, owner := s.visitor("member"), s.visitor("owner")
	newcomer.open(theirs.path()).want(http.StatusNotFound)
	assert.NotContains(t, newcomer.open("/approvals/archive").body, "private@")
	assert.Empty(t, s.key("member", "--decide").list(""))
	assert.Contains(t, owner.open(theirs.path()).text(".receipt"), "Signed by Member")
	assert.NotContains(t, owner.open("/log").text(".log"), "active again")
	for _, entry := range owner.open("/log").all(".log > *") {
		assert.False(t, strings.Contains(entry, "send_mail") && strings.Contains(entry, "Newcomer"), entry)
	}
}

func TestTheCardsOfAKeyEndWithIt(t *testing.T) {
	s := newSite(t)
	revoked, leaving := s.key("editor"), s.key("member")
	cards := []request{revoked.hold("shop.send_mail", `{}`), leaving.hold("shop.send_mail", `{}`)}
	s.command("key", "revoke", "--name", revoked.name).succeeded(t)
	s.apply("people: [{email: member@example.com, active: false}]")
	for _, card := range cards {
		assert.Equal(t, "cancelled", s.owner.get(card).Status)
	}
	assert.Equal(t, "0", s.visitor("owner").open("/").text("#awaiting .figure"))
}

func TestAFirstPasskeyThatComesLaterWaitsForTheOwner(t *testing.T) {
	s := newSite(t)
	local := strings.Replace(s.url, "127.0.0.1", "localhost", 1)
	withAPasskey := func(person string) browser {
		b := newBrowser(t).withAuthenticator()
		b.open(local + s.passwordLink(person))
		b.fill("#password", password)
		b.follow("button.primary")
		b.open(local + "/account")
		b.fill("#name", "Phone")
		b.follow("[data-create]")
		return b
	}
	s.apply("settings: {money_needs_passkey: true, editors_sign_money: true}")
	editor, refund := withAPasskey("editor"), s.clerk.hold("shop.create_refund", `{"amount":1}`)
	editor.waitFor("#passkeys", "once the owner has confirmed")
	editor.open(local + refund.path())
	editor.waitFor(".actions .primary:disabled", "")

	owner := withAPasskey("owner")
	owner.open(local + "/notifications")
	owner.waitFor("#notices", "passkey")
	owner.open(local + "/account")
	owner.follow("#passkeys [data-challenge]")
	owner.open(local + "/person?name=editor@example.com")
	owner.follow(`[action^="/person/passkey"] button`)
	editor.open(local + refund.path())
	editor.click(signButton)
	editor.waitFor(".timeline", "with a passkey")
}
