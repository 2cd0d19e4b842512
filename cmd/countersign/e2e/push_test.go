package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/serviceworker"
	"github.com/chromedp/chromedp"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/web/channels/webhook/webhooktest"
)

// checkPush refuses what a push service refuses.
func checkPush(t *testing.T, got webhooktest.Received, service, subscribedKey string) {
	token, key, _ := strings.Cut(strings.TrimPrefix(got.Header.Get("Authorization"), "vapid t="), ", k=")
	assert.Equal(t, subscribedKey, key)
	parsed, err := jwt.Parse(token, func(*jwt.Token) (any, error) {
		point, _ := base64.RawURLEncoding.DecodeString(key)
		return ecdsa.ParseUncompressedPublicKey(elliptic.P256(), point)
	}, jwt.WithAudience(service), jwt.WithExpirationRequired(), jwt.WithValidMethods([]string{"ES256"}))
	require.NoError(t, err)
	sender, _ := parsed.Claims.GetSubject()
	expires, _ := parsed.Claims.GetExpirationTime()
	assert.Equal(t, "mailto:owner@example.com", sender)
	assert.Less(t, time.Until(expires.Time), 24*time.Hour)
	assert.Equal(t, "aes128gcm", got.Header.Get("Content-Encoding"))
	assert.Regexp(t, `^[1-9]\d*$`, got.Header.Get("TTL"))
	assert.LessOrEqual(t, len(got.Body), 4096)
}

func TestPushFromTheChannelsPageToASignature(t *testing.T) {
	s := newSite(t)
	peer(t, "http_ece")
	service, device, b := webhooktest.NewReceiver(
		t,
	), start(
		t, nil, "node", filepath.Join("testdata", "peers", "device.mjs"),
	), s.browser(
		"owner",
	)
	b.open(s.url + channelsPage)
	assert.Equal(
		t,
		"standalone",
		evaluate[string](
			b,
			`fetch(document.querySelector("[rel=manifest]").href).then((r) => r.json()).then((m) => m.display)`,
		),
	)
	origin := evaluate[string](b, "location.origin")
	_, err := chromedp.Call(
		b.ctx,
		cdpbrowser.SetPermission,
		cdpbrowser.SetPermissionParams{
			Origin:     origin,
			Permission: &cdpbrowser.PermissionDescriptor{Name: "notifications"},
			Setting:    "granted",
		},
	)
	require.NoError(t, err)
	// Chromium subscribes only at Google's service, so ours takes the place of that one call.
	evaluate[bool](
		b,
		fmt.Sprintf(
			`!!(PushManager.prototype.subscribe = async () => ({endpoint: %q, keys: %s}))`,
			service.URL+"/sesame",
			device.readLine(t),
		),
	)
	key := evaluate[string](b, `document.getElementById("subscribe").dataset.key`)
	b.follow("#subscribe button")
	b.waitFor("#push li", "on ")
	next := func() string {
		got := <-service.Got
		checkPush(t, got, service.URL, key)
		_, err := fmt.Fprintln(device.stdin, base64.StdEncoding.EncodeToString(got.Body))
		require.NoError(t, err)
		return device.readLine(t)
	}
	b.follow(`#push [action$="/test"] button`)
	assert.Contains(t, next(), "This is a test")

	card := s.clerk.hold("shop.create_refund", `{"amount":1,"to":"confidential"}`)
	notice := next()
	assert.NotContains(t, notice, confidential)
	read, err := exact.Parse([]byte(notice))
	require.NoError(t, err)
	_, err = chromedp.Call(b.ctx, serviceworker.Enable, struct{}{})
	require.NoError(t, err)
	var shown string
	for shown == "" { // Chromium forgets a notification if it is asked for while it is being shown
		_, err = chromedp.Call(
			b.ctx,
			serviceworker.DeliverPushMessage,
			serviceworker.DeliverPushMessageParams{Origin: origin, RegistrationID: "0", Data: notice},
		)
		require.NoError(t, err)
		shown = evaluate[string](b, `navigator.serviceWorker.ready.then(async (worker) => {
			await fetch("/healthz");
			return (await worker.getNotifications()).map(({title, data}) => title + " " + data)[0] ?? "";
		})`)
	}
	assert.Equal(t, "Money: Waiting for a signature "+card.path(), shown)
	s.visitor("owner").open(read.At("path").Text).submit(signForm).want(http.StatusOK)
	assert.Len(t, s.shop.calls(), 1)

	service.Status.Store(http.StatusGone)
	owner := s.visitor("owner")
	assert.Contains(t, owner.open(channelsPage).submit(`#push [action$="/test"]`).text(alert), "HTTP 410")
	assert.Empty(t, owner.open(channelsPage).all("#push li"), "its subscription has ended")
}
