package db

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"github.com/jmoiron/sqlx"

	"github.com/countersign/countersign/db/internal/link"
	"github.com/countersign/countersign/domain"
)

// queries are the statements that can run inside a transaction or outside one.
type queries struct{ sqlx.ExtContext }

// failed says which statement an error came from. The values are in its arguments, so its text holds nobody's data.
func failed(statement string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", domain.Cut(strings.Join(strings.Fields(statement), " "), 100, "…"), err)
}

func (q queries) exec(ctx context.Context, query string, args ...any) error {
	_, err := q.ExecContext(ctx, query, args...)
	return failed(query, err)
}

// get reads one value, of a statement that always has one row.
func (q queries) get(ctx context.Context, into any, query string, args ...any) error {
	return q.getRow(ctx, []any{into}, query, args...)
}

// getRow is get for several values.
func (q queries) getRow(ctx context.Context, into []any, query string, args ...any) error {
	return failed(query, q.QueryRowxContext(ctx, query, args...).Scan(into...))
}

// list reads a statement with one column into a slice.
func (q queries) list(ctx context.Context, into any, query string, args ...any) error {
	return failed(query, sqlx.SelectContext(ctx, q, into, query, args...))
}

// changed runs a statement, and reports whether it touched a row.
func (q queries) changed(ctx context.Context, query string, args ...any) (bool, error) {
	touched, err := touchedARow(q.ExecContext(ctx, query, args...))
	return touched, failed(query, err)
}

func touchedARow(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// often marks every statement as one to keep prepared.
type often struct{ sqlx.ExtContext }

func (o often) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return o.ExtContext.ExecContext(ctx, link.Often+query, args...)
}

func (o often) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return o.ExtContext.QueryContext(ctx, link.Often+query, args...)
}

func (o often) QueryxContext(ctx context.Context, query string, args ...any) (*sqlx.Rows, error) {
	return o.ExtContext.QueryxContext(ctx, link.Often+query, args...)
}

func (o often) QueryRowxContext(ctx context.Context, query string, args ...any) *sqlx.Row {
	return o.ExtContext.QueryRowxContext(ctx, link.Often+query, args...)
}
