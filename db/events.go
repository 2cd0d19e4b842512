package db

import (
	"context"
	"time"

	"github.com/lib/pq"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
)

const announceNotices = `pg_notify('` + listenedTo + `', '` + string(domain.TopicNotices) + `')`

// Raise stores events, for TakeEvents to find once the transaction has been committed.
func (t tx) Raise(ctx context.Context, events ...domain.Event) error {
	for _, event := range events {
		query := `INSERT INTO events (kind, subject, status) VALUES ($1, $2, $3)`
		if event.Kind != domain.RequestMoved { // whose own announcement wakes the same listeners
			query = `WITH raised AS (` + query + `) SELECT ` + announceNotices
		}
		if err := t.exec(ctx, query, event.Kind, event.Subject, event.Status); err != nil {
			return err
		}
	}
	return nil
}

// TakeEvents has tell deal with each event that is due, and drops it, in one transaction.
func (db *DB) TakeEvents(
	ctx context.Context, now time.Time, tell func(notify.Tx, domain.Event) error,
) (more bool, err error) {
	const atOnce = 100
	type numbered struct {
		id int64
		domain.Event
	}
	eventColumns := func(e *numbered) columns {
		return columns{{"id", &e.id}, {"kind", &e.Kind}, {"subject", &e.Subject}, {"status", &e.Status}}
	}
	err = db.transact(ctx, nil, func(t tx) error {
		events, err := selectAll(
			ctx,
			t.queries,
			eventColumns,
			`FROM events WHERE due_at <= $1 ORDER BY due_at, id LIMIT $2 FOR UPDATE SKIP LOCKED`,
			now,
			atOnce,
		)
		if err != nil || len(events) == 0 {
			return err
		}
		var ids pq.Int64Array
		for _, event := range events {
			if err := tell(t, event.Event); err != nil {
				return err
			}
			ids = append(ids, event.id)
		}
		more = len(events) == atOnce
		return t.exec(ctx, `WITH told AS (DELETE FROM events WHERE id = ANY($1)) SELECT `+announceNotices, ids)
	})
	return more, err
}

// Schedule has an event come at a time, in place of any like it that was scheduled before.
func (q queries) Schedule(ctx context.Context, event domain.Event, at time.Time) error {
	return q.exec(ctx, `
		WITH earlier AS (DELETE FROM events WHERE kind = $1 AND subject = $2 AND due_at > '-infinity')
		INSERT INTO events (kind, subject, due_at) VALUES ($1, $2, $3)`, event.Kind, event.Subject, at)
}

// Unschedule drops every event that is still to come about a subject.
func (q queries) Unschedule(ctx context.Context, subject string) error {
	return q.exec(ctx, `DELETE FROM events WHERE subject = $1 AND due_at > '-infinity'`, subject)
}
