package db

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/workspace"
)

// StartStretch stores one.
func (t tx) StartStretch(ctx context.Context, stretch workspace.Stretch) error {
	return t.insert(ctx, "stretches", stretchColumns(&stretch))
}

func stretchColumns(s *workspace.Stretch) columns {
	return columns{{"agent", &s.Agent}, {"since", &s.Since}, {"cause", &s.Cause}}
}

// Stretches lists every agent's that have started since a time, oldest first.
func (db *DB) Stretches(ctx context.Context, since time.Time) ([]workspace.Stretch, error) {
	return selectAll(ctx, db.queries, stretchColumns, `FROM stretches WHERE since >= $1 ORDER BY since`, since)
}

// EndedCalls lists the latest of an agent's held calls that have left the queue, with only what a record reads.
func (db *DB) EndedCalls(
	ctx context.Context, agent domain.AgentName, since time.Time, limit int,
) ([]domain.Request, error) {
	recordColumns := func(r *domain.Request) columns {
		return columns{
			{"id", &r.ID},
			{"tool", &r.Tool},
			{"money", &r.Money},
			{"operation", &r.Payment.Operation},
			{"parts", encoded[domain.Part]{&r.Parts}},
			{"grounds", encoded[domain.Ground]{&r.Grounds}},
			{"status", &r.Status},
			{"created_at", optionalTime{&r.CreatedAt}},
			{"decided_by", &r.Decision.By},
			{"decided_at", optionalTime{&r.Decision.At}},
			{"refusal_reason", &r.Decision.Reason},
		}
	}
	return selectAll(ctx, db.queries, recordColumns, `
		FROM requests WHERE agent = $1 AND kind = 'call' AND status <> 'pending' AND left_queue_at >= $2
			AND NOT `+byRemovedAgent("requests", "created_at")+`
		ORDER BY left_queue_at DESC, seq DESC LIMIT $3`, agent, since, limit)
}

// UnaskedCalls counts by tool those of an agent's calls that ran with no card, from a day on and in its latest stretch.
func (db *DB) UnaskedCalls(ctx context.Context, stretch workspace.Stretch, from time.Time) ([]insight.Unasked, error) {
	unaskedColumns := func(u *insight.Unasked) columns {
		return columns{
			{"tool", &u.Tool},
			{"coalesce(sum(count) FILTER (WHERE what = 'allow'), 0)", &u.Ran},
			{"coalesce(sum(count) FILTER (WHERE what = 'failed'), 0)", &u.Failed},
		}
	}
	return selectAll(ctx, db.queries, unaskedColumns, `
		FROM tallies WHERE day >= $2 AND agent = $1 AND what IN ('allow', 'failed')
			AND since >= coalesce($3::timestamptz, '-infinity')
		GROUP BY tool`, stretch.Agent, from.Format(time.DateOnly), optionalTime{&stretch.Since})
}
