package db

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/countersign/countersign/migrations"
)

// migrate applies our migrations and River's. A transaction that does nothing else holds
// the turn meanwhile, so that replicas which start together migrate once.
func (db *DB) migrate(ctx context.Context) error {
	return db.transact(ctx, nil, func(t tx) error {
		if err := t.mayPauseFor(ctx, 0); err != nil {
			return err
		}
		if err := t.takeTurn(ctx, "migrations"); err != nil {
			return err
		}
		if err := db.migrateOurs(ctx); err != nil {
			return err
		}
		migrator, err := rivermigrate.New(db.JobDriver(), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
		if err == nil {
			_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		}
		return err
	})
}

func (db *DB) migrateOurs(ctx context.Context) error {
	provider, err := goose.NewProvider(goose.DialectPostgres, db.pool.DB, migrations.Files)
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf(
			"a newer Countersign has used it (its schema is version %d, and this program knows %d): run that version",
			current,
			known,
		)
	}
	_, err = provider.Up(ctx)
	return err
}
