package db

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
)

func passkeyColumns(p *account.Passkey) columns {
	return columns{
		{"id", &p.ID},
		{"person", &p.Person},
		{"name", &p.Name},
		{"credential", rawJSON{&p.Credential}},
		{"added_at", &p.AddedAt},
		{"unconfirmed", &p.Unconfirmed},
	}
}

// Passkeys lists a person's, oldest first.
func (db *DB) Passkeys(ctx context.Context, person domain.Email) ([]account.Passkey, error) {
	return selectAll(ctx, db.queries, passkeyColumns, `FROM passkeys WHERE person = $1 ORDER BY added_at`, person)
}

// Passkey is zero if there is none with this ID.
func (db *DB) Passkey(ctx context.Context, id string) (account.Passkey, error) {
	return selectOne(ctx, db.queries, passkeyColumns, `FROM passkeys WHERE id = $1`, id)
}

// ChangePasskeys commits what work did, unless it fails.
func (db *DB) ChangePasskeys(ctx context.Context, work func(account.PasskeyTx) error) error {
	return db.transact(ctx, nil, func(t tx) error { return work(t) })
}

// AddPasskey stores a new one.
func (t tx) AddPasskey(ctx context.Context, passkey account.Passkey) error {
	return t.insert(ctx, "passkeys", passkeyColumns(&passkey))
}

// ConfirmPasskey stores and logs the owner's word.
func (db *DB) ConfirmPasskey(ctx context.Context, id string, entry domain.Entry) error {
	return db.transact(ctx, nil, func(t tx) error {
		if err := t.exec(ctx, `UPDATE passkeys SET unconfirmed = false WHERE id = $1`, id); err != nil {
			return err
		}
		return t.Append(ctx, entry)
	})
}

// UpdatePasskey stores its counter.
func (db *DB) UpdatePasskey(ctx context.Context, passkey account.Passkey) error {
	return db.update(ctx, "passkeys", passkey.ID, passkeyColumns(&passkey))
}

// RemovePasskeys removes the person's passkey with this ID, or with no ID all of theirs.
func (t tx) RemovePasskeys(ctx context.Context, person domain.Email, id string) error {
	return t.exec(ctx, `DELETE FROM passkeys WHERE person = $1 AND $2 IN (id, '')`, person, id)
}

// SpendChallenge reports whether this is the first answer to a challenge.
func (db *DB) SpendChallenge(ctx context.Context, hash string, now, until time.Time) (bool, error) {
	return db.changed(ctx, `
		WITH lapsed AS (DELETE FROM spent_challenges WHERE until < $2)
		INSERT INTO spent_challenges VALUES ($1, $3) ON CONFLICT DO NOTHING`, hash, now.Add(-time.Hour), until)
}
