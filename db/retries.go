package db

import (
	"context"
	"encoding/json"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/secret"
)

func retryColumns(r *gate.Retry) columns {
	return columns{
		{"body", &r.Body},
		{"request", &r.Request},
		{"deadline", optionalTime{&r.Deadline}},
		{"answer", rawJSON{&r.Answer}},
		{"sealed_answer", &r.Sealed},
	}
}

// OpenRetry returns what is known under the ID, noting the body's digest if that is nothing.
func (q queries) OpenRetry(ctx context.Context, id domain.Topic, body string, now time.Time) (gate.Retry, error) {
	err := q.exec(
		ctx,
		`INSERT INTO retries (id, body, created_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		id,
		body,
		now,
	)
	if err != nil {
		return gate.Retry{}, err
	}
	return selectOne(ctx, q, retryColumns, `FROM retries WHERE id = $1`, id)
}

// ClaimRetry succeeds for one caller only, until the claim is released.
func (q queries) ClaimRetry(ctx context.Context, id domain.Topic, deadline time.Time) (bool, error) {
	return q.changed(
		ctx,
		`UPDATE retries SET deadline = $2 WHERE id = $1 AND deadline IS NULL AND answer IS NULL`,
		id,
		deadline,
	)
}

// CloseRetry stores the answer unless there is one, or with none releases the claim.
func (q queries) CloseRetry(ctx context.Context, id domain.Topic, answer json.RawMessage, whole secret.Sealed) error {
	return q.exec(ctx, `
		WITH closed AS (
			UPDATE retries SET deadline = NULL, answer = coalesce(answer, $2),
				sealed_answer = CASE WHEN answer IS NULL THEN $3 ELSE sealed_answer END
			WHERE id = $1
		) SELECT pg_notify('`+listenedTo+`', $1)`, id, rawJSON{&answer}, whole)
}

// BindRetry notes the request that the key belongs to.
func (t tx) BindRetry(ctx context.Context, id domain.Topic, request domain.RequestID) error {
	return t.exec(ctx, `UPDATE retries SET request = $2 WHERE id = $1 AND request = ''`, id, request)
}
