package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
)

// behindOAuth stands in for an authorisation server like GitHub's: no client can register itself,
// and it wants the secret.
// Each access token is its person's name, and has run out by the time that it is used.
func (s *shop) behindOAuth(t *testing.T) {
	s.behind(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/.well-known/oauth-protected-resource":
			_, _ = fmt.Fprintf(w, `{"resource":%q,"authorization_servers":["%[1]s/"]}`, s.URL)
		case "/.well-known/oauth-authorization-server":
			_, _ = fmt.Fprintf(
				w,
				`{"issuer":%q,"authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token","code_challenge_methods_supported":["S256"]}`,
				s.URL,
			)
		case "/token":
			assert.Equal(t, s.URL, r.FormValue("resource"), r.FormValue("grant_type"))
			person, challenge, isCode := strings.Cut(r.FormValue("code")+r.FormValue("refresh_token"), " ")
			if r.FormValue("client_id") != "ours" || r.FormValue("client_secret") != "sesame" ||
				isCode && challenge != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
				http.Error(w, `{"error":"invalid_client"}`, http.StatusUnauthorized)
				return
			}
			_, _ = fmt.Fprintf(
				w,
				`{"access_token":"%s-by-%s","refresh_token":%[1]q,"token_type":"bearer","expires_in":1}`,
				person,
				r.FormValue("grant_type"),
			)
		default:
			if !strings.Contains(r.Header.Get("Authorization"), "-by-") {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		}
	})
}

func TestPeopleSignInThroughAClientThatWasRegisteredBeforehand(t *testing.T) {
	s, far := newSite(t), newShop(t)
	far.behindOAuth(t)
	comeBack := func(leaving page, as string) string {
		to, err := url.Parse(leaving.Find("main a.primary").AttrOr("href", ""))
		require.NoError(t, err)
		assert.Equal(t, "repo read:user", to.Query().Get("scope"), leaving.text("main"))
		return "/module/signed-in?" + url.Values{
			"code":  {as + " " + to.Query().Get("code_challenge")},
			"state": to.Query()["state"],
		}.Encode()
	}
	owner, member := s.visitor("owner"), s.visitor("member")
	form := owner.open("/modules/attach").submit(mainForm, "name", "far", "url", far.URL, "sign_in", "yes")
	assert.Contains(
		t,
		form.text(".field-error"),
		"Register an OAuth app there with the redirect URL "+s.url+"/module/signed-in",
	)
	leaving := form.save("client_id", "ours", "client_secret", "sesame", "scopes", "repo, read:user", "sign_in", "yes")
	owner.open(comeBack(leaving, "owner")).want(http.StatusOK).save().save("money", "no", "strangers", "no")
	owner.open("/module/settings?name=far").save("credentials", "yes")

	back := comeBack(member.open("/account/connectors").submit("#sign-in-far form"), "member")
	s.visitor("editor").open(back).want(http.StatusForbidden)
	assert.Equal(t, "Signed in", member.open(back).text("#sign-in-far .badge"))
	assert.Contains(
		t,
		string(s.key("member").call("far.get_order", `{"act":"tell of its headers"}`).want(t, http.StatusOK).Result),
		"Bearer member-by-refresh_token",
	)
	assert.Equal(
		t,
		"not_signed_in",
		s.key("owner").call("far.get_order", `{}`).Reason,
		"the connector's own sign-in only lists its tools",
	)
	assert.NotContains(t, strings.Join(s.logged("log", "true"), "")+s.command("export").out, "sesame")
}
