package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAVerdictIsOnRecordBeforeItsCallRuns(t *testing.T) {
	s := newSite(t)
	answer := meanwhile(func() reply { return s.clerk.call("shop.get_order", `{"act":"hang"}`) })
	<-s.shop.hanging
	assert.Equal(
		t,
		[]string{`allow shop.get_order {"act":"hang"}`},
		s.logged("concat_ws(' ', event, tool, args)", "kind = 'verdict'"),
	)
	s.shop.release <- struct{}{}
	assert.Equal(t, "level", answer().want(t, http.StatusOK).Reason)
}

//countersign:race
func TestCallsMadeTogetherAreEachRecorded(t *testing.T) {
	s := newSite(t)
	s.apply("rules: [{effect: deny, tool: local.fetch, when: [{arg: n, op: gte, value: 32}]}]")
	var calling sync.WaitGroup
	for n := range 64 {
		calling.Go(func() {
			assert.Equal(t, n < 32, s.clerk.call("local.fetch", fmt.Sprintf(`{"n":%d}`, n)).Verdict == "allow")
		})
	}
	calling.Wait()
	assert.Len(t, s.logged("args", "event = 'allow' AND (args::json->>'n')::int < 32"), 32)
	assert.Len(t, s.logged("args", "event = 'deny' AND (args::json->>'n')::int >= 32"), 32)
}

func TestAChangeHoldsFromTheNextCallEvenUnannounced(t *testing.T) {
	s := newSite(t)
	s.clerk.call("shop.get_order", `{}`).want(t, http.StatusOK)
	unannounced := func(statement string) {
		_, err := s.database.SQL(t).ExecContext(t.Context(),
			"BEGIN; SET LOCAL session_replication_role = replica; "+statement+"; UPDATE workspace SET version = version + 1; COMMIT")
		require.NoError(t, err)
	}
	unannounced(`INSERT INTO rules (id, effect, tool) VALUES ('r', 'deny', 'shop.get_order')`)
	s.clerk.call("shop.get_order", `{}`).want(t, http.StatusForbidden)
	unannounced(`UPDATE keys SET revoked = true`)
	s.clerk.call("shop.read_message", `{}`).wantProblem(t, http.StatusUnauthorized, "unauthorized", "revoked")
	assert.Len(t, s.shop.calls(), 1)
}

func TestWithTheDatabaseDownNothingRuns(t *testing.T) {
	s := newSite(t)
	held := s.clerk.hold("shop.send_mail", `{}`)
	bringUp := s.database.TakeDown(t)
	for _, refused := range []reply{
		s.clerk.call("shop.get_order", `{}`), s.clerk.call("local.fetch", `{}`), s.clerk.call("shop.create_refund", `{"amount":1}`),
		s.owner.sign(held), s.clerk.send(http.MethodGet, "/healthz", ""),
	} {
		refused.wantProblem(t, http.StatusServiceUnavailable, "cannot_record", "database")
	}
	assert.Contains(t, s.clerk.rawMCP("tools/call", `{"name":"shop__get_order"}`).body, `"isError":true`)
	assert.Empty(t, s.shop.calls())

	bringUp()
	answer := meanwhile(func() reply { return s.clerk.call("shop.send_mail", `{}`, `"wait":55`) })
	s.owner.sign(held).want(t, http.StatusOK)
	answer().want(t, http.StatusOK)
}

func TestBadInputNamesItsCauseAndChangesNothing(t *testing.T) {
	s := newSite(t)
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	withArgs := func(args string) string { return `{"tool":"shop.create_refund","args":` + args + `}` }
	for _, c := range []struct {
		body   string
		status int
		cause  string
	}{
		{``, 400, "no tool name"},
		{`{"tool":"a.b","arg":{}}`, 400, `no field "arg"`},
		{`{"tool":"a.b","note":"\u0000"}`, 400, "NUL"},
		{`{"tool":"shop.no_such_tool"}`, 400, `no tool named "no_such_tool"`},
		{withArgs(`{"amount":"ten"}`), 400, "/amount"},
		{withArgs(`{}`), 400, "amount"},
		{withArgs(`{"amount":1,"x":{"k":1,"K":2}}`), 400, "case"},
		{withArgs(nested(65)), 400, "64"},
		{withArgs(`{"a":"` + strings.Repeat("x", 1<<20) + `"}`), 413, "1 MiB"},
	} {
		refused := s.clerk.send(http.MethodPost, "/api/v1/calls", c.body)
		assert.Equal(t, c.status, refused.status, "%.80s", c.body)
		assert.Contains(t, refused.Detail, c.cause, "%.80s", c.body)
	}
	assert.Empty(t, s.logged("tool", "kind = 'verdict'"))
	assert.Empty(t, s.owner.list(""))

	s.clerk.call("shop.get_order", nested(64)).want(t, http.StatusOK)
	s.clerk.call("shop.get_order", `{"a":"`+strings.Repeat("x", 1<<20-8)+`"}`).want(t, http.StatusOK)
	s.clerk.hold("shop.send_mail", `{"nul":"\u0000"}`)
}

func TestExplainShowsEveryStepAndChangesNothing(t *testing.T) {
	s := newSite(t)
	explained := s.clerk.send(http.MethodPost, "/api/v1/explain", `{"tool":"shop.create_refund","args":{"amount":1}}`).
		want(t, http.StatusOK)
	assert.Equal(t, []string{"ask", "money", "spend"}, []string{explained.Verdict, explained.Reason, explained.Class})
	assert.Regexp(t, `"step":"reach".*"step":"rule".*"step":"guard"`, explained.body)
	s.clerk.send(http.MethodPost, "/api/v1/explain", `{"tool":"shop.read_message"}`).want(t, http.StatusOK)

	assert.Empty(t, s.logged("tool", "kind = 'verdict'"))
	assert.Empty(t, s.shop.calls())
	s.clerk.call("shop.edit_product", `{}`).want(t, http.StatusOK)
}

func TestTaint(t *testing.T) {
	s := newSite(t)
	var edits int
	tainted := func(key client, run string) bool {
		edits++
		answer := key.call("shop.edit_product", fmt.Sprintf(`{"n":%d}`, edits), fmt.Sprintf(`"run":%q`, run))
		return answer.Reason == "tainted"
	}
	s.clerk.call("shop.read_message", `{}`, `"run":"a"`).want(t, http.StatusOK)
	assert.True(t, tainted(s.clerk, "a"))
	assert.False(t, tainted(s.clerk, "b"))
	assert.True(t, tainted(s.clerk, ""), "a call with no run could be part of a")
	assert.False(t, tainted(s.key("owner", "--agent", "clerk"), "a"), "runs belong to their key")

	s.clerk.call("local.fetch", `{}`).want(t, http.StatusOK)
	assert.True(t, tainted(s.clerk, "b"), "the read with no run could have been part of b")
	for range 2 {
		s.pass(59 * time.Minute)
		assert.True(t, tainted(s.clerk, "b"), "the key has not been idle for an hour")
	}
	s.pass(time.Hour)
	for range 2 {
		assert.False(t, tainted(s.clerk, "b"))
		assert.False(t, tainted(s.clerk, ""))
		assert.True(t, tainted(s.clerk, "a"), "a named run keeps its own")
	}
}

func TestCollectingOutsideContentTaints(t *testing.T) {
	s := newSite(t)
	s.apply("modules: [{name: shop, trusted: false}]")
	for run, collect := range map[string]func(held request){
		"by a repeat": func(request) { s.clerk.call("shop.send_mail", `{}`, `"run":"by a repeat"`).want(t, http.StatusOK) },
		"by its ID":   func(held request) { assert.NotEmpty(t, s.clerk.get(held).Result) },
	} {
		explain := func() string {
			call := fmt.Sprintf(`{"tool":"shop.edit_product","run":%q}`, run)
			return s.clerk.send(http.MethodPost, "/api/v1/explain", call).Reason
		}
		held := s.clerk.hold("shop.send_mail", `{}`, fmt.Sprintf(`"run":%q`, run))
		s.owner.sign(held).want(t, http.StatusOK)
		assert.Empty(t, s.clerk.list("")[0].Outcome.Excerpt)
		assert.Equal(t, "level", explain())
		collect(held)
		assert.Equal(t, "tainted", explain())
	}
}

//countersign:race
func TestAGrantIsUsedOnce(t *testing.T) {
	s := newSite(t)
	const args = `{"command":"make deploy"}`
	held := s.clerk.hold("local.shell", args)
	assert.Equal(t, "signed", s.owner.sign(held).request(t).Status)

	var racing sync.WaitGroup
	statuses := make([]int, 4)
	for i := range statuses {
		racing.Go(func() { statuses[i] = s.clerk.call("local.shell", args).status })
	}
	racing.Wait()
	assert.ElementsMatch(t, []int{200, 202, 202, 202}, statuses)
	assert.Equal(t, "done", s.owner.get(held).Status)

	unused := s.nextRequest()
	s.owner.sign(unused).want(t, http.StatusOK)
	s.pass(24 * time.Hour)
	assert.Equal(t, "expired", s.owner.get(unused).Status)

	denied := s.clerk.hold("local.shell", args)
	s.owner.sign(denied).want(t, http.StatusOK)
	s.apply("rules: [{effect: deny, tool: local.shell}]")
	s.clerk.call("local.shell", args).want(t, http.StatusForbidden)
	assert.Equal(t, "cancelled", s.owner.get(denied).Status)
}

func TestAnIdempotencyKeyGivesTheFirstFinalAnswer(t *testing.T) {
	s := newSite(t)
	retrying := s.clerk.with("Idempotency-Key", "once")
	var racing sync.WaitGroup
	for range 5 {
		racing.Go(func() { assert.Contains(t, retrying.call("shop.edit_product", `{"n":1.10}`).body, `{"n":1.10}`) })
	}
	racing.Wait()
	retrying.call("shop.edit_product", `{"n":2}`).
		wantProblem(t, http.StatusUnprocessableEntity, "idempotency_mismatch", "another body")
	assert.Len(t, s.shop.calls(), 1)
	s.key("owner", "--agent", "clerk").
		with("Idempotency-Key", "once").
		call("shop.edit_product", `{"n":2}`).
		want(t, http.StatusOK)

	asking := s.clerk.with("Idempotency-Key", "held")
	s.owner.sign(asking.hold("shop.send_mail", `{}`)).want(t, http.StatusOK)
	first := asking.call("shop.send_mail", `{}`).want(t, http.StatusOK)
	s.pass(time.Hour)
	assert.Equal(
		t,
		first.body[:len(first.body)-len("}\n")]+`,"replayed":true}`+"\n",
		asking.call("shop.send_mail", `{}`).body,
	)
	assert.Len(t, s.shop.calls(), 3)
}

func TestAKeyMayHaveAThousandWaiting(t *testing.T) {
	s := newSite(t)
	first := s.clerk.hold("shop.send_mail", `{}`)
	_, err := s.database.SQL(t).ExecContext(t.Context(), `
		DO $$ DECLARE kept text := (SELECT string_agg(column_name, ',') FROM information_schema.columns
			WHERE table_name = 'requests' AND is_generated = 'NEVER' AND column_name NOT IN ('id', 'seq', 'fingerprint'));
		BEGIN EXECUTE format('INSERT INTO requests (id, fingerprint, %1$s) SELECT n, n, %1$s FROM requests, generate_series(1, 998) n', kept); END $$`)
	require.NoError(t, err)

	s.clerk.hold("shop.send_mail", `{"n":1000}`)
	s.clerk.call("shop.send_mail", `{"n":1001}`).wantProblem(t, http.StatusTooManyRequests, "too_many_waiting", "1,000")
	assert.Equal(t, first.ID, s.clerk.hold("shop.send_mail", `{}`).ID, "a repeat adds none")
	s.clerk.send(http.MethodPost, "/api/v1/requests/"+first.ID+"/cancel", "").want(t, http.StatusOK)
	s.clerk.hold("shop.send_mail", `{"n":1001}`)
}
