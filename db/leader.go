package db

import (
	"context"
	"database/sql/driver"
	"log/slog"
	"sync"
	"time"
)

// Lead runs work on one replica at a time, until ctx ends. The lock goes with its connection, so another
// replica takes over within a second of a crash. The work's context ends if the connection does.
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

func (db *DB) tryToLead(ctx context.Context, work func(context.Context)) error {
	conn, err := db.pool.Connx(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }() // it has been discarded already, if it held the lock
	var leading bool
	if err := conn.GetContext(ctx, &leading, `SELECT pg_try_advisory_lock(hashtextextended('countersign leader', 0))`); err != nil || !leading {
		return err
	}
	defer func() { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }() // which ends its session

	var working sync.WaitGroup
	defer working.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	working.Go(func() { work(ctx) })
	for err == nil {
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
		limited, cancel := context.WithTimeout(ctx, recordTimeout)
		_, err = conn.ExecContext(limited, `SELECT 1`)
		cancel()
	}
	return err
}
