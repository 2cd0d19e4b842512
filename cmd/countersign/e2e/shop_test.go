package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const refundSchema = `{"type":"object","properties":{"amount":{"type":"number"},"currency":{},"customer":{},"id":{"type":"integer","maximum":9007199254740995}},"required":["amount"]}`

// shop is a real MCP server that keeps count. Its count is the judge of what ran.
// Each tool answers with its arguments, or misbehaves as their "act" says.
type shop struct {
	*httptest.Server
	mcp     *mcp.Server
	handler atomic.Pointer[http.Handler]
	hanging chan struct{} // takes a value for each call that has started to hang
	release chan struct{}

	mu  sync.Mutex
	ran []string
}

func newShopServer() *shop {
	s := &shop{
		mcp:     mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil),
		hanging: make(chan struct{}, 10),
		release: make(chan struct{}),
	}
	for name := range strings.FieldsSeq("get_order read_message edit_product send_mail delete_customer") {
		s.offer(name, "", `{"type":"object"}`)
	}
	s.offer("create_refund", "Pays money back.", refundSchema)
	return s
}

func newShop(t *testing.T) *shop {
	s := newShopServer()
	s.restart(nil)
	s.Server = httptest.NewServer(
		http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*s.handler.Load()).ServeHTTP(w, r) }),
	)
	t.Cleanup(func() { close(s.release); s.CloseClientConnections(); s.Close() })
	return s
}

func serveShopOverStdio() { _ = newShopServer().mcp.Run(context.Background(), &mcp.StdioTransport{}) }

// restart forgets every session.
func (s *shop) restart(options *mcp.StreamableHTTPOptions) {
	s.handler.Store(
		new(http.Handler(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.mcp }, options))),
	)
}

// behind puts something in front of the server, as a proxy would be.
func (s *shop) behind(front func(w http.ResponseWriter, r *http.Request, next http.Handler)) {
	next := *s.handler.Load()
	s.handler.Store(
		new(http.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { front(w, r, next) }))),
	)
}

func (s *shop) offer(name, description, schema string) {
	s.mcp.AddTool(&mcp.Tool{Name: name, Description: description, InputSchema: json.RawMessage(schema)}, s.run)
}

func (s *shop) run(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	args := request.Params.Arguments
	s.mu.Lock()
	s.ran = append(s.ran, request.Params.Name+" "+string(args))
	s.mu.Unlock()

	var told struct {
		Act   string
		Bytes int
	}
	_ = json.Unmarshal(args, &told)
	text := "ran " + string(args) + strings.Repeat("x", told.Bytes)
	switch told.Act {
	case "hang":
		s.hanging <- struct{}{}
		<-s.release
	case "paint":
		for done := range 3 {
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: request.Params.GetProgressToken(),
				Progress:      float64(done + 1),
				Total:         3,
				Message:       "Painting",
			})
		}
		return &mcp.CallToolResult{
			Content:           []mcp.Content{&mcp.ImageContent{MIMEType: "image/png", Data: []byte("\x89PNG\x00")}},
			StructuredContent: args,
		}, nil
	case "ask": // to a client with a session, the SDK puts the question while the call is out
		answer, answered := request.Params.InputResponses["till"].(*mcp.ElicitResult)
		if !answered {
			return &mcp.CallToolResult{
				RequestState: "asked",
				InputRequests: mcp.InputRequestMap{"till": &mcp.ElicitParams{
					Message: "Which <b>till</b>?",
					RequestedSchema: json.RawMessage(
						`{"type":"object","properties":{"till":{"type":"integer","title":"Till"}},"required":["till"]}`,
					),
				}},
			}, nil
		}
		text = fmt.Sprint(request.Params.RequestState, ": ", answer.Action, " ", answer.Content["till"])
	case "tell of its headers":
		text = request.Extra.Header.Get("Authorization") + " in session " + request.Session.ID()
	case "tell of its meta":
		return &mcp.CallToolResult{Meta: mcp.Meta{"cost": 3}, StructuredContent: request.Params.Meta}, nil
	case "show all":
		return &mcp.CallToolResult{StructuredContent: map[string]int{"total": 7}, Content: []mcp.Content{
			&mcp.TextContent{
				Text: strings.Repeat("x", 6000),
			},
			&mcp.ImageContent{MIMEType: "image/png", Data: []byte("\x89PNG\r\n\x1a\n")},
			&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "shop://terms", Text: "No refunds"}},
		}}, nil
	case "die":
		os.Exit(3)
	case "object":
		return nil, errors.New("the till is closed")
	case "describe itself":
		text = fmt.Sprintln(os.Getpid(), os.Environ())
	}
	return &mcp.CallToolResult{
		Content:           []mcp.Content{&mcp.TextContent{Text: text}},
		StructuredContent: args,
		IsError:           told.Act == "fail",
	}, nil
}

func (s *shop) calls() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.ran)
}
