package db

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lib/pq"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/domain/erasure"
)

// In each statement here, $1 is the pattern.

// anyOf is true of a row in which one of the columns matches.
func anyOf(names ...string) string {
	return "(" + strings.Join(names, "::text ~ $1 OR ") + "::text ~ $1)"
}

// blanked sets those of the columns that match.
func blanked(to string, names ...string) string {
	var sets []string
	for _, name := range names {
		sets = append(sets, fmt.Sprintf("%[1]s = CASE WHEN %[1]s ~ $1 THEN %[2]s ELSE %[1]s END", name, to))
	}
	return strings.Join(sets, ", ")
}

const placeholder = "'" + erasure.Placeholder + "'"

// wordsOfEntry leaves out the erasures' own, which have only hashes.
var wordsOfEntry = `event <> '` + audit.EventErased + `' AND ` + anyOf(
	"message",
	"run",
	"cwd",
	"project",
	"machine",
	"before",
	"after",
)

// mentioned is a table that is erased row by row. With nothing to set, the row goes.
type mentioned struct {
	table, counted, where, set string
}

var otherMentions = []mentioned{
	{table: "tasks", counted: "tasks", where: anyOf("title", "notes", "fields")},
	{table: "memories", counted: "memories", where: anyOf("fact")},
	{table: "notices", counted: "notices", where: anyOf("subject")},
	{table: "deliveries", counted: "deliveries", where: anyOf("body", "trouble")},
	{table: "batches", counted: "batches", where: anyOf("items", "stop_message")},
	{table: "open_questions", counted: "questions", where: anyOf("question")},
	{table: "channel_health", counted: "faults of channels", where: anyOf("trouble"), set: "trouble = " + placeholder},
	{table: "ticks", counted: "faults of schedules", where: anyOf("skipped"), set: "skipped = " + placeholder},
	{table: "runs", counted: "instructions of other runs", where: anyOf("system"), set: "system = '', is_full = true"},
	{table: "run_rules", counted: "rules for one run", where: anyOf("run_rules")},
	{table: "expected_calls", counted: "calls that a hook has announced", where: anyOf("run")},
	{table: "outside_runs", counted: "callers' runs", where: anyOf("run", "first_cwd")},
	{
		table:   "taints",
		counted: "taints",
		where:   anyOf("run", "source"),
		set:     blanked("''", "source") + ", " + blanked("md5(random()::text)", "run"),
	},
}

// Mentions reads every table in full, and locks nothing.
func (db *DB) Mentions(ctx context.Context, pattern erasure.Pattern) (m erasure.Mentions, err error) {
	// An open run is stopped, and so are those that it waits for, or that wait for it.
	err = db.list(ctx, &m.Runs, `
		WITH RECURSIVE mentioning (id) AS (
			SELECT id FROM runs WHERE `+anyOf("title", "why", "answer", "draft", "input")+`
				OR status IN ('running', 'waiting') AND system ~ $1
			UNION SELECT run FROM turns WHERE `+anyOf("said", "raw")+`
			UNION SELECT run FROM calls WHERE `+anyOf("args", "message", "result")+`
			UNION SELECT other.id FROM mentioning JOIN runs own USING (id)
				JOIN runs other ON other.parent = own.id OR other.id = own.parent
				WHERE own.status IN ('running', 'waiting') AND other.status IN ('running', 'waiting')
		) SELECT id FROM mentioning`, pattern)
	if err != nil {
		return m, err
	}
	err = db.list(ctx, &m.Requests, `
		SELECT id FROM requests WHERE `+anyOf(
		"args",
		"note",
		"grounds",
		"parts",
		"demands",
		"run",
		"cwd",
		"project",
		"machine",
		"payee",
		"payee_key",
		"questions",
		"refusal_reason",
		"outcome",
		"result",
		"excerpt",
		"finding",
		"asked_words",
		"outcome_words",
	)+` OR key = '' AND run = ANY($2) AND status IN ('pending', 'signed')
		UNION SELECT request FROM comments WHERE text ~ $1
		UNION SELECT request FROM asked WHERE text ~ $1
		UNION SELECT request FROM marks WHERE likeness ~ $1
		UNION SELECT request FROM facts WHERE `+anyOf("summary", "details", "records")+` ORDER BY 1`, pattern, arrayOf(&m.Runs))
	if err != nil {
		return m, err
	}
	err = errors.Join(
		db.get(
			ctx,
			&m.Waiting,
			`SELECT count(*) FROM requests WHERE id = ANY($1) AND status = 'pending'`,
			arrayOf(&m.Requests),
		),
		db.list(ctx, &m.Entries, `
			SELECT seq FROM log WHERE args ~ $1 OR args IS NOT NULL AND call IN (SELECT unnest($2::text[])) OR `+wordsOfEntry, pattern, arrayOf(&m.Requests)),
	)
	for _, other := range append(slices.Clone(otherMentions), mentioned{table: "retries", counted: "stored answers", where: anyOf("answer")}) {
		count := erasure.Count{Of: other.counted}
		err = errors.Join(
			err,
			db.get(ctx, &count.Rows, `SELECT count(*) FROM `+other.table+` WHERE `+other.where, pattern),
		)
		m.Others = append(m.Others, count)
	}
	return m, err
}

// TablesWith counts the rows of every table that match.
func (db *DB) TablesWith(ctx context.Context, pattern erasure.Pattern) (counts []erasure.Count, err error) {
	all, err := db.textColumns(ctx)
	byTable := map[string][]string{}
	for _, c := range all {
		byTable[c.table] = append(byTable[c.table], pq.QuoteIdentifier(c.name))
	}
	for _, table := range slices.Sorted(maps.Keys(byTable)) {
		count := erasure.Count{Of: table}
		err = errors.Join(
			err,
			db.get(
				ctx,
				&count.Rows,
				`SELECT count(*) FROM `+pq.QuoteIdentifier(table)+` WHERE `+anyOf(byTable[table]...),
				pattern,
			),
		)
		if count.Rows > 0 {
			counts = append(counts, count)
		}
	}
	return counts, err
}

// Erase is the one transaction that the triggers let change the words of the log, and of a request that has ended.
func (db *DB) Erase(ctx context.Context, work func(erasure.Tx) error) error {
	return db.transact(ctx, nil, func(t tx) error {
		if err := t.exec(ctx, `SELECT set_config('countersign.erasing', 'yes', true)`); err != nil {
			return err
		}
		return work(t)
	})
}

// EraseRuns stops those that are open.
func (t tx) EraseRuns(ctx context.Context, ids []domain.RunID, pattern erasure.Pattern, now time.Time) error {
	return t.exec(ctx, `
		WITH calls AS (DELETE FROM calls WHERE run = ANY($2)
		), turns AS (DELETE FROM turns WHERE run = ANY($2)
		), secrets AS (DELETE FROM secrets WHERE holder IN (SELECT 'run:' || unnest($2::text[])))
		UPDATE runs SET title = `+placeholder+`, answer = '', draft = '', input = '', is_full = true,
			`+blanked("''", "system")+`,
			why = CASE WHEN status IN ('running', 'waiting') OR why ~ $1 THEN 'Someone that it mentions was erased from the records.' ELSE why END,
			status = CASE WHEN status IN ('running', 'waiting') THEN 'stopped' ELSE status END,
			lease = '', updated_at = $3
		WHERE id = ANY($2)`, pattern, arrayOf(&ids), now)
}

// EraseRequests leaves those that are open, and gives the rest. What was paid, and who signed it, stays.
func (t tx) EraseRequests(
	ctx context.Context,
	ids []domain.RequestID,
	pattern erasure.Pattern,
) (erased []domain.RequestID, err error) {
	err = t.list(ctx, &erased, `
		WITH ended AS (SELECT id FROM requests WHERE id = ANY($2) AND status NOT IN ('pending', 'signed')
		), secrets AS (DELETE FROM secrets WHERE holder IN (SELECT 'request:' || id FROM ended)
		), `+erasingOfEnded+`,
			result = NULL,
			`+blanked(placeholder, "run", "cwd", "project", "refusal_reason", "outcome", "finding")+`,
			`+blanked("''", "machine", "payee_key", "open_words")+`,
			`+blanked("'[]'", "parts", "demands")+`,
			`+blanked(`(SELECT jsonb_agg(g || '{"message": "`+erasure.Placeholder+`"}')::text FROM jsonb_array_elements(grounds::jsonb) g)`, "grounds")+`
		WHERE id IN (SELECT id FROM ended) RETURNING id`, pattern, arrayOf(&ids))
	return erased, err
}

// EraseTheRest gives the retries that match another answer.
func (t tx) EraseTheRest(
	ctx context.Context,
	pattern erasure.Pattern,
	requests []domain.RequestID,
	answer json.RawMessage,
) error {
	for _, other := range otherMentions {
		statement := `DELETE FROM ` + other.table
		if other.set != "" {
			statement = `UPDATE ` + other.table + ` SET ` + other.set
		}
		if err := t.exec(ctx, statement+` WHERE `+other.where, pattern); err != nil {
			return fmt.Errorf("erase from %s: %w", other.table, err)
		}
	}
	return t.exec(ctx, `
		UPDATE retries SET answer = $3, sealed_answer = ''
		WHERE answer ~ $1 OR answer IS NOT NULL AND request = ANY($2)`, pattern, arrayOf(&requests), string(answer))
}

// EraseEntries takes their arguments, and gives those that match in other words.
func (t tx) EraseEntries(
	ctx context.Context,
	seqs []int64,
	pattern erasure.Pattern,
) (records []audit.Record, err error) {
	if err := t.takeTurn(ctx, "erasing"); err != nil {
		return nil, err
	}
	err = t.exec(
		ctx,
		`UPDATE log SET args = NULL, args_hash = `+hashOfArgs+` WHERE seq = ANY($1) AND args IS NOT NULL`,
		pq.Array(seqs),
	)
	if err != nil {
		return nil, err
	}
	return selectAll(
		ctx,
		t.queries,
		recordColumns("args", "args_hash"),
		`FROM log WHERE seq = ANY($2) AND `+wordsOfEntry+` ORDER BY seq`,
		pattern,
		pq.Array(seqs),
	)
}

// Redact stores an entry's words anew.
func (t tx) Redact(ctx context.Context, r audit.Record) error {
	return t.exec(ctx, `
		UPDATE log SET message = nullif($2, ''), run = nullif($3, ''), cwd = nullif($4, ''), project = nullif($5, ''),
			machine = nullif($6, ''), before = nullif($7, ''), after = nullif($8, '')
		WHERE seq = $1`, r.Seq, r.Message, r.Run, r.Cwd, r.Project, r.ClaimsText(), string(r.Before), string(r.After))
}
