package connector

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// shared keeps enough idle connections that a busy connector is not dialled for every call.
var shared = func() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 64
	return transport
}()

// httpTransport reaches a server by Streamable HTTP.
type httpTransport struct {
	mcp.StreamableClientTransport
	headers    map[string]string
	lastStatus atomic.Int64
}

func newHTTPTransport(url string, headers map[string]string) *httpTransport {
	t := &httpTransport{headers: headers}
	t.Endpoint, t.MaxEventSize = url, 2*maxWireBytes
	t.HTTPClient = &http.Client{Transport: t, CheckRedirect: onlyToTheSameServer}
	return t
}

// onlyToTheSameServer keeps the secret headers, and the call, from going anywhere else.
func onlyToTheSameServer(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	if len(earlier) > 3 || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

func (t *httpTransport) explain(err error) error {
	if status := int(t.lastStatus.Load()); status >= http.StatusMultipleChoices {
		return errors.Join(plainFault{answeredWith(status)}, err)
	}
	return err
}

func answeredWith(status int) error {
	return fmt.Errorf("it answered HTTP %d %s", status, http.StatusText(status))
}

// RoundTrip adds the connector's headers, and feeds the request's tap.
func (t *httpTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	tap, watched := tapIn(request.Context())
	request = request.Clone(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { tap.note(func(w *wire) { w.sent = true }) },
	}))
	for name, value := range t.headers {
		request.Header.Set(name, value)
	}
	response, err := shared.RoundTrip(request)
	var status int
	if err == nil {
		status = response.StatusCode
	}
	if request.Method == http.MethodPost {
		t.lastStatus.Store(int64(status))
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

type tappedBody struct {
	io.ReadCloser
	tap *tap
}

func (b tappedBody) Read(into []byte) (n int, err error) {
	n, err = b.ReadCloser.Read(into)
	b.tap.note(func(w *wire) {
		if w.tooLarge = w.tooLarge || len(w.body)+n > maxWireBytes; w.tooLarge {
			n, err = 0, errTooLarge
		}
		w.body = append(w.body, into[:n]...)
	})
	return n, err
}
