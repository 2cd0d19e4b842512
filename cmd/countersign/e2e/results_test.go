package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACommitInDoubtIsSaidToBeSo(t *testing.T) {
	s, proxy := behindAProxy(t)
	held, owner := s.clerk.hold("shop.create_refund", `{"amount":1}`), s.visitor("owner")
	card := owner.open(held.path())
	proxy.LoseAnswerToCommitOf("UPDATE requests")
	told := card.submit(signForm).want(http.StatusServiceUnavailable).text("body")
	assert.Contains(t, told, "may or may not")
	assert.NotContains(t, told, "Try again")
	assert.Contains(t, owner.open(held.path()).text(".receipt"), "Signed by Owner")
}

//countersign:race
func TestTheEmergencyStopWaitsForNoOtherChange(t *testing.T) {
	s := newSite(t)
	owner := s.visitor("owner")
	slow, err := s.database.SQL(t).BeginTx(t.Context(), nil)
	require.NoError(t, err)
	defer func() { assert.NoError(t, slow.Rollback()) }()
	_, err = slow.ExecContext(t.Context(), `SELECT FROM workspace FOR UPDATE; SELECT FROM settings FOR UPDATE`)
	require.NoError(t, err)

	owner.open("/settings").submit("#stop form, form#stop").want(http.StatusOK)
	assert.Contains(t, s.clerk.call("shop.edit_product", `{}`).want(t, http.StatusForbidden).Message, "emergency stop")
}

func TestAPaymentThatFailedIsNotListedAsPaid(t *testing.T) {
	s := newSite(t)
	s.atNoon()
	s.apply(financeTeam + cappedRefunds)
	declined := s.owner.sign(s.clerk.hold("shop.create_refund", refund(1, 4850, `,"act":"fail"`))).request(t)
	require.Equal(t, "failed", declined.Status)
	owner := s.visitor("owner")
	warning := owner.open(s.clerk.hold("shop.create_refund", refund(1, 4850, "")).path()).text(".card-foot .callout")
	assert.Contains(t, warning, "failed")
	assert.NotContains(t, warning, "got the same amount")
	assert.NotContains(t, owner.open("/money").text("main"), "48.50 EUR in 1 payment")
}

func TestAnAmountCountsAtItsHighestReading(t *testing.T) {
	s := newSite(t)
	s.apply(financeTeam + cappedRefunds)
	s.apply(
		`{settings: {money_signers: [{who: "group:finance", up_to: {MGA: 100000}}]}, caps: [{name: daily refunds, tool: shop.create_refund, max: {MGA: 9000000}, per: day}]}`,
	)
	card := s.visitor("fin1").open(s.clerk.hold("shop.create_refund", `{"amount":5000000,"currency":"MGA"}`).path())
	assert.Contains(t, card.text(".why-off"), "You sign for up to 100,000")
	assert.Regexp(t, "5,000,000.*50,000", card.text(".card"))
}

func TestListsAgreeWithSignWhenAToolBecomesMoney(t *testing.T) {
	s := newSite(t)
	editor := s.key("editor", "--decide", "--money")
	held := s.clerk.hold("shop.send_mail", `{}`)
	require.Len(t, editor.list("signable=true"), 1)
	s.apply("modules: [{name: shop, tools: [{name: send_mail, class: spend}]}]")
	editor.sign(held).want(t, http.StatusForbidden)
	assert.Empty(t, editor.list("signable=true"))
}

func TestTheOwnerHearsOfACardThatNobodyCanSign(t *testing.T) {
	s := newSite(t)
	s.apply(`rules: [{effect: ask, tool: shop.create_refund, not_own: true}]`)
	held, owner := s.clerk.hold("shop.create_refund", `{"amount":1}`), s.visitor("owner")
	assert.Contains(t, owner.open(held.path()).text(".card-foot"), "Nobody can sign this")
	s.untilShown(owner, "/notifications", "Nobody can sign")
}
