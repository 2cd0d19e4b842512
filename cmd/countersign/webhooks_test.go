package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// receiver is a webhook's server.
type receiver struct {
	*httptest.Server
	status atomic.Int64
	got    chan received
}

type received struct {
	header http.Header
	body   []byte
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{got: make(chan received, 100)}
	r.status.Store(http.StatusNoContent)
	r.Server = newStandIn(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		w.WriteHeader(int(r.status.Load()))
		body, _ := io.ReadAll(request.Body)
		if request.Method == http.MethodPost {
			r.got <- received{request.Header, body}
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func TestWebhooksAreSignedRetriedAndListed(t *testing.T) {
	s := newSite(t)
	all, some, admin := newReceiver(t), newReceiver(t), s.visitor("admin")
	checker, err := standardwebhooks.NewWebhook(admin.open("/webhooks/new").save("name", "all", "url", all.URL+"/sesame").text("#token pre"))
	require.NoError(t, err)
	admin.open("/webhooks/new").save("name", "some", "url", some.URL, "events", "expired")
	next := func(want string) received {
		got := <-all.got
		require.NoError(t, checker.Verify(got.body, got.header))
		assert.Regexp(t, want, string(got.body))
		assert.NotContains(t, string(got.body), confidential)
		return got
	}
	s.owner.sign(s.clerk.hold("shop.send_mail", `{"text":"confidential"}`))
	next(`"request.asked".*"status":"pending","tool":"shop.send_mail"`)
	next(`"request.decided".*"status":"signed".*"decided_by":"owner@example.com"`)
	next(`"request.finished".*"status":"done"`)

	all.status.Store(http.StatusServiceUnavailable)
	s.clerk.hold("shop.send_mail", `{}`)
	failed := next("request.asked")
	s.untilShown(admin, "/webhook?name=all", "it answered HTTP 503")
	all.status.Store(http.StatusOK)
	s.pass(25 * time.Hour)
	assert.Equal(t, failed.header.Get("webhook-id"), next("request.asked").header.Get("webhook-id"))
	s.sweep()
	assert.Contains(t, string((<-some.got).body), "request.expired")
	assert.Empty(t, some.got)
	assert.NotContains(t, s.untilShown(admin, "/webhook?name=all", "request.expired").body+strings.Join(s.logged("log", "true"), ""), "sesame")
}
