package db

import (
	"context"

	"github.com/countersign/countersign/domain"
)

// PrefersAuto reports whether a person last left the Assistant's switch on Auto.
func (db *DB) PrefersAuto(ctx context.Context, person domain.Email) (bool, error) {
	return selectOne(ctx, db.queries, only[bool]("true"), `FROM prefer_auto WHERE person = $1`, person)
}

// SetPrefersAuto keeps that.
func (db *DB) SetPrefersAuto(ctx context.Context, person domain.Email, auto bool) error {
	if auto {
		return db.exec(ctx, `INSERT INTO prefer_auto VALUES ($1) ON CONFLICT DO NOTHING`, person)
	}
	return db.exec(ctx, `DELETE FROM prefer_auto WHERE person = $1`, person)
}

// DeleteRun deletes a run that has ended, with its turns and the runs that worked for it, and logs that.
func (db *DB) DeleteRun(ctx context.Context, id domain.RunID, entry domain.Entry) (deleted bool, err error) {
	err = db.transact(ctx, nil, func(t tx) error {
		if open, err := t.HoldRun(ctx, id); err != nil || open {
			return err
		}
		deleted = true
		if err := t.Append(ctx, entry); err != nil {
			return err
		}
		return t.exec(ctx, `
			WITH RECURSIVE family AS (SELECT $1::text AS id UNION ALL SELECT runs.id
			FROM runs JOIN family ON runs.parent = family.id AND runs.parent <> ''),
				its_calls AS (DELETE FROM calls WHERE run IN (TABLE family)),
				its_turns AS (DELETE FROM turns WHERE run IN (TABLE family)),
				chats AS (UPDATE contacts SET run = '' WHERE run = $1)
			DELETE FROM runs WHERE id IN (TABLE family)`, id)
	})
	return deleted, err
}
