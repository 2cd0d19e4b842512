package db

import (
	"context"
	"time"

	"github.com/lib/pq"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/counter"
)

// SaveCounts replaces a replica's rows.
func (db *DB) SaveCounts(ctx context.Context, replica string, rows []counter.Row) error {
	var ids, untils pq.Int64Array
	var calls pq.Int32Array
	var lasting pq.BoolArray
	for _, row := range rows {
		ids = append(ids, int64(row.ID))
		untils = append(untils, row.Until.Unix())
		calls = append(calls, row.Calls)
		lasting = append(lasting, row.Lasting)
	}
	return db.exec(ctx, `
		WITH saved AS (
			INSERT INTO call_counts (id, until, replica, calls, lasting)
			SELECT id, to_timestamp(until), $1, calls, lasting
			FROM unnest($2::bigint[], $3::bigint[], $4::integer[], $5::boolean[]) given (id, until, calls, lasting)
			ON CONFLICT (id, until, replica) DO UPDATE SET calls = excluded.calls, saved_at = now()
		) SELECT pg_notify('`+listenedTo+`', '`+string(domain.TopicCounts)+`')`,
		replica, ids, untils, calls, lasting)
}

// OthersCounts adds up the rows of all other replicas, for each count that has changed since a mark.
func (db *DB) OthersCounts(
	ctx context.Context, replica string, since, now time.Time,
) (rows []counter.Row, mark time.Time, err error) {
	type summed struct {
		counter.Row
		id   int64
		mark time.Time
	}
	// A row is stamped before it is committed, so the mark stays behind by more than a commit takes.
	all, err := selectAll(ctx, db.queries, func(s *summed) columns {
		return columns{
			{"id", &s.id},
			{"until", &s.Until},
			{"least(sum(calls), 2e9)::integer", &s.Calls},
			{"bool_or(lasting)", &s.Lasting},
			{"now() - interval '10 seconds'", &s.mark},
		}
	}, `FROM call_counts WHERE replica <> $1 AND until > $3
			AND id IN (SELECT id FROM call_counts WHERE replica <> $1 AND saved_at >= $2)
		GROUP BY id, until`, replica, since, now)
	mark = since
	for _, s := range all {
		s.ID = counter.ID(s.id)
		rows = append(rows, s.Row)
		mark = s.mark
	}
	return rows, mark, err
}
