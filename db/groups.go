package db

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"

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

// groupRow is one entry of a group, with what its verdict assumes.
type groupRow struct {
	gate.Assumed
	notesKey bool         // its key's activity is to be written too
	done     chan written // nil if nobody waits
}

// assumes is false for an outcome, which is logged whatever has changed.
func (r *groupRow) assumes() bool { return r.Version != 0 }

type written struct {
	stands bool
	err    error
}

// groupWriter writes whatever has queued up while it was writing the group before.
type groupWriter struct {
	checker  *assumptionChecker
	queue    chan *groupRow
	closing  chan struct{}
	writing  sync.WaitGroup
	lastTook atomic.Int64 // the latest write's duration

	gathering   sync.Mutex // two writers that gathered at once would halve each other's groups
	lingerUntil time.Time
}

func startGroupWriter(ctx context.Context, pool *sqlx.DB) (_ *groupWriter, err error) {
	w := &groupWriter{queue: make(chan *groupRow, 8*maxGroupRows), closing: make(chan struct{})}
	if w.checker, err = newAssumptionChecker(ctx, pool); err != nil {
		return nil, err
	}
	for range groupWriters {
		w.writing.Go(func() { w.run(context.WithoutCancel(ctx)) })
	}
	return w, nil
}

func (w *groupWriter) run(ctx context.Context) {
	for group := w.gather(); len(group) > 0; group = w.gather() {
		started := time.Now()
		w.write(ctx, group)
		w.lastTook.Store(int64(time.Since(started)))
	}
}

// gather waits for the next group, which is empty once the writer is closing and nothing is left.
func (w *groupWriter) gather() (group []*groupRow) {
	w.gathering.Lock()
	defer w.gathering.Unlock()
	group = make([]*groupRow, 0, min(fullEnough+len(w.queue), maxGroupRows))
	var bytes int
	var lingered <-chan time.Time
	for waiting := true; (waiting || len(w.queue) > 0) && len(group) < maxGroupRows && bytes < maxGroupBytes; {
		select {
		case row := <-w.queue:
			group, bytes = append(group, row), bytes+len(row.Entry.Args)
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

func (w *groupWriter) write(ctx context.Context, group []*groupRow) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	stands, err := w.checker.log(ctx, group)
	for place, row := range group {
		if row.done != nil {
			row.done <- written{stands[place], err}
		} else if err != nil {
			slog.ErrorContext(ctx, "cannot log an outcome", "call", row.Entry.Call, "outcome", row.Entry.Event, "error", err)
		}
	}
}

func (w *groupWriter) close() error {
	close(w.closing)
	w.writing.Wait()
	return w.checker.close()
}
