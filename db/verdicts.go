package db

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

// The statements that log a group. PostgreSQL sets up every part of a statement each time, needed or not,
// so a group that has nothing to note about its keys goes without those parts.
var (
	recordGroup           = recording("")
	recordGroupAndItsKeys = recording(`
		active AS (` + noteActivity(`SELECT key, max(at) FROM standing WHERE notes_key GROUP BY key ORDER BY key`) + `
		), tainting AS (` + addTaints(`
			SELECT DISTINCT ON (key, run) key, coalesce(run, ''), tool, at FROM standing JOIN active USING (key)
			WHERE taints ORDER BY key, run, at DESC`) + `
		),`)
)

// recording logs each verdict whose assumptions hold, and each entry that has none, and gives their places.
// One statement is one round trip and one commit, however many callers wait for it.
func recording(otherWrites string) string {
	return `
		WITH given AS (` + unpacked(logColumns+", version, fingerprint, if_untainted, taints, notes_key") + `
		), checked AS MATERIALIZED ( -- or the taints would be looked up once for each use of the answer
			SELECT g.*, CASE WHEN version IS NULL OR (SELECT true FROM taints t WHERE t.key = g.key LIMIT 1) IS NULL THEN false
				ELSE EXISTS (` + taintsOf("g.key", "coalesce(g.run, '')", "g.at") + `) END AS in_tainted_run
			FROM given g
			WHERE version IS NULL
				OR version = (SELECT version FROM workspace) AND (SELECT true FROM requests r WHERE r.fingerprint = g.fingerprint LIMIT 1) IS NULL
		), standing AS NOT MATERIALIZED (
			SELECT * FROM checked WHERE NOT (if_untainted AND in_tainted_run)
		), ` + otherWrites + ` logged AS (
			INSERT INTO log (` + logColumns + `)
			SELECT at, kind, event, person, key, via, address, message, call, agent, run, tool, class, reason, rule, args,
				tainted OR in_tainted_run, before, after
			FROM standing ORDER BY place
		)
		SELECT coalesce(array_agg(place), '{}') FROM standing`
}

func groupRowOf(verdict gate.Assumed, notesKey bool) groupRow {
	var version string // none for an entry that assumes nothing
	if verdict.Version != 0 {
		version = strconv.FormatInt(verdict.Version, 10)
	}
	texts := logRow(verdict.Entry, version, verdict.Fingerprint, strconv.FormatBool(verdict.IfUntainted), strconv.FormatBool(verdict.Taints), strconv.FormatBool(notesKey))
	return groupRow{texts: texts, notesKey: notesKey, call: verdict.Entry.Call, event: verdict.Entry.Event, bytes: len(verdict.Entry.Args)}
}

var errNotRecorded = errors.New("the verdict was not recorded in time")

// Record commits a verdict together with others, unless one of its assumptions is wrong.
func (db *DB) Record(ctx context.Context, verdict gate.Assumed) (bool, error) {
	key, at := verdict.Entry.Actor.Key, verdict.Entry.At
	row := groupRowOf(verdict, key != "" && (verdict.Taints || db.activity.isDue(key, at)))
	row.done = make(chan written, 1)
	select {
	case db.groups.queue <- row:
	default:
		return false, gate.ErrOverloaded
	}
	select {
	case written := <-row.done:
		if written.stands && row.notesKey {
			db.activity.noted(key, at)
		}
		return written.stands, written.err
	case <-time.After(recordTimeout):
		return false, errNotRecorded
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// AppendSoon adds an entry to the log with the next group.
func (db *DB) AppendSoon(entry domain.Entry) {
	select {
	case db.groups.queue <- groupRowOf(gate.Assumed{Entry: entry}, false):
	case <-time.After(recordTimeout):
		slog.Error("cannot log an outcome: the database is not keeping up", "call", entry.Call, "outcome", entry.Event)
	}
}

// keyActivity remembers the latest call of each key that this replica has noted in the database.
// An idle hour need not be known to the second, so most of a busy key's calls neither write its row nor wait for it.
type keyActivity struct{ latest sync.Map }

func (a *keyActivity) isDue(key domain.KeyName, at time.Time) bool {
	latest, known := a.latest.Load(key)
	return !known || at.UnixMicro()-latest.(int64) > time.Second.Microseconds()
}

// The time is the wall clock's, as in the database: the monotonic one stops while a machine sleeps.
func (a *keyActivity) noted(key domain.KeyName, at time.Time) { a.latest.Store(key, at.UnixMicro()) }
