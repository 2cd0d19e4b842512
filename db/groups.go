package db

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

const (
	maxGroupRows  = 512
	maxGroupBytes = 4 << 20
	// A database that hangs must refuse calls as surely as one that is down.
	recordTimeout = 5 * time.Second
)

// recordGroup logs each verdict whose assumptions hold, and each entry that has none. One
// statement is one round trip and one commit, however many callers wait for it.
var recordGroup = `
	WITH given AS (
		SELECT g.*, entry.* FROM json_to_recordset($1)
			AS g(place int, version bigint, fingerprint text, if_untainted boolean, taints boolean, entry json),
			json_populate_record(NULL::log, g.entry) entry
	), checked AS (
		SELECT g.*, version IS NOT NULL AND EXISTS (` + taintsOf("g.key", "coalesce(g.run, '')", "g.at") + `) AS in_tainted_run
		FROM given g
		WHERE version IS NULL
			OR version = (SELECT version FROM workspace) AND (SELECT true FROM requests r WHERE r.fingerprint = g.fingerprint LIMIT 1) IS NULL
	), standing AS (
		SELECT * FROM checked WHERE NOT (if_untainted AND in_tainted_run)
	), active AS (` + noteActivity(`SELECT key, max(at) FROM standing WHERE version IS NOT NULL GROUP BY key ORDER BY key`) + `
	), tainting AS (` + addTaints(`
		SELECT DISTINCT ON (key, run) key, coalesce(run, ''), tool, at FROM standing JOIN active USING (key)
		WHERE taints ORDER BY key, run, at DESC`) + `
	), logged AS (
		INSERT INTO log (` + logColumns + `)
		SELECT at, kind, event, person, key, via, address, message, call, agent, run, tool, class, reason, rule, args,
			tainted OR in_tainted_run, before, after
		FROM standing ORDER BY place
	)
	SELECT place FROM standing`

// groupRow is one entry of a group, with what its verdict assumes.
type groupRow struct {
	Place       int    `json:"place"`
	Version     int64  `json:"version,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	IfUntainted bool   `json:"if_untainted"`
	Taints      bool   `json:"taints"`
	Entry       logRow `json:"entry"`

	done chan recording // nil if nobody waits
}

type recording struct {
	stands bool
	err    error
}

// groupWriter writes whatever has queued up while it was writing the group before.
type groupWriter struct {
	statement        *sqlx.Stmt
	queue            chan groupRow
	closing, stopped chan struct{}
}

func startGroupWriter(ctx context.Context, pool *sqlx.DB) (*groupWriter, error) {
	statement, err := pool.PreparexContext(ctx, recordGroup)
	if err != nil {
		return nil, err
	}
	w := &groupWriter{statement, make(chan groupRow, 8*maxGroupRows), make(chan struct{}), make(chan struct{})}
	go w.run(context.WithoutCancel(ctx))
	return w, nil
}

var errNotRecorded = errors.New("the verdict was not recorded in time")

// Record commits a verdict together with others, unless one of its assumptions is wrong.
func (db *DB) Record(ctx context.Context, verdict gate.Assumed) (bool, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, recordTimeout, errNotRecorded)
	defer cancel()
	row := groupRow{
		Entry: logRowOf(verdict.Entry), Version: verdict.Version, Fingerprint: verdict.Fingerprint,
		IfUntainted: verdict.IfUntainted, Taints: verdict.Taints, done: make(chan recording, 1),
	}
	select {
	case db.groups.queue <- row:
	default:
		return false, gate.ErrOverloaded
	}
	select {
	case recorded := <-row.done:
		return recorded.stands, recorded.err
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
}

// AppendSoon adds an entry to the log with the next group.
func (db *DB) AppendSoon(entry domain.Entry) {
	select {
	case db.groups.queue <- groupRow{Entry: logRowOf(entry)}:
	case <-time.After(recordTimeout):
		slog.Error("cannot log an outcome: the database is not keeping up", "call", entry.Call, "outcome", entry.Event)
	}
}

func (w *groupWriter) run(ctx context.Context) {
	defer close(w.stopped)
	for {
		select {
		case first := <-w.queue:
			w.write(ctx, w.gather(first))
		case <-w.closing:
			for len(w.queue) > 0 {
				w.write(ctx, w.gather(<-w.queue))
			}
			return
		}
	}
}

func (w *groupWriter) gather(first groupRow) []groupRow {
	group, bytes := []groupRow{first}, len(first.Entry.Args)
	for len(w.queue) > 0 && len(group) < maxGroupRows && bytes < maxGroupBytes {
		row := <-w.queue
		row.Place = len(group)
		group, bytes = append(group, row), bytes+len(row.Entry.Args)
	}
	return group
}

func (w *groupWriter) write(ctx context.Context, group []groupRow) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	var standing []int
	list, err := json.Marshal(group)
	if err == nil {
		err = w.statement.SelectContext(ctx, &standing, string(list))
	}
	stands := make([]bool, len(group))
	for _, place := range standing {
		stands[place] = err == nil
	}
	for place, row := range group {
		if row.done != nil {
			row.done <- recording{stands[place], err}
		} else if err != nil {
			slog.ErrorContext(ctx, "cannot log an outcome", "call", row.Entry.Call, "outcome", row.Entry.Event, "error", err)
		}
	}
}

func (w *groupWriter) close() error {
	close(w.closing)
	<-w.stopped
	return w.statement.Close()
}
