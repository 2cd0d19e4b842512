package db

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain"
)

// AddGrant stores the tokens of a sign-in to a connector, and drops older ones that no module or person uses.
func (db *DB) AddGrant(ctx context.Context, id domain.GrantID, wrapped string) error {
	return db.exec(ctx, `
		WITH unused AS (DELETE FROM connector_grants
		WHERE added_at < now() - interval '1 day' AND id NOT IN (SELECT grant_id FROM modules UNION SELECT grant_id
		FROM sign_ins))
		INSERT INTO connector_grants (id, wrapped) VALUES ($1, $2)`, id, wrapped)
}

// ChangeGrant replaces those tokens, one replica at a time.
func (db *DB) ChangeGrant(ctx context.Context, id domain.GrantID, change func(wrapped string) (string, error)) error {
	return db.transact(ctx, nil, func(t tx) error {
		wrapped, err := selectOne(
			ctx, t.queries, only[string]("wrapped"), `FROM connector_grants WHERE id = $1 FOR UPDATE`, id,
		)
		if err != nil {
			return err
		}
		if err := t.mayPauseFor(ctx, 2*time.Minute); err != nil { // for the other server's answer
			return err
		}
		wrapped, err = change(wrapped)
		if err != nil {
			return err
		}
		return t.exec(ctx, `UPDATE connector_grants SET wrapped = $2 WHERE id = $1`, id, wrapped)
	})
}

// SpendToken marks a connected app's code or refresh token as used.
// If it was already, it says when the app last used one.
func (db *DB) SpendToken(
	ctx context.Context, key domain.KeyName, generation int, now time.Time,
) (fresh bool, lastSpent time.Time, err error) {
	fresh, err = db.changed(ctx, `
		INSERT INTO app_tokens (key, spent, spent_at) VALUES ($1, $2, $3)
		ON CONFLICT (key) DO UPDATE SET spent = $2, spent_at = $3 WHERE app_tokens.spent < $2`, key, generation, now)
	if err == nil && !fresh {
		lastSpent, err = selectOne(ctx, db.queries, only[time.Time]("spent_at"), `FROM app_tokens WHERE key = $1`, key)
	}
	return fresh, lastSpent, err
}

// LastSpent is the generation that an app used last.
func (db *DB) LastSpent(ctx context.Context, key domain.KeyName) (int, error) {
	return selectOne(ctx, db.queries, only[int]("spent"), `FROM app_tokens WHERE key = $1`, key)
}
