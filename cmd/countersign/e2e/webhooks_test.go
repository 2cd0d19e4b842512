package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/web/channels/webhook/webhooktest"
)

func TestWebhooksAreSignedRetriedAndListed(t *testing.T) {
	s := newSite(t)
	all, some, admin := webhooktest.NewReceiver(t), webhooktest.NewReceiver(t), s.visitor("admin")
	checker, err := standardwebhooks.NewWebhook(
		admin.open("/webhooks/new").save("name", "all", "url", all.URL+"/sesame").text("#token pre"),
	)
	require.NoError(t, err)
	admin.open("/webhooks/new").save("name", "some", "url", some.URL, "events", "expired")
	next := func(want string) webhooktest.Received {
		got := <-all.Got
		require.NoError(t, checker.Verify(got.Body, got.Header))
		assert.Regexp(t, want, string(got.Body))
		assert.NotContains(t, string(got.Body), confidential)
		return got
	}
	s.owner.sign(s.clerk.hold("shop.send_mail", `{"text":"confidential"}`))
	next(`"request.asked".*"status":"pending","tool":"shop.send_mail"`)
	next(`"request.decided".*"status":"signed".*"decided_by":"owner@example.com"`)
	next(`"request.finished".*"status":"done"`)

	all.Status.Store(http.StatusServiceUnavailable)
	s.clerk.hold("shop.send_mail", `{}`)
	failed := next("request.asked")
	s.untilShown(admin, "/webhook?name=all", "it answered HTTP 503")
	all.Status.Store(http.StatusOK)
	s.pass(25 * time.Hour)
	assert.Equal(t, failed.Header.Get("webhook-id"), next("request.asked").Header.Get("webhook-id"))
	s.sweep()
	assert.Contains(t, string((<-some.Got).Body), "request.expired")
	assert.Empty(t, some.Got)
	assert.NotContains(
		t,
		s.untilShown(admin, "/webhook?name=all", "request.expired").body+strings.Join(s.logged("log", "true"), ""),
		"sesame",
	)
}
