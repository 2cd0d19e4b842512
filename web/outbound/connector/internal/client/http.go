package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"time"
)

// StatusError is an HTTP status other than success, with no MCP message in its body.
type StatusError int

func (s StatusError) Error() string {
	return fmt.Sprintf("it answered HTTP %d %s", int(s), http.StatusText(int(s)))
}

const eventStreamType = "text/event-stream"

// overHTTP is what the two HTTP transports share.
type overHTTP struct {
	client *http.Client
	url    string
	conn   *Conn
}

func (t *overHTTP) awaitTaken(context.Context, *outgoing) {}

// exchange outlasts its caller by a moment, so that a body is read to its end after the answer,
// and its connection is kept.
func (t *overHTTP) exchange(caller context.Context) (ctx context.Context, done func()) {
	ctx, cancel := context.WithCancel(t.conn.life)
	stop := context.AfterFunc(caller, func() { time.AfterFunc(100*time.Millisecond, cancel) })
	return ctx, func() { stop(); cancel() }
}

func (t *overHTTP) post(ctx context.Context, url string, m *outgoing, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
	if err != nil {
		return nil, err
	}
	// The body is wanted again only where the server has not taken it: it has redirected us, or nothing was written.
	request.GetBody = func() (io.ReadCloser, error) {
		m.state.CompareAndSwap(sent, queued)
		return io.NopCloser(&guardedBody{message: m}), nil
	}
	request.Body = io.NopCloser(&guardedBody{message: m})
	request.ContentLength = int64(len(m.text))
	maps.Copy(request.Header, m.Header)
	maps.Copy(request.Header, header)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, "+eventStreamType)
	response, err := t.client.Do(request)
	if err == nil { // such as a redirect that is not followed: whoever has answered may have acted
		m.state.CompareAndSwap(queued, sent)
	}
	return response, err
}

// guardedBody lets a message leave at the last moment: once there is a connection, and its first byte is wanted.
type guardedBody struct {
	message *outgoing
	rest    *bytes.Reader
}

func (b *guardedBody) Read(into []byte) (int, error) {
	if b.rest == nil {
		if err := b.message.leave(); err != nil {
			return 0, err
		}
		b.rest = bytes.NewReader(b.message.text)
	}
	return b.rest.Read(into)
}

// openStream fails unless the answer is a stream of events.
func (t *overHTTP) openStream(ctx context.Context, header http.Header) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.url, nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Accept", eventStreamType)
	response, err := t.client.Do(request)
	if err != nil {
		return nil, err
	}
	if isStream(response) {
		return response.Body, nil
	}
	_ = response.Body.Close() // nothing of it is wanted
	if response.StatusCode == http.StatusOK {
		return nil, errNoAnswer
	}
	return nil, StatusError(response.StatusCode)
}

func isStream(response *http.Response) bool {
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // what is no type is no stream
	return kind == eventStreamType && response.StatusCode == http.StatusOK
}

// readWhole takes a body as JSON, whatever type it claims to be.
// It gives the error that holds if that had no answer in it.
func (t *overHTTP) readWhole(response *http.Response, m *outgoing) error {
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxMessageBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return ErrTooLarge
	}
	messages := parse(body)
	succeeded := response.StatusCode < http.StatusMultipleChoices
	if len(messages) == 0 && response.StatusCode != http.StatusAccepted && len(bytes.TrimSpace(body)) > 0 &&
		m.Method != "server/discover" {
		t.conn.listener.Said(fmt.Sprintf("HTTP %d: %.500s", response.StatusCode, body))
	}
	// What a 401 needs is a sign-in, whatever words come with it.
	if response.StatusCode != http.StatusUnauthorized {
		t.conn.dispatch(messages, m)
	}
	if !succeeded {
		return StatusError(response.StatusCode)
	}
	return err
}

// ErrForgotten says that the server no longer knows the session, so it has not run the request.
const ErrForgotten Fault = "it has forgotten the session"

// forgotten is for a 404, which by the MCP specification is what a server answers to a session that it does not know.
func (t *overHTTP) forgotten(m *outgoing) error {
	m.state.Store(withdrawn)
	t.conn.listener.ListsChanged()
	return ErrForgotten
}
