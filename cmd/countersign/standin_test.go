package main

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newStandIn serves only requests that arrive whole. A server that stops, as each does when its test ends,
// may leave one half sent, and that is no fault in what it meant to send.
func newStandIn(service http.Handler) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		service.ServeHTTP(w, r)
	}))
}

func TestStandInsPassOverAHalfSentRequest(t *testing.T) {
	for path, standIn := range map[string]*httptest.Server{
		"/v1/chat/completions":             newProvider(t).Server,
		"/bot" + botToken + "/sendMessage": newBotAPI(t).Server,
		"/webhook":                         newReceiver(t).Server,
	} {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", standIn.Listener.Addr().String())
		require.NoError(t, err)
		_, err = io.WriteString(conn, "POST "+path+" HTTP/1.1\r\nHost: stand-in\r\nAuthorization: Bearer "+modelKey+"\r\nContent-Length: 100\r\n\r\n{")
		require.NoError(t, err)
		require.NoError(t, conn.(*net.TCPConn).CloseWrite())

		answer, err := io.ReadAll(conn)
		require.NoError(t, err)
		assert.Empty(t, string(answer), path)
		require.NoError(t, conn.Close())
	}
}
