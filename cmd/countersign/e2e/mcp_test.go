package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const oldRevision, newRevision = "2025-11-25", "2026-07-28"

// agent is the Go SDK's client, connected to /mcp.
type agent struct {
	*mcp.ClientSession
	t            *testing.T
	toolsChanged chan struct{}
	progress     chan *mcp.ProgressNotificationParams
}

func (c client) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, values := range c.header {
		request.Header[name] = values
	}
	request.Header.Set("Authorization", "Bearer "+c.key)
	return http.DefaultTransport.RoundTrip(request)
}

func (c client) overMCP(revision string) agent {
	c.t.Helper()
	a := agent{
		t:            c.t,
		toolsChanged: make(chan struct{}, 100),
		progress:     make(chan *mcp.ProgressNotificationParams, 100),
	}
	sdk := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { a.toolsChanged <- struct{}{} },
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { a.progress <- r.Params },
	})
	var err error
	transport := &mcp.StreamableClientTransport{Endpoint: *c.url + "/mcp", HTTPClient: &http.Client{Transport: c}}
	a.ClientSession, err = sdk.Connect(c.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	require.NoError(c.t, err)
	c.t.Cleanup(func() { _ = a.Close() })
	require.Equal(c.t, revision, a.InitializeResult().ProtocolVersion)
	return a
}

func (a agent) call(tool, args string) *mcp.CallToolResult {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	assert.NoError(a.t, err)
	return result
}

// tools leaves the built-in ones out.
func (a agent) tools() (names []string) {
	a.t.Helper()
	for tool, err := range a.Tools(a.t.Context(), nil) {
		require.NoError(a.t, err)
		if !strings.HasPrefix(tool.Name, "tasks__") && tool.Name != "mail__draft" {
			names = append(names, tool.Name)
		}
	}
	return names
}

func textOf(result *mcp.CallToolResult) string {
	var text strings.Builder
	for _, block := range result.Content {
		text.WriteString(block.(*mcp.TextContent).Text + "\n")
	}
	return text.String()
}

// rawMCP shows the bytes on the wire. It speaks as a client whose session is from before a restart.
func (c client) rawMCP(method, params string) reply {
	c.t.Helper()
	header := http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {oldRevision}, "Mcp-Session-Id": {"forgotten"},
	}
	for name, values := range c.header {
		header[name] = values
	}
	c.header = header
	return c.send(
		http.MethodPost,
		"/mcp",
		fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params),
	)
}

func inBothRevisions(t *testing.T, test func(t *testing.T, s *site, revision string)) {
	for _, revision := range []string{oldRevision, newRevision} {
		t.Run(revision, func(t *testing.T) { test(t, newSite(t), revision) })
	}
}

func TestMCPListsOnlyWhatTheKeyCanReach(t *testing.T) {
	inBothRevisions(t, func(t *testing.T, s *site, revision string) {
		assert.Equal(t, []string{"shop__get_order", "shop__read_message"}, s.key("viewer").overMCP(revision).tools())
		clerk := s.clerk.overMCP(revision)
		assert.Len(t, clerk.tools(), 6)

		s.apply("agents: [{name: clerk, forbidden: [shop.delete_customer]}]")
		<-clerk.toolsChanged
		assert.NotContains(t, clerk.tools(), "shop__delete_customer")
		denied := clerk.call("shop__delete_customer", `{}`)
		assert.True(t, denied.IsError)
		assert.Contains(t, textOf(denied), "forbidden list")

		_, err := clerk.CallTool(t.Context(), &mcp.CallToolParams{Name: "local__shell"})
		require.ErrorContains(t, err, "no tool named")
		assert.Empty(t, s.shop.calls())
	})
}

//countersign:race
func TestMCPWaitsInLineForADecision(t *testing.T) {
	inBothRevisions(t, func(t *testing.T, s *site, revision string) {
		clerk := s.clerk.overMCP(revision)
		answer := meanwhile(func() *mcp.CallToolResult {
			params := &mcp.CallToolParams{Name: "shop__send_mail", Arguments: map[string]int{"n": 1}}
			params.SetProgressToken("p")
			result, _ := clerk.CallTool(t.Context(), params)
			return result
		})
		<-clerk.progress
		s.owner.sign(s.nextRequest()).want(t, http.StatusOK)
		assert.Equal(t, "ran {\"n\":1}\n", textOf(answer()))

		answer = meanwhile(func() *mcp.CallToolResult { return clerk.call("shop__send_mail", `{"n":2}`) })
		s.owner.refuse(s.nextRequest(), "Too many mails").want(t, http.StatusOK)
		refused := answer()
		assert.True(t, refused.IsError)
		assert.Contains(t, textOf(refused), "Too many mails")
		assert.Len(t, s.shop.calls(), 1)
	})
}

func TestMCPTakesTheRunFromAHeader(t *testing.T) {
	inBothRevisions(t, func(t *testing.T, s *site, revision string) {
		impatient := s.clerk.at(s.startReplica(0))
		inbox, other := impatient.with("Countersign-Run", "inbox").
			overMCP(revision),
			impatient.with("Countersign-Run", "other").
				overMCP(revision)
		assert.False(t, inbox.call("shop__read_message", `null`).IsError)
		assert.False(t, other.call("shop__edit_product", `{}`).IsError)
		assert.Contains(t, textOf(inbox.call("shop__edit_product", `{}`)), "outside content")
	})
}

func TestMCPPublishesAwkwardNamesApart(t *testing.T) {
	s := newDeployment(t)
	awkward := []string{
		"get.thing",
		"get_thing",
		"get_" + strings.Repeat("long", 20) + "_a",
		"get_" + strings.Repeat("long", 20) + "_b",
	}
	for _, name := range awkward {
		s.shop.offer(name, "", `{"type":"object"}`)
	}
	viewer := s.key("viewer").at(s.startReplica(time.Minute)).overMCP(newRevision)
	for _, name := range viewer.tools() {
		assert.Regexp(t, `^[\w-]{1,64}$`, name)
		assert.False(t, viewer.call(name, `{}`).IsError)
	}
	for _, name := range awkward {
		assert.Contains(t, s.shop.calls(), name+" {}")
	}
}

func TestMCPTurnsAwayWhatItShould(t *testing.T) {
	s := newSite(t)
	stranger := client{t: t, url: &s.url, key: "cs_wrong"}
	stranger.rawMCP("tools/list", `{}`).wantProblem(t, http.StatusUnauthorized, "unauthorized", "no such key")
	s.owner.rawMCP("tools/list", `{}`).wantProblem(t, http.StatusForbidden, "forbidden", "can never call")
	s.clerk.with("Host", "rebound.example").
		rawMCP("tools/list", `{}`).
		wantProblem(t, http.StatusForbidden, "forbidden", "--public-url")
	s.clerk.with("Origin", "https://other.example").
		rawMCP("tools/list", `{}`).
		wantProblem(t, http.StatusForbidden, "forbidden", "another site")
	assert.Contains(t, s.clerk.rawMCP("tools/list", `{}`).body, `"cacheScope":"private"`)
	assert.Contains(
		t,
		s.clerk.rawMCP("tools/call", `{"name":"shop__get_order","arguments":{"a":1,"a":2}}`).body,
		"is repeated",
	)
	assert.Empty(t, s.shop.calls())
}

func TestImagesAndProgressPassThrough(t *testing.T) {
	inBothRevisions(t, func(t *testing.T, s *site, revision string) {
		s.attachStdioShop()
		clerk := s.clerk.overMCP(revision)
		clerk.tools()
		for _, tool := range []string{"shop__get_order", "till__get_order"} {
			params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(`{"act":"paint"}`)}
			params.SetProgressToken("mine")
			result, err := clerk.CallTool(t.Context(), params)
			require.NoError(t, err)
			assert.Equal(t, &mcp.ImageContent{MIMEType: "image/png", Data: []byte("\x89PNG\x00")}, result.Content[0])
			for done := 1.0; done <= 3; {
				if heard := <-clerk.progress; heard.Progress == done {
					assert.Equal(
						t,
						&mcp.ProgressNotificationParams{
							ProgressToken: "mine",
							Progress:      done,
							Total:         3,
							Message:       "Painting",
						},
						heard,
					)
					done++
				}
			}
		}
	})
}
