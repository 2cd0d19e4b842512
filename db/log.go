package db

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"github.com/countersign/countersign/domain"
)

const logColumns = `at, kind, event, person, key, via, address, message, call, agent, run, tool, class, reason, rule, args, tainted, before, after`

// logRow is an entry on its way to PostgreSQL, as a text for each of logColumns.
func logRow(e domain.Entry) []string {
	return []string{
		e.At.Format(time.RFC3339Nano), string(e.Kind), e.Event, string(e.Actor.Person), string(e.Actor.Key), string(e.Actor.Via), e.Actor.Address,
		domain.Storable(e.Message), string(e.Call), string(e.Agent), e.Run, string(e.Tool), string(e.Class), string(e.Reason), string(e.Rule),
		string(e.Args), strconv.FormatBool(e.Tainted), string(e.Before), string(e.After),
	}
}

// Rows travel as one array for each column, however many there are. PostgreSQL reads that in a third of the time that JSON takes.
func arraysOf(rows [][]string) []any {
	arrays := make([]any, len(rows[0]))
	for column := range arrays {
		array := make(pq.StringArray, len(rows))
		for i, row := range rows {
			array[i] = row[column]
		}
		arrays[column] = array
	}
	return arrays
}

// fromArrays selects the rows of arraysOf, each with its place, counted from 1. An empty text becomes NULL where the log allows that.
func fromArrays(columns string) string {
	types := map[string]string{"at": "timestamptz", "version": "bigint", "tainted": "boolean", "if_untainted": "boolean", "taints": "boolean"}
	var values, arrays []string
	for i, name := range strings.Split(columns, ", ") {
		value := fmt.Sprintf("nullif(%[1]s, '')::%s AS %[1]s", name, cmp.Or(types[name], "text"))
		if name == "event" {
			value = name
		}
		values = append(values, value)
		// A planner that could see an array's length would plan anew for each.
		arrays = append(arrays, fmt.Sprintf("(SELECT $%d::text[])", i+1))
	}
	return fmt.Sprintf(`SELECT place, %s FROM unnest(%s) WITH ORDINALITY AS given (%s, place)`, strings.Join(values, ", "), strings.Join(arrays, ", "), columns)
}

// Append adds an entry to the log.
func (q queries) Append(ctx context.Context, entry domain.Entry) error {
	return q.appendAll(ctx, []domain.Entry{entry})
}

func (q queries) appendAll(ctx context.Context, entries []domain.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	rows := make([][]string, len(entries))
	for i, entry := range entries {
		rows[i] = logRow(entry)
	}
	return q.exec(ctx, appendEntries, arraysOf(rows)...)
}

var appendEntries = `INSERT INTO log (` + logColumns + `) SELECT ` + logColumns + ` FROM (` + fromArrays(logColumns) + `) given ORDER BY place`

// LockDecisions makes a person's decisions take turns, and gives the times of the latest, newest first.
func (t tx) LockDecisions(ctx context.Context, person domain.Email, limit int) (times []time.Time, err error) {
	if err := t.takeTurn(ctx, "decisions of "+string(person)); err != nil {
		return nil, err
	}
	err = sqlx.SelectContext(ctx, t, &times, `SELECT at FROM log WHERE kind = 'decision' AND person = $1 ORDER BY at DESC LIMIT $2`, person, limit)
	return times, err
}

// CountDecisions counts a person's decisions after a time.
func (db *DB) CountDecisions(ctx context.Context, person domain.Email, after time.Time) (count int, err error) {
	err = sqlx.GetContext(ctx, db, &count, `SELECT count(*) FROM log WHERE kind = 'decision' AND person = $1 AND at > $2`, person, after)
	return count, err
}
