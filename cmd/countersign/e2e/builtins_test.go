package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/db/dbtest"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/web/outbound/model/modeltest"
)

func TestTheTaskTools(t *testing.T) {
	h := newHosting(t)
	h.apply("agents: [{name: clerk, level: autonomous}]")
	id := h.run(modeltest.Calling(
		`tasks__add_field {"name":"Budget","type":"number"}`,
		`tasks__create {"title":"One","assignee":"Member@example.com","fields":{"budget":1.10}}`,
		`tasks__create {"title":"Two","fields":{"Budget":"10,5"}}`,
		`tasks__create {"title":"Three","assignee":"helper"}`,
		`tasks__update {"id":1,"done":true,"notes":"Paid"}`,
		`tasks__list {"status":"done"}`,
	), modeltest.Calling(`tasks__delete {"id":1}`))
	card := h.cards(1)[0]
	assert.Equal(t, "destructive", card.Reason)
	h.owner.sign(card)
	results := strings.Split(h.until(id, hosted.Done).Answer, " | ")
	assert.Contains(t, results[2], "write decimals with a point")
	assert.Contains(t, results[3], `may not hand work to "helper"`)
	assert.Contains(
		t,
		results[5],
		`{"id":1,"status":"done","title":"One","notes":"Paid","fields":{"Budget":"1.10"},"person":"member@example.com"`,
	)
	h.visitor("owner").open("/tasks/1").want(http.StatusNotFound)
	h.clerk.call("tasks.burn", `{}`).wantProblem(t, http.StatusBadRequest, "invalid", "has no tool named")
}

func TestMemoryIsKeptPerAgentAndPersonAndCanBeDeleted(t *testing.T) {
	h := newHosting(t)
	recall := func(key client, agent string) string {
		script := h.model.Script(modeltest.Calling(`memory__recall {"query":"TEA"}`))
		return h.until(key.startRun(agent, script), hosted.Done).Answer
	}
	assert.Contains(t, recall(h.plain, "clerk"), "Long-term memory is off")
	h.apply("agents: [{name: clerk, memory: true, skills: []}, {name: helper, memory: true}]")
	h.until(
		h.run(modeltest.Calling(`memory__remember {"fact":"Likes tea"}`, `memory__remember {"fact":"Has a cat"}`)),
		hosted.Done,
	)
	assert.Equal(t, `Results: ["Likes tea"]`, recall(h.plain, "clerk"))
	assert.Equal(t, `Results: []`, recall(h.plain, "helper"))
	assert.Equal(t, `Results: []`, recall(h.key("admin"), "clerk"))
	assert.Equal(t, "unavailable", h.clerk.call("memory.recall", `{}`).Reason)

	h.visitor("admin").post("/memory", "id", "1")
	kept := h.visitor("owner").open("/memory")
	assert.Len(t, kept.all(".item"), 2)
	asked := kept.visitor.open(kept.Find(".item:last-child a.button").AttrOr("href", ""))
	assert.Contains(t, asked.text("main"), "clerk will no longer know this in its later runs: Likes tea")
	assert.Contains(t, asked.submit("main form").text(".list"), "Has a cat")
	assert.Equal(t, `Results: []`, recall(h.plain, "clerk"))
}

func TestADraftWaitsForNothingAndSendsNothing(t *testing.T) {
	h := newHosting(t)
	body := strings.Repeat("word ", 100) + "THE END"
	draft := fmt.Sprintf(`mail__draft {"to":"a@example.com","subject":"Hello","body":%q}`, body)
	id := h.until(h.run(modeltest.Calling(draft)), hosted.Done).ID
	h.pass(10 * 24 * time.Hour)
	h.sweep()
	owner := h.visitor("owner")
	queue := owner.open("/approvals").follow("Draft")
	assert.Empty(t, queue.text("#waiting"))
	assert.Regexp(t, "a@example.com.*Hello.*word …$", queue.text(".mail"))
	assert.Equal(t, body, queue.text(".snippet pre"))
	assert.Contains(t, queue.text(".card-foot"), "Signing runs nothing")
	assert.Len(t, owner.open(id.Path()).all(".card"), 1)
	queue.submit(signForm)
	assert.Contains(t, owner.open(id.Path()).text(".card-foot"), "No mail was sent")
	assert.NotContains(t, h.visitor("viewer").open("/approvals/archive").body, "a@example.com")
}

func TestADefinedToolIsJudgedAsTheOneThatItStandsFor(t *testing.T) {
	h := newHosting(t)
	define := func(name, tool string) string {
		return fmt.Sprintf(`tools__define {"name":%q,"tool":%q,"args":{"id":7}}`, name, tool)
	}
	results := strings.Split(h.until(h.run(modeltest.Calling(
		define(
			"touch", "shop__edit_product",
		),
		define("look", "shop.create_refund"),
		define("touch", "shop__get_order"),
		define("sh", "local.shell"),
	)), hosted.Done).Answer, " | ")
	assert.Contains(t, results[2], "exists already")
	assert.Contains(t, results[3], "no tool named")

	id := h.run(
		modeltest.Calling(`tools__touch {"n":1}`),
		modeltest.Calling(`tools__touch {"n":2}`, `tools__touch {"ID":8}`),
		modeltest.Calling(`tools__look {"amount":5}`),
	)
	for _, want := range []string{`shop.edit_product {"id":7,"n":1} self_written`, `shop.create_refund {"id":7,"amount":5} money`} {
		card := h.cards(1)[0]
		assert.Equal(t, want, fmt.Sprintf("%s %s %s", card.Tool, card.Args, card.Reason))
		h.owner.sign(card).want(t, http.StatusOK)
	}
	h.until(id, hosted.Done)
	assert.Equal(
		t,
		[]string{`edit_product {"id":7,"n":1}`, `edit_product {"id":7,"n":2}`, `create_refund {"id":7,"amount":5}`},
		h.shop.calls(),
	)

	h.apply("agents: [{name: clerk, forbidden: [shop.edit_product]}]")
	assert.Contains(t, h.until(h.run(modeltest.Calling(`tools__touch {}`)), hosted.Done).Answer, "Denied (forbidden)")
	assert.Contains(
		t,
		h.until(h.plain.startRun("helper", h.model.Script(modeltest.Calling(`tools__touch {}`))), hosted.Done).Answer,
		"only for agent clerk",
	)
}

func TestDataQueryIsHeldToReadingByTheDatabase(t *testing.T) {
	s := newSite(t)
	role, theirs := "reader_"+secret.NewToken(), dbtest.New(t)
	_, err := theirs.SQL(t).ExecContext(t.Context(), `
		DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO PUBLIC;
		CREATE TABLE orders AS SELECT n::bigint + 9007199254740992 AS id, 1.10 AS price FROM generate_series(1, 300) n;
		CREATE SEQUENCE numbers;
		CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING 1';
		CREATE ROLE `+role+` LOGIN;
		GRANT ALL ON orders, numbers TO `+role)
	require.NoError(t, err)
	asReader := func(address string) string {
		return regexp.MustCompile(`user=\w+`).ReplaceAllString(address, "user="+role)
	}
	query := func(sql string) string {
		return string(s.clerk.call("data.query", fmt.Sprintf(`{"sql":%q}`, sql)).Result)
	}
	assert.Equal(t, "unavailable", s.clerk.call("data.query", `{"sql":"SELECT 1"}`).Reason)

	form := s.visitor("owner").open("/module/database")
	assert.Contains(
		t,
		form.submit(mainForm, "secret", asReader(s.database.URL)).text(".field-error"),
		"Countersign's own",
	)
	assert.Contains(t, form.submit(mainForm, "secret", theirs.URL).text(".field-error"), "can do more than read")
	assert.NotContains(t, form.save("secret", asReader(theirs.URL)).body, role)

	assert.Contains(t, query("SELECT * FROM orders ORDER BY id LIMIT 1;"), `[[\"9007199254740993\",\"1.10\"]]`)
	all := query("SELECT * FROM orders")
	assert.Contains(t, all, `more_rows\":true`)
	assert.Equal(t, 200, strings.Count(all, "1.10"))
	for _, sql := range []string{
		"DELETE FROM orders", "SELECT wipe()", "SELECT nextval('numbers')", "SELECT 1; COMMIT; DELETE FROM orders", "SELECT * FROM orders FOR UPDATE",
		"WITH gone AS (DELETE FROM orders RETURNING 1) SELECT * FROM gone", "SELECT set_config('transaction_read_only', 'off', true), wipe()",
	} {
		assert.Contains(t, query(sql), `"isError":true`, sql)
	}
	assert.Contains(t, query("SELECT count(*) FROM orders"), "300")
	assert.Equal(t, "tainted", s.clerk.hold("shop.edit_product", `{}`).Reason)

	s.apply("modules: [{name: data, timeout: 1s}]")
	assert.Contains(t, query("SELECT pg_sleep(600)"), `"isError":true`)
	s.apply(fmt.Sprintf("modules: [{name: data, timeout: 20s, database: %q}]", asReader(s.database.URL)))
	assert.Contains(t, query("SELECT 1"), "Countersign's own")
}

func TestAModuleOfOnesOwnTakesABuiltInOnesPlace(t *testing.T) {
	s := newSite(t)
	s.apply(
		"modules: [{name: mail, tools: [{name: send, class: external}]}, {name: tasks, tools: [{name: delete, enabled: false}]}]",
	)
	s.clerk.hold("mail.send", `{}`)
	assert.Equal(t, "unavailable", s.clerk.call("tasks.delete", `{"id":1}`).Reason)
	s.clerk.call("tasks.list", `{}`).want(t, http.StatusOK)

	s.command("apply", "--prune", writeFile(t, "agents: [{name: clerk}]")).succeeded(t)
	s.clerk.call("mail.draft", `{}`).want(t, http.StatusForbidden)
	s.apply("modules: [{name: mail, state: enabled}]")
	assert.Contains(t, string(s.clerk.call("mail.draft", `{"to":"a","subject":"b","body":"c"}`).Result), "is filed")
	assert.Contains(t, s.Workspace.Cached().Agents, domain.Assistant)
}
