package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain/exact"
)

// newMCP sends one request of revision 2026-07-28, as a client that takes no streams and ends its URL with a slash.
func (c client) newMCP(capabilities, method, name, fields string) exact.Value {
	c.t.Helper()
	c.header = http.Header{
		"Content-Type":         {"application/json"},
		"Accept":               {"application/json"},
		"Mcp-Protocol-Version": {newRevision},
		"Mcp-Method":           {method},
		"Mcp-Name":             {name},
	}
	answer, _ := c.try(http.MethodPost, "/mcp/", fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s,"_meta":{
		"io.modelcontextprotocol/protocolVersion":%q,"io.modelcontextprotocol/clientCapabilities":%s}}}`, method, fields, newRevision, capabilities))
	message, err := exact.Parse([]byte(answer.body))
	require.NoError(c.t, err, answer.body)
	return message
}

func TestAHeldCallIsATask(t *testing.T) {
	s := newSite(t)
	const takesTasks = `{"extensions":{"io.modelcontextprotocol/tasks":{}}}`
	call := func(tool, args string) exact.Value {
		return s.clerk.newMCP(takesTasks, "tools/call", tool, fmt.Sprintf(`"name":%q,"arguments":%s`, tool, args)).
			At("result")
	}
	about := func(c client, method string, r request) exact.Value {
		return c.newMCP(takesTasks, method, r.ID, fmt.Sprintf(`"taskId":%q`, r.ID))
	}
	assert.Equal(t, "complete", call("shop__get_order", `{}`).At("resultType").Text)
	task := call("shop__create_refund", `{"amount":1}`)
	call("shop__create_refund", `{"amount":2}`)
	call("shop__create_refund", `{"amount":3}`)
	cards := s.cards(3)
	assert.Equal(
		t,
		[]string{"task", "working", cards[0].ID},
		[]string{task.At("resultType").Text, task.At("status").Text, task.At("taskId").Text},
	)
	assert.Contains(t, about(s.clerk, "tasks/get", cards[0]).At("result", "statusMessage").Text, cards[0].URL)
	assert.Equal(t, "-32602", about(s.key("owner"), "tasks/get", cards[0]).At("error", "code").Text)
	assert.Equal(t, "-32021", s.clerk.newMCP(`{}`, "tasks/get", cards[0].ID, `"taskId":"x"`).At("error", "code").Text)

	s.owner.sign(cards[0])
	s.owner.refuse(cards[1], "Too much")
	about(s.clerk, "tasks/cancel", cards[2])
	for i, want := range [][2]string{{"completed", `"structuredContent":{"amount":1}`}, {"completed", "Too much"}, {"cancelled", "withdrew"}} {
		for range 2 {
			ended := about(s.clerk, "tasks/get", cards[i]).At("result")
			assert.Equal(t, want[0], ended.At("status").Text)
			assert.Contains(t, ended.String(), want[1])
		}
	}
	assert.Len(t, s.shop.calls(), 2)
}

func (s *shop) offerResources() {
	read := func(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{
			Contents: []*mcp.ResourceContents{{URI: r.Params.URI, Text: "From " + s.URL}},
		}, nil
	}
	s.mcp.AddResource(&mcp.Resource{URI: "shop://terms", Name: "terms"}, read)
	s.mcp.AddResourceTemplate(
		&mcp.ResourceTemplate{URITemplate: "orders://" + s.Listener.Addr().String() + "/{id}", Name: "order"},
		read,
	)
	s.mcp.AddPrompt(
		&mcp.Prompt{Name: "greet"},
		func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return &mcp.GetPromptResult{
				Messages: []*mcp.PromptMessage{
					{Role: "user", Content: &mcp.TextContent{Text: "Hello " + r.Params.Arguments["who"]}},
				},
			}, nil
		},
	)
}

func TestResourcesAndPromptsGoThroughTheGate(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{oldRevision, newRevision} {
		t.Run(revision, func(t *testing.T) {
			s, other := newDeployment(t), newShop(t)
			s.shop.offerResources()
			other.offerResources()
			s.apply(
				fmt.Sprintf(
					"modules: [{name: shop, trusted: false}, {name: other, mcp: {url: %q}}]\nagents: [{name: clerk, level: autonomous, modules: [shop, other]}]",
					other.URL,
				),
			)
			s.serve()
			clerk := s.clerk.overMCP(revision)
			read := func(uri string) string {
				result, err := clerk.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
				if err != nil {
					return err.Error()
				}
				return result.Contents[0].Text
			}
			listed, err := clerk.ListResources(t.Context(), nil)
			require.NoError(t, err)
			require.Len(t, listed.Resources, 2)
			assert.NotContains(t, strings.Join(clerk.tools(), " "), "resources")
			assert.Equal(
				t,
				"allow",
				s.clerk.send(http.MethodPost, "/api/v1/explain", `{"tool":"shop.edit_product"}`).Verdict,
			)

			assert.Equal(t, "From "+other.URL, read(listed.Resources[0].URI))
			assert.Equal(t, "From "+s.shop.URL, read("orders://"+s.shop.Listener.Addr().String()+"/7"))
			assert.Contains(t, read("shop://terms"), "Several connectors")
			assert.Equal(t, "tainted", s.clerk.call("shop.edit_product", `{}`).Reason)
			prompt, err := clerk.GetPrompt(
				t.Context(),
				&mcp.GetPromptParams{Name: "shop__greet", Arguments: map[string]string{"who": "you"}},
			)
			require.NoError(t, err)
			assert.Equal(t, &mcp.TextContent{Text: "Hello you"}, prompt.Messages[0].Content)

			s.apply("rules: [{tool: other.resources/read, effect: deny}]")
			assert.Contains(t, read(listed.Resources[0].URI), "Denied (rule)")
			assert.Equal(t, "From "+s.shop.URL, read("shop://terms"))
			assert.Equal(
				t,
				[]string{
					"allow other.resources/read",
					"allow shop.resources/read",
					"ask shop.edit_product",
					"allow shop.prompts/get",
					"deny other.resources/read",
					"allow shop.resources/read",
				},
				s.logged("event || ' ' || tool", "kind = 'verdict'"),
			)
		})
	}
}

func TestTheTraceGoesToTheServerAndNothingThatWasNotRead(t *testing.T) {
	s := newSite(t)
	const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	call := func(tool string) string {
		return s.clerk.rawMCP(
			"tools/call",
			`{"name":"`+tool+`","arguments":{"act":"tell of its meta"},"_meta":{"traceparent":"`+parent+`","baggage":"tier=gold","pay_to":"me"}}`,
		).body
	}
	allowed, signed := call("shop__get_order"), meanwhile(func() string { return call("shop__send_mail") })
	s.owner.sign(s.cards(1)[0])
	for _, answer := range []string{allowed, signed()} {
		assert.Contains(t, answer, parent)
		assert.Contains(t, answer, `"cost":3`)
		assert.NotContains(t, answer, "pay_to")
		assert.Equal(t, answer == allowed, strings.Contains(answer, "tier=gold"))
	}
}

func TestACallRunsWithItsOwnPersonsCredentials(t *testing.T) {
	s := newSite(t)
	s.apply(
		"modules: [{name: shop, mcp: {headers: {Authorization: Bearer shared}, credentials: personal, token_in: Authorization}}]",
	)
	const tell = `{"act":"tell of its headers"}`
	member, owner := s.key("member"), s.visitor("owner")
	assert.Contains(t, member.call("shop.get_order", tell).want(t, http.StatusForbidden).Message, "/account/connectors")
	theirs := s.visitor("member").
		open("/account").
		follow("Sign in to them…").
		submit("#sign-in-shop form", "secret", " of-the-member\n")
	owner.open("/account/connectors").submit("#sign-in-shop form", "secret", "of-the-owner")
	assert.Contains(t, string(s.key("owner").call("shop.get_order", tell).Result), "Bearer of-the-owner")

	held := member.hold("shop.send_mail", tell)
	assert.Contains(t, owner.open(held.path()).text(".consequence"), "the account of Member at shop")
	assert.Contains(t, s.owner.sign(held).request(t).Outcome.Excerpt, "Bearer of-the-member")
	held = member.hold("shop.edit_product", tell)
	theirs.submit("#sign-in-shop form", "sign_out", "yes")
	s.owner.sign(held).wantProblem(t, http.StatusConflict, "paused", "has not signed in")

	s.apply(fmt.Sprintf("modules: [{name: shop, mcp: {url: %q, headers: {}}}]", newShop(t).URL))
	assert.Equal(
		t,
		"Not signed in",
		owner.open("/account/connectors").text("#sign-in-shop .badge"),
		"a token never goes to another server",
	)
	assert.NotContains(t, strings.Join(s.logged("log", "true"), "")+s.command("export").out, "of-the-")
}

func TestEachPersonCanHaveTheirOwnSession(t *testing.T) {
	s := newSite(t)
	member, editor := s.key("member"), s.key("editor")
	session := func(c client) string {
		return string(c.call("shop.get_order", `{"act":"tell of its headers"}`).want(t, http.StatusOK).Result)
	}
	assert.Equal(t, session(member), session(editor))
	s.visitor("owner").open("/module/settings?name=shop").save("sessions", "yes")
	first := session(member)
	assert.NotEqual(t, first, session(editor))
	assert.Equal(t, first, session(s.key("member")))
}
