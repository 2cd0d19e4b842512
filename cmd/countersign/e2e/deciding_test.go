package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (c client) always(r request, fields ...string) reply {
	c.t.Helper()
	return c.send(
		http.MethodPost,
		"/api/v1/requests/"+r.ID+"/always",
		"{"+strings.Join(append(fields, fmt.Sprintf(`"digest":%q`, r.Digest)), ",")+"}",
	)
}

type batchReport struct {
	Signed, Untouched []string
	Stopped           *struct{ ID, Code string }
}

func (c client) batch(requests ...request) (report batchReport) {
	c.t.Helper()
	var items []string
	for _, r := range requests {
		items = append(items, fmt.Sprintf(`{"id":%q,"digest":%q}`, r.ID, r.Digest))
	}
	answer := c.send(http.MethodPost, "/api/v1/requests/batch", `{"items":[`+strings.Join(items, ",")+"]}").
		want(c.t, http.StatusOK)
	require.NoError(c.t, json.Unmarshal([]byte(answer.body), &report))
	return report
}

func (s *site) rules() (sentences []string) {
	snapshot, err := s.Workspace.Fresh(s.t.Context())
	require.NoError(s.t, err)
	for _, rule := range snapshot.InWinningOrder() {
		sentences = append(sentences, rule.Sentence())
	}
	return sentences
}

func TestAlwaysSignsAndAllowsItsLike(t *testing.T) {
	s := newSite(t)
	admin := s.key("admin", "--decide")
	held := s.clerk.hold("shop.send_mail", `{"to":"a@example.com","store":{"id":7}}`)
	admin.always(held, `"only":["nothing"]`).
		wantProblem(t, http.StatusUnprocessableEntity, "cannot_hold", "no argument")
	admin.always(held, `"expires":"2001-01-01"`).wantProblem(t, http.StatusUnprocessableEntity, "cannot_hold", "passed")
	assert.Empty(t, s.shop.calls(), "an Always that cannot hold signs nothing")

	assert.Equal(
		t,
		"done",
		admin.always(held, `"only":["store.id"],"wider":["to"],"expires":"2099-01-01"`).request(t).Status,
	)
	assert.Equal(
		t,
		[]string{
			`allow shop.send_mail for agent clerk when store.id is 7 and to is in the domain "example.com" until 1 Jan 2099 00:00:00 UTC`,
		},
		s.rules(),
	)
	s.clerk.call("shop.send_mail", `{"to":"b@example.com","store":{"id":7}}`).want(t, http.StatusOK)
	s.clerk.hold("shop.send_mail", `{"to":"b@example.org","store":{"id":7}}`)
	s.clerk.hold("shop.send_mail", `{"to":"b@example.com","store":{"id":8}}`)
}

func TestAlwaysIsOfferedExactlyWhereItsRuleWouldAllowTheCall(t *testing.T) {
	s := newSite(t)
	s.apply(
		`rules: [{effect: ask, for: "agent:clerk", tool: local.shell}, {effect: ask, for: "person:owner@example.com", tool: shop.edit_product}]`,
	)
	both := []string{"Always…", "Always, only when…"}
	owner, admin, editor := s.visitor("owner"), s.visitor("admin"), s.visitor("editor")
	for tool, want := range map[string]struct {
		owner, admin []string
		why          string
	}{
		"shop.send_mail":       {both, both, ""},
		"shop.delete_customer": {both, nil, "Only the owner may allow destructive calls"},
		"local.shell":          {nil, nil, "would still ask"}, // no Always outranks an ask rule
		"shop.edit_product":    {nil, nil, "would still ask"},
		"nowhere.send":         {nil, nil, "would still ask"},
	} {
		path := s.clerk.hold(tool, `{"n":1}`).path()
		assert.ElementsMatch(t, want.owner, owner.open(path).all(".always a"), tool)
		assert.ElementsMatch(t, want.admin, admin.open(path).all(".always a"), tool)
		assert.Contains(t, admin.open(path).text(".terms"), want.why, tool)
		assert.Empty(t, editor.open(path).all(".always a"), tool)
	}
}

func TestAlwaysShowsItsRuleFirstEvenWithoutScript(t *testing.T) {
	s := newSite(t)
	s.clerk.call("shop.read_message", `{}`).want(t, http.StatusOK)
	held := s.clerk.hold("local.shell", `{"command":"git status --short"}`)
	form := s.visitor("admin").open(held.path()).follow("only when")
	assert.Contains(t, form.submit(mainForm).want(http.StatusBadRequest).text(alert), "Tick at least one")

	again := form.submit(mainForm, "wider", "command").want(http.StatusConflict)
	assert.Contains(t, again.text("#proposal"), `command runs only "git status"`)
	assert.Contains(t, again.text("#proposal"), "Tainted runs will still ask")
	assert.Empty(t, s.rules())
	assert.Contains(t, again.save().text(".receipt"), "Signed by Admin")
	assert.Equal(t, []string{`allow local.shell for agent clerk when command runs only "git status"`}, s.rules())
}

func TestNoWayInGivesMoneyAStandingApproval(t *testing.T) {
	s := newSite(t)
	held := s.clerk.hold("shop.create_refund", `{"amount":1}`)
	owner := s.visitor("owner")
	assert.NotContains(t, owner.open(held.path()).text("main"), "Always")

	for way, tried := range map[string]page{
		"card":      owner.post(held.path()+"/always", "digest", held.Digest),
		"tool rule": owner.open("/rules/new").submit(mainForm, "effect", "allow", "about", "tool:shop.create_refund"),
		"class":     owner.open("/rules/new").submit(mainForm, "effect", "allow", "about", "class:spend"),
		"sheet":     owner.open("/module?name=shop").submit(mainForm, "mode shop.create_refund", "allow"),
	} {
		assert.Regexp(t, "(?i)spending always asks", tried.want(http.StatusUnprocessableEntity).text(alert), way)
	}
	s.owner.always(held).wantProblem(t, http.StatusUnprocessableEntity, "cannot_hold", "Spending always asks")
	s.owner.always(held, `"only":["amount"]`).
		wantProblem(t, http.StatusUnprocessableEntity, "cannot_hold", "Spending always asks")
	assert.Contains(
		t,
		s.command("apply", writeFile(t, "rules: [{effect: allow, tool: shop.create_refund}]")).remarks,
		"spending always asks",
	)
	_, err := s.database.SQL(t).
		ExecContext(t.Context(), `INSERT INTO rules (id, effect, tool) VALUES ('x', 'allow', 'shop.create_refund')`)
	require.ErrorContains(t, err, "spending always asks")

	assert.Empty(t, s.rules())
	assert.Empty(t, s.shop.calls())
}

func TestABatchStopsAtTheFirstThatDoesNotSucceed(t *testing.T) {
	s := newSite(t)
	admin := s.key("admin", "--decide")
	var n int
	mail := func(act string) request {
		n++
		return s.clerk.hold("shop.send_mail", fmt.Sprintf(`{"n":%d,"act":%q}`, n, act))
	}
	altered := mail("")
	altered.Digest = "other"
	for code, stopper := range map[string]request{
		"upstream_failed": mail("fail"), "forbidden": s.clerk.hold("shop.create_refund", `{"amount":1}`), "digest_mismatch": altered, "not_found": {ID: "none"},
	} {
		first, last := mail(""), mail("")
		report := admin.batch(first, stopper, last)
		assert.Equal(
			t,
			batchReport{[]string{first.ID}, []string{last.ID}, &struct{ ID, Code string }{stopper.ID, code}},
			report,
		)
		assert.Equal(t, "pending", admin.get(last).Status)
	}
	assert.Len(t, s.shop.calls(), 5)
	tooMany := `{"items":[` + strings.Repeat(`{"id":"a"},`, 100) + `{"id":"a"}]}`
	admin.send(http.MethodPost, "/api/v1/requests/batch", tooMany).
		wantProblem(t, http.StatusRequestEntityTooLarge, "too_large", "100")
}

func TestABatchCountsAgainstTheThirtyAMinute(t *testing.T) {
	s := newSite(t)
	var held []request
	selection := url.Values{}
	for n := range 32 {
		held = append(held, s.clerk.hold("local.shell", fmt.Sprintf(`{"n":%d}`, n)))
		selection.Add("id", held[n].ID)
	}
	s.owner.refuse(held[0], "No").want(t, http.StatusOK)
	confirmation := s.visitor("owner").open("/batches/new?" + selection.Encode())
	assert.Regexp(t, "Left out: 1.*29 decisions left this minute.*may stop after 29", confirmation.text("main"))

	report := s.owner.batch(held[1:]...)
	assert.Len(t, report.Signed, 29)
	assert.Equal(t, "rate_limited", report.Stopped.Code)
	s.pass(time.Minute)
	assert.Nil(t, s.owner.batch(held[30:]...).Stopped)
}

func TestABatchCarriesOnWithItsPageClosed(t *testing.T) {
	s := newSite(t)
	slow, next := s.clerk.hold("shop.send_mail", `{"act":"hang"}`), s.clerk.hold("shop.send_mail", `{}`)
	progress := s.visitor("admin").open("/batches/new?id=" + slow.ID + "&id=" + next.ID).save()
	assert.Contains(t, progress.text("#batch"), "Signed 0 of 2")
	s.visitor("owner").open(progress.path).want(http.StatusNotFound)
	<-s.shop.hanging
	s.shop.release <- struct{}{}
	assert.Equal(t, "done", s.owner.send(http.MethodGet, "/api/v1/requests/"+next.ID+"?wait=55", "").request(t).Status)
}

func TestOnlyCardsThatOneMayDecideHaveACheckbox(t *testing.T) {
	s := newSite(t)
	s.clerk.hold("shop.create_refund", `{"amount":1}`, `"run":"a"`)
	s.clerk.hold("shop.send_mail", `{"n":1}`, `"run":"a"`)
	s.clerk.hold("local.shell", `{}`, `"run":"b"`)
	s.clerk.hold("shop.send_mail", `{"n":2}`, `"run":"a"`)
	s.apply("people: [{email: editor@example.com, modules: [local]}]")
	for person, boxes := range map[string]int{"admin": 4, "editor": 1, "viewer": 0} {
		assert.Len(t, s.visitor(person).open("/approvals").all(".pick"), boxes, person)
	}
	assert.Equal(
		t,
		[]string{"Run a", "n: 1", "n: 2", "Run b", "", "Waiting for someone else’s signature", "Run a", "amount: 1"},
		s.visitor("admin").open("/approvals").all(".run-head p, .lead, #rows-others .divider"),
	)
}
