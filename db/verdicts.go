package db

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

var errNotRecorded = errors.New("the verdict was not recorded in time")

// Record commits a verdict together with others, unless one of its assumptions is wrong.
func (db *DB) Record(ctx context.Context, verdict gate.Assumed) (bool, error) {
	key, at := verdict.Entry.Actor.Key, verdict.Entry.At
	row := &groupRow{Assumed: verdict, notesKey: key != "" && (verdict.Taints || db.activity.isDue(key, at)), done: make(chan written, 1)}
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
	case db.groups.queue <- &groupRow{Assumed: gate.Assumed{Entry: entry}}:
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
