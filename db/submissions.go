package db

import (
	"context"
	"database/sql"
	"time"

	"github.com/countersign/countersign/domain"
)

// ClaimSubmission succeeds for the first to send a form, until the claim is released.
func (db *DB) ClaimSubmission(ctx context.Context, id domain.Topic, now time.Time) (first bool, err error) {
	return db.changed(ctx, `INSERT INTO submissions (id, at) VALUES ($1, $2) ON CONFLICT DO NOTHING`, id, now)
}

// Submission gives the answer to a form. An answer that has been dropped with age is empty.
func (db *DB) Submission(ctx context.Context, id domain.Topic) (sealedAnswer string, answered bool, err error) {
	stored, err := selectOne(
		ctx, db.queries, only[sql.NullString]("sealed_answer"), `FROM submissions WHERE id = $1`, id,
	)
	return stored.String, stored.Valid, err
}

// AnswerSubmission stores the answer to a form, and wakes its topic.
func (db *DB) AnswerSubmission(ctx context.Context, id domain.Topic, sealedAnswer string) error {
	return db.exec(
		ctx,
		`WITH answered AS (UPDATE submissions SET sealed_answer = $2 WHERE id = $1)
			SELECT pg_notify('`+listenedTo+`', $1)`,
		id,
		sealedAnswer,
	)
}

// ReleaseSubmission lets a form be sent again, and wakes its topic.
func (db *DB) ReleaseSubmission(ctx context.Context, id domain.Topic) error {
	return db.exec(
		ctx,
		`WITH released AS (DELETE FROM submissions WHERE id = $1) SELECT pg_notify('`+listenedTo+`', $1)`,
		id,
	)
}

// tidySubmissions drops answers after an hour. That a form was sent is kept for longer than any session lasts.
func (db *DB) tidySubmissions(ctx context.Context, now time.Time) error {
	return db.exec(ctx, `
		WITH old AS (DELETE FROM submissions WHERE at < $2)
		UPDATE submissions SET sealed_answer = ''
		WHERE sealed_answer <> '' AND at < $1 AND at >= $2`, now.Add(-time.Hour), now.AddDate(0, 0, -31))
}
