package db

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
)

func deliveryColumns(d *notify.Delivery) columns {
	return append(columns{
		{"id", &d.ID}, {"webhook", &d.Webhook}, {"event", &d.Event}, {"request", &d.Request}, {"body", rawJSON{&d.Body}}, {"at", &d.At},
	}, attemptsColumns(&d.Attempts)...)
}

// AddDelivery queues an event for a webhook.
func (t tx) AddDelivery(ctx context.Context, delivery notify.Delivery) error {
	return t.insert(ctx, "deliveries", deliveryColumns(&delivery))
}

// DeliveriesOf lists a webhook's, newest first.
func (db *DB) DeliveriesOf(ctx context.Context, webhook domain.WebhookName, limit int) ([]notify.Delivery, error) {
	return selectAll(ctx, db.queries, deliveryColumns, `FROM deliveries WHERE webhook = $1 ORDER BY seq DESC LIMIT $2`, webhook, limit)
}

// DueDeliveries lists those that are to be tried now, oldest first.
func (db *DB) DueDeliveries(ctx context.Context, webhook domain.WebhookName, now time.Time, limit int) ([]notify.Delivery, error) {
	return selectAll(ctx, db.queries, deliveryColumns, `FROM deliveries WHERE webhook = $1 AND due_at <= $2 ORDER BY due_at, seq LIMIT $3`, webhook, now, limit)
}

// NoteDelivery stores how a try went.
func (db *DB) NoteDelivery(ctx context.Context, delivery notify.Delivery) error {
	if err := db.update(ctx, "deliveries", delivery.ID, attemptsColumns(&delivery.Attempts)); err != nil {
		return err
	}
	return db.exec(ctx, `SELECT `+announceNotices)
}

// RetryDeliveries makes a webhook's failed deliveries due.
func (db *DB) RetryDeliveries(ctx context.Context, webhook domain.WebhookName, now time.Time) error {
	return db.exec(ctx, `UPDATE deliveries SET due_at = $2 WHERE webhook = $1 AND trouble <> ''`, webhook, now)
}
