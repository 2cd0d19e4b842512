package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/web/channels/webhook/webhooktest"
	"github.com/countersign/countersign/web/outbound"
)

const appRedirect = "http://127.0.0.1:1/back"

// registeredApp takes OAuth's steps one by one.
type registeredApp struct {
	*site
	id, verifier string
}

func (s *site) registerApp(name string) registeredApp {
	registered, err := oauthex.RegisterClient(
		s.t.Context(),
		s.url+"/oauth/register",
		&oauthex.ClientRegistrationMetadata{ClientName: name, RedirectURIs: []string{appRedirect}},
		nil,
	)
	require.NoError(s.t, err)
	return registeredApp{s, registered.ClientID, oauth2.GenerateVerifier()}
}

func (a registeredApp) wish() url.Values {
	return url.Values{
		"client_id": {
			a.id,
		},
		"redirect_uri":          {appRedirect},
		"response_type":         {"code"},
		"state":                 {"a b"},
		"resource":              {a.url + "/mcp"},
		"code_challenge":        {oauth2.S256ChallengeFromVerifier(a.verifier)},
		"code_challenge_method": {"S256"},
	}
}

// consent answers the page that an app has sent its person to, and gives where that leads.
func (v visitor) consent(address string, typed ...string) *url.URL {
	v.t.Helper()
	asking := v.open(strings.TrimPrefix(address, *v.url)).want(http.StatusOK)
	asking.visitor.http = &http.Client{
		Jar:           v.http.Jar,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	back, err := url.Parse(asking.submit(mainForm, typed...).want(http.StatusSeeOther).header.Get("Location"))
	require.NoError(v.t, err)
	return back
}

type tokens struct {
	Access  string `json:"access_token"`
	Refresh string `json:"refresh_token"`
	Error   string
}

func (a registeredApp) trade(grantType, name, value string) (got tokens) {
	form := url.Values{
		"grant_type":    {grantType},
		name:            {value},
		"client_id":     {a.id},
		"code_verifier": {a.verifier},
		"redirect_uri":  {appRedirect},
	}
	require.NoError(
		a.t,
		json.Unmarshal([]byte(a.stranger().send(http.MethodPost, "/oauth/token", form, nil).body), &got),
	)
	return got
}

func (a registeredApp) code(v visitor) string {
	return v.consent("/oauth/authorize?"+a.wish().Encode(), "use", "agent:clerk").Query().Get("code")
}

func (s *site) admits(token string) bool {
	return client{t: s.t, url: &s.url, key: token}.send(http.MethodPost, "/mcp", "").status != http.StatusUnauthorized
}

func TestTheGoClientConnectsByURLAlone(t *testing.T) {
	s := newSite(t)
	editor := s.visitor("editor")
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: "Desk", RedirectURIs: []string{appRedirect}},
		},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			back := editor.consent(args.URL, "use", "agent:clerk").Query()
			return &auth.AuthorizationResult{
				Code:  back.Get("code"),
				State: back.Get("state"),
				Iss:   back.Get("iss"),
			}, nil
		},
	})
	require.NoError(t, err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: s.url + "/mcp", OAuthHandler: handler}, nil)
	require.NoError(t, err)
	defer func() { _ = session.Close() }()

	answer := meanwhile(
		func() *mcp.CallToolResult { return agent{ClientSession: session, t: t}.call("shop__send_mail", `{}`) },
	)
	card := s.cards(1)[0]
	assert.Regexp(
		t,
		`clerk wants to send mail in shop, for Editor.*app Desk-\w+ over MCP`,
		editor.open(card.path()).text(".card header"),
	)
	s.owner.sign(card)
	assert.Equal(t, "ran {}\n", textOf(answer()))
}

func TestTheTypeScriptClientsConnectByURLAlone(t *testing.T) {
	s := newSite(t)
	script, owner := filepath.Join(peer(t, "."), "..", "app.mjs"), s.visitor("owner")
	for _, revision := range []string{"old", "new"} {
		app := start(t, nil, "node", script, revision, s.url+"/mcp")
		_, err := fmt.Fprintln(app.stdin, owner.consent(app.readLine(t), "use", "agent:clerk"))
		require.NoError(t, err)
		assert.Contains(t, app.readLine(t), "shop__create_refund")
	}
}

func TestAPersonConsentsInABrowserThroughSignIn(t *testing.T) {
	s := newSite(t)
	s.visitor("owner")
	back := httptest.NewServer(
		http.HandlerFunc(
			func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, "Back with ", r.FormValue("state")) },
		),
	)
	defer back.Close()
	wish := s.registerApp("Desk").wish()
	wish.Del("redirect_uri")
	b := newBrowser(t)
	// on loopback, any port will do
	b.open(s.url + "/oauth/authorize?redirect_uri=" + back.URL + "/back&" + wish.Encode())
	b.fill("#email", "owner@example.com")
	b.fill("#password", password)
	b.follow("button.primary")
	b.click(`[value="agent:clerk"]`)
	b.follow("button.primary")
	assert.Equal(t, "Back with a b", b.text("body"))
}

func TestWhatConsentRefuses(t *testing.T) {
	s := newSite(t)
	app, member := s.registerApp("Desk"), s.visitor("member")
	for name, value := range map[string]string{
		"client_id": "made-up", "redirect_uri": "https://example.com/back", "code_challenge_method": "plain", "response_type": "token", "resource": "https://example.com/mcp",
	} {
		wish := app.wish()
		wish.Set(name, value)
		assert.Contains(
			t,
			member.open("/oauth/authorize?"+wish.Encode()).want(http.StatusBadRequest).text("main"),
			"cannot be connected",
			name,
		)
	}
	address := "/oauth/authorize?" + app.wish().Encode()
	assert.Contains(
		t,
		member.open(address).submit(mainForm, "use", "agent:clerk").want(http.StatusForbidden).text("main"),
		"not open to everyone",
	)
	member.open(address).submit(mainForm, "use", "").want(http.StatusBadRequest)
	assert.Equal(t, "access_denied", member.consent(address, "refuse", "yes").Query().Get("error"))
	for _, redirect := range []string{"http://example.com/back", "javascript:alert(1)", "https://example.com/#here", "/back"} {
		assert.Contains(
			t,
			s.clerk.send(http.MethodPost, "/oauth/register", fmt.Sprintf(`{"redirect_uris":[%q]}`, redirect)).body,
			"invalid_redirect_uri",
		)
	}
}

//countersign:race
func TestAnAppsTokensWorkOnceAndOnlyForMCP(t *testing.T) {
	s := newSite(t)
	app, owner := s.registerApp("Desk"), s.visitor("owner")
	code := app.code(owner)
	for _, thief := range []registeredApp{{s, app.id, "guessed"}, {s, s.registerApp("Other").id, app.verifier}} {
		assert.Equal(t, "invalid_grant", thief.trade("authorization_code", "code", code).Error)
	}
	assert.Equal(t, "invalid_grant", app.trade("refresh_token", "refresh_token", code).Error)
	first := app.trade("authorization_code", "code", code)
	assert.Equal(t, "invalid_grant", app.trade("authorization_code", "code", code).Error)
	assert.True(t, s.admits(first.Access))
	assert.False(t, s.admits("csa_"+first.Refresh))
	client{t: t, url: &s.url, key: first.Access}.call("shop.get_order", `{}`).want(t, http.StatusUnauthorized)
	elsewhere := client{t: t, key: first.Access}.at(s.startReplica(0)).send(http.MethodPost, "/mcp", "")
	assert.Contains(
		t,
		elsewhere.header.Get("WWW-Authenticate"),
		"resource_metadata",
		"another public URL is another audience",
	)

	s.pass(61 * time.Minute)
	assert.False(t, s.admits(first.Access))
	second := app.trade("refresh_token", "refresh_token", first.Refresh)
	assert.True(t, s.admits(second.Access))
	s.pass(time.Minute)
	assert.True(
		t,
		s.admits(app.trade("refresh_token", "refresh_token", first.Refresh).Access),
		"another of its processes still has the previous token",
	)
	second = app.trade("refresh_token", "refresh_token", second.Refresh)
	s.pass(time.Minute)
	assert.Equal(t, "invalid_grant", app.trade("refresh_token", "refresh_token", first.Refresh).Error)
	assert.Equal(
		t,
		"invalid_grant",
		app.trade("refresh_token", "refresh_token", second.Refresh).Error,
		"a use after its successor's disconnects the app",
	)
	assert.Contains(t, s.visitor("admin").open("/log?q=stolen").text(".log .what"), "Countersign disconnected the app")
	assert.False(t, s.admits(second.Access))

	asking := "/oauth/authorize?" + app.wish().Encode()
	asBefore := owner.open(asking).Find(`[value^="key:"]`).AttrOr("value", "")
	s.visitor("editor").open(asking).submit(mainForm, "use", asBefore).want(http.StatusForbidden)
	s.apply("rules: [{for: '" + asBefore + "', tool: shop.get_order, effect: deny}]")
	again := app.trade("authorization_code", "code", owner.consent(asking, "use", asBefore).Query().Get("code"))
	assert.Equal(t, "invalid_grant", app.trade("refresh_token", "refresh_token", second.Refresh).Error)
	assert.False(t, s.admits(second.Access), "whoever stole the old tokens stays out")
	assert.Contains(
		t,
		client{t: t, url: &s.url, key: again.Access}.rawMCP("tools/call", `{"name":"shop__get_order"}`).body,
		"Denied (rule)",
	)
	owner.open(owner.open("/keys").Find(`[href^="/key/revoke?name=Desk"]`).AttrOr("href", "")).save()
	assert.Zero(t, owner.open(asking).Find(`[value^="key:"]`).Length(), "what a person has revoked stays revoked")

	third := app.trade("authorization_code", "code", app.code(owner))
	owner.open(owner.open("/keys").Find(`[href^="/key/revoke?name=Desk"]`).AttrOr("href", "")).save()
	assert.False(t, s.admits(third.Access))
	fourth := app.trade("authorization_code", "code", app.code(owner))
	s.stranger().send(http.MethodPost, "/oauth/revoke", url.Values{"token": {fourth.Refresh}}, nil).want(http.StatusOK)
	assert.Equal(t, "invalid_grant", app.trade("refresh_token", "refresh_token", fourth.Refresh).Error)
}

func TestAnAppWhoseIDIsItsURL(t *testing.T) {
	s := newSite(t)
	home := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(
			w,
			`{"client_id":"https://%s/app.json","client_name":"Desk","redirect_uris":[%q]}`,
			r.Host,
			appRedirect,
		)
	}))
	defer home.Close()
	s.Clients.Typed.Transport.(*http.Transport).TLSClientConfig = home.Client().Transport.(*http.Transport).TLSClientConfig
	app, owner := registeredApp{s, home.URL + "/app.json", oauth2.GenerateVerifier()}, s.visitor("owner")
	assert.True(t, s.admits(app.trade("authorization_code", "code", app.code(owner)).Access))
	app.id = home.URL + "/other.json"
	assert.Contains(t, owner.open("/oauth/authorize?"+app.wish().Encode()).text("main"), "not its description")
}

// The upstream is another Countersign, whose side of OAuth the official clients have checked above.
func TestAConnectorSignsInToItsServer(t *testing.T) {
	upstream := newSite(t)
	s := deploy(t)
	s.serve()
	owner, theirs := s.visitor("owner"), upstream.visitor("owner")
	signIn := func(leaving page) page {
		back := theirs.consent(leaving.Find("main a.primary").AttrOr("href", ""), "use", "agent:clerk")
		s.visitor("admin").open(back.RequestURI()).want(http.StatusForbidden)
		return owner.open(back.RequestURI()).want(http.StatusOK)
	}
	form := owner.open("/modules/attach").submit(mainForm, "name", "far", "url", upstream.url+"/mcp")
	assert.Contains(t, form.text(".field-error"), "Sign in to it")
	signIn(form.save("sign_in", "yes")).save().save("money", "no", "strangers", "no")
	assert.Equal(t, "far", string(s.Workspace.Cached().Modules["far"].Name))
	s.apply("modules: [{name: far, tools: [{name: shop__get_order, class: read}]}]")
	s.clerk.call("far.shop__get_order", `{"n":1}`).want(t, http.StatusOK)

	upstream.pass(2 * time.Hour) // it now turns the token down
	for _, replica := range []*server.Server{s.Server, s.startReplica(0)} {
		// which may be what meets the 401
		_ = replica.Connectors.Refresh(t.Context(), s.Workspace.Cached().Workspace, "far")
		s.clerk.at(replica).call("far.shop__get_order", `{"n":2}`).want(t, http.StatusOK)
	}
	theirs.open(theirs.open("/keys").Find(`[href^="/key/revoke?name=Countersign"]`).AttrOr("href", "")).save()
	s.clerk.call("far.shop__get_order", `{}`).want(t, http.StatusBadGateway)
	s.clerk.call("far.shop__get_order", `{}`).
		wantProblem(t, http.StatusBadGateway, "upstream_failed", "sign in to it again")
	signIn(owner.open("/module/settings?name=far").submit(`[action^="/module/sign-in"]`).want(http.StatusOK))
	s.clerk.call("far.shop__get_order", `{"n":3}`).want(t, http.StatusOK)
	assert.Len(t, upstream.shop.calls(), 4)
	assert.NotContains(t, strings.Join(s.logged("log", "true"), ""), "csa_")
}

func TestTypedURLsGoOnlyWhereTheOperatorAllows(t *testing.T) {
	s := newDeployment(t)
	s.configure = func(replica *server.Server) { replica.Clients = outbound.New(nil) }
	s.serve()
	owner, receiver := s.visitor("owner"), webhooktest.NewReceiver(t)
	const advice = "--allow-private loopback"
	s.clerk.call("shop.get_order", `{}`).want(t, http.StatusOK) // its URL is from the file
	owner.open("/module/settings?name=shop").save("keep", "10")
	s.clerk.call("shop.get_order", `{}`).want(t, http.StatusOK)
	assert.Contains(
		t,
		owner.open("/modules/attach").submit(mainForm, "name", "till", "url", s.shop.URL).text(".field-error"),
		advice,
	)
	assert.Contains(
		t,
		owner.open("/models/new").
			save("name", "m", "api", "openai-compatible", "url", receiver.URL, "test", "yes").
			text(alert),
		advice,
	)
	owner.open("/module/settings?name=shop").save("url", s.shop.URL+"/")
	s.clerk.call("shop.get_order", `{}`).wantProblem(t, http.StatusBadGateway, "upstream_failed", advice)
	assert.Contains(
		t,
		owner.open("/webhooks/new").submit(mainForm, "name", "hook", "url", receiver.URL).text(".field-error"),
		advice,
	)
	assert.Contains(
		t,
		owner.open("/modules/attach").submit(mainForm, "name", "me", "url", s.url+"/mcp").text(".field-error"),
		"Countersign's own address",
	)
	_, err := s.Workspace.AddWebhook(
		t.Context(),
		domain.Operator,
		domain.Webhook{Name: "hook", Events: []domain.WebhookEvent{domain.EventAsked}},
		receiver.URL,
	)
	require.NoError(t, err)
	s.clerk.hold("local.shell", `{}`)
	s.untilShown(owner, "/webhook?name=hook", advice)
	assert.Empty(t, receiver.Got)
}
