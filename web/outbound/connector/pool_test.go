package connector

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/web/outbound"
)

// bench is a pool with one connector, whose tool echo is pinned.
type bench struct {
	*Pool
	t         *testing.T
	workspace *domain.Workspace
	dialects  sync.Map
}

func (*bench) Pin(context.Context, domain.Module, map[domain.ToolName]domain.Definition) error {
	return nil
}

func (b *bench) Dialect(_ context.Context, server string) (string, error) {
	known, _ := b.dialects.Load(server)
	dialect, _ := known.(string)
	return dialect, nil
}

func (b *bench) SaveDialect(_ context.Context, server, dialect string) error {
	b.dialects.Store(server, dialect)
	return nil
}

func newBench(t *testing.T, configure func(*domain.Module, secret.Key)) *bench {
	t.Parallel()
	key, err := secret.ParseKey(secret.GenerateKey())
	require.NoError(t, err)
	b, module := &bench{t: t, workspace: domain.NewWorkspace()}, domain.NewModule("shop")
	module.Timeout = domain.Duration(time.Minute)
	configure(&module, key)
	b.workspace.Version, b.workspace.Modules["shop"] = 1, module
	b.workspace.Tools["shop.echo"] = domain.Tool{
		Name:   "shop.echo",
		Pinned: `{"inputSchema":{"type":"object"},"name":"echo"}`,
	}
	b.Pool = NewPool(Config{Secrets: key, Pins: b, Dialects: b, Clients: outbound.New(outbound.Loopback)})
	t.Cleanup(b.Close)
	return b
}

func quirky(quirk, mark string) func(*domain.Module, secret.Key) {
	return func(module *domain.Module, key secret.Key) {
		module.Command, module.Env = []string{
			os.Args[0],
		}, key.Seal(
			map[string]string{"QUIRK": quirk, "MARK": mark, "TOKEN": "open-sesame"},
		)
	}
}

func (b *bench) echo() gate.Reply {
	return b.Run(
		b.t.Context(),
		b.workspace,
		gate.Invocation{ID: "r1", Tool: "shop.echo", Args: json.RawMessage(`{"n":9007199254740993}`)},
	)
}

func (b *bench) log() (text string) {
	for _, line := range b.Report(b.workspace, "shop").Log {
		text += line.Text + "\n"
	}
	return text
}

func (b *bench) remembered() (dialects []any) {
	for _, dialect := range b.dialects.Range {
		dialects = append(dialects, dialect)
	}
	return dialects
}

func TestOddProgramsWork(t *testing.T) {
	t.Parallel()
	for quirk, want := range map[string]struct {
		logged     string
		remembered []any
	}{
		"banner":            {logged: "Shop 1.0, with the token [secret]\n{\"level\":\"info\"}\n"},
		"logs in a call":    {logged: "working\nstill working...\n"},
		"pretty":            {logged: "MCP 2025-06-18 over stdio"},
		"exits on discover": {remembered: []any{"initialize"}},
		"ignores discover":  {remembered: []any{"initialize"}},
	} {
		t.Run(quirk, func(t *testing.T) {
			b := newBench(t, quirky(quirk, ""))
			reply := b.echo()
			require.Equal(t, domain.StatusDone, reply.Status, reply.Message)
			assert.Contains(t, string(reply.Result), `"content":[{"type":"text","text":"ran"}]`)
			assert.Contains(t, string(reply.Result), `"arguments":{"n":9007199254740993}`)
			assert.Contains(t, b.log(), want.logged)
			assert.Equal(t, want.remembered, b.remembered())
		})
	}
}

func TestAProgramThatCrashesSaysWhy(t *testing.T) {
	b := newBench(t, quirky("crashes", ""))
	reply := b.echo()
	assert.True(t, reply.Unsent)
	assert.Contains(t, reply.Message, "exit status 2")
	assert.Contains(t, b.log(), "TILL is not set")
}

func TestAProgramIsStartingUntilItsLimit(t *testing.T) {
	b := newBench(t, quirky("never starts", ""))
	assert.True(t, b.Health(b.workspace, "shop").Starting)
	b.workspace = b.workspace.Clone()
	module := b.workspace.Modules["shop"]
	module.StartTimeout = domain.Duration(time.Second)
	b.workspace.Version, b.workspace.Modules["shop"] = 2, module
	assert.Contains(t, b.echo().Message, "did not start within its limit of 1s")
	assert.Contains(t, b.Health(b.workspace, "shop").WhyDown, "limit")
}

func TestAProgramThatStopsReadingIsReplaced(t *testing.T) {
	mark := filepath.Join(t.TempDir(), "pid")
	b := newBench(t, quirky("stops reading", mark))
	link, err := b.linkTo(b.workspace, "shop")
	require.NoError(t, err)
	<-link.tried
	patient := b.workspace.Modules["shop"]
	hasty := patient
	hasty.Timeout = domain.Duration(time.Second)
	b.workspace = b.workspace.Clone()
	b.workspace.Modules["shop"] = hasty
	assert.True(t, b.echo().Unsent, "what it never read has not run")

	b.workspace.Modules["shop"] = patient
	assert.Equal(t, domain.StatusDone, b.echo().Status)
	text, err := os.ReadFile(mark)
	require.NoError(t, err)
	pid, _ := strconv.Atoi(string(text))
	assert.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH)
}

func TestTheOlderSSETransportIsFoundOut(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"/sse", "/events"} {
		t.Run(path, func(t *testing.T) {
			server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
			server.AddTool(
				&mcp.Tool{Name: "echo", InputSchema: json.RawMessage(`{"type":"object"}`)},
				func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
					return &mcp.CallToolResult{StructuredContent: r.Params.Arguments}, nil
				},
			)
			listening := httptest.NewServer(mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil))
			t.Cleanup(listening.Close)
			b := newBench(t, func(module *domain.Module, _ secret.Key) { module.URL = listening.URL + path })
			assert.Contains(t, string(b.echo().Result), `{"n":9007199254740993}`)
			assert.Equal(t, []any{"sse"}, b.remembered())
		})
	}
}

func TestAMalformedToolCostsOnlyItself(t *testing.T) {
	for listed, why := range map[string]string{
		`{"name":"a","inputSchema":{"type":"string"}}`: "arguments are an object",
		`{"name":"a","inputSchema":7}`:                 "no JSON object",
		`{"name":"a","name":"b"}`:                      "cannot be read",
		`{"description":"a"}`:                          "no name",
		`null`:                                         "no name",
		`{"name":"a "}`:                                "space",
		`{"name":"resources/read"}`:                    "MCP method",
		`{"name":"a","execution":{"taskSupport":"required"}}`:           "only as a task",
		`{"name":"a","description":"x"};{"name":"a","description":"y"}`: "two different tools",
	} {
		items := []json.RawMessage{[]byte(`{"name":"good"}`), []byte(`{"name":"good","inputSchema":{}}`)}
		for item := range strings.SplitSeq(listed, ";") {
			items = append(items, []byte(item))
		}
		tools := readTools("shop", items)
		assert.Equal(t, map[domain.ToolName]domain.Definition{"shop.good": `{"name":"good"}`}, tools.offered, listed)
		require.Len(t, tools.leftOut, 1, listed)
		assert.Contains(t, tools.leftOut[0].Why, why)
	}
}

func TestWhatAResultComesTo(t *testing.T) {
	const asks = `"inputRequests":{"q":{"method":"elicitation/create","params":{"message":"Sure?"}}}`
	for answer, want := range map[string]struct {
		status domain.Status
		result string
	}{
		`{}`: {domain.StatusDone, `{"content":[]}`},
		`{"content":{"type":"text","text":"a"},"structuredContent":null,"isError":false,"more":1}`: {domain.StatusDone, `{"content":[{"type":"text","text":"a"}]}`},
		`{"isError":true,"_meta":{"a":1.10,"io.modelcontextprotocol/serverInfo":{}}}`:              {domain.StatusFailed, `{"_meta":{"a":1.10},"content":[],"isError":true}`},
		`[]`:                    {status: domain.StatusUnknown},
		`{"resultType":"task"}`: {status: domain.StatusUnknown},
		`{"resultType":"input_required",` + asks + `}`:                                  {status: domain.StatusPending},
		`{"resultType":"input_required","requestState":"later"}`:                        {status: domain.StatusPending},
		`{"resultType":"input_required"}`:                                               {status: domain.StatusFailed},
		`{"resultType":"input_required","inputRequests":{"q":{"method":"roots/list"}}}`: {status: domain.StatusFailed},
	} {
		reply := (&call{Invocation: gate.Invocation{CanAnswer: domain.OfAPerson}}).result(json.RawMessage(answer))
		assert.Equal(t, want.status, reply.Status, answer)
		assert.Equal(t, want.result, string(reply.Result), answer)
	}
}

func TestOnlyTheArgumentsAndTheTraceGoToTheServer(t *testing.T) {
	b := newBench(t, quirky("none", ""))
	const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	reply := b.Run(
		t.Context(),
		b.workspace,
		gate.Invocation{ID: "r1", Tool: "shop.echo", Args: json.RawMessage(`{}`), Trace: domain.Trace{Parent: parent}},
	)
	result, err := exact.Parse(reply.Result)
	require.NoError(t, err)
	assert.JSONEq(
		t,
		`{"name":"echo","arguments":{},"_meta":{"countersign/request-id":"r1","traceparent":"`+parent+`"}}`,
		result.At("structuredContent", "params").String(),
	)
}
