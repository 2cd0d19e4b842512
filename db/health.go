package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lib/pq"
	"github.com/lib/pq/pqerror"

	"github.com/countersign/countersign/domain"
)

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error {
	_, err := db.ExecContext(ctx, `SELECT 1`)
	return err
}

// A refused write counts for this long, since a small one may still find room on a page where most would not.
const rememberRefusal = 10 * time.Second

// writeHealth remembers the latest write that the database turned down as it would any other.
type writeHealth struct {
	refused atomic.Pointer[refusal]

	mu       sync.Mutex
	probedAt time.Time
}

type refusal struct {
	why string
	at  time.Time
}

func (h *writeHealth) note(err error) {
	switch {
	case pq.As(err, pqerror.DiskFull) != nil:
		h.refused.Store(&refusal{"The database's disk is full", time.Now()})
	case pq.As(err, pqerror.ReadOnlySQLTransaction) != nil:
		h.refused.Store(
			&refusal{"The database is read-only, as a standby is, or a hosted one whose disk is full", time.Now()},
		)
	}
}

var errOnlyTried = errors.New("it is rolled back")

// Ready says why not, if the database could record no call. It tries a write once a second at most.
func (db *DB) Ready(ctx context.Context) error {
	h := &db.writes
	h.mu.Lock()
	due := time.Since(h.probedAt) > time.Second
	if due {
		h.probedAt = time.Now()
	}
	h.mu.Unlock()
	before := h.refused.Load()
	err := db.Ping(ctx)
	if err == nil && due {
		tokens := 0
		if before != nil { // only 64 KB that cannot be compressed show that there is room again
			tokens = 2000
		}
		err = db.transact(ctx, nil, func(t tx) error {
			// With a number of its own, it leaves no gap in the log's.
			return cmp.Or(t.exec(ctx, `
				INSERT INTO log (seq, at, kind, event, tainted, args) OVERRIDING SYSTEM VALUE
				SELECT -pg_backend_pid(), now(), 'outcome', '', false, string_agg(md5(random()::text), '')
				FROM generate_series(1, $1)`, tokens), errOnlyTried)
		})
		if errors.Is(err, errOnlyTried) {
			err = nil
			if before != nil && time.Since(before.at) > rememberRefusal {
				h.refused.CompareAndSwap(before, nil)
			}
		}
	}
	if refused := h.refused.Load(); refused != nil {
		return domain.Errorf(
			domain.CodeCannotRecord,
			"%s, so no call can be recorded, and every call is refused.",
			refused.why,
		)
	}
	return err
}

// checkEncoding refuses a new database that could not store every character.
// One that is in use goes on working as it did.
func checkEncoding(ctx context.Context, pool *sql.DB) error {
	var encoding string
	var inUse bool
	row := pool.QueryRowContext(ctx, `SELECT current_setting('server_encoding'), to_regclass('workspace') IS NOT NULL`)
	err := row.Scan(&encoding, &inUse)
	if err != nil || encoding == "UTF8" || encoding == "SQL_ASCII" { // which stores any bytes
		return err
	}
	err = fmt.Errorf(
		"the database's encoding is %s, which cannot store every character of a call: "+
			"make one with CREATE DATABASE … ENCODING 'UTF8' TEMPLATE template0",
		encoding,
	)
	if inUse {
		slog.WarnContext(ctx, err.Error()+", and restore a backup into it")
		return nil
	}
	return err
}
