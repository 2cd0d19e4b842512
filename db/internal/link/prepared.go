package link

import (
	"context"
	"database/sql/driver"
	"strings"
	"time"
)

// Often starts a statement that is worth keeping prepared: it then takes one round trip instead of two,
// and is seldom planned.
// Its best plan must not depend on its arguments.
const Often = "/* often */ "

// A plan that suited a small table must not outlive the table's growth by long.
const keepPlans = 10 * time.Second

// pqConn is what database/sql uses of a lib/pq connection.
type pqConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
	driver.NamedValueChecker
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// preparing is a connection that keeps the statements that it meets a second time.
type preparing struct {
	pqConn
	kept  map[string]statement // nil for one that has come once
	until time.Time
}

func (c *preparing) statementFor(ctx context.Context, query string, args []driver.NamedValue) (statement, error) {
	if len(args) == 0 && strings.Contains(query, ";") || !strings.HasPrefix(query, Often) {
		// a script cannot be prepared
		return nil, nil
	}
	if c.kept == nil {
		c.kept = map[string]statement{}
		c.until = time.Now().Add(keepPlans)
	}
	kept, metBefore := c.kept[query]
	if metBefore && kept == nil {
		prepared, err := c.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		kept = prepared.(statement)
	}
	c.kept[query] = kept
	return kept, nil
}

func (c *preparing) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if kept, err := c.statementFor(ctx, query, args); err != nil {
		return nil, err
	} else if kept != nil {
		return kept.ExecContext(ctx, args)
	}
	return c.pqConn.ExecContext(ctx, query, args)
}

func (c *preparing) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if kept, err := c.statementFor(ctx, query, args); err != nil {
		return nil, err
	} else if kept != nil {
		return kept.QueryContext(ctx, args)
	}
	return c.pqConn.QueryContext(ctx, query, args)
}

// ResetSession comes between two uses of the connection.
func (c *preparing) ResetSession(ctx context.Context) error {
	if c.kept != nil && time.Now().After(c.until) {
		for _, kept := range c.kept {
			if kept != nil && kept.Close() != nil {
				return driver.ErrBadConn
			}
		}
		c.kept = nil
	}
	return c.pqConn.ResetSession(ctx)
}
