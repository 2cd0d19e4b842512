// Package standin has what the stand-ins for outside services share.
package standin

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// NewServer serves only requests that arrive whole. A server that stops, as each does when its test ends,
// may leave one half sent, and that is no fault in what it meant to send.
func NewServer(service http.Handler) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		service.ServeHTTP(w, r)
	}))
}

// Watched is the state of a stand-in, which a test can wait on.
type Watched struct {
	T       *testing.T
	mu      sync.Mutex
	Changed chan struct{} // closed and replaced with every change
}

// Change alters the state, and wakes those who wait on it.
func (w *Watched) Change(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
	close(w.Changed)
	w.Changed = make(chan struct{})
}

// Await reports whether the condition came to hold before ctx ended.
func (w *Watched) Await(ctx context.Context, holds func() bool) bool {
	for {
		w.mu.Lock()
		met := holds()
		changed := w.Changed
		w.mu.Unlock()
		if met {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// Until fails the test unless the condition comes to hold within a minute.
func (w *Watched) Until(what string, holds func() bool) {
	w.T.Helper()
	ctx, cancel := context.WithTimeout(w.T.Context(), time.Minute)
	defer cancel()
	require.True(w.T, w.Await(ctx, holds), "the stand-in never got %s", what)
}

// Demand is a service's complaint, unless what it demands holds.
func Demand(met bool, otherwise string) error {
	if met {
		return nil
	}
	return errors.New(otherwise)
}
