// Package client speaks MCP to one server, over stdio, Streamable HTTP or the older SSE transport.
//
// The SDK's client does not suit a gate. It respells the numbers in an answer, cannot say whether a request
// that failed had left, and loses a whole list or connection over one thing that it cannot decode.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// MaxAnswerBytes is the limit of a result.
	MaxAnswerBytes = 8 << 20
	// A message past this cannot even be read to its end to learn which request it answers.
	maxMessageBytes = 8 * MaxAnswerBytes
	// timeForAsides is given to a message that nobody waits for.
	timeForAsides = 5 * time.Second
)

// Listener hears what a server says by itself.
type Listener interface {
	// Said is anything that is no protocol message, and the server's log messages.
	Said(line string)
	// ListsChanged says that its tools, prompts or resources may be other than when they were last listed.
	ListsChanged()
}

// A Transport carries messages to a server, and hands those that come back to the Conn.
type Transport interface {
	open(ctx context.Context, conn *Conn) error
	// send returns once the message is on its way, or has had all the answer that comes by the same way.
	send(ctx context.Context, message *outgoing) error
	// awaitTaken returns once the server is known to be there, and to have the message.
	awaitTaken(ctx context.Context, message *outgoing)
	// giveUp is told of a request that nobody waits for any more. It may find out that the server never had it.
	giveUp(message *outgoing)
	close()
}

// Conn is one connection to a server. It is safe for concurrent use.
type Conn struct {
	Server
	transport Transport
	listener  Listener
	life      context.Context
	end       context.CancelCauseFunc
	closeOnce sync.Once
	lastID    atomic.Int64
	spoken    atomic.Pointer[string] // the revision, for what the server may ask in the midst of the handshake
	heardAt   atomic.Pointer[time.Time]

	mu          sync.Mutex
	waiting     map[int64]*outgoing
	abandonedAt time.Time
}

// Request is what is asked of a server.
type Request struct {
	Method string
	Params map[string]any
	Meta   map[string]any
	// Name is the tool, prompt or resource of a request that has the server do something. Lists have none.
	Name string
	// Header is sent if the server is reached by HTTP.
	Header http.Header
	// CanAnswer has the client capabilities that hold for this request.
	CanAnswer json.RawMessage

	TooLate  func() bool                          // unless nil, asked just before it leaves
	Progress func(mcp.ProgressNotificationParams) // unless nil, it must not block
	Elicit   func(params json.RawMessage) (result json.RawMessage, answered bool)
}

// Unsent is why a request never reached the server. After any other error, it may have.
type Unsent struct{ Cause error }

func (u Unsent) Error() string { return u.Cause.Error() }
func (u Unsent) Unwrap() error { return u.Cause }

// Fault is an error in Countersign's own words.
// Others may quote the server, whose words are outside content, or its URL, which may hold a secret.
type Fault string

func (f Fault) Error() string { return string(f) }

// The faults that callers tell apart.
const (
	ErrTooLate  Fault = "the call's deadline has come"
	ErrTooLarge Fault = "its answer is larger than the limit of 8 MiB"
	errClosed   Fault = "the connection has ended"
	errNoAnswer Fault = "its answer is no MCP message"
)

// outgoing is one message to the server.
type outgoing struct {
	Request
	id       int64 // of a request; other messages have none
	revision string
	text     []byte

	state    atomic.Int32
	lineEnd  atomic.Int64 // over stdio, how much had been written with it
	asking   atomic.Bool  // the server waits for the answer to a question about it
	settled  atomic.Bool
	answered chan answer
}

type answer struct {
	result json.RawMessage
	err    error
}

// The states of an outgoing message.
const (
	queued int32 = iota
	sent
	withdrawn
)

// leave is called just before the first byte is written. After it has failed, none must be.
func (m *outgoing) leave() error {
	if m.TooLate != nil && m.TooLate() {
		return ErrTooLate
	}
	m.state.CompareAndSwap(queued, sent)
	if m.state.Load() == withdrawn {
		return errClosed
	}
	return nil
}

// withdraw reports whether the message has not left, and makes sure that it then never does.
func (m *outgoing) withdraw() bool {
	m.state.CompareAndSwap(queued, withdrawn)
	return m.state.Load() == withdrawn
}

// settle gives a request its answer, unless it has one.
func (m *outgoing) settle(result json.RawMessage, err error) {
	if m.answered != nil && !m.settled.Swap(true) {
		m.answered <- answer{result, err}
	}
}

// answerOr prefers an answer that has come at the same moment.
func (m *outgoing) answerOr(err error) answer {
	m.settle(nil, err)
	return <-m.answered
}

// Call makes a request once, and gives its result digit for digit. An error of the server's own is an *Error.
func (c *Conn) Call(ctx context.Context, request Request) (json.RawMessage, error) {
	return c.await(ctx, c.start(ctx, request))
}

func (c *Conn) start(ctx context.Context, request Request) *outgoing {
	m := &outgoing{Request: request, id: c.lastID.Add(1), revision: c.Revision, answered: make(chan answer, 1)}
	var err error
	m.text, err = encode(envelope{ID: m.id, Method: m.Method, Params: c.paramsOf(m)})
	if err != nil {
		m.settle(nil, err)
		return m
	}
	c.mu.Lock()
	c.waiting[m.id] = m
	c.mu.Unlock()
	go func() {
		if err := c.transport.send(ctx, m); err != nil {
			m.settle(nil, err)
		}
	}()
	return m
}

func (c *Conn) await(ctx context.Context, m *outgoing) (json.RawMessage, error) {
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, m.id)
	}()
	var got answer
	select {
	case got = <-m.answered:
	case <-ctx.Done():
		got = m.answerOr(context.Cause(ctx))
	case <-c.life.Done():
		got = m.answerOr(context.Cause(c.life))
	}
	if got.err == nil {
		return got.result, nil
	}
	if ctx.Err() != nil && !m.withdraw() && !isServers(got.err) {
		got.err = context.Cause(ctx)
		c.abandon(m)
	}
	if m.withdraw() {
		return nil, Unsent{got.err}
	}
	return nil, got.err
}

func (c *Conn) abandon(m *outgoing) {
	if m.Name == "" {
		return // a list costs its server nothing, and nothing may be said before the handshake's end
	}
	c.mu.Lock()
	c.abandonedAt = time.Now()
	c.mu.Unlock()
	c.transport.giveUp(m)
}

// cancel tells the server that a request's answer is no longer wanted.
func (c *Conn) cancel(m *outgoing) {
	go c.tell(m.revision, envelope{Method: "notifications/cancelled", Params: map[string]any{"requestId": m.id}})
}

// tell sends a message that has no answer. If that fails, the next request finds out why.
func (c *Conn) tell(revision string, message envelope) {
	ctx, cancel := context.WithTimeout(c.life, timeForAsides)
	defer cancel()
	if text, err := encode(message); err == nil {
		_ = c.transport.send(ctx, &outgoing{Request: Request{Method: message.Method}, revision: revision, text: text})
	}
}

func (c *Conn) paramsOf(m *outgoing) map[string]any {
	params := map[string]any{}
	meta := map[string]any{}
	maps.Copy(params, m.Params)
	maps.Copy(meta, m.Meta)
	if m.Progress != nil {
		meta["progressToken"] = m.id
	}
	if c.Stateless() {
		meta[mcp.MetaKeyProtocolVersion] = c.Revision
		meta[mcp.MetaKeyClientInfo] = c.identity
		meta[mcp.MetaKeyClientCapabilities] = json.RawMessage("{}")
		if m.CanAnswer != nil {
			meta[mcp.MetaKeyClientCapabilities] = m.CanAnswer
		}
	}
	if len(meta) > 0 {
		params["_meta"] = meta
	}
	return params
}

// envelope is a JSON-RPC message that we send.
type envelope struct {
	Version string         `json:"jsonrpc"`
	ID      any            `json:"id,omitempty"`
	Method  string         `json:"method,omitempty"`
	Params  map[string]any `json:"params,omitzero"`
	Result  any            `json:"result,omitempty"`
	Error   any            `json:"error,omitempty"`
}

// encode gives one line, in which arguments keep their spelling.
func encode(message envelope) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	message.Version = "2.0"
	err := encoder.Encode(message)
	return line.Bytes(), err
}

// out lists the requests on which the server is at work.
func (c *Conn) out() (calls []*outgoing) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range c.waiting {
		if m.Name != "" {
			calls = append(calls, m)
		}
	}
	return calls
}

// Busy reports whether a call is out.
func (c *Conn) Busy() bool { return len(c.out()) > 0 }

// HeardAt is when the server last answered anything.
func (c *Conn) HeardAt() time.Time { return *c.heardAt.Load() }

// Ended is closed once the connection has ended, from either side.
func (c *Conn) Ended() <-chan struct{} { return c.life.Done() }

// Err is why the connection has ended, or nil.
func (c *Conn) Err() error { return context.Cause(c.life) }

// Close ends the connection, and the server's program if it has one. Calls that are out get no answer.
func (c *Conn) Close() {
	c.closeOnce.Do(func() {
		c.transport.close()
		c.end(errClosed)
	})
}

// isServers reports whether an error is the server's own answer.
func isServers(err error) bool {
	_, said := errors.AsType[*Error](err)
	return said || errors.Is(err, ErrTooLarge)
}
