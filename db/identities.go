package db

import (
	"context"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
)

func identityColumns(i *account.Identity) columns {
	return columns{{"issuer", &i.Issuer}, {"subject", &i.Subject}, {"person", &i.Person}}
}

// Identities lists those at an issuer that have this subject or this person.
func (db *DB) Identities(ctx context.Context, like account.Identity) ([]account.Identity, error) {
	return selectAll(
		ctx,
		db.queries,
		identityColumns,
		`FROM identities WHERE issuer = $1 AND (subject = $2 OR person = $3)`,
		like.Issuer,
		like.Subject,
		like.Person,
	)
}

// WithIdentity lists the people who have signed in at an issuer.
func (db *DB) WithIdentity(ctx context.Context, issuer string) ([]domain.Email, error) {
	return selectAll(ctx, db.queries, only[domain.Email]("person"), `FROM identities WHERE issuer = $1`, issuer)
}

// AddIdentity does nothing if the subject or the person has one at that issuer already.
func (db *DB) AddIdentity(ctx context.Context, i account.Identity) error {
	return db.exec(
		ctx,
		`INSERT INTO identities VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
		i.Issuer,
		i.Subject,
		i.Person,
	)
}

// ForgetIdentity removes a person's at an issuer, with the sessions that came of it, and logs that.
func (db *DB) ForgetIdentity(ctx context.Context, issuer string, person domain.Email, entry domain.Entry) error {
	return db.transact(ctx, nil, func(t tx) error {
		err := t.exec(
			ctx,
			`WITH ended AS (DELETE FROM sessions WHERE person = $2 AND by_sso) DELETE FROM identities
				WHERE issuer = $1 AND person = $2`,
			issuer,
			person,
		)
		if err != nil {
			return err
		}
		return t.Append(ctx, entry)
	})
}
