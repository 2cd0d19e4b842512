package db

import (
	"context"
	"fmt"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
)

func chatColumns(l *notify.Link) columns {
	return columns{{"agent", &l.Agent}, {"run", &l.Run}, {"prompt", &l.Prompt}, {"prompt_notice", &l.PromptNotice}, {"reminded", &l.Reminded}}
}

func telegramLinkColumns(l *notify.Link) columns {
	return append(columns{
		{"person", &l.Person}, {"code_hash", &l.CodeHash}, {"code_until", optionalTime{&l.CodeUntil}}, {"account", &l.Account}, {"name", &l.Name},
	}, chatColumns(l)...)
}

// TelegramLink finds the link that has the filter's person or account.
func (q queries) TelegramLink(ctx context.Context, filter notify.Link) (notify.Link, error) {
	return selectOne(ctx, q, telegramLinkColumns, `
		FROM telegram_links WHERE person = $1 OR account = nullif($2::bigint, 0)`,
		filter.Person, filter.Account)
}

// SaveTelegramLink takes the account away from anyone else who had it.
func (db *DB) SaveTelegramLink(ctx context.Context, link notify.Link) error {
	return db.transact(ctx, nil, func(t tx) error {
		if err := t.exec(ctx, `WITH taken AS (DELETE FROM telegram_links WHERE account = nullif($1::bigint, 0)) SELECT `+announceNotices, link.Account); err != nil {
			return err
		}
		return t.upsert(ctx, "telegram_links", telegramLinkColumns(&link))
	})
}

// SaveChat does nothing to a link that has been ended meanwhile.
func (db *DB) SaveChat(ctx context.Context, link notify.Link) error {
	var p parameters
	row := chatColumns(&link)
	query := fmt.Sprintf(`UPDATE telegram_links SET (%s) = (%s) WHERE (person, account) = (%s)`, row.names(), p.add(row.fields()...), p.add(link.Person, link.Account))
	return db.exec(ctx, query, p...)
}

// SpendCode says whose a code is, to one caller only.
func (db *DB) SpendCode(ctx context.Context, hash string, now time.Time) (person domain.Email, err error) {
	err = sqlx.GetContext(ctx, db, &person, `
		WITH spent AS (UPDATE telegram_links SET code_hash = '' WHERE code_hash = $1 AND code_until > $2 RETURNING person)
		SELECT coalesce(max(person), '') FROM spent`, hash, now)
	return person, err
}
