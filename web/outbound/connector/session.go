package connector

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

const maxListPages = 100

// session is one connection to a server.
type session struct {
	client   *mcp.ClientSession
	callsOut atomic.Int64
	dropped  atomic.Bool
	ended    chan struct{}
	whyEnded error // set before ended closes

	listing       chan struct{} // full while the tools are being listed
	offered       atomic.Pointer[map[domain.ToolName]domain.Definition]
	announced     chan struct{}
	announcements atomic.Int64 // how often the server has said that its tools changed
	listedAfter   atomic.Int64 // and how often it had when they were last listed
}

// transport is a way to reach a server, which may know more of why that failed than the SDK does.
type transport interface {
	mcp.Transport
	explain(err error) error
}

func (p *Pool) dial(ctx context.Context, endpoint domain.Endpoint) (*session, error) {
	// Of the two sets, an endpoint has only the one that goes with its kind.
	opened, err := p.Secrets.Open(cmp.Or(endpoint.Headers, endpoint.Env))
	if err != nil {
		return nil, plainFault{err}
	}
	var way transport = p.newHTTPTransport(endpoint, opened)
	if len(endpoint.Command) > 0 {
		way = &child{command: endpoint.Command, env: opened}
	}
	s := &session{ended: make(chan struct{}), listing: make(chan struct{}, 1), announced: make(chan struct{}, 1)}
	if s.client, err = s.newClient().Connect(ctx, way, nil); err != nil {
		return nil, way.explain(err)
	}
	go func() {
		s.whyEnded = way.explain(cmp.Or(s.client.Wait(), errors.New("the connection has ended")))
		close(s.ended)
	}()
	return s, nil
}

func (s *session) newClient() *mcp.Client {
	client := mcp.NewClient(&mcp.Implementation{Name: "countersign", Version: domain.Version()}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{},
		// Left on, the SDK would send a call again whenever the server asks for more input.
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {
			s.announcements.Add(1)
			select {
			case s.announced <- struct{}{}:
			default:
			}
		},
	})
	client.AddSendingMiddleware(neverCacheLists)
	return client
}

// neverCacheLists keeps a server from hiding a changed tool behind a long time to live.
func neverCacheLists(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if list, isList := result.(*mcp.ListToolsResult); isList && list != nil {
			list.TTLMs = 0
		}
		return result, err
	}
}

func (s *session) usable() bool {
	if s == nil || s.dropped.Load() {
		return false
	}
	select {
	case <-s.ended:
		return false
	default:
		return true
	}
}

// drop takes the session out of use without waiting for it to close.
func (s *session) drop() {
	s.dropped.Store(true)
	go s.close()
}

// close lets the calls that are out finish first.
func (s *session) close() {
	s.dropped.Store(true)
	_ = s.client.Close() // whyEnded has the same error
}

func (s *session) listTools(ctx context.Context, module domain.ModuleName) (map[domain.ToolName]domain.Definition, error) {
	offered := map[domain.ToolName]domain.Definition{}
	var cursor string
	for range maxListPages {
		page, seen, err := tapped(ctx, &tap{}, func(ctx context.Context) (*mcp.ListToolsResult, error) {
			return s.client.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		})
		if err != nil {
			return nil, err
		}
		var raw struct{ Tools []json.RawMessage }
		if response := seen.answer(); response == nil || json.Unmarshal(response.Result, &raw) != nil {
			return nil, plainFault{errors.New("its list of tools cannot be read")}
		}
		for _, text := range raw.Tools {
			if name, definition, err := readTool(module, text, page.Tools); err != nil {
				slog.DebugContext(ctx, "a connector's tool is left out", "connector", module, "cause", err)
			} else {
				offered[name] = definition
			}
		}
		if cursor = page.NextCursor; cursor == "" {
			return offered, nil
		}
	}
	return nil, plainFault{fmt.Errorf("its list of tools has more than %d pages", maxListPages)}
}

func readTool(module domain.ModuleName, text json.RawMessage, valid []*mcp.Tool) (domain.ToolName, domain.Definition, error) {
	listed, err := exact.Parse(text)
	if err != nil {
		return "", "", err
	}
	short := listed.At("name").Text
	name, err := domain.ParseToolName(string(module.Tool(short)))
	if err == nil && (name.Short() != short || !slices.ContainsFunc(valid, func(tool *mcp.Tool) bool { return tool.Name == short })) {
		err = fmt.Errorf("the definition of %q is not valid", short)
	}
	return name, domain.NewDefinition(listed), err
}
