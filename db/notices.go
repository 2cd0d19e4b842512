package db

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
)

func noticeColumns(n *notify.Notice) columns {
	return columns{
		{"id", &n.ID},
		{"person", &n.Person},
		{"kind", &n.Kind},
		{"subject", &n.Subject},
		{"requests", arrayOf(&n.Requests)},
		{"gathers", &n.Gathers},
		{"at", &n.At},
		{"seen", &n.Seen},
	}
}

// AddNotice stores a new notice.
func (t tx) AddNotice(ctx context.Context, notice notify.Notice) error {
	return t.insert(ctx, "notices", noticeColumns(&notice))
}

// Notice gives one.
func (db *DB) Notice(ctx context.Context, id notify.NoticeID) (notify.Notice, error) {
	return selectOne(ctx, db.queries, noticeColumns, `FROM notices WHERE id = $1`, domain.Storable(string(id)))
}

// Notices lists those that the app shows a person, newest first.
func (db *DB) Notices(ctx context.Context, person domain.Email, limit int) ([]notify.Notice, error) {
	return selectAll(
		ctx,
		db.queries,
		noticeColumns,
		`FROM notices WHERE person = $1 AND kind = ANY($2) ORDER BY seq DESC LIMIT $3`,
		person,
		arrayOf(new(notify.KindsInTheApp())),
		limit,
	)
}

// CountUnseen counts no further than most.
func (db *DB) CountUnseen(ctx context.Context, person domain.Email, most int) (int, error) {
	return selectOne(
		ctx,
		db.queries,
		only[int]("count(*)"),
		`FROM (SELECT FROM notices WHERE person = $1 AND NOT seen LIMIT $2) unseen`,
		person,
		most,
	)
}

// MarkSeen marks all of a person's notices.
func (db *DB) MarkSeen(ctx context.Context, person domain.Email) error {
	return db.exec(ctx, `UPDATE notices SET seen = true WHERE person = $1 AND NOT seen`, person)
}

// The status is spelt so that no index on it can be chosen over the requests' IDs.
const stillWaits = `EXISTS (SELECT FROM requests r WHERE r.id = ANY(notices.requests) AND r.status || '' = 'pending')`

// LatestWaiting lists those of the few newest notices like this one, since then, that still have a request waiting.
func (t tx) LatestWaiting(ctx context.Context, like notify.Notice, since time.Time, few int) ([]notify.Notice, error) {
	return selectAll(ctx, t.queries, noticeColumns, `
		FROM (SELECT * FROM notices WHERE person = $1 AND kind = $2 AND subject = $3 ORDER BY seq DESC LIMIT $5) notices
		WHERE at >= $4 AND `+stillWaits+` ORDER BY seq DESC`, like.Person, like.Kind, like.Subject, since, few)
}

// HasHad reports whether a person has had a notice like this one since then.
func (t tx) HasHad(ctx context.Context, like notify.Notice, since time.Time) (had bool, err error) {
	err = t.get(
		ctx,
		&had,
		`SELECT EXISTS (SELECT FROM notices WHERE person = $1 AND kind = $2 AND subject = $3 AND at >= $4)`,
		like.Person,
		like.Kind,
		like.Subject,
		since,
	)
	return had, err
}

// outdating follows a statement named outdated, and has the messages of its notices sent again.
// A wait that a failed try has set is kept.
const outdating = `
	UPDATE deliveries SET version = version + 1, due_at = coalesce(due_at, $2)
	WHERE notice IN (SELECT id FROM outdated) AND (message <> '' OR NOT sent)`

// Gather adds a request to the notice of a burst, whose messages are then due again at a time.
func (t tx) Gather(ctx context.Context, notice notify.NoticeID, request domain.RequestID, due time.Time) error {
	return t.exec(
		ctx,
		`WITH outdated AS (UPDATE notices SET requests = requests || $1::text, seen = false WHERE id = $3
			RETURNING id)`+outdating,
		request,
		due,
		notice,
	)
}

// Outdate has a request's messages sent again. A notice with nothing left to decide counts as seen.
func (t tx) Outdate(ctx context.Context, request domain.RequestID, now time.Time) error {
	return t.exec(ctx, `
		WITH outdated AS (UPDATE notices SET seen = seen OR NOT `+stillWaits+`
		WHERE requests @> ARRAY[$1::text] AND kind <> $3 RETURNING id)`+outdating,
		request, now, notify.Unknown)
}

// Told lists those who have had a notice of a request.
func (t tx) Told(ctx context.Context, request domain.RequestID) ([]domain.Email, error) {
	return selectAll(
		ctx,
		t.queries,
		only[domain.Email]("person"),
		`FROM notices WHERE requests @> ARRAY[$1::text] AND kind IN ($2, $3)`,
		request,
		notify.Asked,
		notify.Reminder,
	)
}
