package db

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/insight"
)

// isWatched is worded as the index is.
const isWatched = `reason = 'watching' AND kind = 'verdict'`

// watchedCalls are those of the agent $1 since $2.
var watchedCalls = `(
	SELECT seq, call, at, person, agent, key, tool, args, cwd, project, machine, tainted, fine, marked_at,
		before::json ->> 'reason' AS would_ask, ` + loggedFate + ` AS fate
	FROM log LEFT JOIN reviews USING (call)
	WHERE ` + isWatched + ` AND agent = $1 AND at >= $2 AND NOT ` + byRemovedAgent("log", "at") + `)`

// WatchTallies counts an agent's watched calls.
func (db *DB) WatchTallies(ctx context.Context, agent domain.AgentName, since time.Time) ([]insight.WatchTally, error) {
	tallyColumns := func(t *insight.WatchTally) columns {
		return columns{
			{"(at AT TIME ZONE 'UTC')::date", &t.Day},
			{"tool", &t.Tool},
			{"would_ask", &t.Reason},
			{"fate", &t.Fate},
			{"count(*)", &t.Count},
		}
	}
	return selectAll(
		ctx,
		db.queries,
		tallyColumns,
		`FROM `+watchedCalls+` w GROUP BY 1, 2, 3, 4 ORDER BY 1`,
		agent,
		since,
	)
}

// WatchSamples gives so many unmarked calls for each tool and reason, and as many of the latest to be marked.
// IDs are random, so going by them makes a fair sample, which stays the same from one visit to the next.
func (db *DB) WatchSamples(
	ctx context.Context, agent domain.AgentName, since time.Time, each int,
) ([]insight.PastCall, error) {
	return selectAll(ctx, db.queries, sampleColumns, `
		FROM `+watchedCalls+` w WHERE seq IN (
			SELECT seq FROM (
				SELECT seq, row_number() OVER (PARTITION BY tool, would_ask, fine IS NULL ORDER BY marked_at DESC, call) AS place
				FROM `+watchedCalls+` w WHERE octet_length(args) <= $4
			) ranked WHERE place <= $3)
		ORDER BY call`, agent, since, each, domain.LargeArgsBytes)
}

// WatchedCalls finds some of an agent's by their IDs.
func (db *DB) WatchedCalls(
	ctx context.Context, agent domain.AgentName, since time.Time, ids []domain.RequestID,
) ([]insight.PastCall, error) {
	return selectAll(
		ctx,
		db.queries,
		sampleColumns,
		`FROM `+watchedCalls+` w WHERE call = ANY($3) ORDER BY seq`,
		agent,
		since,
		arrayOf(&ids),
	)
}

func sampleColumns(c *insight.PastCall) columns {
	return append(pastCallColumns(c, domain.LargeArgsBytes), column{"would_ask", &c.Reason})
}

// SaveReview marks a watched call, and logs that.
func (db *DB) SaveReview(ctx context.Context, fine bool, entry domain.Entry) error {
	return db.transact(ctx, nil, func(t tx) error {
		err := t.upsert(ctx, "reviews", columns{{"call", entry.Call}, {"fine", fine}, {"marked_at", entry.At}})
		if err != nil {
			return err
		}
		return t.Append(ctx, entry)
	})
}
