// Package db is all of Countersign's SQL. It implements the stores that the domain declares.
package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"

	"github.com/countersign/countersign/domain/gate"
)

// Four replicas fit within PostgreSQL's default of 100 connections. Waiting callers hold none.
const maxConnections = 20

// JobCooldown is the least time between two announcements of new jobs, and between two looks for them.
// With River's default, every step of a run could wait a tenth of a second.
const JobCooldown = 5 * time.Millisecond

// DB is a migrated database.
type DB struct {
	queries
	url         string
	pool        *sqlx.DB
	jobs        *river.Client[*sql.Tx] // only inserts
	jobListener *pgxpool.Pool          // River listens only through pgx. It connects once jobs are worked
	groups      *groupWriter
	activity    keyActivity
}

// queries are the statements that can run inside a transaction or outside one.
type queries struct{ sqlx.ExtContext }

// Open connects to PostgreSQL and brings its schema up to date.
func Open(ctx context.Context, databaseURL string) (*DB, error) {
	pool, err := connect(databaseURL)
	if err != nil {
		return nil, err
	}
	jobListener, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		return nil, fmt.Errorf("cannot read the database URL: %w", errors.Unwrap(err)) // the whole error quotes it
	}
	db := &DB{queries: queries{pool}, url: databaseURL, pool: pool, jobListener: jobListener}
	if err := db.prepare(ctx); err != nil {
		jobListener.Close()
		return nil, errors.Join(err, pool.Close())
	}
	return db, nil
}

// connect makes no connection until one is needed.
func connect(databaseURL string) (*sqlx.DB, error) {
	config, err := pq.NewConfig(databaseURL)
	if malformed, ok := errors.AsType[*url.Error](err); ok {
		err = malformed.Err // the whole error quotes the password
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the database URL: %w", err)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	// No statement here runs for long enough to earn back the time that compiling it takes.
	config.Options = strings.TrimSpace("-c jit=off " + config.Options)
	connector, err := pq.NewConnectorConfig(config)
	if err != nil {
		return nil, err
	}
	pool := sqlx.NewDb(sql.OpenDB(connector), "postgres")
	pool.SetMaxOpenConns(maxConnections)
	pool.SetMaxIdleConns(maxConnections)
	return pool, nil
}

func (db *DB) prepare(ctx context.Context) (err error) {
	if err := db.Ping(ctx); err != nil {
		return fmt.Errorf("cannot reach the database: %w", err)
	}
	if err := db.migrate(ctx); err != nil {
		return fmt.Errorf("cannot migrate the database: %w", err)
	}
	if db.jobs, err = river.NewClient(db.JobDriver(), &river.Config{FetchCooldown: JobCooldown}); err != nil {
		return err
	}
	db.groups, err = startGroupWriter(ctx, db.pool)
	return err
}

// JobDriver lets River work jobs from this database.
func (db *DB) JobDriver() *riverdatabasesql.Driver {
	return riverdatabasesql.NewWithPgxListener(db.pool.DB, db.jobListener)
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error {
	_, err := db.ExecContext(ctx, `SELECT 1`)
	return err
}

// Close writes the log entries that are still queued, and disconnects.
func (db *DB) Close() error {
	db.jobListener.Close()
	return errors.Join(db.groups.close(), db.pool.Close())
}

// tx is one transaction.
type tx struct {
	queries
	sql  *sql.Tx
	jobs *river.Client[*sql.Tx]
}

// Transact commits what work did, unless it fails.
func (db *DB) Transact(ctx context.Context, work func(gate.Tx) error) error {
	return db.transact(ctx, nil, func(t tx) error { return work(t) })
}

func (db *DB) transact(ctx context.Context, options *sql.TxOptions, work func(tx) error) error {
	begun, err := db.pool.BeginTxx(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = begun.Rollback() }() // does nothing after a commit
	if err := work(tx{queries{begun}, begun.Tx, db.jobs}); err != nil {
		return err
	}
	return begun.Commit()
}

func (q queries) exec(ctx context.Context, query string, args ...any) error {
	_, err := q.ExecContext(ctx, query, args...)
	return err
}

// changed runs a statement, and reports whether it touched a row.
func (q queries) changed(ctx context.Context, query string, args ...any) (bool, error) {
	return touchedARow(q.ExecContext(ctx, query, args...))
}

func touchedARow(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// takeTurn waits for every other transaction that has named the same thing.
func (t tx) takeTurn(ctx context.Context, name string) error {
	return t.exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, "countersign "+name)
}
