package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/static"
)

// Who may use a route, after the table of roles: each is the least role that may.
const (
	anybody   domain.Role = ""
	viewers               = domain.RoleViewer
	members               = domain.RoleMember
	editors               = domain.RoleEditor
	admins                = domain.RoleAdmin
	onlyOwner             = domain.RoleOwner
	// Auditors have what admins may only read, and beyond that are viewers.
	readers         domain.Role = "admins and auditors"
	argumentReaders             = domain.RoleAuditor
	recordReaders   domain.Role = "editors and auditors"
)

// route is a row of the table. In its query, {key} is a key of the visitor's own.
type route struct {
	methods, path, query string
	least                domain.Role
}

var pageRoutes = []route{
	{"GET", "/healthz", "", anybody},
	{"GET", "/readyz", "", anybody},
	{"GET", static.Prefix() + "*", "", anybody},
	{"GET POST", "/sign-in", "", anybody},
	{"GET POST", "/welcome/:token", "", anybody},
	{"GET POST", "/sign-in/reset", "", anybody},
	{"GET", "/sign-in/sso", "", anybody},
	{"GET", "/sign-in/sso/callback", "", anybody},
	{"GET", "/service-worker.js", "", anybody},
	{"GET POST PUT PATCH DELETE", "/scim/v2/*", "", anybody}, // with its own token

	{"GET", "/api/v1/openapi.json", "", anybody},
	{"GET", "/.well-known/oauth-protected-resource", "", anybody},
	{"GET", "/.well-known/oauth-protected-resource/mcp", "", anybody},
	{"GET", "/.well-known/oauth-protected-resource/mcp/", "", anybody},
	{"GET", "/.well-known/oauth-authorization-server", "", anybody},
	{"POST", "/oauth/register", "", anybody},
	{"POST", "/oauth/token", "", anybody},
	{"POST", "/oauth/revoke", "", anybody},

	{"GET POST", "/oauth/authorize", "{wish}", viewers},
	{"GET", "/notifications", "", viewers},
	{"POST", "/notifications/read", "", viewers},
	{"POST", "/notifications/link", "", viewers},
	{"GET POST", "/notifications/channels", "", viewers},
	{"POST", "/notifications/device", "", viewers},
	{"POST", "/notifications/remove", "", viewers},
	{"POST", "/notifications/test", "", viewers},
	{"GET", "/settings/notifications", "", admins},
	{"GET POST", "/settings/telegram", "", admins},
	{"GET POST", "/settings/slack", "", admins},
	{"GET POST", "/settings/mail", "", onlyOwner},
	{"POST", "/settings/retry", "name=mail", admins},
	{"GET", "/settings/sign-in", "", admins},
	{"POST", "/settings/sign-in", "", onlyOwner},
	{"POST", "/settings/scim", "", onlyOwner},
	{"POST", "/person/forget", "name=member@example.com", admins},
	{"GET POST", "/webhooks/new", "", admins},
	{"GET POST", "/webhooks/callbacks", "", admins},
	{"GET", "/webhook", "name={agent}", admins},
	{"POST", "/webhook/retry", "name={agent}", admins},
	{"GET POST", "/webhook/remove", "name={agent}", admins},
	{"POST", "/module/sign-in", "name=shop", onlyOwner},
	{"GET", "/module/signed-in", "", onlyOwner},
	{"GET", "/connect", "client=gemini&name={agent}&hash=" + strings.Repeat("a", 64), viewers},
	{"POST", "/connect", "", viewers},
	{"GET", "/keys/claude-code", "", viewers},
	{"POST", "/keys/claude-code", "", viewers},

	{"POST", "/account/passkeys", "", viewers},
	{"GET POST", "/account/passkeys/remove", "", viewers},
	{"GET", "/requests/:id/receipt", "", viewers},
	{"GET", "/rules/suggestions", "", admins},
	{"GET POST", "/rules/suggestion", "", admins},
	{"GET", "/log", "", readers},
	{"GET", "/log.jsonl", "", readers},
	{"GET", "/log/checkpoint", "", readers},

	{"GET", "/", "", viewers},
	{"POST", "/", "", members},
	{"GET", "/live", "", viewers},
	{"GET", "/live/updates", "place=queue&shown={signed}.0", viewers},
	{"GET POST", "/account", "", viewers},
	{"GET POST", "/account/connectors", "", viewers},

	{"GET", "/approvals", "", viewers},
	{"GET", "/approvals/archive", "", viewers},
	{"GET", "/approvals/archive.csv", "", viewers},
	{"GET", "/requests/:id", "", viewers},
	{"GET", "/requests/:id/next", "", viewers},
	{"GET", "/requests/:id/arguments.json", "", argumentReaders},
	{"GET", "/timeline", "key={agent}&run={run}", viewers}, // it is not found for those who may not read it
	{"POST", "/requests/:id/sign", "", members},
	{"POST", "/requests/:id/refuse", "", members},
	{"POST", "/requests/:id/finding", "", members},
	{"GET POST", "/requests/:id/always", "when=yes", admins},
	{"GET", "/batches/new", "id={id}&to=refuse", members},
	{"POST", "/batches", "", members},
	{"GET", "/batches/:id", "", viewers}, // each their own

	{"GET", "/rules", "", readers},
	{"GET POST", "/rules/new", "", admins},
	{"GET POST", "/rules/try", "", admins},
	{"GET POST", "/call-caps/new", "", admins},
	{"GET", "/call-cap", "name=2{agent}", readers},
	{"POST", "/call-cap", "name=2{agent}", admins},
	{"GET POST", "/call-cap/remove", "name=2{agent}", admins},
	{"GET", "/rule", "id={rule}", readers},
	{"POST", "/rule", "id={rule}", admins},
	{"GET POST", "/rule/remove", "id={rule}", admins},

	{"GET", "/money", "", readers},
	{"GET", "/money.csv", "", readers},
	{"GET", "/money/limits", "", readers},
	{"GET POST", "/money/signers/new", "", onlyOwner},
	{"GET POST", "/money/signer", "name=group:{agent}", onlyOwner},
	{"GET POST", "/money/signer/remove", "name=group:{agent}", onlyOwner},
	{"GET POST", "/caps/new", "", onlyOwner},
	{"GET POST", "/cap", "name={agent}", onlyOwner},
	{"GET POST", "/cap/remove", "name={agent}", onlyOwner},
	{"GET POST", "/tool/money", "name=local.pay", onlyOwner},
	{"GET", "/log/evidence", "from=2020-01-01&to=2099-01-01", readers},
	{"GET", "/groups", "", readers},
	{"GET POST", "/groups/new", "", admins},
	{"GET", "/group", "name={agent}", readers},
	{"POST", "/group", "name=spare", admins},
	{"GET POST", "/group/remove", "name=spare", admins},
	{"GET POST", "/person/away", "name={self}", members},
	{"POST", "/person/vouch", "name=member@example.com", onlyOwner},
	{"POST", "/requests/:id/comments", "", members},
	{"POST", "/requests/:id/facts", "", viewers},
	{"POST", "/requests/:id/secrets", "", members},
	{"POST", "/requests/:id/answer", "", members},

	{"GET", "/agents", "", viewers},
	{"GET", "/agent", "name={agent}", viewers},
	{"GET", "/agent/skills", "name={agent}", viewers},
	{"GET", "/agent/tools", "name={agent}", viewers},
	{"GET", "/agent/record", "name={agent}", recordReaders},
	{"GET", "/agent/watch", "name={agent}", recordReaders},
	{"POST", "/agent/watch", "name={agent}", editors},
	{"POST", "/agent/watch/marks", "name={agent}", editors},
	{"POST", "/agent/level", "name={agent}", editors},
	{"GET POST", "/agent/pause", "name=idle", editors},
	{"GET POST", "/requests/:id/take-back", "", editors},
	{"GET POST", "/agents/new", "", editors},
	{"POST", "/agent", "name={agent}", editors},
	{"POST", "/agent/skills", "name={agent}", editors},
	{"GET POST", "/agent/remove", "name={agent}", editors},
	{"GET", "/skills", "", viewers},
	{"GET", "/skill", "name={skill}", viewers},
	{"GET POST", "/skills/new", "name={agent}", editors},
	{"POST", "/skill", "name={skill}", editors},
	{"GET POST", "/skill/remove", "name={skill}", editors},

	{"GET", "/agent/work", "name={agent}", viewers},
	{"GET", "/schedule", "name={schedule}", viewers},
	{"GET POST", "/schedules/new", "name={agent}", editors},
	{"POST", "/schedule", "name={schedule}", editors},
	{"GET POST", "/schedule/remove", "name={schedule}", editors},
	{"GET", "/pipelines", "", viewers},
	{"GET", "/pipeline", "name={agent}", viewers},
	{"POST", "/pipeline", "name={agent}", members},
	{"GET POST", "/pipelines/new", "", editors},
	{"GET POST", "/pipeline/edit", "name={agent}", editors},
	{"GET POST", "/pipeline/remove", "name={agent}", editors},

	{"GET POST", "/chat", "", viewers},
	{"GET POST", "/runs/:id", "", viewers}, // each their own
	{"POST", "/runs/:id/stop", "", viewers},
	{"POST", "/runs/:id/retry", "", viewers},
	{"GET POST", "/runs/:id/remove", "", viewers},
	{"GET POST", "/memory", "", viewers},
	{"GET POST", "/memory/remove", "", viewers},
	{"GET", "/tasks", "", viewers},
	{"GET", "/tasks/:id", "", viewers},
	{"GET POST", "/tasks/new", "", members},
	{"POST", "/tasks/:id", "", members},
	{"POST", "/tasks/:id/retry", "", members},
	{"GET POST", "/tasks/:id/remove", "", members},
	{"GET POST", "/tasks/fields", "", editors},
	{"GET POST", "/tasks/fields/remove", "name={agent}", editors},

	{"GET", "/models", "", admins},
	{"GET POST", "/models/new", "", admins},
	{"GET POST", "/model", "name=stand-in", admins},
	{"GET POST", "/model/remove", "name=stand-in", admins},

	{"GET POST", "/module/database", "", onlyOwner},
	{"GET", "/modules", "", onlyOwner},
	{"GET POST", "/modules/new", "", onlyOwner},
	{"GET POST", "/modules/attach", "", onlyOwner},
	{"GET POST", "/modules/attach/openapi", "", onlyOwner},
	{"GET POST", "/module/operations", "name=shop", onlyOwner},
	{"GET POST", "/module", "name=shop", onlyOwner},
	{"GET POST", "/module/settings", "name=shop", onlyOwner},
	{"GET", "/module/log", "name=shop", onlyOwner},
	{"POST", "/module/check", "name=shop", onlyOwner},
	{"GET POST", "/module/remove", "name=shop", onlyOwner},
	{"GET POST", "/tools/place", "", onlyOwner},
	{"POST", "/module/catalogue", "name=shop", onlyOwner},
	{"POST", "/tool/accept", "name=shop.get_order", onlyOwner},
	{"GET POST", "/tool/takes", "name=local.shell", onlyOwner},
	{"GET POST", "/tool/cards", "name=shop.create_refund", onlyOwner},
	{"POST", "/person/passkey", "name=member@example.com", onlyOwner},
	{"GET POST", "/tool/remove", "name=local.shell", onlyOwner},

	{"GET", "/people", "", readers},
	{"GET POST", "/people/new", "", admins},
	{"GET", "/person", "name=member@example.com", readers},
	{"POST", "/person", "name=member@example.com", admins},
	{"POST", "/person/link", "name=member@example.com", admins},
	{"GET POST", "/settings", "", admins},
	{"POST", "/settings/stop", "", admins},
	{"GET POST", "/settings/remove", "name=slack", admins},

	{"GET POST", "/erase", "", onlyOwner},
	{"GET", "/keys", "", viewers},
	{"GET POST", "/keys/new", "", viewers},
	{"POST", "/key/remove-rule", "name=gone", viewers},
	{"POST", "/key/clear-taint", "name={key}", viewers},
	{"GET POST", "/key/revoke", "name={key}", viewers},
	{"POST", "/sign-out", "", viewers},
}

// keyRoute says the least role whose key of each kind may use it.
type keyRoute struct {
	methods, path     string
	calling, deciding domain.Role
}

const noKey domain.Role = "none"

var keyRoutes = []keyRoute{
	{"POST", "/api/v1/calls", viewers, noKey},
	{"POST", "/api/v1/explain", viewers, noKey},
	{"POST", "/api/v1/survey", viewers, noKey},
	{"POST", "/api/v1/events", viewers, noKey},
	{"GET", "/api/v1/key", viewers, viewers},
	{"GET", "/api/v1/log", noKey, noKey},
	{"POST", "/api/v1/apply", noKey, noKey},
	{"GET POST DELETE", "/mcp", viewers, noKey},
	{"GET POST DELETE", "/mcp/", viewers, noKey},
	{"POST", "/api/v1/runs", viewers, noKey},
	{"GET", "/api/v1/runs/:id", viewers, noKey},
	{"GET", "/api/v1/requests", viewers, viewers},
	{"GET", "/api/v1/requests/:id", viewers, viewers},
	{"POST", "/api/v1/requests/:id/sign", noKey, members},
	{"POST", "/api/v1/requests/:id/refuse", noKey, members},
	{"POST", "/api/v1/requests/:id/finding", noKey, members},
	{"POST", "/api/v1/requests/:id/comments", noKey, members},
	{"POST", "/api/v1/requests/:id/answer", noKey, members},
	{"GET", "/api/v1/money", noKey, readers},
	{"POST", "/api/v1/requests/batch", noKey, members},
	{"POST", "/api/v1/requests/:id/always", noKey, admins},
	{"POST", "/api/v1/requests/:id/cancel", viewers, noKey},
}

const (
	// hostile would run, or close the element that it stands in, if it were ever taken for markup.
	hostile = `"'></textarea></select></title><img src=x onerror=alert(1)><x-evil>`
	// confidential is in every part of a request that a viewer may not see.
	confidential = "confidential"
)

func TestEveryRouteWithEveryRole(t *testing.T) {
	f := furnish(newSite(t))
	var served, listed []string
	for _, r := range f.Routes.Routes() {
		served = append(served, r.Method+" "+r.Path)
	}
	list := func(methods, path string) {
		for method := range strings.FieldsSeq(methods) {
			listed = append(listed, method+" "+path)
		}
	}
	for _, r := range pageRoutes {
		list(r.methods, r.path)
	}
	for _, r := range keyRoutes {
		list(r.methods, r.path)
	}
	require.ElementsMatch(t, served, listed, "every route needs a row that says who may use it")

	f.walkPagesAsNobody()
	f.visitor("owner").post("/keys/claude-code").want(http.StatusOK) // the others may once the owner has
	for _, role := range domain.Roles() {
		f.walkPages(role)
		f.walkWithKeys(role)
	}
	for flag, own := range map[string]string{"--log": "/api/v1/log", "--apply": "/api/v1/apply"} {
		key := f.key("owner", flag)
		for _, r := range keyRoutes {
			status := key.send(strings.Fields(r.methods)[0], f.names.Replace(r.path), "{}").status
			assert.Equal(t, r.path != own, status == http.StatusForbidden, "%s: %s", flag, r.path)
		}
	}
	assert.Len(t, f.shop.calls(), 2, "an empty form signs nothing")
}

// knock sends an empty form, follows no redirect, and reads no further than a stream's first event.
func (v visitor) knock(method, path, csrf string) (status int, location, body string) {
	request, err := http.NewRequestWithContext(v.t.Context(), method, *v.url+path, strings.NewReader("csrf="+csrf))
	require.NoError(v.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	once := http.Client{
		Jar:           v.http.Jar,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := once.Do(request)
	require.NoError(v.t, err)
	defer func() { _ = response.Body.Close() }()
	var answer io.Reader = response.Body
	if response.Header.Get("Content-Type") == "text/event-stream" {
		answer = io.LimitReader(answer, 27)
	}
	text, err := io.ReadAll(answer)
	require.NoError(v.t, err)
	return response.StatusCode, response.Header.Get("Location"), string(text)
}

func (f furnished) walkPagesAsNobody() {
	v := f.stranger()
	_, form := v.open("/sign-in").form("form")
	for _, r := range pageRoutes {
		for method := range strings.FieldsSeq(r.methods) {
			if status, location, _ := v.knock(method, f.address(r, ""), form.Get("csrf")); r.least == anybody {
				assert.NotEqual(f.t, http.StatusForbidden, status, "%s %s", method, r.path)
			} else {
				assert.Regexp(f.t, "^/sign-in", location, "%s %s", method, r.path)
			}
		}
	}
	for _, r := range keyRoutes {
		for method := range strings.FieldsSeq(r.methods) {
			assert.Equal(
				f.t,
				http.StatusUnauthorized,
				client{t: f.t, url: &f.url}.send(method, f.names.Replace(r.path), "").status,
				"%s %s",
				method,
				r.path,
			)
		}
	}
}

func (f furnished) walkPages(role domain.Role) {
	v, ownKey := f.visitor(string(role)), f.key(string(role)).name
	_, form := v.open("/account").form("form")
	for _, r := range pageRoutes {
		for method := range strings.FieldsSeq(r.methods) {
			if r.least != anybody && method+r.path == "POST/" { // an empty title would get no verdict
				f.judge(role, r.least, "quick add", v.post("/", "title", "A task").status, "")
			} else if r.least != anybody {
				status, _, body := v.knock(
					method,
					strings.Replace(f.address(r, ownKey), "name=owner@", "name="+string(role)+"@", 1),
					form.Get("csrf"),
				)
				f.judge(role, r.least, method+" "+r.path, status, body)
			}
		}
	}
}

func (f furnished) walkWithKeys(role domain.Role) {
	calling, deciding := f.key(string(role), "--agent", "clerk"), f.key(string(role), "--decide")
	own := calling.hold("nowhere.get_thing", `{}`) // even a viewer's agent asks before a tool that is in no module
	for _, r := range keyRoutes {
		for method := range strings.FieldsSeq(r.methods) {
			body := "{}"
			switch {
			case strings.HasSuffix(r.path, "/always"): // who may add a rule is looked at after the digest
				body = fmt.Sprintf(`{"digest":%q,"only":["none"]}`, f.pending.Digest)
			case strings.HasSuffix(r.path, "/events"):
				body = `{"event":"ended","run":"a"}`
			case r.calling != noKey && r.deciding == noKey && !strings.Contains(r.path, "/runs"):
				body = `{"tool":"local.fetch"}`
			}
			answer := deciding.send(method, f.names.Replace(r.path), body)
			f.judge(role, r.deciding, "deciding key: "+method+" "+r.path, answer.status, answer.body)
			caller := calling
			if strings.Contains(r.path, "/runs") {
				caller = f.key(string(role))
			}
			answer = caller.send(method, strings.Replace(r.path, ":id", own.ID, 1), body)
			f.judge(role, r.calling, "calling key: "+method+" "+r.path, answer.status, answer.body)
		}
	}
}

func (f furnished) judge(role, least domain.Role, route string, status int, body string) {
	besideAuditors, audits := map[domain.Role]domain.Role{readers: admins, recordReaders: editors}[least]
	if role.AtLeast(least) || audits && (role.AtLeast(besideAuditors) || role == domain.RoleAuditor) {
		assert.NotContains(f.t, []int{401, 403, 500, 503}, status, "%s: %s", role, route)
	} else {
		assert.Equal(f.t, http.StatusForbidden, status, "%s: %s", role, route)
	}
	if role == domain.RoleViewer {
		assert.NotContains(f.t, body, confidential, route)
	}
}

func TestASearchFindsOnlyWhatItsReaderCouldRead(t *testing.T) {
	f := furnish(newSite(t))
	f.apply("people: [{email: editor@example.com, modules: [local]}]")
	for person, found := range map[string]int{"admin": 2, "member": 2, "editor": 0, "viewer": 0} {
		v := f.visitor(person)
		assert.Len(t, v.open("/approvals/archive?q=CONFID").all(".entry"), found, person)
		assert.Len(t, v.open("/approvals?q=CONFID").all(".waiting"), found, person)
		assert.Len(t, readCSV(t, v.open("/approvals/archive.csv?q=CONFID")), 1+found, person)
		assert.Len(t, v.open("/approvals?q=send_mail").all(".waiting"), 1, person)
	}
}

func TestWhatOnlyTheOwnerDoes(t *testing.T) {
	s := newSite(t)
	s.clerk.call("shop.get_order", `{}`)
	admin := s.visitor("admin")
	for what, tried := range map[string]page{
		"make an owner":           admin.open("/people/new").submit(mainForm, "email", "new@example.com", "role", "owner"),
		"become one":              admin.open("/person?name=admin@example.com").submit(mainForm, "role", "owner"),
		"demote one":              admin.open("/person?name=owner@example.com").submit(mainForm, "role", "member"),
		"link for an owner":       admin.post("/person/link?name=owner@example.com"),
		"revoke an owner's key":   admin.post("/key/revoke?name=" + s.clerk.name),
		"clear another's taint":   admin.post("/key/clear-taint?name=" + s.clerk.name),
		"open money":              admin.open("/settings").submit(mainForm, "editors_sign_money", "yes"),
		"allow deleting":          admin.open("/rules/new").submit(mainForm, "effect", "allow", "about", "class:destructive"),
		"allow a deleting tool":   admin.open("/rules/new").submit(mainForm, "effect", "allow", "about", "tool:shop.delete_customer", "for", "agent:clerk"),
		"set a line of the sheet": admin.open("/rules/new").submit(mainForm, "effect", "allow", "about", "tool:shop.send_mail"),
		"a key for money":         admin.open("/keys/new").submit(mainForm, "name", "mine", "use", "decide_money"),
	} {
		assert.Equal(t, http.StatusForbidden, tried.status, what)
	}
	assert.Empty(t, s.logged("message", "kind = 'change' AND via = 'browser'"))
	lastOwner := s.visitor("owner").
		open("/person?name=owner@example.com").
		submit(mainForm, "role", "admin").
		want(http.StatusBadRequest)
	assert.Equal(t, "The last owner must stay an active owner.", lastOwner.text(alert))
}
