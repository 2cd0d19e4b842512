package db

import (
	"context"
	"encoding/json"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

func retryColumns(r *gate.Retry) columns {
	return columns{{"body", &r.Body}, {"deadline", optionalTime{&r.Deadline}}, {"answer", rawJSON{&r.Answer}}}
}

// OpenRetry returns what is known under the ID, noting the body's digest if that is nothing.
func (db *DB) OpenRetry(ctx context.Context, id domain.Topic, body string, now time.Time) (gate.Retry, error) {
	if err := db.exec(ctx, `INSERT INTO retries (id, body, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, id, body, now); err != nil {
		return gate.Retry{}, err
	}
	return selectOne(ctx, db.queries, retryColumns, `FROM retries WHERE id = $1`, id)
}

// ClaimRetry succeeds for one caller only, until the claim is released.
func (db *DB) ClaimRetry(ctx context.Context, id domain.Topic, deadline time.Time) (bool, error) {
	return db.changed(ctx, `UPDATE retries SET deadline = $2 WHERE id = $1 AND deadline IS NULL AND answer IS NULL`, id, deadline)
}

// CloseRetry stores the answer unless there is one, or with none releases the claim.
func (db *DB) CloseRetry(ctx context.Context, id domain.Topic, answer json.RawMessage) error {
	return db.exec(ctx, `
		WITH closed AS (UPDATE retries SET deadline = NULL, answer = coalesce(answer, $2) WHERE id = $1)
		SELECT pg_notify('`+channel+`', $1)`, id, rawJSON{&answer})
}
