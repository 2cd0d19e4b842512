package db

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lib/pq"

	"github.com/countersign/countersign/domain/audit"
)

// Records lists the log's entries.
func (q queries) Records(ctx context.Context, filter audit.Filter) ([]audit.Record, error) {
	args := "args"
	hash := "args_hash"
	if filter.HashesOnly {
		// PostgreSQL sends short arguments faster than it hashes them.
		args = "CASE WHEN octet_length(args) <= 500 THEN args END"
		hash = "CASE WHEN octet_length(args) > 500 THEN " + hashOfArgs + " ELSE args_hash END"
	}
	var p parameters
	conditions := append(p.allOf([]equality{
		{"kind", string(filter.Kind)}, {"event", filter.Event}, {"person", string(filter.Person)},
		{"agent", string(filter.Agent)}, {"tool", string(filter.Tool)}, {"call", string(filter.Call)},
	}...), "seq > "+p.add(filter.After))
	if filter.Through != 0 {
		conditions = append(conditions, "seq <= "+p.add(filter.Through))
	}
	if !filter.From.IsZero() {
		conditions = append(conditions, "at >= "+p.add(filter.From))
	}
	if !filter.Before.IsZero() {
		conditions = append(conditions, "at < "+p.add(filter.Before))
	}
	order := "seq"
	if filter.NewestFirst {
		order = "seq DESC"
	}
	expected := min(int64(filter.Limit), max(0, filter.Through-filter.After))
	return selectOnto(
		ctx,
		q,
		make([]audit.Record, 0, expected),
		recordColumns(args, hash),
		fmt.Sprintf(
			`FROM log WHERE %s ORDER BY %s LIMIT %s`,
			strings.Join(conditions, " AND "),
			order,
			p.add(filter.Limit),
		),
		p...)
}

// recordColumns reads the arguments, and their hash, by two expressions.
func recordColumns(args, hash string) func(*audit.Record) columns {
	return func(r *audit.Record) columns {
		return columns{
			{"seq", &r.Seq},
			{"at", &r.At},
			{"kind", &r.Kind},
			{"event", &r.Event},
			orEmpty("person", &r.Actor.Person),
			orEmpty("key", &r.Actor.Key),
			orEmpty("via", &r.Actor.Via),
			orEmpty("address", &r.Actor.Address),
			orEmpty("message", &r.Message),
			orEmpty("call", &r.Call),
			orEmpty("agent", &r.Agent),
			orEmpty("run", &r.Run),
			orEmpty("tool", &r.Tool),
			orEmpty("class", &r.Class),
			orEmpty("reason", &r.Reason),
			orEmpty("rule", &r.Rule),
			{args, rawJSON{&r.Args}},
			orEmpty(hash, &r.ArgsHash),
			{"tainted", &r.Tainted},
			{"before", rawJSON{&r.Before}},
			{"after", rawJSON{&r.After}},
			orEmpty("cwd", &r.Cwd),
			orEmpty("project", &r.Project),
			{"machine", recordOf(&r.Claims)},
			orEmpty("trace", &r.Trace),
		}
	}
}

const hashOfArgs = `encode(sha256(convert_to(args, 'UTF8')), 'hex')`

// CommittedThrough gives a number such that no entry at or below it is still to be committed.
// Entries are numbered before they commit, by a transaction that holds a lock on the table, so it waits for those that
// hold one now, and blocks none.
func (db *DB) CommittedThrough(ctx context.Context) (last int64, err error) {
	if err := db.get(ctx, &last, `SELECT coalesce(max(seq), 0) FROM log`); err != nil {
		return 0, err
	}
	for writers := pq.StringArray(nil); ; time.Sleep(5 * time.Millisecond) {
		err := db.get(ctx, &writers, `
			SELECT array_agg(virtualtransaction) FROM pg_locks
			WHERE relation = 'log'::regclass AND database = (SELECT oid FROM pg_database
			WHERE datname = current_database())
				AND mode = 'RowExclusiveLock' AND ($1::text[] IS NULL OR virtualtransaction = ANY($1))`, writers)
		if err != nil || len(writers) == 0 {
			return last, err
		}
	}
}

func checkpointColumns(c *audit.Checkpoint) columns {
	return columns{
		{"number", &c.Number},
		{"at", optionalTime{&c.At}},
		{"after", &c.After},
		{"through", &c.Through},
		{"previous", &c.Previous},
		{"entries", &c.Entries},
		{"key", &c.Key},
		{"signature", &c.Signature},
		{"leaves", &c.Leaves},
	}
}

// LatestCheckpoint is zero if there is none yet.
func (db *DB) LatestCheckpoint(ctx context.Context) (audit.Checkpoint, error) {
	return selectOne(ctx, db.queries, checkpointColumns, `FROM checkpoints ORDER BY number DESC LIMIT 1`)
}

// CheckpointBefore is the latest that is older than a time, and no later than a number.
func (db *DB) CheckpointBefore(ctx context.Context, at time.Time, most int64) (audit.Checkpoint, error) {
	return selectOne(ctx, db.queries, checkpointColumns, `
		FROM checkpoints WHERE at < $1 AND number <= least($2, (SELECT number FROM checkpoints WHERE at < $1
		ORDER BY at DESC LIMIT 1))
		ORDER BY number DESC LIMIT 1`, at, most)
}

// Checkpoints lists those after a number, in order.
func (q queries) Checkpoints(ctx context.Context, after int64, limit int) ([]audit.Checkpoint, error) {
	return selectAll(
		ctx,
		q,
		checkpointColumns,
		`FROM checkpoints WHERE number > $1 ORDER BY number LIMIT $2`,
		after,
		limit,
	)
}

// CheckpointsOver lists those that seal the signatures given in a period, and the latest, without their leaves.
func (db *DB) CheckpointsOver(ctx context.Context, from, before time.Time) ([]audit.Checkpoint, error) {
	bareColumns := func(c *audit.Checkpoint) columns {
		return slices.DeleteFunc(checkpointColumns(c), func(c column) bool { return c.name == "leaves" })
	}
	return selectAll(ctx, db.queries, bareColumns, `
		FROM checkpoints WHERE number IN (
			SELECT (SELECT number FROM checkpoints WHERE through >= log.seq ORDER BY through LIMIT 1) FROM log
			WHERE kind = 'decision' AND event <> 'refused' AND at >= $1 AND at < $2
			UNION SELECT max(number) FROM checkpoints
		) ORDER BY number`, from, before)
}

// AddCheckpoint does nothing if its number is taken.
func (db *DB) AddCheckpoint(ctx context.Context, c audit.Checkpoint) error {
	var p parameters
	row := checkpointColumns(&c)
	query := fmt.Sprintf(
		`INSERT INTO checkpoints (%s) VALUES (%s) ON CONFLICT DO NOTHING`,
		row.names(),
		p.add(row.fields()...),
	)
	return db.exec(ctx, query, p...)
}

// ReadChain has read see the log as it stands at one moment.
func (db *DB) ReadChain(ctx context.Context, read func(audit.Chain) error) error {
	return db.transact(
		ctx,
		&sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true},
		func(t tx) error { return read(t) },
	)
}

// ClaimKey notes the public key that goes with the servers' secret key, unless another is noted,
// and gives the one that stands.
func (db *DB) ClaimKey(ctx context.Context, key string, replace bool) (standing string, err error) {
	err = db.get(
		ctx,
		&standing,
		`UPDATE workspace SET public_key = CASE WHEN public_key = '' OR $2 THEN $1 ELSE public_key END
			RETURNING public_key`,
		key,
		replace,
	)
	return standing, err
}
