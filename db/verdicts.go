package db

import (
	"context"
	"sync"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

// Record commits a verdict together with others, unless one of its assumptions is wrong.
func (db *DB) Record(ctx context.Context, verdict gate.Assumed) (stands bool, err error) {
	key := verdict.Entry.Actor.Key
	at := verdict.Entry.At
	row := &groupRow{Assumed: verdict, notesKey: key != "" && (verdict.Taints || db.activity.isDue(key, at))}
	group, place, err := db.groups.join(row)
	if err != nil {
		return false, err
	}
	stands, err = group.await(ctx, place)
	if stands && row.notesKey {
		db.activity.noted(key, at)
	}
	return stands, err
}

// AppendSoon adds an entry to the log with the next group.
func (db *DB) AppendSoon(entry domain.Entry) { db.groups.addOutcome(entry) }

// keyActivity remembers the latest call of each key that this replica has noted in the database.
// An idle hour need not be known to the second, so most of a busy key's calls neither write its row nor wait for it.
type keyActivity struct{ latest sync.Map }

func (a *keyActivity) isDue(key domain.KeyName, at time.Time) bool {
	latest, known := a.latest.Load(key)
	return !known || at.UnixMicro()-latest.(int64) > time.Second.Microseconds()
}

// The time is the wall clock's, as in the database: the monotonic one stops while a machine sleeps.
func (a *keyActivity) noted(key domain.KeyName, at time.Time) { a.latest.Store(key, at.UnixMicro()) }
