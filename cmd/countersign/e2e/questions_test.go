package e2e

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

const asks = `{"amount":1,"act":"ask"}`

// withEachShop has the shop end a call to ask, as MCP does now, and ask while the call is out, as it did.
func withEachShop(t *testing.T, test func(t *testing.T, s *site)) {
	t.Parallel()
	for name, stateless := range map[string]bool{"input_required": true, "on the line": false} {
		t.Run(name, func(t *testing.T) {
			s := newDeployment(t)
			s.shop.restart(&mcp.StreamableHTTPOptions{Stateless: stateless})
			s.serve()
			test(t, s)
		})
	}
}

func (c client) answer(r request, body string) reply {
	c.t.Helper()
	return c.send(http.MethodPost, "/api/v1/requests/"+r.ID+"/answer", body)
}

func TestASignedCallsQuestionGoesToItsSigner(t *testing.T) {
	withEachShop(t, func(t *testing.T, s *site) {
		held, owner := s.clerk.hold("shop.create_refund", asks), s.visitor("owner")
		assert.Equal(t, "signed", s.owner.sign(held).request(t).Status)
		waiting := s.clerk.call("shop.create_refund", asks).want(t, http.StatusAccepted)
		assert.Contains(t, waiting.Message, "asked the signer a question")
		assert.NotContains(t, waiting.body, "Which", "its words are outside content")
		assert.Contains(t, owner.open("/approvals").text("#questions"), "create refund")
		s.untilShown(owner, "/notifications", "has met a question")

		const till = `{"number":1,"values":{"till":{"till":4},"question":{"till":4}}}`
		s.clerk.answer(held, till).want(t, http.StatusForbidden)
		s.key("admin", "--decide").
			answer(held, till).
			wantProblem(t, http.StatusForbidden, "forbidden", "Only those who signed")
		s.owner.answer(held, `{"number":2,"decline":true}`).
			wantProblem(t, http.StatusConflict, "changed", "not the question")
		card := owner.open(held.path())
		assert.Equal(t, "Which <b>till</b>?", card.text(".question blockquote"))
		field := card.Find(".question fieldset input").AttrOr("name", "")
		card = card.submit(".question form", field, "four").want(http.StatusBadRequest)
		assert.Contains(t, card.text(".field-error"), "must be a number")
		assert.Contains(t, card.submit(".question form", field, "4").text(".question"), "Owner answered: Till: 4.")

		assert.Contains(
			t,
			string(s.clerk.call("shop.create_refund", asks, `"wait":30`).want(t, http.StatusOK).Result),
			"asked: accept 4",
		)
		s.owner.answer(held, till).wantProblem(t, http.StatusConflict, "already_decided", "No question")
		require.NoError(t, s.Gate.RunSigned(t.Context(), domain.RequestID(held.ID)))
		assert.Len(t, s.shop.calls(), 2, "once to ask, and once with the answer")
	})
}

func TestAnAnswerNeedsAllWhoSigned(t *testing.T) {
	withEachShop(t, func(t *testing.T, s *site) {
		s.apply("rules: [{tool: shop.send_mail, effect: ask, signatures: 2}]")
		held, admin := s.key("member").hold("shop.send_mail", asks), s.key("admin", "--decide").at(s.startReplica(0))
		admin.sign(held).want(t, http.StatusOK)
		s.owner.sign(held).want(t, http.StatusOK)
		till := func(n string) string {
			return `{"number":1,"values":{"till":{"till":` + n + `},"question":{"till":` + n + `}}}`
		}
		assert.Equal(t, "signed", admin.answer(held, till("1")).request(t).Status)
		assert.Equal(t, "signed", s.owner.answer(held, till("2")).request(t).Status)
		assert.Equal(t, "asked: accept 2", admin.answer(held, till("2")).request(t).Outcome.Excerpt)
	})
}

func TestAQuestionThatIsDeclinedOrLeft(t *testing.T) {
	s := newDeployment(t)
	s.shop.restart(&mcp.StreamableHTTPOptions{Stateless: true})
	s.serve()
	declined, left := s.clerk.hold("shop.send_mail", asks), s.clerk.hold("shop.create_refund", asks)
	s.owner.sign(declined)
	s.owner.sign(left)
	assert.Contains(t, s.owner.answer(declined, `{"number":1,"decline":true}`).request(t).Outcome.Excerpt, "decline")
	s.pass(25 * time.Hour)
	s.sweep()
	assert.Equal(t, "failed", s.owner.get(left).Status, "its server has said that it did not finish")
	assert.Len(t, s.shop.calls(), 3)
}

func TestAnAllowedCallsQuestionGoesToACallerThatCanAnswer(t *testing.T) {
	withEachShop(t, func(t *testing.T, s *site) {
		for _, revision := range []string{oldRevision, newRevision} {
			answering := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
				ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"till": 4}}, nil
				},
			})
			transport := &mcp.StreamableClientTransport{
				Endpoint:   s.url + "/mcp",
				HTTPClient: &http.Client{Transport: s.clerk},
			}
			session, err := answering.Connect(
				t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision},
			)
			require.NoError(t, err)
			assert.Equal(
				t,
				"asked: accept 4\n",
				textOf(agent{ClientSession: session, t: t}.call("shop__get_order", asks)),
				revision,
			)
			require.NoError(t, session.Close())
			assert.True(t, s.clerk.overMCP(revision).call("shop__get_order", asks).IsError, revision)
		}
		s.clerk.call("shop.get_order", asks).wantProblem(t, http.StatusBadGateway, "upstream_failed", "Connector shop")
	})
}

//countersign:race
func TestATicketWorksOnceAndOnlyForItsCall(t *testing.T) {
	withEachShop(t, func(t *testing.T, s *site) {
		const can = `{"elicitation":{}}`
		call := func(c client, args, more string) exact.Value {
			return c.newMCP(can, "tools/call", "shop__get_order", `"name":"shop__get_order","arguments":`+args+more)
		}
		answered := func() string {
			question := call(s.clerk, asks, "").At("result")
			require.Equal(t, "input_required", question.At("resultType").Text)
			return `,"requestState":` + question.At("requestState").
				String() +
				`,"inputResponses":{"` + question.At("inputRequests").Fields[0].Name + `":{"action":"accept","content":{"till":4}}}`
		}
		more := answered()
		assert.Contains(t, call(s.clerk, `{"act":"ask"}`, more).At("error", "message").Text, "No question is open")
		assert.Contains(t, call(s.key("owner"), asks, more).At("error", "message").Text, "No question is open")
		assert.Contains(t, call(s.clerk, asks, more).String(), "accept 4")
		assert.Contains(t, call(s.clerk, asks, more).At("error", "message").Text, "No question is open")

		more = answered()
		s.apply("rules: [{tool: shop.get_order, effect: ask}]")
		assert.Contains(t, call(s.clerk, asks, more).String(), "Denied (cancelled)")
	})
}

func TestACallThatIsPausedAtAQuestionCanBeEnded(t *testing.T) {
	s := newDeployment(t)
	s.shop.restart(&mcp.StreamableHTTPOptions{Stateless: true})
	s.serve()
	paused := func(n string) request {
		held := s.clerk.hold("shop.create_refund", `{"act":"ask","amount":`+n+`}`)
		require.Equal(t, "signed", s.owner.sign(held).request(t).Status)
		return held
	}
	withdrawn, stopped, denied := paused("1"), paused("2"), paused("3")
	s.clerk.send(http.MethodPost, "/api/v1/requests/"+withdrawn.ID+"/cancel", "").want(t, http.StatusOK)
	assert.Contains(
		t,
		s.visitor("owner").open(stopped.path()).submit(".question "+refuseForm).text("main"),
		"Owner stopped it",
	)
	s.apply("rules: [{tool: shop.create_refund, effect: deny}]")
	s.owner.answer(denied, `{"number":1,"decline":true}`).
		wantProblem(t, http.StatusConflict, "no_longer_allowed", "no longer allowed")
	for _, r := range []request{withdrawn, stopped, denied} {
		require.NoError(t, s.Gate.RunSigned(t.Context(), domain.RequestID(r.ID)))
		assert.Contains(t, s.owner.get(r).Outcome.Message, "did not finish")
	}
	assert.Len(t, s.shop.calls(), 3, "each only to ask")
}

func TestAnAnswerCannotPassASignersLimit(t *testing.T) {
	s := newDeployment(t)
	s.shop.restart(&mcp.StreamableHTTPOptions{Stateless: true})
	s.apply(`
settings: {money_signers: [{who: admin@example.com, up_to: {EUR: 10}}]}
modules: [{name: shop, tools: [{name: create_refund, takes: {amount: amount, currency: EUR}}]}]`)
	s.serve()
	held, admin := s.clerk.hold("shop.create_refund", asks), s.key("admin", "--decide", "--money")
	admin.sign(held).want(t, http.StatusOK)
	admin.answer(held, `{"number":1,"values":{"till":{"till":9000}}}`).
		wantProblem(t, http.StatusForbidden, "forbidden", "could change what is paid")
	assert.Len(t, s.shop.calls(), 1)
}
