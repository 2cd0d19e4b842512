// Package database reads from the user's own PostgreSQL, for data.query. No statement is parsed here:
// the database itself holds each to reading.
package database

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/lib/pq"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/web/outbound"
)

const (
	maxRows            = 200
	maxValueCharacters = 2000
)

// Client opens a connection for each query, so that nothing which one has set or locked outlasts it.
type Client struct{ Secrets secret.Key }

// Test says why not, if the URL will not do.
func (Client) Test(ctx context.Context, address string) error {
	return reading(ctx, address, 10*time.Second, func(context.Context, *sql.Tx) error { return nil })
}

// Query gives the rows of one SELECT, as JSON.
func (c Client) Query(ctx context.Context, module domain.Module, statement string) (answer json.RawMessage, err error) {
	secrets, err := c.Secrets.Open(module.Env)
	if err != nil || secrets == nil {
		return nil, cmp.Or(err, errors.New("no database is connected"))
	}
	err = reading(
		ctx,
		secrets[workspace.DatabaseSecret],
		time.Duration(module.Timeout),
		func(ctx context.Context, tx *sql.Tx) error {
			answer, err = fetch(ctx, tx, statement)
			return err
		},
	)
	return answer, err
}

// fitness finds what a read-only transaction does not stop: such a role can read the server's files,
// run programs, or end others' sessions.
const fitness = `
	SELECT EXISTS (SELECT FROM pg_proc WHERE proname = 'refuse_standing_approval_for_money'),
		EXISTS (SELECT FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER') AND (rolsuper OR rolreplication OR rolname IN
			('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend'))),
		set_config('statement_timeout', $1, true)`

// reading runs work in a read-only transaction, which is never committed.
func reading(
	ctx context.Context, address string, limit time.Duration, work func(context.Context, *sql.Tx) error,
) error {
	if parsed, err := url.Parse(address); err != nil || parsed.Scheme != "postgres" && parsed.Scheme != "postgresql" {
		return errors.New("this is no URL such as postgres://reader:password@host/database")
	}
	connector, err := pq.NewConnector(address)
	if err != nil {
		return err
	}
	pool := sql.OpenDB(connector)
	defer func() { _ = pool.Close() }() // it has nothing to write
	// A query can lift the server's limit for the statements after it, so there is one here too.
	ctx, cancel := context.WithTimeout(ctx, limit+500*time.Millisecond)
	defer cancel()
	tx, err := pool.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return errors.New(domain.WithDetail("the database cannot be reached: "+whyUnreached(err), err.Error()))
	}
	defer func() { _ = tx.Rollback() }() // closing the connection does the same
	var ours, mighty bool
	switch err := tx.QueryRowContext(ctx, fitness, strconv.FormatInt(limit.Milliseconds(), 10)).Scan(&ours, &mighty, new(string)); {
	case err != nil:
		return err
	case ours:
		return errors.New("this is a database of Countersign's own, which holds what not everyone may read")
	case mighty:
		return errors.New(
			"this role can do more than read, even in a read-only transaction: " +
				"make one that has only SELECT on the tables that agents may see",
		)
	}
	return work(ctx, tx)
}

func whyUnreached(err error) string {
	if said, answered := errors.AsType[*pq.Error](err); answered {
		return "it says: " + said.Message
	}
	if errors.Is(err, pq.ErrSSLNotSupported) {
		return "it has no TLS: add ?sslmode=disable to the URL, if the network is your own"
	}
	return outbound.Why(err)
}

func fetch(ctx context.Context, tx *sql.Tx, statement string) (json.RawMessage, error) {
	// A prepared statement is only ever one, and a cursor takes nothing but a query.
	declare, err := tx.PrepareContext(ctx, "DECLARE answer NO SCROLL CURSOR FOR "+statement)
	if err != nil {
		return nil, fmt.Errorf("only one SELECT can be run: %w", err)
	}
	defer func() { _ = declare.Close() }() // it goes with the connection
	if _, err := declare.ExecContext(ctx); err != nil {
		return nil, err
	}
	rows, err := tx.QueryContext(ctx, fmt.Sprintf("FETCH %d FROM answer", maxRows+1))
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }() // rows.Err has its error
	return tableOf(rows)
}

// tableOf gives every value as text, so that numbers keep their digits.
func tableOf(rows *sql.Rows) (json.RawMessage, error) {
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	table := struct {
		More    bool        `json:"more_rows"`
		Columns []string    `json:"columns"`
		Rows    [][]*string `json:"rows"`
	}{Columns: names, Rows: [][]*string{}}
	for rows.Next() {
		table.More = len(table.Rows) == maxRows
		if table.More {
			break
		}
		row := make([]*string, len(names))
		targets := make([]any, len(names))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		for _, value := range row {
			if value != nil {
				*value = domain.Cut(*value, maxValueCharacters, " [cut]")
			}
		}
		table.Rows = append(table.Rows, row)
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return json.Marshal(table)
}
