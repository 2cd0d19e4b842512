package db

import (
	"context"
	"time"

	"github.com/lib/pq"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/notify"
)

const announceNotices = `pg_notify('` + channel + `', '` + string(domain.TopicNotices) + `')`

// TakeEvents has tell deal with each event that is due, and drops it, in one transaction.
func (db *DB) TakeEvents(ctx context.Context, now time.Time, tell func(notify.Tx, notify.Event) error) (more bool, err error) {
	const atOnce = 100
	eventColumns := func(e *notify.Event) columns {
		return columns{{"id", &e.ID}, {"kind", &e.Kind}, {"subject", &e.Subject}, {"status", &e.Status}}
	}
	err = db.transact(ctx, nil, func(t tx) error {
		events, err := selectAll(ctx, t.queries, eventColumns, `FROM events WHERE due_at <= $1 ORDER BY due_at, id LIMIT $2 FOR UPDATE SKIP LOCKED`, now, atOnce)
		if err != nil || len(events) == 0 {
			return err
		}
		var ids pq.Int64Array
		for _, event := range events {
			if err := tell(t, event); err != nil {
				return err
			}
			ids = append(ids, event.ID)
		}
		more = len(events) == atOnce
		return t.exec(ctx, `WITH told AS (DELETE FROM events WHERE id = ANY($1)) SELECT `+announceNotices, ids)
	})
	return more, err
}

func attemptsColumns(a *notify.Attempts) columns {
	return columns{{"due_at", optionalTime{&a.DueAt}}, {"tries", &a.Tries}, {"trouble", &a.Trouble}}
}

func noticeColumns(n *notify.Notice) columns {
	return append(columns{
		{"id", &n.ID}, {"person", &n.Person}, {"kind", &n.Kind}, {"subject", &n.Subject}, {"requests", arrayOf(&n.Requests)},
		{"gathers", &n.Gathers}, {"at", &n.At}, {"seen", &n.Seen},
		{"chat", &n.Chat}, {"message", &n.Message}, {"version", &n.Version},
	}, attemptsColumns(&n.Attempts)...)
}

// AddNotice stores a new notice.
func (q queries) AddNotice(ctx context.Context, notice notify.Notice) error {
	return q.insert(ctx, "notices", noticeColumns(&notice))
}

// Notice gives one.
func (db *DB) Notice(ctx context.Context, id notify.NoticeID) (notify.Notice, error) {
	return selectOne(ctx, db.queries, noticeColumns, `FROM notices WHERE id = $1`, domain.Storable(string(id)))
}

// Notices lists those that the app shows a person, newest first.
func (db *DB) Notices(ctx context.Context, person domain.Email, limit int) ([]notify.Notice, error) {
	return selectAll(ctx, db.queries, noticeColumns, `FROM notices WHERE person = $1 AND kind NOT IN ($2, $3) ORDER BY seq DESC LIMIT $4`,
		person, notify.Answered, notify.Recalled, limit)
}

// CountUnseen counts no further than most.
func (db *DB) CountUnseen(ctx context.Context, person domain.Email, most int) (int, error) {
	return selectOne(ctx, db.queries, only[int]("count(*)"), `FROM (SELECT FROM notices WHERE person = $1 AND NOT seen LIMIT $2) unseen`, person, most)
}

// MarkSeen marks all of a person's notices.
func (db *DB) MarkSeen(ctx context.Context, person domain.Email) error {
	return db.exec(ctx, `UPDATE notices SET seen = true WHERE person = $1 AND NOT seen`, person)
}

// The status is spelt so that no index on it can be chosen over the requests' IDs.
const stillWaits = `EXISTS (SELECT FROM requests r WHERE r.id = ANY(notices.requests) AND r.status || '' = 'pending')`

// LatestWaiting is the newest notice like this one, since then, that still has a request waiting.
func (t tx) LatestWaiting(ctx context.Context, like notify.Notice, since time.Time) (notify.Notice, error) {
	return selectOne(ctx, t.queries, noticeColumns, `
		FROM (SELECT * FROM notices WHERE person = $1 AND kind = $2 AND subject = $3 ORDER BY seq DESC LIMIT 1) notices
		WHERE at >= $4 AND `+stillWaits, like.Person, like.Kind, like.Subject, since)
}

// outdated keeps a wait that a failed try has set.
const outdated = `version = version + 1, due_at = CASE WHEN chat <> 0 THEN coalesce(due_at, $2) END`

// Gather adds a request to the notice of a burst.
func (t tx) Gather(ctx context.Context, notice notify.NoticeID, request domain.RequestID, now time.Time) error {
	return t.exec(ctx, `UPDATE notices SET requests = requests || $1::text, seen = false, `+outdated+` WHERE id = $3`, request, now, notice)
}

// Outdate has a request's messages sent again. A notice with nothing left to decide counts as seen.
func (t tx) Outdate(ctx context.Context, request domain.RequestID, now time.Time) error {
	return t.exec(ctx, `UPDATE notices SET seen = seen OR NOT `+stillWaits+`, `+outdated+` WHERE requests @> ARRAY[$1::text] AND kind <> $3`, request, now, notify.Unknown)
}

// DueNotices lists those whose messages are to be sent now, oldest first.
func (db *DB) DueNotices(ctx context.Context, now time.Time, limit int) ([]notify.Notice, error) {
	return selectAll(ctx, db.queries, noticeColumns, `FROM notices WHERE due_at <= $1 ORDER BY seq LIMIT $2`, now, limit)
}

// NoteMessage stores how sending went. The notice stays due if its version has risen meanwhile.
func (db *DB) NoteMessage(ctx context.Context, n notify.Notice) error {
	return db.exec(ctx, `
		WITH noted AS (
			UPDATE notices SET chat = $2, message = $3, tries = $4, trouble = $5,
				due_at = coalesce($6, CASE WHEN version <> $7 THEN due_at END)
			WHERE id = $1
		) SELECT `+announceNotices, n.ID, n.Chat, n.Message, n.Tries, n.Trouble, optionalTime{&n.DueAt}, n.Version)
}

// Deliveries says how the messages for these requests have fared.
func (db *DB) Deliveries(ctx context.Context, ids []domain.RequestID) (map[domain.RequestID]gate.Delivery, error) {
	notices, err := selectAll(ctx, db.queries, noticeColumns, `FROM notices WHERE requests && $1 AND kind = $2 AND chat <> 0 ORDER BY person`, arrayOf(&ids), notify.Asked)
	deliveries := map[domain.RequestID]gate.Delivery{}
	for _, notice := range notices {
		for _, id := range notice.Requests {
			delivery := deliveries[id]
			if notice.Trouble != "" {
				delivery.Failing = append(delivery.Failing, notice.Person)
			} else if notice.Message != 0 {
				delivery.Reached = append(delivery.Reached, notice.Person)
			}
			deliveries[id] = delivery
		}
	}
	return deliveries, err
}

// Told lists those who have had a notice of a request.
func (t tx) Told(ctx context.Context, request domain.RequestID) ([]domain.Email, error) {
	return selectAll(ctx, t.queries, only[domain.Email]("person"), `FROM notices WHERE requests @> ARRAY[$1::text] AND kind IN ($2, $3)`, request, notify.Asked, notify.Reminder)
}

// WidenAt has a request's audience worked out again at a time, in place of any time that was set before.
func (t tx) WidenAt(ctx context.Context, request domain.RequestID, at time.Time) error {
	return t.exec(ctx, `
		WITH earlier AS (DELETE FROM events WHERE kind = 'widen' AND subject = $1 AND due_at > '-infinity')
		INSERT INTO events (kind, subject, due_at) VALUES ('widen', $1, $2)`, request, at)
}
