package db

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// KeepSecrets adds some to those of a request or a run.
func (t tx) KeepSecrets(ctx context.Context, holder domain.Topic, secrets secret.Sealed) error {
	return t.exec(ctx, `INSERT INTO secrets (holder, sealed) VALUES ($1, $2)`, holder, string(secrets))
}

// DropSecrets forgets them all.
func (t tx) DropSecrets(ctx context.Context, holder domain.Topic) error {
	return t.exec(ctx, `DELETE FROM secrets WHERE holder = $1`, holder)
}

// Secrets lists them.
func (q queries) Secrets(ctx context.Context, holder domain.Topic) ([]secret.Sealed, error) {
	return selectAll(ctx, q, only[secret.Sealed]("sealed"), `FROM secrets WHERE holder = $1`, holder)
}

// secretsOfRequest can be as large as its result, so a list has them only while it is open.
func secretsOfRequest(r *domain.Request, when string) column {
	return column{
		`coalesce(CASE WHEN ` + when + ` THEN (SELECT sealed FROM secrets WHERE holder = 'request:' || requests.id LIMIT 1) END, '')`,
		&r.Secrets,
	}
}

// tidySecrets drops those of results that can no longer be collected, and of runs that have ended.
// A caller whose connection broke as it collected is given a while to come back.
func (db *DB) tidySecrets(ctx context.Context, now time.Time) error {
	return db.exec(ctx, `
		DELETE FROM secrets WHERE NOT CASE WHEN starts_with(holder, 'run:')
			THEN EXISTS (SELECT FROM runs WHERE id = substr(holder, 5) AND status IN ('running', 'waiting'))
			ELSE EXISTS (SELECT FROM requests WHERE id = substr(holder, 9) AND (status IN ('pending', 'signed')
				OR result IS NOT NULL AND coalesce(collected_at > $1, true))) END`, now.Add(-10*time.Minute))
}
