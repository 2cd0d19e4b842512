package db

import (
	"context"
	"database/sql/driver"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// PostgreSQL ends the session of a leader that has said nothing for this long, and with it the lock.
	silentLeader = 15 * time.Second
	// By its own clock, a leader has stopped well before that.
	leaseLasts = 10 * time.Second
)

// Lead runs work on one replica at a time, until ctx ends. The lock goes with its connection, so another replica takes
// over within a second of a crash, and within 20 of a freeze or a partition.
// The work's context ends before that can happen.
func (db *DB) Lead(ctx context.Context, work func(context.Context)) {
	for {
		if err := db.tryToLead(ctx, work); err != nil {
			slog.DebugContext(ctx, "not leading", "error", err)
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return
		}
	}
}

const leaderLock = `hashtextextended('countersign leader', 0)`

// One statement takes the lock and sets the time-out, so that no silence can come between them.
var takeTheLead = fmt.Sprintf(`
	SELECT CASE WHEN pg_try_advisory_lock(`+leaderLock+`)
	THEN set_config('idle_session_timeout', '%d', false) <> '' ELSE false END`,
	silentLeader.Milliseconds())

func (db *DB) tryToLead(ctx context.Context, work func(context.Context)) error {
	conn, err := db.pool.Connx(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }() // it has been discarded already, if it held the lock
	var leading bool
	asked := time.Now()
	if err := conn.GetContext(ctx, &leading, takeTheLead); err != nil || !leading {
		return err
	}
	defer func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }() // which ends its session

	var working sync.WaitGroup
	defer working.Wait()
	term := newLease(ctx, asked)
	defer term.end()
	working.Go(func() { work(term) })
	for err == nil {
		term.renew(asked)
		select {
		case <-time.After(time.Second):
		case <-term.Done():
		}
		asked = time.Now()
		_, err = conn.ExecContext(term, `SELECT 1`)
	}
	return err
}

// lease is a context that looks at the clock whenever it is asked.
// In a process that wakes from a freeze, a timer would come too late.
type lease struct {
	context.Context
	end   context.CancelFunc
	timer *time.Timer
	until atomic.Int64 // by the wall clock: the monotonic one stops while a machine sleeps
}

func newLease(ctx context.Context, from time.Time) *lease {
	l := new(lease)
	l.Context, l.end = context.WithCancel(ctx)
	l.timer = time.AfterFunc(leaseLasts, l.end)
	l.renew(from)
	return l
}

func (l *lease) renew(from time.Time) {
	l.until.Store(from.Add(leaseLasts).UnixNano())
	l.timer.Reset(leaseLasts - time.Since(from))
}

func (l *lease) Err() error {
	if time.Now().UnixNano() > l.until.Load() {
		l.end()
	}
	return l.Context.Err()
}

func (l *lease) Done() <-chan struct{} {
	_ = l.Err() // which ends it, if its time is up
	return l.Context.Done()
}
