package webhook

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/web/channels/webhook/webhooktest"
	"github.com/countersign/countersign/web/outbound"
)

const signingSecret = "whsec_c2VzYW1lIHNlc2FtZSBzZXNhbWU="

func postTo(t *testing.T, server *httptest.Server, key secret.Key) error {
	sealed := key.Seal(
		map[string]string{domain.WebhookURL: server.URL + "/sesame", domain.WebhookSecret: signingSecret},
	)
	delivery := notify.Delivery{ID: "msg_1", Body: []byte(`{"n":1.10}`)}
	return Client{HTTP: server.Client()}.post(t.Context(), domain.Webhook{Sealed: sealed}, delivery)
}

func TestADeliveryIsSignedAsStandardWebhooksAre(t *testing.T) {
	t.Parallel()
	receiver := webhooktest.NewReceiver(t)
	require.NoError(t, postTo(t, receiver.Server, secret.Key{}))
	got := <-receiver.Got
	checker, err := standardwebhooks.NewWebhook(signingSecret)
	require.NoError(t, err)
	require.NoError(t, checker.Verify(got.Body, got.Header))
	assert.Equal(t, `{"n":1.10}`, string(got.Body))
	assert.Equal(t, "msg_1", got.Header.Get("Webhook-Id"))
	assert.Equal(t, "application/json", got.Header.Get("Content-Type"))
}

func TestHowAnAnswerIsClassed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		status     int
		retryAfter string
		want       error
	}{
		"any 2xx": {status: http.StatusAccepted},
		"not found, for now": {
			status: http.StatusNotFound,
			want:   notify.Failure{Why: "it answered HTTP 404 Not Found"},
		},
		"gone for good": {
			status: http.StatusGone,
			want:   notify.Failure{Why: "it answered HTTP 410 Gone", Final: true},
		},
		"a wait that it asks for": {
			status:     http.StatusServiceUnavailable,
			retryAfter: "120",
			want:       notify.Failure{Why: "it answered HTTP 503 Service Unavailable", RetryAfter: 2 * time.Minute},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", c.retryAfter)
				w.WriteHeader(c.status)
			}))
			defer server.Close()
			assert.Equal(t, c.want, postTo(t, server, secret.Key{}))
		})
	}
}

func hangingUp(t *testing.T) *httptest.Server {
	server := httptest.NewServer(
		http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
	)
	t.Cleanup(server.Close)
	return server
}

func TestABrokenConnectionDoesNotShowTheURL(t *testing.T) {
	t.Parallel()
	err := postTo(t, hangingUp(t), secret.Key{})
	require.ErrorContains(t, err, domain.BrokenConnection)
	assert.NotContains(t, err.Error(), "sesame")
}

func TestNothingIsPostedUnderAnotherSecretKey(t *testing.T) {
	t.Parallel()
	receiver := webhooktest.NewReceiver(t)
	other, err := secret.ParseKey(secret.GenerateKey())
	require.NoError(t, err)
	require.ErrorContains(t, postTo(t, receiver.Server, other), "its secrets cannot be read")
	assert.Empty(t, receiver.Got)
}

func TestOnlyABarredAddressFailsTheCheck(t *testing.T) {
	t.Parallel()
	server := hangingUp(t)
	require.NoError(t, Client{HTTP: server.Client()}.Check(t.Context(), server.URL), "it is only down")
	err := Client{HTTP: outbound.New(nil).Typed}.Check(t.Context(), server.URL)
	assert.ErrorAs(t, err, new(outbound.Barred))
}
