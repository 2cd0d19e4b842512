package db

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain/audit"
)

func startColumns(s *audit.Start) columns {
	return columns{
		{"only_row", new(true)},
		{"number", &s.Number},
		{"through", &s.Through},
		{"hash", &s.Hash},
		{"key", &s.Key},
		{"signature", &s.Signature},
	}
}

// Start is zero while the log is whole.
func (q queries) Start(ctx context.Context) (audit.Start, error) {
	return selectOne(ctx, q, startColumns, `FROM log_start`)
}

// CutStart removes the entries and checkpoints before a new start.
func (db *DB) CutStart(ctx context.Context, start audit.Start) error {
	return db.transact(ctx, nil, func(t tx) error {
		if err := t.upsert(ctx, "log_start", startColumns(&start)); err != nil {
			return err
		}
		if err := t.exec(ctx, `DELETE FROM log WHERE seq <= $1`, start.Through); err != nil {
			return err
		}
		return t.exec(ctx, `DELETE FROM checkpoints WHERE number <= $1`, start.Number)
	})
}

// EraseArguments erases some of those in the log up to an entry, and in requests and runs that ended before a time.
func (db *DB) EraseArguments(ctx context.Context, through int64, before time.Time) (more bool, err error) {
	const atOnce = 2000
	erased, err := selectOne(ctx, db.queries, only[int64]("erased_through"), `FROM workspace`)
	if err != nil {
		return false, err
	}
	if next := min(through, erased+atOnce); next > erased {
		err := db.exec(
			ctx,
			`UPDATE log SET args = NULL, args_hash = `+hashOfArgs+` WHERE seq > $1 AND seq <= $2 AND args IS NOT NULL`,
			erased,
			next,
		)
		if err != nil {
			return false, err
		}
		return true, db.exec(ctx, `UPDATE workspace SET erased_through = $1`, next)
	}
	// An unknown outcome keeps its arguments until someone has found out what happened,
	// and an answer while it can be collected.
	more, err = db.changed(ctx, `
		WITH ended AS (
			SELECT id FROM requests WHERE NOT erased AND left_queue_at < $1 AND status NOT IN ('pending', 'signed')
				AND (status <> 'unknown' OR found_at IS NOT NULL) AND result IS NULL LIMIT $2
		), batches AS (DELETE FROM batches WHERE due_at < $1 -- why one stopped may quote facts
		), `+erasingOfEnded+` WHERE id IN (SELECT id FROM ended)`, before, atOnce)
	if more || err != nil {
		return more, err
	}
	return db.changed(ctx, `
		WITH old AS (
			SELECT id FROM runs WHERE updated_at < $1 AND status NOT IN ('running', 'waiting') AND EXISTS (SELECT
			FROM turns WHERE run = runs.id) LIMIT $2 FOR UPDATE
		), calls AS (DELETE FROM calls WHERE run IN (SELECT id FROM old)
		), turns AS (DELETE FROM turns WHERE run IN (SELECT id FROM old))
		UPDATE runs SET is_full = true, answer = '' WHERE id IN (SELECT id FROM old)`, before, atOnce)
}

// erasingOfEnded goes on from a WITH that has named some requests as ended, up to the WHERE of their update.
const erasingOfEnded = `comments AS (DELETE FROM comments WHERE request IN (SELECT id FROM ended)
	), asked AS (DELETE FROM asked WHERE request IN (SELECT id FROM ended)
	), marks AS (DELETE FROM marks WHERE request IN (SELECT id FROM ended)
	), facts AS (DELETE FROM facts WHERE request IN (SELECT id FROM ended))
	UPDATE requests SET erased = true, args = '{}', lead = NULL, note = '', excerpt = '', payee = '',
		amount_trouble = '', questions = '[]', asked_words = '', outcome_words = ''`
