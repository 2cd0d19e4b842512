package web

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/db"
	"github.com/countersign/countersign/db/dbtest"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/domain/workspace/file"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/handlers/problem"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(dbtest.Main(m))
}

func newKey(t *testing.T) secret.Key {
	t.Helper()
	key, err := secret.ParseKey(secret.GenerateKey())
	require.NoError(t, err)
	return key
}

// site is the real router on a real database, in front of pages that a test writes itself.
// Its errors come as problems, which are easier to read than pages.
type site struct {
	*router
	echo     *echo.Echo
	database dbtest.Database
	store    *db.DB
}

func newSite(t *testing.T) site {
	t.Helper()
	s := site{echo: echo.New(), database: dbtest.New(t)}
	s.store = s.database.Open(t)
	key := newKey(t)
	service, err := workspace.New(t.Context(), s.store, key)
	require.NoError(t, err)
	people, err := file.Read("people.yaml", strings.NewReader(
		"people: [{email: owner@example.com, role: owner}, {email: member@example.com, role: member}]",
	))
	require.NoError(t, err)
	_, err = people.Apply(t.Context(), service, file.ApplyOptions{})
	require.NoError(t, err)
	accounts := account.New(s.store, service, time.Now)
	s.router = &router{
		Config: Config{
			Site:        &page.Site{Accounts: accounts},
			Workspace:   service,
			Submissions: s.store,
			Secrets:     key,
			PublicURL:   publicURL,
		},
		cookies: newCookieStore(key, publicURL, accounts),
	}
	s.echo.HTTPErrorHandler = func(err error, c echo.Context) { assert.NoError(t, problem.Write(c, err)) }
	s.echo.GET("/keep", s.anyone(func(v page.Visit) error {
		if err := v.Jar.Keep(account.SessionToken(v.QueryParam("session"))); err != nil {
			return err
		}
		return v.String(http.StatusOK, v.Jar.CSRF())
	}))
	return s
}

// browser is a cookie, and the token that its pages carry.
type browser struct{ cookie, csrf string }

// as gives the browser once it has signed in, or with no name once it has signed out.
func (s site) as(t *testing.T, b browser, name string) browser {
	t.Helper()
	var token string
	if name != "" {
		token = secret.NewToken()
		require.NoError(t, s.store.StartSession(t.Context(), account.Session{
			Hash:      secret.Hash(token),
			Person:    domain.Email(name + "@example.com"),
			StartedAt: time.Now(),
			ExpiresAt: time.Now().Add(time.Hour),
		}, domain.Entry{At: time.Now(), Kind: domain.EntrySignIn, Event: "signed_in"}))
	}
	answer := answerTo(requestFor(t, http.MethodGet, "/keep?session="+token, "Cookie", b.cookie), s.echo)
	require.Equal(t, http.StatusOK, answer.Code, answer.Body.String())
	return browser{cookieOf(t, answer), answer.Body.String()}
}

func cookieOf(t *testing.T, answer *httptest.ResponseRecorder) string {
	t.Helper()
	set := answer.Header().Values("Set-Cookie")
	require.NotEmpty(t, set)
	cookie, _, _ := strings.Cut(set[len(set)-1], ";")
	return cookie
}

func (b browser) form(ctx context.Context, path, fields string) *http.Request {
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, path, strings.NewReader("csrf="+b.csrf+"&"+fields))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Cookie", b.cookie)
	return request
}

func done(v page.Visit) error { return v.String(http.StatusOK, "done") }

func TestAFormNeedsItsBrowsersTokenASessionAndTheRight(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.echo.POST("/sign-in", s.anyone(done))
	s.echo.POST("/look", s.signedIn(domain.RightToLook, done))
	s.echo.POST("/rules", s.signedIn(domain.RightToRules, done))
	stranger := s.as(t, browser{}, "")
	owner := s.as(t, stranger, "owner")
	again := s.as(t, owner, "owner")
	member := s.as(t, owner, "member")
	signedOut := s.as(t, owner, "")
	const stale, signIn = "out of date", "Sign in to go on"
	for name, row := range map[string]struct{ cookie, token, path, want string }{
		"a stranger signs in":            {stranger.cookie, stranger.csrf, "/sign-in", "done"},
		"no cookie and no token":         {"", "", "/sign-in", stale},
		"a stranger does nothing else":   {stranger.cookie, stranger.csrf, "/look", signIn},
		"a cookie that cannot be read":   {"countersign=x", owner.csrf, "/look", signIn},
		"with the right":                 {owner.cookie, owner.csrf, "/rules", "done"},
		"without the right":              {member.cookie, member.csrf, "/rules", "may make rules"},
		"no token":                       {owner.cookie, "", "/look", stale},
		"another person's token":         {member.cookie, owner.csrf, "/look", stale},
		"a tab from an earlier sign-in":  {again.cookie, owner.csrf, "/look", "done"},
		"a tab that waited to sign in":   {owner.cookie, stranger.csrf, "/sign-in", "done"},
		"that tab's token anywhere else": {owner.cookie, stranger.csrf, "/look", stale},
		"a token after signing out":      {signedOut.cookie, owner.csrf, "/sign-in", stale},
	} {
		answer := answerTo(browser{row.cookie, row.token}.form(t.Context(), row.path, ""), s.echo)
		assert.Contains(t, answer.Body.String(), row.want, name)
	}
	inAddress := browser{cookie: owner.cookie}.form(t.Context(), "/look?csrf="+owner.csrf, "")
	assert.Contains(t, answerTo(inAddress, s.echo).Body.String(), stale, "a token in the address")
}

func TestHowLargeAFormMayBeDependsOnWhoSendsIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.echo.POST("/form", s.anyone(done))
	s.echo.POST("/module", s.anyone(done))
	for name, row := range map[string]struct {
		person, path string
		size         int
		chunked      bool
		want         string
	}{
		"a stranger's largest":       {"", "/form", 32 << 10, false, "done"},
		"a stranger's larger":        {"", "/form", 32<<10 + 1, false, "Sign in to go on"},
		"a stranger's, in chunks":    {"", "/form", 32<<10 + 1, true, "limit of 32 KiB"},
		"a member's largest":         {"member", "/form", 1 << 20, true, "done"},
		"a member's sheet":           {"member", "/module", 1<<20 + 1, false, "limit of 1 MiB"},
		"an owner's other form":      {"owner", "/form", 1<<20 + 1, true, "limit of 1 MiB"},
		"an owner's largest sheet":   {"owner", "/module", 16 << 20, false, "done"},
		"an owner's too large sheet": {"owner", "/module", 16<<20 + 1, false, "limit of 16 MiB"},
	} {
		b := s.as(t, browser{}, row.person)
		request := b.form(t.Context(), row.path, strings.Repeat("x", row.size-len("csrf=&"+b.csrf)))
		if row.chunked {
			request.ContentLength = -1
		}
		assert.Contains(t, answerTo(request, s.echo).Body.String(), row.want, name)
	}
}

func TestTheCookieIsKeptFromScriptsAndFromPlainHTTP(t *testing.T) {
	t.Parallel()
	for scheme, secure := range map[string]bool{"https": true, "http": false} {
		store := newCookieStore(newKey(t), &url.URL{Scheme: scheme}, nil)
		answer := httptest.NewRecorder()
		require.NoError(t, store.read(echo.New().NewContext(requestFor(t, http.MethodGet, "/"), answer)).Keep(""))
		cookie, err := http.ParseSetCookie(answer.Header().Get("Set-Cookie"))
		require.NoError(t, err)
		assert.Equal(t, secure, cookie.Secure, scheme)
		assert.True(t, cookie.HttpOnly)
		assert.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
		assert.Equal(t, account.SessionLifetime, time.Duration(cookie.MaxAge)*time.Second)
	}
}

func TestABrowserAtTheLoopbackAddressIsSentToWherePasskeysWork(t *testing.T) {
	t.Parallel()
	const address, name = "http://127.0.0.1:8080", "http://localhost:8080"
	for title, row := range map[string]struct{ public, passkeys, method, mode, at, want string }{
		"opening a page":        {address, name, "GET", "navigate", address, name + "/rules?q=a"},
		"there already":         {address, name, "GET", "navigate", name, ""},
		"sending a form":        {address, name, "POST", "navigate", address, ""},
		"a script's request":    {address, name, "GET", "cors", address, ""},
		"published by name":     {name, name, "GET", "navigate", name, ""},
		"passkeys work nowhere": {"http://192.0.2.1", "", "GET", "navigate", "http://192.0.2.1", ""},
	} {
		public, err := url.Parse(row.public)
		require.NoError(t, err)
		r := &router{Config: Config{PublicURL: public, Site: &page.Site{PasskeyOrigin: row.passkeys}}}
		request := requestFor(t, row.method, row.at+"/rules?q=a", "Sec-Fetch-Mode", row.mode)
		assert.Equal(t, row.want, r.homeOf(request), title)
	}
}
