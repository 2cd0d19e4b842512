package db

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

const (
	// While one group waits for the disk, the callers of the other are being answered.
	groupWriters  = 2
	maxGroupRows  = 512
	maxGroupBytes = 4 << 20
	// A commit costs as much as fifteen rows, so a group that is not this full may linger for company.
	fullEnough = 24
	// Small groups then take a third of the time at most. A lone caller, with its last call's outcome, never waits.
	lingerPerWrite, longestLinger, loneCallersRows = 3, 10 * time.Millisecond, 2
	// A database that hangs must refuse calls as surely as one that is down.
	recordTimeout = 5 * time.Second
)

// recordGroup logs each verdict whose assumptions hold, and each entry that has none. One
// statement is one round trip and one commit, however many callers wait for it.
var recordGroup = `
	WITH given AS (` + unpacked(logColumns+", version, fingerprint, if_untainted, taints") + `
	), checked AS (
		SELECT g.*, CASE WHEN version IS NULL OR (SELECT true FROM taints t WHERE t.key = g.key LIMIT 1) IS NULL THEN false
			ELSE EXISTS (` + taintsOf("g.key", "coalesce(g.run, '')", "g.at") + `) END AS in_tainted_run
		FROM given g
		WHERE version IS NULL
			OR version = (SELECT version FROM workspace) AND (SELECT true FROM requests r WHERE r.fingerprint = g.fingerprint LIMIT 1) IS NULL
	), standing AS (
		SELECT * FROM checked WHERE NOT (if_untainted AND in_tainted_run)
	), active AS (` + noteActivity(`
		SELECT key, max(at) FROM standing s WHERE version IS NOT NULL GROUP BY key
		-- An idle hour need not be known to the second, so most groups lock no key.
		HAVING bool_or(taints) OR max(at) - interval '1 second' > coalesce((SELECT last_call_at FROM key_activity k WHERE k.key = s.key), '-infinity')
		ORDER BY key`) + `
	), tainting AS (` + addTaints(`
		SELECT DISTINCT ON (key, run) key, coalesce(run, ''), tool, at FROM standing JOIN active USING (key)
		WHERE taints ORDER BY key, run, at DESC`) + `
	), logged AS (
		INSERT INTO log (` + logColumns + `)
		SELECT at, kind, event, person, key, via, address, message, call, agent, run, tool, class, reason, rule, args,
			tainted OR in_tainted_run, before, after
		FROM standing ORDER BY place
	)
	SELECT coalesce(array_agg(place), '{}') FROM standing`

// groupRow is one entry of a group, with what its verdict assumes.
type groupRow struct {
	texts []string
	done  chan recording // nil if nobody waits
	call  domain.RequestID
	event string
	bytes int // of its arguments
}

func groupRowOf(verdict gate.Assumed) groupRow {
	var version string // none for an entry that assumes nothing
	if verdict.Version != 0 {
		version = strconv.FormatInt(verdict.Version, 10)
	}
	assumed := []string{version, verdict.Fingerprint, strconv.FormatBool(verdict.IfUntainted), strconv.FormatBool(verdict.Taints)}
	return groupRow{texts: slices.Concat(logRow(verdict.Entry), assumed), call: verdict.Entry.Call, event: verdict.Entry.Event, bytes: len(verdict.Entry.Args)}
}

type recording struct {
	stands bool
	err    error
}

// groupWriter writes whatever has queued up while it was writing the group before.
type groupWriter struct {
	statement *sqlx.Stmt
	queue     chan groupRow
	closing   chan struct{}
	writing   sync.WaitGroup
	lastTook  atomic.Int64 // the latest write's duration

	gathering   sync.Mutex // two writers that gathered at once would halve each other's groups
	lingerUntil time.Time
}

func startGroupWriter(ctx context.Context, pool *sqlx.DB) (*groupWriter, error) {
	statement, err := pool.PreparexContext(ctx, recordGroup)
	if err != nil {
		return nil, err
	}
	w := &groupWriter{statement: statement, queue: make(chan groupRow, 8*maxGroupRows), closing: make(chan struct{})}
	for range groupWriters {
		w.writing.Go(func() { w.run(context.WithoutCancel(ctx)) })
	}
	return w, nil
}

var errNotRecorded = errors.New("the verdict was not recorded in time")

// Record commits a verdict together with others, unless one of its assumptions is wrong.
func (db *DB) Record(ctx context.Context, verdict gate.Assumed) (bool, error) {
	row := groupRowOf(verdict)
	row.done = make(chan recording, 1)
	select {
	case db.groups.queue <- row:
	default:
		return false, gate.ErrOverloaded
	}
	select {
	case recorded := <-row.done:
		return recorded.stands, recorded.err
	case <-time.After(recordTimeout):
		return false, errNotRecorded
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// AppendSoon adds an entry to the log with the next group.
func (db *DB) AppendSoon(entry domain.Entry) {
	select {
	case db.groups.queue <- groupRowOf(gate.Assumed{Entry: entry}):
	case <-time.After(recordTimeout):
		slog.Error("cannot log an outcome: the database is not keeping up", "call", entry.Call, "outcome", entry.Event)
	}
}

func (w *groupWriter) run(ctx context.Context) {
	for group := w.gather(); len(group) > 0; group = w.gather() {
		started := time.Now()
		w.write(ctx, group)
		w.lastTook.Store(int64(time.Since(started)))
	}
}

// gather waits for the next group, which is empty once the writer is closing and nothing is left.
func (w *groupWriter) gather() (group []groupRow) {
	w.gathering.Lock()
	defer w.gathering.Unlock()
	var bytes int
	var lingered <-chan time.Time
	for waiting := true; (waiting || len(w.queue) > 0) && len(group) < maxGroupRows && bytes < maxGroupBytes; {
		select {
		case row := <-w.queue:
			group, bytes = append(group, row), bytes+row.bytes
			waiting = waiting && len(group) < fullEnough && time.Now().Before(w.lingerUntil)
			if len(group) == 1 {
				lingered = time.After(time.Until(w.lingerUntil))
			}
		case <-lingered:
			waiting = false
		case <-w.closing:
			waiting = false
		}
	}
	if len(group) > loneCallersRows {
		w.lingerUntil = time.Now().Add(min(lingerPerWrite*time.Duration(w.lastTook.Load()), longestLinger))
	}
	return group
}

func (w *groupWriter) write(ctx context.Context, group []groupRow) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	rows := make([][]string, len(group))
	for i, row := range group {
		rows[i] = row.texts
	}
	var standing pq.Int64Array
	err := w.statement.GetContext(ctx, &standing, packed(rows)...)
	stands := make([]bool, len(group))
	for _, place := range standing {
		stands[place-1] = err == nil
	}
	for place, row := range group {
		if row.done != nil {
			row.done <- recording{stands[place], err}
		} else if err != nil {
			slog.ErrorContext(ctx, "cannot log an outcome", "call", row.call, "outcome", row.event, "error", err)
		}
	}
}

func (w *groupWriter) close() error {
	close(w.closing)
	w.writing.Wait()
	return w.statement.Close()
}
