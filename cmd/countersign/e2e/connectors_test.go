package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// attachStdioShop adds the module till, which is a shop in a child process.
func (s *site) attachStdioShop() {
	s.apply(fmt.Sprintf(`
modules:
  - name: till
    mcp: {command: [%q], env: {%s: stdio-shop, TILL_TOKEN: sesame}}
    trusted: true`, testBinary(s.t), roleVariable))
}

func TestEveryKindOfServerIsRelayedExactly(t *testing.T) {
	for name, options := range map[string]*mcp.StreamableHTTPOptions{
		"old revision, events": {}, "old revision, JSON": {JSONResponse: true},
		"new revision, events": {Stateless: true}, "new revision, JSON": {Stateless: true, JSONResponse: true}, "stdio": nil,
	} {
		t.Run(name, func(t *testing.T) {
			s, tool := newDeployment(t), "shop.get_order"
			if s.shop.restart(options); options == nil {
				s.attachStdioShop()
				tool = "till.get_order"
			}
			clerk := s.clerk.at(s.startReplica(0))
			assert.Equal(
				t,
				`{"content":[{"type":"text","text":"ran {\"id\":9007199254740993}"}],"structuredContent":{"id":9007199254740993}}`,
				string(clerk.call(tool, `{"id":9007199254740993}`).want(t, http.StatusOK).Result),
			)
			assert.Contains(
				t,
				string(clerk.call(tool, `{"act":"fail"}`).want(t, http.StatusOK).Result),
				`"isError":true`,
			)
			clerk.call(tool, `{"act":"object"}`).
				wantProblem(t, http.StatusBadGateway, "upstream_failed", "the till is closed")
			clerk.call(tool, `{"bytes":10000000}`).wantProblem(t, http.StatusBadGateway, "upstream_failed", "8 MiB")
			clerk.call(tool, `{}`).want(t, http.StatusOK)
		})
	}
}

func TestTheArchiveKeepsTheStartAndTheCallerGetsAll(t *testing.T) {
	s := newSite(t)
	held := s.clerk.hold("shop.send_mail", `{"bytes":9000}`)
	signed := s.owner.sign(held).request(t)
	assert.Len(t, signed.Outcome.Excerpt, 4000)
	assert.True(t, signed.Outcome.Cut)
	assert.Contains(t, string(s.clerk.call("shop.send_mail", `{"bytes":9000}`).Result), strings.Repeat("x", 9000))
}

func TestATimeOutAfterSendingIsUnknown(t *testing.T) {
	s := newSite(t)
	held := s.clerk.hold("shop.send_mail", `{"act":"hang"}`)
	s.apply("modules: [{name: shop, timeout: 1s}]")
	signed := s.owner.sign(held).request(t)
	assert.Equal(t, "unknown", signed.Status)
	assert.Contains(t, signed.Outcome.Message, "within 1s")
	s.clerk.call("shop.get_order", `{"act":"hang"}`).
		wantProblem(t, http.StatusGatewayTimeout, "outcome_unknown", "within 1s")
	assert.Len(t, s.shop.calls(), 2)
}

func TestWhatStandsBetweenUsAndTheServerNeverCausesASecondSend(t *testing.T) {
	for name, c := range map[string]struct {
		answer func(http.ResponseWriter)
		want   string
	}{
		"a proxy's 502":    {func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadGateway) }, "unknown"},
		"a cut connection": {func(http.ResponseWriter) { panic(http.ErrAbortHandler) }, "unknown"},
		"rubbish":          {func(w http.ResponseWriter) { _, _ = io.WriteString(w, "<html>") }, "unknown"},
		"a 403":            {func(w http.ResponseWriter) { w.WriteHeader(http.StatusForbidden) }, "failed"},
		"a redirect elsewhere": {func(w http.ResponseWriter) {
			w.Header().Set("Location", "http://other.invalid/")
			w.WriteHeader(http.StatusTemporaryRedirect)
		}, "failed"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			sends := make(chan struct{}, 10)
			s.shop.behind(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				body, _ := io.ReadAll(r.Body)
				if r.Body = io.NopCloser(bytes.NewReader(body)); !bytes.Contains(body, []byte("send_mail")) {
					next.ServeHTTP(w, r)
					return
				}
				sends <- struct{}{}
				c.answer(w)
			})
			assert.Equal(t, c.want, s.owner.sign(s.clerk.hold("shop.send_mail", `{}`)).request(t).Status)
			s.clerk.call("shop.get_order", `{}`).want(t, http.StatusOK)
			assert.Len(t, sends, 1)
		})
	}
}

func TestAServerThatRestartsIsReconnected(t *testing.T) {
	s := newSite(t)
	s.clerk.call("shop.get_order", `{"n":1}`).want(t, http.StatusOK)
	s.shop.restart(nil)
	s.clerk.call("shop.get_order", `{"n":2}`).want(t, http.StatusOK)
	assert.Equal(t, []string{`get_order {"n":1}`, `get_order {"n":2}`}, s.shop.calls())
}

func TestAChildThatDiesIsStartedAgain(t *testing.T) {
	s := newSite(t)
	s.attachStdioShop()
	describe := func() string {
		return s.clerk.call("till.get_order", `{"act":"describe itself"}`).want(t, http.StatusOK).body
	}
	first := describe()
	assert.Contains(t, first, "TILL_TOKEN=sesame")
	assert.Regexp(
		t,
		`\d+ \[((PATH|HOME|LANG|TMPDIR|TZ|TILL_TOKEN|TEST_ROLE)=[^=]* ?)+\]`,
		first,
		"it gets nothing else of our environment",
	)

	s.clerk.call("till.get_order", `{"act":"die"}`).
		wantProblem(t, http.StatusGatewayTimeout, "outcome_unknown", "no answer")
	assert.NotEqual(t, first, describe())
}

func TestADeadConnectorHoldsUpNoOther(t *testing.T) {
	s := newDeployment(t)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	t.Cleanup(silent.Close)
	gone := httptest.NewServer(nil)
	gone.Close()
	s.apply(fmt.Sprintf(`
modules:
  - {name: silent, mcp: {url: %q}, timeout: 200ms}
  - {name: gone, mcp: {url: %q}}
  - {name: missing, mcp: {command: [no-such-program]}}
  - {name: quitter, mcp: {command: [sh, -c, "exit 7"]}}`, silent.URL, gone.URL))
	clerk := s.clerk.at(s.startReplica(time.Minute))

	clerk.call("shop.get_order", `{}`).want(t, http.StatusOK)
	for module, cause := range map[string]string{"silent": "in time", "gone": "refused", "missing": "cannot be started", "quitter": "exit status 7"} {
		clerk.call(module+".get_thing", `{}`).wantProblem(t, http.StatusBadGateway, "upstream_failed", cause)
	}
	assert.Len(t, clerk.overMCP(oldRevision).tools(), 6)
}

func TestASignedCallToAServerThatIsDownFailsUnsent(t *testing.T) {
	s := newSite(t)
	held := s.clerk.hold("shop.send_mail", `{}`)
	require.NoError(t, s.shop.Config.Close())
	signed := s.owner.sign(held).request(t)
	assert.Equal(t, "failed", signed.Status)
	assert.Contains(t, signed.Outcome.Message, "not sent")
}

func TestAConnectorsSecretsAreSentAndNeverShown(t *testing.T) {
	s := newDeployment(t)
	const token = "sk-very-secret"
	s.shop.behind(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
	clerk := s.clerk.at(s.startReplica(0))
	clerk.call("shop.get_order", `{}`).wantProblem(t, http.StatusBadGateway, "upstream_failed", "401")

	printed := s.apply(`modules: [{name: shop, mcp: {headers: {Authorization: "Bearer ` + token + `"}}}]`)
	clerk.call("shop.get_order", `{}`).want(t, http.StatusOK)
	var stored string
	require.NoError(
		t,
		s.database.SQL(t).
			QueryRowContext(t.Context(), `SELECT json_agg(m)::text || (SELECT json_agg(k)::text FROM keys k) || (SELECT json_agg(l)::text FROM log l) FROM modules m`).
			Scan(&stored),
	)
	assert.Contains(t, stored, "sealed_headers")
	for _, secret := range []string{token, s.clerk.key} {
		assert.NotContains(t, printed+stored, secret)
	}
}

func TestAnAllowedCallThatTimesOutSaysThatARepeatRunsAgain(t *testing.T) {
	s := newSite(t)
	s.clerk.call("shop.get_order", `{}`).want(t, http.StatusOK)
	s.apply("modules: [{name: shop, timeout: 1s}]")
	s.clerk.call("shop.edit_product", `{"act":"hang"}`).
		wantProblem(t, http.StatusGatewayTimeout, "outcome_unknown", "a repeat runs again")
}

func TestAFailureWithNoAnswerTaintsNothing(t *testing.T) {
	s := newSite(t)
	s.apply("modules: [{name: shop, trusted: false}, {name: local, tools: [{name: edit, class: write}]}]")
	held := s.clerk.hold("shop.send_mail", `{}`)
	s.shop.CloseClientConnections()
	s.shop.Close()
	assert.Equal(t, "failed", s.owner.sign(held).request(t).Status)
	s.clerk.call("shop.send_mail", `{}`).want(t, http.StatusBadGateway)
	s.clerk.call("local.edit", `{}`).want(t, http.StatusOK)
	s.clerk.call("local.fetch", `{}`).want(t, http.StatusOK)
	assert.Equal(t, "tainted", s.clerk.hold("local.edit", `{}`).Reason, "outside content does")
}
