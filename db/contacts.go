package db

import (
	"context"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
)

func contactColumns(c *notify.Contact) columns {
	return columns{{"channel", &c.Channel}, {"address", &c.Address}, {"person", &c.Person}, {"label", &c.Label}, {"sealed", &c.Sealed}, {"since", optionalTime{&c.Since}}}
}

// A link to Telegram has a table of its own, as it also keeps the state of its chat.
const fromAllContacts = `FROM (
	SELECT channel, address, person, label, sealed, since FROM contacts
	UNION ALL SELECT 'telegram', account::text, person, name, '', NULL FROM telegram_links WHERE account <> 0
) contacts `

// Contacts lists a person's, oldest first.
func (q queries) Contacts(ctx context.Context, person domain.Email) ([]notify.Contact, error) {
	return selectAll(ctx, q, contactColumns, fromAllContacts+`WHERE person = $1 ORDER BY since`, person)
}

// Contact is zero if nobody has the address.
func (db *DB) Contact(ctx context.Context, channel domain.Channel, address string) (notify.Contact, error) {
	return selectOne(ctx, db.queries, contactColumns, fromAllContacts+`WHERE channel = $1 AND address = $2`, channel, domain.Storable(address))
}

// SaveContact takes the address away from anyone else who had it, and keeps only so many of the person's newest in its channel.
func (db *DB) SaveContact(ctx context.Context, c notify.Contact, most int) error {
	return db.transact(ctx, nil, func(t tx) error {
		err := t.exec(ctx, `
			WITH replaced AS (DELETE FROM contacts WHERE channel = $1 AND (address = $2 OR address IN (
				SELECT address FROM contacts WHERE channel = $1 AND person = $3 AND address <> $2 ORDER BY since DESC OFFSET $4)))
			SELECT `+announceNotices, c.Channel, c.Address, c.Person, most-1)
		if err != nil {
			return err
		}
		return t.insert(ctx, "contacts", contactColumns(&c))
	})
}

// RemoveContact does nothing unless the address is the contact's person's.
func (db *DB) RemoveContact(ctx context.Context, c notify.Contact) error {
	return db.exec(ctx, `DELETE FROM contacts WHERE (channel, address, person) = ($1, $2, $3)`, c.Channel, domain.Storable(c.Address), c.Person)
}

// SaveSlackCode replaces the code that the person had.
func (db *DB) SaveSlackCode(ctx context.Context, person domain.Email, hash string, until time.Time) error {
	return db.upsert(ctx, "slack_codes", columns{{"person", person}, {"hash", hash}, {"until", until}})
}

// SpendSlackCode says whose a code is, to one caller only.
func (db *DB) SpendSlackCode(ctx context.Context, hash string, now time.Time) (person domain.Email, err error) {
	err = sqlx.GetContext(ctx, db, &person, `
		WITH spent AS (DELETE FROM slack_codes WHERE hash = $1 AND until > $2 RETURNING person)
		SELECT coalesce(max(person), '') FROM spent`, hash, now)
	return person, err
}

func preferencesColumns(p *notify.Preferences) columns {
	return columns{{"person", &p.Person}, {"muted", arrayOf(&p.Muted)}, {"quiet_from", &p.QuietFrom}, {"quiet_to", &p.QuietTo}, {"zone", &p.Zone}, {"digest", &p.Digest}}
}

// Preferences are zero for a person who has never saved any.
func (q queries) Preferences(ctx context.Context, person domain.Email) (notify.Preferences, error) {
	return selectOne(ctx, q, preferencesColumns, `FROM preferences WHERE person = $1`, person)
}

// SavePreferences also has whatever waited for the end of the person's quiet hours looked at again.
func (db *DB) SavePreferences(ctx context.Context, p notify.Preferences, now time.Time) error {
	if err := db.upsert(ctx, "preferences", preferencesColumns(&p)); err != nil {
		return err
	}
	return db.exec(ctx, `
		UPDATE deliveries SET due_at = $2
		WHERE due_at > $2 AND trouble = '' AND (SELECT person FROM notices WHERE id = notice) = $1`, p.Person, now)
}
