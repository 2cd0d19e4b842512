package connector

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/web/outbound"
)

// httpTransport reaches a server by Streamable HTTP.
type httpTransport struct {
	mcp.StreamableClientTransport
	next      http.RoundTripper
	headers   map[string]string
	tokens    *tokens // nil unless the owner has signed in to the server
	lastFault atomic.Pointer[error]
}

func (p *Pool) newHTTPTransport(endpoint domain.Endpoint, headers map[string]string) *httpTransport {
	client := *p.Clients.For(endpoint.Typed)
	t := &httpTransport{next: client.Transport, headers: headers, tokens: p.tokensOf(endpoint)}
	t.lastFault.Store(new(error))
	client.Transport = t
	t.Endpoint, t.MaxEventSize, t.HTTPClient = endpoint.URL, 2*maxWireBytes, &client
	return t
}

var errWantsSignIn = errors.New("it answered HTTP 401, so it wants a header or a sign-in")

// explain adds what the last exchange came to, which the SDK keeps only as text.
func (t *httpTransport) explain(err error) error { return errors.Join(*t.lastFault.Load(), err) }

func faultOf(status int, err error) error {
	switch {
	case status == http.StatusUnauthorized:
		return plainFault{errWantsSignIn}
	case status >= http.StatusMultipleChoices:
		return plainFault{outbound.Answered(status)}
	default:
		return err
	}
}

// send adds the connector's credentials.
func (t *httpTransport) send(request *http.Request) (*http.Response, error) {
	for name, value := range t.headers {
		request.Header.Set(name, value)
	}
	if t.tokens == nil {
		return t.next.RoundTrip(request)
	}
	token, err := t.tokens.current(request.Context())
	if err != nil {
		return nil, err
	}
	token.SetAuthHeader(request)
	response, err := t.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		t.tokens.rejected.Store(token)
	}
	return response, err
}

// RoundTrip feeds the request's tap.
func (t *httpTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	tap, watched := tapIn(request.Context())
	request = request.Clone(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { tap.note(func(w *wire) { w.sent = true }) },
	}))
	if tap.tooLate != nil && request.GetBody != nil {
		guardBody(request, tap)
	}
	response, err := t.send(request)
	var status int
	if err == nil {
		status = response.StatusCode
	}
	if request.Method == http.MethodPost {
		t.lastFault.Store(new(faultOf(status, err)))
	}
	tap.note(func(w *wire) {
		// Later exchanges only resume the stream or cancel the call, and say nothing of whether it ran.
		if !w.exchanged {
			w.status, w.body, w.exchanged = status, nil, status/100 != 3
		}
		w.body = append(w.body, "\n\n"...)
	})
	if watched && err == nil {
		response.Body = tappedBody{response.Body, tap}
	}
	return response, err
}

// guardBody checks the call's deadline at the last moment: once there is a connection, and the body is about to be written.
func guardBody(request *http.Request, tap *tap) {
	getBody := request.GetBody
	request.Body = &guardedBody{ReadCloser: request.Body, tap: tap}
	request.GetBody = func() (io.ReadCloser, error) {
		body, err := getBody()
		return &guardedBody{ReadCloser: body, tap: tap}, err
	}
}

type guardedBody struct {
	io.ReadCloser
	tap   *tap
	begun bool
}

func (b *guardedBody) Read(into []byte) (int, error) {
	if !b.begun {
		if err := b.tap.checkInTime(); err != nil {
			return 0, err
		}
		b.begun = true
	}
	return b.ReadCloser.Read(into)
}

type tappedBody struct {
	io.ReadCloser
	tap *tap
}

func (b tappedBody) Read(into []byte) (n int, err error) {
	n, err = b.ReadCloser.Read(into)
	if bytes.Contains(into[:n], []byte("\n")) {
		defer b.tap.hearEvents()
	}
	b.tap.note(func(w *wire) {
		if w.tooLarge = w.tooLarge || len(w.body)+n > maxWireBytes; w.tooLarge {
			n, err = 0, errTooLarge
		}
		w.body = append(w.body, into[:n]...)
	})
	return n, err
}
