package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lib/pq"
	"github.com/lib/pq/pqerror"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/web/outbound/model/modeltest"
)

// tamper runs SQL as someone who owns the database, and has switched its triggers off.
func (s *site) tamper(statements string) {
	s.t.Helper()
	_, err := s.database.SQL(s.t).
		ExecContext(s.t.Context(), "BEGIN; SET LOCAL session_replication_role = replica; "+statements+"; COMMIT")
	require.NoError(s.t, err)
}

// seal does now what the server does every second.
func (s *site) seal() audit.Checkpoint {
	s.t.Helper()
	checkpoint, err := s.Log(s.Now).Seal(s.t.Context())
	require.NoError(s.t, err)
	_, err = s.DB.Tally(s.t.Context())
	require.NoError(s.t, err)
	return checkpoint
}

func TestVerifyNamesTheFirstEntryThatWasTamperedWith(t *testing.T) {
	s := newDeployment(t)
	s.command("log", "checkpoint").succeeded(t)
	s.apply("agents: [{name: one}, {name: two}]")
	kept := writeFile(t, s.command("log", "checkpoint").succeeded(t).out)
	assert.Regexp(
		t,
		`^ok: \d+ entries under 2 checkpoints\n$`,
		s.command("log", "verify", "--checkpoint", kept).succeeded(t).out,
	)

	s.tamper("CREATE TABLE log_was AS TABLE log; CREATE TABLE checkpoints_were AS TABLE checkpoints")
	const cutOff = "DELETE FROM log WHERE seq > (SELECT after FROM checkpoints WHERE number = 2); DELETE FROM checkpoints WHERE number = 2"
	faults := map[string]string{
		"DELETE FROM log WHERE seq IN (4, 6)":                    "entry 4 was removed",
		"DELETE FROM log WHERE seq = (SELECT max(seq) FROM log)": "was removed",
		"DELETE FROM log WHERE seq IN (4, 5); INSERT INTO log OVERRIDING SYSTEM VALUE SELECT (jsonb_populate_record(w, jsonb_build_object('seq', 9 - seq))).* FROM log_was w WHERE seq IN (4, 5)": "entry 4 was reordered",
		"UPDATE log SET at = at + interval '1 microsecond' WHERE seq = 3":                                          "entry 3 was changed",
		"UPDATE log SET tainted = true WHERE seq = 3":                                                              "entry 3 was changed",
		"UPDATE checkpoints SET at = at - interval '1 year' WHERE number = 2":                                      "checkpoint 2 was changed",
		"DELETE FROM checkpoints WHERE number = 1":                                                                 "checkpoint 1 was removed",
		"INSERT INTO log_start SELECT true, number, through, '', key, signature FROM checkpoints WHERE number = 1": "not by retention",
		cutOff: "the end was cut off",
	}
	for column := range strings.FieldsSeq("kind event person key via address message call agent run tool class reason rule args args_hash before after") {
		faults[fmt.Sprintf("UPDATE log SET %s = 'x' WHERE seq >= 3", column)] = "entry 3 was changed"
	}
	for statements, fault := range faults {
		s.tamper(statements)
		verified := s.command("log", "verify", "--checkpoint", kept)
		assert.Equal(t, 1, verified.exitCode, statements)
		assert.Contains(t, verified.remarks, fault, statements)
		s.tamper(
			"TRUNCATE log, checkpoints, log_start; INSERT INTO log OVERRIDING SYSTEM VALUE TABLE log_was; INSERT INTO checkpoints TABLE checkpoints_were",
		)
	}

	s.tamper(cutOff)
	s.apply("agents: [{name: three}]")
	s.command("log", "checkpoint").succeeded(t)
	assert.Contains(t, s.command("log", "verify", "--checkpoint", kept).remarks, "is not the one that was kept")
	s.flags.Data = t.TempDir()
	assert.Contains(t, s.command("log", "verify").remarks, "another secret key")
	assert.Contains(t, s.command("serve", "--addr", "127.0.0.1:0").remarks, "used with another secret key")
}

func TestArgumentsOfAnyLengthAreSealed(t *testing.T) {
	s := newSite(t)
	lengths := []int{12, 500, 501, 100_000} // short ones are hashed by the server, long ones by PostgreSQL
	for _, length := range lengths {
		s.clerk.call("local.fetch", `{"q":"ë`+strings.Repeat("x", length-len(`{"q":"ë"}`))+`"}`).want(t, http.StatusOK)
	}
	s.seal()
	for _, length := range lengths {
		ofLength := fmt.Sprintf("octet_length(args) = %d", length)
		s.command("log", "verify").succeeded(t)
		s.tamper("UPDATE log SET args = replace(args, 'ë', 'é') WHERE " + ofLength)
		assert.Contains(t, s.command("log", "verify").remarks, "entry "+s.logged("seq", ofLength)[0]+" was changed")
		s.tamper("UPDATE log SET args = replace(args, 'é', 'ë') WHERE " + ofLength)
	}
	s.apply("settings: {keep_arguments: 30d}")
	s.pass(31 * 24 * time.Hour)
	require.NoError(t, s.Log(s.Now).Retain(t.Context()))
	assert.Empty(t, s.logged("seq", "args IS NOT NULL"))
	s.command("log", "verify").succeeded(t)
}

func TestAnEntryThatCommitsLateIsSealedToo(t *testing.T) {
	s := newSite(t)
	slow, err := s.database.SQL(t).BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = slow.ExecContext(
		t.Context(), `INSERT INTO log (at, kind, event, tainted) VALUES (now(), 'change', 'slow', false)`,
	)
	require.NoError(t, err)
	s.clerk.call("local.fetch", `{}`).want(t, http.StatusOK) // which waits for neither it nor the sealer
	impatient, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err = s.Log(s.Now).Seal(impatient)
	require.Error(t, err)
	require.NoError(t, slow.Commit())
	s.seal()
	s.command("log", "verify").succeeded(t)
}

func TestTheLogPageFiltersAndExports(t *testing.T) {
	s := newSite(t)
	for range 205 {
		s.clerk.call("local.fetch", `{"id":9007199254740993}`, `"run":"a"`)
	}
	s.owner.refuse(s.clerk.hold("shop.send_mail", `{"to":"confidential"}`), "No")
	s.apply("agents: [{name: clerk, level: assist}]")
	admin := s.visitor("admin")
	assert.Equal(t, []string{
		"Admin signed in",
		"The operator changed the agent clerk: its level goes from semi to assist",
		"Owner refused shop.send_mail",
		"clerk wanted to call shop.send_mail for Owner",
		"clerk called local.fetch for Owner",
	}, slices.Compact(slices.DeleteFunc(admin.open("/log").all(".log .what"), func(line string) bool { return strings.Contains(line, "password") })))
	assert.Regexp(
		t,
		`The operator.*Before.*"level":"semi".*After.*"level":"assist"`,
		admin.open("/log?kind=change").text(".log li:first-child"),
	)
	assert.Contains(t, admin.open("/log?kind=sign_in").text(".log li:first-child"), "browser 127.0.0.1")
	assert.Len(t, admin.open("/log?tool=LOCAL.fetch").follow("Older entries").all(".log li"), 50)
	assert.Subset(
		t,
		admin.open("/log").all("[name=event] option"),
		admin.open("/log?kind=verdict").all(".log summary > .badge"),
		"each label can be picked",
	)
	for _, line := range slices.Compact(admin.open("/log").all(".log .what")) {
		assert.Contains(
			t,
			admin.open("/log?q="+url.QueryEscape(strings.ToUpper(line))).all(".log .what"),
			line,
			"a line is found by its words",
		)
	}
	assert.Len(t, admin.open("/log?q=goes+assist").all(".log li"), 1)
	admin.open("/log?from=yesterday").want(http.StatusBadRequest)

	lines := strings.Split(strings.TrimSpace(admin.open("/log.jsonl?kind=verdict&event=Allow").body), "\n")
	require.Len(t, lines, 205)
	var last struct{ Args, Person string }
	require.NoError(t, json.Unmarshal([]byte(lines[204]), &last))
	assert.Equal(t, `owner@example.com {"id":9007199254740993}`, last.Person+" "+last.Args)
	s.seal()
	s.command("log", "verify", "--checkpoint", writeFile(t, admin.open("/log/checkpoint").body)).succeeded(t)
	s.apply("people: [{email: admin@example.com, modules: [local]}]")
	assert.NotContains(t, admin.open("/log.jsonl").body+admin.open("/log").body, confidential)
}

func TestRetentionErasesAndRemovesWithoutBreakingTheChain(t *testing.T) {
	h := newHosting(t)
	const args = `{"text":"confidential"}`
	signed := h.clerk.hold("shop.send_mail", args, `"note":"confidential"`)
	h.owner.sign(signed)
	h.until(h.run(modeltest.Calling("shop__get_order "+args)), hosted.Done)
	h.apply("settings: {keep_arguments: 30d, request_ttl: 60d}")
	waiting := h.clerk.hold("shop.send_mail", `{"n":1}`)
	kept, err := json.Marshal(h.seal())
	require.NoError(t, err)
	retain := func(days time.Duration) string {
		h.pass(days * 24 * time.Hour)
		h.clerk.call("local.fetch", `{"n":"recent"}`)
		h.sweep()
		h.seal()
		require.NoError(t, h.Log(h.Now).Retain(t.Context()))
		return h.command("log", "verify", "--checkpoint", writeFile(t, string(kept))).succeeded(t).out
	}
	assert.Contains(t, retain(31), "have had their arguments erased")
	var stored string
	require.NoError(t, h.database.SQL(t).QueryRowContext(t.Context(), `
		SELECT concat((SELECT json_agg(x) FROM log x), (SELECT json_agg(x) FROM requests x), (SELECT json_agg(x) FROM runs x),
			(SELECT json_agg(x) FROM turns x), (SELECT json_agg(x) FROM calls x))`).Scan(&stored))
	assert.NotContains(t, strings.ToLower(stored), confidential)
	assert.Contains(t, stored, "recent")
	assert.Contains(t, h.visitor("owner").open(signed.path()).text(".card"), "have been erased")
	h.owner.sign(waiting).want(t, http.StatusOK)

	h.apply("settings: {keep_log: 40d}")
	assert.Contains(t, retain(10), "retention has removed the entries up to")
	assert.Empty(t, h.logged("seq", "message LIKE 'added person%'"))
	for _, statement := range []string{"DELETE FROM log", "UPDATE log SET args = '{}'", "UPDATE log SET args = NULL", "DELETE FROM checkpoints", "UPDATE requests SET erased = false"} {
		_, err := h.database.SQL(t).ExecContext(t.Context(), statement)
		assert.NotNil(t, pq.As(err, pqerror.CheckViolation, pqerror.RaiseException), "%s: %v", statement, err)
	}
}
