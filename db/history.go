package db

import (
	"context"
	"fmt"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

// RunCalls lists the calls of a run that got a verdict of their own, newest first.
func (q queries) RunCalls(ctx context.Context, filter gate.RunFilter) ([]gate.RunCall, error) {
	callColumns := func(c *gate.RunCall) columns {
		return columns{
			{"seq", &c.Seq},
			{"call", &c.ID},
			{"at", &c.At},
			orEmpty("person", &c.Person),
			orEmpty("agent", &c.Agent),
			orEmpty("via", &c.Via),
			{"tool", &c.Tool},
			{"class", &c.Class},
			{"event = 'allow'", &c.Allowed},
			{"event = 'deny'", &c.Denied},
			orEmpty("message", &c.Message),
			{smallArgs, rawJSON{&c.Args}},
			{"tainted", &c.Tainted},
		}
	}
	var p parameters
	// A repeat has no arguments in the log.
	conditions := fmt.Sprintf(
		`kind = 'verdict' AND run = %s AND coalesce(key, '') = %s AND (args IS NOT NULL OR args_hash IS NOT NULL)`,
		p.add(domain.Storable(filter.Run.Name)),
		p.add(domain.Storable(string(filter.Run.Key))),
	)
	if !filter.Before.IsZero() {
		conditions += " AND at < " + p.add(filter.Before)
	}
	if filter.BeforeSeq != 0 {
		conditions += " AND seq < " + p.add(filter.BeforeSeq)
	}
	return selectAll(
		ctx,
		q,
		callColumns,
		`FROM log WHERE `+conditions+` ORDER BY seq DESC LIMIT `+p.add(filter.Limit),
		p...)
}

const announceWaiters = `SELECT pg_notify('` + listenedTo + `', '` + string(domain.TopicWaiters) + `')`

// AddWaiter notes that a caller waits for a request, for so long at most.
func (q queries) AddWaiter(ctx context.Context, id string, request domain.RequestID, wait time.Duration) error {
	return q.exec(
		ctx,
		`WITH added AS (INSERT INTO waiters VALUES ($1, $2, now() + make_interval(secs => $3))) `+announceWaiters,
		id,
		request,
		wait.Seconds(),
	)
}

// DropWaiter notes that it has left.
func (q queries) DropWaiter(ctx context.Context, id string) error {
	return q.exec(ctx, `WITH dropped AS (DELETE FROM waiters WHERE id = $1) `+announceWaiters, id)
}
