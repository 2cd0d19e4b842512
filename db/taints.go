package db

import (
	"context"
	"fmt"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

// taintsOf selects the taints of a run, given SQL for its key, its name and the time. A named run keeps
// its own for good. Sharing with calls that name no run ends once the key has been idle for an hour.
func taintsOf(key, run, now string) string {
	shared := fmt.Sprintf(`
		SELECT t.tool, t.at, t.source FROM taints t
		WHERE t.key = %[1]s AND t.at > (SELECT a.lapsed_through FROM key_activity a
		WHERE a.key = %[1]s AND a.last_call_at > %[2]s - interval '1 hour')`, key, now)
	return fmt.Sprintf(`
		SELECT * FROM (
			SELECT t.tool, t.at, t.source FROM taints t WHERE t.key = %[1]s AND t.run = %[2]s AND %[2]s <> ''
			UNION ALL %[3]s AND t.run = ''
			UNION ALL (%[3]s AND %[2]s = '' ORDER BY t.at DESC LIMIT 1)
		) taint WHERE taint.at > %[4]s`, key, run, shared, clearedThrough(key, run))
}

func clearedThrough(key, run string) string {
	return fmt.Sprintf(
		`coalesce((SELECT o.cleared_through FROM outside_runs o WHERE o.key = %s AND o.run = %s), '-infinity')`,
		key,
		run,
	)
}

// noteActivity takes rows of (key, at), and locks each key's row. Every writer
// of a taint holds that lock first, so they cannot deadlock.
func noteActivity(rows string) string {
	return `
		INSERT INTO key_activity AS a (key, last_call_at) ` + rows + `
		ON CONFLICT (key) DO UPDATE SET
			last_call_at = greatest(a.last_call_at, excluded.last_call_at),
			lapsed_through = CASE WHEN a.last_call_at <= excluded.last_call_at - interval '1 hour' THEN a.last_call_at
			ELSE a.lapsed_through END
		RETURNING key`
}

// addTaints takes rows of (key, run, tool, at, source).
// A run keeps the latest of the sources that it has read since it was last cleared.
func addTaints(rows string) string {
	return `
		INSERT INTO taints AS t (key, run, tool, at, source) ` + rows + `
		ON CONFLICT (key, run) DO UPDATE SET tool = excluded.tool, at = greatest(t.at, excluded.at), source = CASE
			WHEN t.at <= ` + clearedThrough("t.key", "t.run") + ` THEN excluded.source
			WHEN strpos(t.source, excluded.source) > 0 THEN t.source
			ELSE left(trim(excluded.source || ' ' || t.source), 1000) END`
}

// LockKey makes a key's calls take turns, and notes that the key is not idle.
func (t tx) LockKey(ctx context.Context, run gate.RunKey, now time.Time) error {
	return t.exec(ctx, noteActivity(`VALUES ($1, $2)`), run.Key, now)
}

// TaintOf gives the latest outside content that a run may have read, or nil.
func (q queries) TaintOf(ctx context.Context, run gate.RunKey, now time.Time) (*domain.Taint, error) {
	taintColumns := func(t *domain.Taint) columns {
		return columns{{"tool", &t.Tool}, {"at", optionalTime{&t.At}}, {"source", &t.Source}}
	}
	taint, err := selectOne(ctx, q, taintColumns,
		`FROM (`+taintsOf("$1", "$2", "$3::timestamptz")+`) taints ORDER BY at DESC LIMIT 1`, run.Key, run.Name, now)
	if err != nil || taint.Tool == "" {
		return nil, err
	}
	return &taint, nil
}

// AddTaint notes that a run has read outside content.
func (q queries) AddTaint(ctx context.Context, run gate.RunKey, taint domain.Taint) error {
	return q.exec(
		ctx,
		`WITH active AS (`+noteActivity(`VALUES ($1, $4)`)+`)`+addTaints(`SELECT key, $2, $3, $4, $5 FROM active`),
		run.Key,
		run.Name,
		taint.Tool,
		taint.At,
		domain.Storable(taint.Source),
	)
}

// ClearTaints forgets what a key's runs have read.
func (t tx) ClearTaints(ctx context.Context, key domain.KeyName) error {
	return t.exec(ctx, `DELETE FROM taints WHERE key IN (SELECT key FROM key_activity WHERE key = $1 FOR UPDATE)`, key)
}
