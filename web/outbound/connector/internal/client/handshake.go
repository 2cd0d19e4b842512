package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// statelessRevision is the first with no session. Revisions are dates, so they sort as text.
	statelessRevision = "2026-07-28"
	sessionRevision   = "2025-11-25"

	// Patience is how long a server that is known to be there gets to answer a greeting that it may not know.
	Patience = 4 * time.Second
)

// ErrSilent says that the server took the greeting, and let Patience pass.
const ErrSilent Fault = "it did not answer in time"

// Options say how to greet a server.
type Options struct {
	Identity mcp.Implementation
	Listener Listener
	// Discover tries server/discover before initialize.
	Discover bool
	// Impatient gives up with ErrSilent.
	Impatient bool
	// Elicitation tells a server with sessions that it may ask questions. Others are told with each request.
	Elicitation bool
}

// Server is what the handshake has settled.
type Server struct {
	Revision     string
	capabilities map[string]json.RawMessage
	identity     mcp.Implementation
}

// Stateless reports whether each request stands alone.
func (s Server) Stateless() bool { return s.Revision >= statelessRevision }

// Offers reports whether the server has declared tools, resources, prompts or completions.
func (s Server) Offers(capability string) bool {
	return given(s.capabilities[capability]) && string(s.capabilities[capability]) != "false"
}

// Dial connects and shakes hands. The connection outlives ctx.
func Dial(ctx context.Context, transport Transport, options Options) (*Conn, error) {
	c := &Conn{
		Server:    Server{identity: options.Identity},
		transport: transport,
		listener:  options.Listener,
		waiting:   map[int64]*outgoing{},
	}
	c.life, c.end = context.WithCancelCause(context.WithoutCancel(ctx))
	c.heardAt.Store(new(time.Now()))
	c.spoken.Store(new(""))
	if err := transport.open(ctx, c); err != nil {
		c.end(err)
		return nil, err
	}
	if err := c.shakeHands(ctx, options); err != nil {
		c.Close()
		return nil, err
	}
	c.listen(ctx)
	return c, nil
}

type greeting struct {
	ProtocolVersion   string
	SupportedVersions []string
	Capabilities      map[string]json.RawMessage
}

var revisionForm = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)

func (c *Conn) shakeHands(ctx context.Context, options Options) error {
	if options.Discover {
		c.Revision = statelessRevision
		reply, err := c.greet(ctx, options, Request{Method: "server/discover"})
		if err == nil && slices.Contains(reply.SupportedVersions, statelessRevision) {
			c.capabilities = reply.Capabilities
			return nil
		}
		if _, status := errors.AsType[StatusError](err); err != nil && !status && !isServers(err) {
			return err
		}
		c.Revision = ""
	}
	capabilities := json.RawMessage(`{}`)
	if options.Elicitation {
		capabilities = json.RawMessage(`{"elicitation":{"form":{},"url":{}}}`)
	}
	reply, err := c.greet(ctx, options, Request{
		Method: "initialize",
		Params: map[string]any{
			"protocolVersion": sessionRevision,
			"clientInfo":      c.identity,
			"capabilities":    capabilities,
		},
	})
	if err != nil {
		return err
	}
	// What we use has been the same in every revision with a session, so a date that we do not know will do.
	c.Revision = min(reply.ProtocolVersion, sessionRevision)
	c.capabilities = reply.Capabilities
	if !revisionForm.MatchString(c.Revision) {
		c.Revision = "2024-11-05"
	}
	c.spoken.Store(new(c.Revision))
	c.tell(c.Revision, envelope{Method: "notifications/initialized"})
	return nil
}

// greet counts Patience from when the server has the greeting. Until then it may be starting, or being downloaded.
func (c *Conn) greet(ctx context.Context, options Options, request Request) (reply greeting, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	m := c.start(ctx, request)
	if options.Impatient {
		go func() {
			c.transport.awaitTaken(ctx, m)
			select {
			case <-time.After(Patience):
				stop(ErrSilent)
			case <-ctx.Done():
			}
		}()
	}
	result, err := c.await(ctx, m)
	if err != nil {
		return reply, fmt.Errorf("%s: %w", request.Method, err)
	}
	_ = json.Unmarshal(result, &reply) // it leaves out only what has the wrong type
	return reply, nil
}

// listen keeps open the way by which the server says that its lists have changed.
func (c *Conn) listen(ctx context.Context) {
	opened := make(chan struct{}, 1)
	var stream func() (again bool)
	if standing, found := c.transport.(*streamable); found && !c.Stateless() {
		stream = func() bool { return standing.listen(opened) }
	} else if wanted := c.subscriptions(); c.Stateless() && len(wanted) > 0 {
		opened <- struct{}{}
		stream = func() bool {
			_, err := c.Call(
				c.life,
				Request{Method: "subscriptions/listen", Params: map[string]any{"notifications": wanted}},
			)
			_, refused := errors.AsType[StatusError](err)
			return !refused && !isServers(err)
		}
	} else {
		return
	}
	go c.keepListening(stream)
	// Some servers put their questions on that stream, and some send not even its header until they have one.
	select {
	case <-opened:
	case <-time.After(250 * time.Millisecond):
	case <-ctx.Done():
	}
}

func (c *Conn) subscriptions() map[string]bool {
	wanted := map[string]bool{}
	for _, list := range []string{"tools", "prompts", "resources"} {
		var declared struct{ ListChanged bool }
		if json.Unmarshal(c.capabilities[list], &declared) == nil && declared.ListChanged {
			wanted[list+"ListChanged"] = true
		}
	}
	return wanted
}

func (c *Conn) keepListening(stream func() (again bool)) {
	const firstPause, longestPause = time.Second, time.Minute
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		began := time.Now()
		if !stream() || c.life.Err() != nil {
			return
		}
		c.listener.ListsChanged() // which is also how a server that has gone is found out
		if time.Since(began) > longestPause/4 {
			pause = firstPause
		}
		select {
		case <-time.After(pause):
		case <-c.life.Done():
			return
		}
	}
}
