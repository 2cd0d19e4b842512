package webhooktest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/countersign/countersign/web/standin"
)

// receiver is a webhook's server.
type receiver struct {
	*httptest.Server
	Status atomic.Int64
	Got    chan Received
}

type Received struct {
	Header http.Header
	Body   []byte
}

func NewReceiver(t *testing.T) *receiver {
	r := &receiver{Got: make(chan Received, 100)}
	r.Status.Store(http.StatusNoContent)
	r.Server = standin.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.WriteHeader(int(r.Status.Load()))
		body, _ := io.ReadAll(request.Body)
		if request.Method == http.MethodPost {
			r.Got <- Received{request.Header, body}
		}
	}))
	t.Cleanup(r.Close)
	return r
}
