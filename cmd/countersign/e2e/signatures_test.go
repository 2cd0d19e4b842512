package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTwoSignatures(t *testing.T) {
	s := newSite(t)
	early := s.clerk.hold("shop.send_mail", `{"n":500}`)
	s.apply(
		"rules: [{effect: ask, tool: shop.send_mail, when: [{arg: n, op: gt, value: 100}], signatures: 2}, {effect: ask, tool: shop.send_mail, for: 'agent:clerk'}]",
	)
	admin, editor, page := s.key("admin", "--decide"), s.key("editor", "--decide"), s.visitor("admin")
	s.owner.sign(s.clerk.hold("shop.send_mail", `{"n":1}`)).want(t, http.StatusOK)
	s.owner.sign(early).wantProblem(t, http.StatusForbidden, "forbidden", "it was made for you")
	assert.Empty(t, page.open(early.path()).all(".always"))
	admin.send(http.MethodPost, "/api/v1/requests/"+early.ID+"/always", fmt.Sprintf(`{"digest":%q}`, early.Digest)).
		wantProblem(t, http.StatusUnprocessableEntity, "cannot_hold", "two signatures")

	assert.Equal(t, "pending", admin.sign(early).request(t).Status)
	s.key("admin", "--decide").sign(early).wantProblem(t, http.StatusConflict, "already_decided", "someone else's")
	assert.Contains(t, page.open(early.path()).text(".card-foot"), "Admin has signed")
	assert.Equal(t, "0", page.open("/").text("#awaiting .figure"))
	assert.Len(t, s.shop.calls(), 1)
	assert.Equal(t, "done", editor.sign(early).request(t).Status)
	assert.Contains(t, page.open(early.path()).text(".receipt"), "Signed by Admin and Editor")
	assert.Regexp(
		t,
		"(?s)signed by admin@example.com.*signed by editor@example.com",
		countersign(t, "receipt", "verify", writeFile(t, page.open(early.path()+"/receipt").body)).succeeded(t).out,
	)

	unclear := s.clerk.hold("shop.send_mail", `{"n":"500"}`)
	s.command("apply", "--prune", writeFile(t, "{modules: [{name: shop}], agents: [{name: clerk}]}")).succeeded(t)
	admin.sign(unclear)
	s.apply("people: [{email: admin@example.com, role: viewer}]")
	assert.Equal(
		t,
		"pending",
		editor.sign(unclear).request(t).Status,
		"neither the rule's removal nor a lapsed signature makes one enough",
	)
	_, err := s.database.SQL(t).
		ExecContext(t.Context(), `UPDATE requests SET status = 'signed', decided_by = first_by, decided_at = now() WHERE id = $1`, unclear.ID)
	assert.ErrorContains(t, err, "two_other_people")
}

func TestBothSignersOfMoneyNeedTheRightToIt(t *testing.T) {
	s := newSite(t)
	owner := s.visitor("owner")
	owner.open("/rules/new").save("about", "class:spend", "signatures", "2")
	refund, editor := s.key("member").hold("shop.create_refund", `{"amount":1}`), s.key("editor", "--decide", "--money")
	assert.Contains(t, owner.open(refund.path()).submit(signForm).text(".card-foot"), "Owner has signed")
	s.command("passkey", "reset", "--person", "owner@example.com").succeeded(t)
	assert.Contains(t, s.visitor("owner").open(refund.path()).text(".card-foot"), "Nobody has signed")
	s.owner.sign(refund).want(t, http.StatusOK)
	editor.sign(refund).wantProblem(t, http.StatusForbidden, "forbidden", "Only the owner")
	s.apply("settings: {editors_sign_money: true}")
	assert.Equal(t, "done", editor.sign(refund).request(t).Status)
}

// withAuthenticator gives the browser Chromium's virtual one.
func (b browser) withAuthenticator() browser {
	_, err := chromedp.Call(b.ctx, webauthn.Enable, webauthn.EnableParams{})
	require.NoError(b.t, err)
	var params webauthn.AddVirtualAuthenticatorParams
	require.NoError(
		b.t,
		json.Unmarshal([]byte(`{"options":{"protocol":"ctap2","transport":"internal","hasResidentKey":true,
		"hasUserVerification":true,"isUserVerified":true,"automaticPresenceSimulation":true}}`), &params),
	)
	_, err = chromedp.Call(b.ctx, webauthn.AddVirtualAuthenticator, params)
	require.NoError(b.t, err)
	return b
}

// assertion has the passkey answer the challenge on the open page, and sends it nowhere.
func (b browser) assertion() string {
	return evaluate[string](b, `navigator.credentials.get({publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(
		{challenge: document.querySelector("[data-challenge]").dataset.challenge, userVerification: "required"})}).then(JSON.stringify)`)
}

func TestWithTheSettingOnlyAPasskeySignsMoney(t *testing.T) {
	s := newSite(t)
	phone, local := s.phone("owner"), strings.Replace(s.url, "127.0.0.1", "localhost", 1)
	b := newBrowser(t).withAuthenticator()
	b.open(local + s.passwordLink("owner"))
	b.fill("#password", password)
	b.follow("button.primary")
	b.open(local + "/account")
	thief := s.stranger() // who got in before there was a passkey to ask for
	thief.signIn("owner@example.com", password)
	b.fill("#name", "Phone")
	b.follow("[data-create]")
	b.waitFor("#passkeys", "Phone")
	thief.open("/settings").submit(mainForm, "money_needs_passkey", "yes").want(http.StatusForbidden)

	b.follow("#passkeys [data-challenge]")
	b.waitFor(".done", "Confirmed")
	b.audit()
	refund := s.clerk.hold("shop.create_refund", `{"amount":1.10}`)
	button := phone.Sees("create refund").Buttons[signRefund]
	b.open(local + "/settings")
	b.click("[name=money_needs_passkey]")
	b.follow("form.form button.primary")
	b.waitFor(".done", "Saved")

	other := s.clerk.hold("shop.create_refund", `{"amount":1000}`)
	b.open(local + other.path())
	s.owner.sign(refund).wantProblem(t, http.StatusForbidden, "forbidden", "needs a passkey")
	assert.Contains(t, phone.Press(button), "needs a passkey")
	s.owner.sign(s.clerk.hold("shop.send_mail", `{}`)).want(t, http.StatusOK)
	for what, tried := range map[string]page{
		"a bare cookie":            thief.open(refund.path()).submit(signForm),
		"another call's assertion": thief.open(refund.path()).submit(signForm, "passkey", b.assertion()),
		"turning it off":           thief.open("/settings").submit(mainForm, "money_needs_passkey", unticked),
		"opening money":            thief.open("/settings").submit(mainForm, "editors_sign_money", "yes"),
		"another owner":            thief.open("/people/new").submit(mainForm, "email", "new@example.com", "role", "owner"),
		"a password link":          thief.post("/person/link?name=owner@example.com"),
		"another passkey":          thief.post("/account/passkeys", "passkey", "{}"),
		"a second way to the shop": thief.open("/module/settings?name=shop").submit(mainForm, "url", s.shop.URL+"/again"),
	} {
		assert.Equal(t, http.StatusForbidden, tried.status, what)
	}
	b.open(local + refund.path())
	b.click(".card button.primary")
	b.waitFor(".timeline", "with a passkey")
	assert.Equal(t, []string{"send_mail {}", `create_refund {"amount":1.10}`}, s.shop.calls())
	checkReceipt(t, thief.open(refund.path()+"/receipt").body, s.Log(s.Now).PublicKey())

	b.open(local + "/sign-in")
	answer := b.assertion()
	assert.Equal(t, "/approvals", s.stranger().open("/sign-in").submit("form", "passkey", answer).path)
	s.stranger().open("/sign-in").submit("form", "passkey", answer).want(http.StatusForbidden)

	assert.Contains(t, s.command("passkey", "reset", "--person", "owner@example.com").succeeded(t).out, "/welcome/")
	assert.Equal(
		t,
		[]string{"browser passkey_added", "command passkeys_reset"},
		s.logged("via || ' ' || event", "event LIKE 'passkey%'"),
	)
	s.stranger().open("/sign-in").submit("form", "passkey", b.assertion()).want(http.StatusForbidden)
	owner := s.visitor("owner")
	assert.Len(t, owner.open("/account").all("[data-create]"), 1)
	s.tamper("UPDATE sessions SET started_at = started_at - interval '11 minutes'")
	assert.Contains(t, owner.open("/account").text("#passkeys"), "in the last ten minutes")
}

func checkReceipt(t *testing.T, receipt, issuer string) {
	verify := func(text, issuer string) outcome {
		return countersign(t, "receipt", "verify", "--issuer", issuer, writeFile(t, text))
	}
	assert.Regexp(
		t,
		`(?s)create_refund {"amount":1.10}.*signed by owner@example.com .* with the passkey \w+ at http://localhost`,
		verify("\uFEFF"+receipt, issuer).succeeded(t).out,
	)
	assert.Contains(t, verify(receipt, "00").remarks, "another key")
	for _, change := range [][3]string{
		{"1.10", "1.1", "does not match the digest"}, {`"done"`, `"failed"`, "changed since the server signed"},
		{`"client_data": "eyJ0eXBl`, `"client_data": "eyJUWVBF`, "passkey signature is not valid"},
		{`"receipt": 1,`, `"receipt": 1, "amount": 5,`, "not as Countersign wrote it"},
	} {
		assert.Contains(t, verify(strings.Replace(receipt, change[0], change[1], 1), issuer).remarks, change[2])
	}
}
