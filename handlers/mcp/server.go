// Package mcp is the way in for MCP clients: every connector's tools behind one URL,
// for old and new protocol revisions.
package mcp

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

const (
	// newRevision is the first with no handshake and no session. Revisions are dates, so they sort as text.
	newRevision    = "2026-07-28"
	versionHeader  = "Mcp-Protocol-Version"
	sessionHeader  = "Mcp-Session-Id"
	runHeader      = "Countersign-Run"
	sessionTimeout = time.Hour

	instructions = "These tools are behind Countersign, which may hold a call until a person signs it. " +
		"A held call has not run. " +
		"Tell the user its link, and repeat the call with exactly the same arguments to get its answer."
)

// Config is what the server works with.
type Config struct {
	Gate      *gate.Gate
	Queue     *gate.Queue
	Snapshots gate.Snapshots
	PublicURL string
	Hold      time.Duration // how long a held call waits in line
}

// Server answers /mcp.
type Server struct {
	Config
	sdk                    *sdk.Server
	withSession, stateless http.Handler
	withoutStreams         http.Handler
	sessions               sessions
}

// New makes the server.
func New(config Config) *Server {
	s := &Server{Config: config}
	s.sdk = sdk.NewServer(
		&sdk.Implementation{Name: "countersign", Title: "Countersign", Version: domain.Version()},
		&sdk.ServerOptions{
			Instructions: instructions,
			Capabilities: &sdk.ServerCapabilities{
				Tools:       &sdk.ToolCapabilities{ListChanged: true},
				Resources:   &sdk.ResourceCapabilities{ListChanged: true},
				Prompts:     &sdk.PromptCapabilities{ListChanged: true},
				Completions: &sdk.CompletionCapabilities{},
				Extensions:  map[string]any{tasksExtension: struct{}{}},
			},
		},
	)
	s.addTaskMethods()
	s.sdk.AddReceivingMiddleware(s.intercept)
	s.withSession = s.handler(sdk.StreamableHTTPOptions{SessionTimeout: sessionTimeout})
	s.stateless = s.handler(sdk.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true})
	s.withoutStreams = s.handler(
		sdk.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true, JSONResponse: true},
	)
	return s
}

// visit is one HTTP request. An old revision's session outlives it, so it travels with each message.
type visit struct {
	actor domain.Actor
	ctx   context.Context
}

type visitKey struct{}

func (s *Server) handler(options sdk.StreamableHTTPOptions) http.Handler {
	options.DisableLocalhostProtection = true // it would refuse a proxy on this machine; the router checks the host
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.sdk }, &options)
	// The key has been checked. This is the SDK's way to bind a session to it, and to hand it on.
	return auth.RequireBearerToken(func(ctx context.Context, _ string, _ *http.Request) (*auth.TokenInfo, error) {
		actor, _ := ctx.Value(visitKey{}).(domain.Actor)
		return &auth.TokenInfo{UserID: string(actor.Key), Extra: map[string]any{"visit": visit{actor, ctx}}}, nil
	}, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})(handler)
}

func visitOf(request sdk.Request) visit {
	v, _ := request.GetExtra().TokenInfo.Extra["visit"].(visit)
	return v
}

// revisionOf is the revision that a client speaks. Before 2025-06-18 they sent no header, and only their session knows.
func revisionOf(request sdk.Request) string {
	if revision := request.GetExtra().Header.Get(versionHeader); revision != "" {
		return revision
	}
	if session, ok := request.GetSession().(*sdk.ServerSession); ok && session.InitializeParams() != nil {
		return min(session.InitializeParams().ProtocolVersion, "2025-11-25")
	}
	return "2025-03-26"
}

// Serve answers one HTTP request from a key.
func (s *Server) Serve(c echo.Context, actor domain.Actor) error {
	if err := s.Gate.MayCall(actor); err != nil {
		return err
	}
	request := c.Request().WithContext(context.WithValue(c.Request().Context(), visitKey{}, actor))
	handler := s.withSession
	session := request.Header.Get(sessionHeader)
	ours, deleted := s.sessions.find(actor.Key, session, request.Method == http.MethodDelete)
	if deleted {
		return c.NoContent(http.StatusNotFound)
	}
	// Nothing hangs on a session but notifications, so one from before a restart, or from another replica,
	// is served without.
	if request.Header.Get(versionHeader) >= newRevision || session != "" && !ours {
		handler = s.stateless
		request.Header.Del(sessionHeader)
	}
	// MCP has a client accept both JSON and streams. One that names no stream gets none.
	if accept := strings.Join(request.Header.Values("Accept"), ","); request.Method == http.MethodPost {
		if !strings.Contains(accept, "event-stream") && !strings.Contains(accept, "*/*") {
			handler = s.withoutStreams
			request.Header.Del(sessionHeader)
		}
		request.Header.Set("Accept", "application/json, text/event-stream")
	}
	c.Response().Header().Set("X-Accel-Buffering", "no")
	handler.ServeHTTP(c.Response(), request)
	return nil
}

// intercept answers for tools, resources and prompts itself, since which there are depends on the key.
func (s *Server) intercept(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		switch request := request.(type) {
		case *sdk.ListToolsRequest:
			return s.listTools(ctx, request)
		case *sdk.CallToolRequest:
			return s.callTool(ctx, request)
		case *sdk.ListResourcesRequest:
			return s.list(ctx, request, domain.Resources)
		case *sdk.ListResourceTemplatesRequest:
			return s.list(ctx, request, domain.ResourceTemplates)
		case *sdk.ListPromptsRequest:
			return s.list(ctx, request, domain.Prompts)
		case *sdk.ReadResourceRequest:
			return s.readResource(ctx, request)
		case *sdk.GetPromptRequest:
			return s.getPrompt(ctx, request)
		case *sdk.CompleteRequest:
			return s.complete(ctx, request)
		case *sdk.ServerRequest[*taskParams]:
			return s.answerForTask(ctx, method, request)
		case *sdk.ServerRequest[*sdk.InitializeParams]:
			if err := checkGreeting(request.Params); err != nil {
				return nil, err
			}
			s.sessions.add(visitOf(request).actor.Key, request.Session)
		}
		return next(ctx, method, request)
	}
}

// AnnounceChange tells connected clients to ask for their lists again.
func (s *Server) AnnounceChange() {
	// Adding one of a kind is the SDK's only way to say so. These are never listed or used.
	s.sdk.AddTool(&sdk.Tool{Name: "changed", InputSchema: map[string]string{"type": "object"}}, nil)
	s.sdk.AddPrompt(&sdk.Prompt{Name: "changed"}, nil)
	s.sdk.AddResource(&sdk.Resource{URI: ownScheme + "changed"}, nil)
}

// Close ends every session, and with it the streams that clients keep open.
func (s *Server) Close() {
	var closing sync.WaitGroup
	for session := range s.sdk.Sessions() {
		closing.Go(func() { _ = session.Close() }) // a client that has gone needs no goodbye
	}
	closing.Wait()
}
