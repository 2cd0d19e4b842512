package e2e

import (
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
)

// These are ways in which approval systems have failed their users.

//countersign:race
func TestManySignersAtOnceRunTheCallOnce(t *testing.T) {
	s := newSite(t)
	replica := s.startReplica(0)
	held := s.clerk.hold("shop.delete_customer", `{"id":1}`)

	var signers []func() (int, string)
	for _, person := range []string{"admin", "editor"} {
		card := s.visitor(person).open(held.path())
		signers = append(
			signers,
			func() (int, string) { after := card.submit(signForm); return after.status, after.text(alert) },
		)
	}
	for _, key := range []client{s.owner, s.owner.at(replica)} {
		signers = append(signers, func() (int, string) { after := key.sign(held); return after.status, after.Detail })
	}
	var signing sync.WaitGroup
	statuses, told := make([]int, len(signers)), make([]string, len(signers))
	for i, sign := range signers {
		signing.Go(func() { statuses[i], told[i] = sign() })
	}
	signing.Wait()
	for range 3 {
		require.NoError(t, replica.Gate.RunSigned(t.Context(), domain.RequestID(held.ID)))
	}

	assert.ElementsMatch(t, []int{200, 409, 409, 409}, statuses)
	assert.Equal(t, []string{`delete_customer {"id":1}`}, s.shop.calls())
	assert.Equal(t, 3, strings.Count(strings.Join(told, "\n"), "("+s.owner.get(held).Decision.By+") was first"), told)
}

//countersign:race
func TestAServerKilledWhileACallIsOutNeverSendsItAgain(t *testing.T) {
	s := newDeployment(t)
	doomed := startCountersign(t, append([]string{"serve", "--addr", "127.0.0.1:0"}, s.storageArgs()...)...)
	s.url, _, _ = strings.Cut(doomed.readLine(t), "/welcome/")
	const args = `{"amount":10,"act":"hang"}`
	held := s.clerk.hold("shop.create_refund", args)
	signed := meanwhile(func() error {
		_, err := s.owner.try(http.MethodPost, "/api/v1/requests/"+held.ID+"/sign", `{"digest":"`+held.Digest+`"}`)
		return err
	})
	<-s.shop.hanging
	doomed.end(syscall.SIGKILL)
	require.Error(t, signed())

	s.Server = s.startReplica(0)
	s.url = s.PublicURL.String()
	require.NoError(t, s.Gate.RunSigned(t.Context(), domain.RequestID(held.ID)))
	s.pass(30 * time.Second)

	assert.Equal(t, "unknown", s.owner.get(held).Status)
	owner := s.visitor("owner")
	assert.Contains(t, owner.open("/").text("#unknown"), "create refund")
	s.clerk.call("shop.create_refund", args).
		wantProblem(t, http.StatusGatewayTimeout, "outcome_unknown", "will not send it again")
	s.owner.sign(held).wantProblem(t, http.StatusConflict, "already_decided", "was first")

	noted := owner.open(held.path()).submit(`form[action*="/finding"]`, "text", "The bank has it.")
	assert.Contains(t, noted.text(".card-foot"), "The bank has it.")
	assert.Empty(t, owner.open("/").text("#unknown"))
	assert.NotZero(
		t,
		s.clerk.hold("shop.create_refund", args).LastRanAt,
		"once it is noted, the same call is a new card that says so",
	)
	assert.Len(t, s.shop.calls(), 1)
}

func TestASignatureCoversOnlyTheAmountThatWasRead(t *testing.T) {
	s := newSite(t)
	ten := s.clerk.hold("shop.create_refund", `{"amount":10}`)
	assert.Equal(t, "done", s.owner.sign(ten).request(t).Status)

	thousand := s.clerk.hold("shop.create_refund", `{"amount":1000}`)
	assert.NotEqual(t, ten.ID, thousand.ID)
	s.owner.sign(request{ID: thousand.ID, Digest: ten.Digest}).
		wantProblem(t, http.StatusConflict, "digest_mismatch", "digest")
	assert.Equal(t, []string{`create_refund {"amount":10}`}, s.shop.calls())
}

func TestSigningChecksAgainWhatHasChangedSinceTheHold(t *testing.T) {
	for name, c := range map[string]struct {
		change          func(s *site)
		status          int
		why, thenStatus string
	}{
		"a deny rule": {
			func(s *site) { s.apply("rules: [{effect: deny, tool: shop.delete_customer}]") },
			http.StatusConflict, "deny shop.delete_customer", "cancelled",
		},
		"a revoked key": {
			func(s *site) { s.command("key", "revoke", "--name", s.clerk.name).succeeded(s.t) },
			http.StatusConflict, "was revoked", "cancelled",
		},
		"a demoted signer": {
			func(s *site) { s.apply("people: [{email: admin@example.com, role: viewer}]") },
			http.StatusForbidden, "Your role does not allow signing", "pending",
		},
		"a paused agent": {
			func(s *site) { s.apply("agents: [{name: clerk, paused: true}]") },
			http.StatusConflict, "Agent clerk is paused", "pending",
		},
		"the emergency stop": {
			func(s *site) { s.apply("settings: {emergency_stop: true}") },
			http.StatusConflict, "emergency stop", "pending",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			held := s.clerk.hold("shop.delete_customer", `{"id":1}`)
			admin := s.visitor("admin")
			card := admin.open(held.path())
			c.change(s)

			assert.Contains(t, card.submit(signForm).want(c.status).text(alert), c.why)
			assert.Contains(t, admin.open(held.path()).text(".card-foot"), c.why)
			assert.Equal(t, c.thenStatus, s.owner.get(held).Status)
			assert.Empty(t, s.shop.calls())
		})
	}
}

func TestRepeatsMakeOneCardAndOneRun(t *testing.T) {
	s := newSite(t)
	repeatFiveTimes := func() (replies [5]reply) {
		var repeating sync.WaitGroup
		for i, args := range []string{`{"amount":5,"id":1}`, `{"id":1,"amount":5}`, `{ "id" : 1, "amount" : 5 }`, `{"amount":5,"\u0069d":1}`, `{"amount":5,"id":1}`} {
			repeating.Go(func() { replies[i] = s.clerk.call("shop.create_refund", args) })
		}
		repeating.Wait()
		return replies
	}
	before := repeatFiveTimes()
	for _, repeat := range before {
		assert.Equal(t, before[0].Request.ID, repeat.want(t, http.StatusAccepted).Request.ID)
	}
	s.owner.sign(before[0].Request).want(t, http.StatusOK)
	for _, repeat := range repeatFiveTimes() {
		assert.Equal(t, "signed", repeat.want(t, http.StatusOK).Reason)
		assert.Contains(t, string(repeat.Result), "amount")
		assert.NotZero(t, repeat.RanAt)
	}
	assert.Len(t, s.owner.list(""), 1)
	assert.Len(t, s.shop.calls(), 1)

	s.pass(61 * time.Second)
	again := s.clerk.hold("shop.create_refund", `{"amount":5,"id":1}`)
	assert.Contains(t, s.visitor("owner").open(again.path()).text(".card"), "The same call last ran")
}

func TestARefusalStandsAgainstNagging(t *testing.T) {
	s := newSite(t)
	held := s.clerk.hold("shop.delete_customer", `{"id":1}`)
	s.owner.refuse(held, "  ").wantProblem(t, http.StatusUnprocessableEntity, "reason_required", "Give a reason")
	assert.Equal(t, "refused", s.owner.refuse(held, "Not this one").request(t).Status)
	for range 20 {
		repeat := s.clerk.call("shop.delete_customer", `{"id":1}`).want(t, http.StatusForbidden)
		assert.Equal(t, "refused", repeat.Reason)
		assert.Equal(t, "Owner refused: Not this one", repeat.Message)
	}
	assert.Len(t, s.owner.list(""), 1)

	s.pass(10 * time.Minute)
	assert.NotEqual(t, held.ID, s.clerk.hold("shop.delete_customer", `{"id":1}`).ID)
	assert.Empty(t, s.shop.calls())
}

func TestAClientThatCannotWaitCollectsItsAnswerHoursLater(t *testing.T) {
	s := newSite(t)
	impatient := s.clerk.at(s.startReplica(50 * time.Millisecond))
	told := impatient.overMCP(oldRevision).call("shop__create_refund", `{"amount":10}`)
	held := s.nextRequest()
	assert.True(t, told.IsError)
	for _, phrase := range []string{"has not run", "waiting", held.path(), "repeat"} {
		assert.Contains(t, textOf(told), phrase)
	}

	s.pass(2 * time.Hour)
	s.owner.sign(held).want(t, http.StatusOK)
	s.pass(time.Hour)
	collected := impatient.overMCP(oldRevision).call("shop__create_refund", `{"amount":10}`)
	assert.False(t, collected.IsError)
	assert.Contains(t, textOf(collected), `ran {"amount":10}`)
	assert.Contains(t, textOf(collected), "It ran at")
	assert.Len(t, s.shop.calls(), 1)
}

func TestACardExpiresWithoutASweep(t *testing.T) {
	s := newSite(t)
	held := s.clerk.hold("shop.delete_customer", `{"id":1}`)
	owner := s.visitor("owner")
	card := owner.open(held.path())
	// With no job ever started, there is no sweep.
	_, err := s.database.SQL(t).
		ExecContext(t.Context(), `ALTER TABLE river_job ADD CHECK (state <> 'running') NOT VALID`)
	require.NoError(t, err)
	s.pass(24 * time.Hour)

	assert.Empty(t, s.owner.list("status=pending,refused"))
	assert.Len(t, s.owner.list("status=expired"), 1)
	assert.Contains(t, owner.open("/approvals/archive").text(".entry"), "Expired")
	assert.Contains(t, card.submit(signForm).want(http.StatusConflict).text(alert), "Expired")
	s.owner.sign(held).wantProblem(t, http.StatusConflict, "expired", "Nothing ran")
	s.owner.refuse(held, "late").wantProblem(t, http.StatusConflict, "expired", "Nothing ran")
	assert.Empty(t, s.shop.calls())
}

func TestALongArgumentIsShownWholeWithItsHiddenCharacters(t *testing.T) {
	s := newSite(t)
	harmless := strings.Repeat("harmless ", 1150)
	held := s.clerk.hold(
		"shop.send_mail",
		`{"body":"`+harmless+`pay\u200bme \u202etxt.exe <script>alert(1)</script> THE END"}`,
	)
	owner := s.visitor("owner")
	page := owner.open(held.path())
	assert.Equal(t, harmless+"payU+200Bme U+202Etxt.exe <script>alert(1)</script> THE END", page.text(".arguments dd"))
	assert.NotContains(t, page.html(), "\u202e")
	assert.Zero(t, page.Find(".card script").Length())
}

func TestAnAllowedCommandCarriesNoOtherWithIt(t *testing.T) {
	s := newSite(t)
	s.apply("rules: [{effect: allow, tool: local.shell, when: [{arg: command, op: command, value: cd}]}]")
	assert.Equal(t, "rule", s.clerk.call("local.shell", `{"command":"cd x"}`).want(t, http.StatusOK).Reason)
	for _, line := range []string{"cd x && other", "cd x; other", `cd x\nother`, "cd $(other)", "cd x > file", "cdother"} {
		s.clerk.hold("local.shell", `{"command":"`+line+`"}`)
	}
}

func TestOddArgumentsNeverSlipUnderALimit(t *testing.T) {
	s := newSite(t)
	s.apply("rules: [{effect: ask, tool: shop.edit_product, when: [{arg: amount, op: gt, value: 100}]}]")
	for args, status := range map[string]int{
		`{"amount":500}`: 202, `{"amount":null}`: 202, `{"amount":"500"}`: 202, `{}`: 202, `{"Amount":500}`: 202, `{"amount":1e3}`: 202,
		`{"amount":100.00000000000000000001}`: 202,
		`{"amount":`:                          400, `null`: 400, `[]`: 400, `{"amount":500,"amount":5}`: 400, `{"amount":5,"AMOUNT":500}`: 400,
	} {
		assert.Equal(t, status, s.clerk.call("shop.edit_product", args).status, args)
	}
	assert.Empty(t, s.shop.calls())
	s.clerk.call("shop.edit_product", `{"amount":100}`).want(t, http.StatusOK)
}

func TestAChangedToolIsOffUntilTheOwnerAcceptsIt(t *testing.T) {
	s := newSite(t)
	held := s.clerk.hold("shop.create_refund", `{"amount":10}`)

	s.shop.offer(
		"create_refund",
		"Pays money back.",
		`{"required":["amount"],"properties":{"id":{"maximum":9007199254740995,"type":"integer"},"customer":{},"currency":{},"amount":{"type":"number"}},"type":"object"}`,
	)
	reordered := s.clerk.hold("shop.create_refund", `{"amount":11}`)
	assert.Equal(t, "done", s.owner.sign(reordered).request(t).Status, "the order of keys is no change")

	s.shop.offer("create_refund", "Pays money back, twice.", refundSchema)
	s.owner.sign(held).wantProblem(t, http.StatusConflict, "unreadable", "definition has changed")
	assert.Equal(
		t,
		"unavailable",
		s.clerk.call("shop.create_refund", `{"amount":12}`).want(t, http.StatusForbidden).Reason,
	)
	card := s.visitor("owner").open(held.path())
	assert.Contains(t, card.text(".card-foot ins"), "Pays money back, twice.")
	assert.Equal(t, 1, card.Find("button.primary[disabled]").Length())
	assert.Len(t, s.shop.calls(), 1)

	changes := s.command("tool", "changes").succeeded(t).out
	assert.Contains(t, changes, `+  "description": "Pays money back, twice.",`)
	_, mark, _ := strings.Cut(changes, "(mark ")
	assert.NotZero(t, s.command("tool", "accept", "shop.create_refund", "another").exitCode)
	s.command("tool", "accept", "shop.create_refund", mark[:12]).succeeded(t)
	s.owner.sign(held).wantProblem(t, http.StatusConflict, "already_decided", "was given a new definition")
	assert.Equal(t, "done", s.owner.sign(s.clerk.hold("shop.create_refund", `{"amount":10}`)).request(t).Status)
}

func TestNumbersPassThroughDigitForDigit(t *testing.T) {
	s := newSite(t)
	const args = `{"id":9007199254740993,"amount":1.10}`
	held := s.clerk.hold("shop.create_refund", args)
	assert.Equal(t, args, string(held.Args))
	assert.Equal(
		t,
		"9007199254740993 1.10",
		strings.Join(s.visitor("owner").open(held.path()).Find(".literal").Map(textOfNode), " "),
	)

	s.owner.sign(held).want(t, http.StatusOK)
	assert.Equal(t, []string{"create_refund " + args}, s.shop.calls())
	assert.Contains(t, s.clerk.call("shop.create_refund", args).body, `"structuredContent":`+args)
	assert.Contains(
		t,
		s.clerk.rawMCP("tools/call", `{"name":"shop__create_refund","arguments":`+args+`}`).body,
		`"structuredContent":`+args,
	)
	assert.Contains(t, s.clerk.rawMCP("tools/list", `{}`).body, `"maximum":9007199254740995`)
}
