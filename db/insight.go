package db

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lib/pq"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/insight"
)

// PastCalls gives the latest calls that got a verdict of their own, and every refused one,
// and reports whether that is all.
func (db *DB) PastCalls(
	ctx context.Context, scope insight.Scope, since time.Time, limit, maxArgsBytes int,
) (calls []insight.PastCall, all bool, err error) {
	pastColumns := func(c *insight.PastCall) columns {
		return append(pastCallColumns(c, maxArgsBytes), orEmpty("reason", &c.Reason))
	}
	var p parameters
	conditions := strings.Join(p.allOf([]equality{
		{
			"tool",
			string(scope.Tool),
		},
		{"class", string(scope.Class)},
		{"person", string(scope.Person)},
		{"agent", string(scope.Agent)},
		{"key", string(scope.Key)},
	}...), " AND ")
	from := p.add(since)
	most := p.add(limit)
	held := func(which string) string {
		return fmt.Sprintf(`
			SELECT id AS call, created_at AS at, person, agent, key, tool, args, cwd, project, machine,
			tainted_by <> '' AS tainted, grounds::json -> 0 ->> 'reason' AS reason,
				CASE WHEN status = 'refused' THEN 'refused' WHEN decided_by <> '' THEN 'signed'
				ELSE 'undecided' END AS fate
			FROM requests WHERE %s AND kind = 'call' AND NOT erased AND left_queue_at >= %s AND %s
			ORDER BY left_queue_at DESC LIMIT %s`, conditions, from, which, most)
	}
	// A repeat has no arguments in the log, and a plan would have been denied whatever the rules.
	logged := func(which string) string {
		return fmt.Sprintf(`
			SELECT call, at, person, agent, key, tool, args, cwd, project, machine, tainted, reason, `+loggedFate+` AS fate
			FROM log LEFT JOIN reviews USING (call)
			WHERE %s AND kind = 'verdict' AND event <> 'ask' AND reason <> 'plan' AND args IS NOT NULL
				AND at >= %[2]s AND `+noLookup+` AND %[3]s
				AND seq > coalesce((SELECT through FROM checkpoints WHERE at < %[2]s ORDER BY at DESC LIMIT 1), 0)
			ORDER BY seq DESC LIMIT %[4]s`, conditions, from, which, most)
	}
	sources := []string{
		held("status = 'refused'"),
		held("status <> 'refused'"),
		logged(isWatched + " AND fine IS NOT NULL"),
	}
	if scope.OnlyWatched {
		sources = []string{logged(isWatched)}
	} else if !scope.OnlyAnswerable {
		sources = append(sources, logged("fine IS NULL"))
	}
	all = true
	for _, source := range sources {
		found, err := selectAll(
			ctx,
			db.queries,
			pastColumns,
			"FROM ("+source+") calls WHERE NOT "+byRemovedAgent("calls", "at"),
			p...)
		if err != nil {
			return nil, false, err
		}
		small := slices.DeleteFunc(found, func(call insight.PastCall) bool { return call.Args == nil })
		calls = append(calls, small...)
		all = all && len(found) < limit && len(small) == len(found)
	}
	return calls, all, nil
}

func pastCallColumns(c *insight.PastCall, maxArgsBytes int) columns {
	return columns{
		{"call", &c.ID},
		{"at", &c.At},
		orEmpty("person", &c.Person),
		orEmpty("agent", &c.Agent),
		orEmpty("key", &c.Key),
		{"tool", &c.Tool},
		{fmt.Sprintf("CASE WHEN octet_length(args) <= %d THEN args END", maxArgsBytes), rawJSON{&c.Args}},
		{"tainted", &c.Tainted},
		{"fate", &c.Fate},
		orEmpty("cwd", &c.Cwd),
		orEmpty("project", &c.Project),
		{"machine", recordOf(&c.Claims)},
	}
}

const loggedFate = `
	CASE WHEN fine THEN 'fine' WHEN NOT fine THEN 'not fine' WHEN reason = 'watching' THEN 'watched'
		WHEN event = 'allow' THEN 'allowed' ELSE 'denied' END`

// Tally counts the entries that have been sealed since it last did, and says about how many those were.
func (db *DB) Tally(ctx context.Context) (entries int64, err error) {
	err = db.transact(ctx, nil, func(t tx) error {
		var after, through int64
		err := t.getRow(ctx, []any{&after, &through}, `
			SELECT through, coalesce((SELECT through FROM checkpoints ORDER BY number DESC LIMIT 1), 0)
			FROM tallied FOR NO KEY UPDATE`)
		entries = max(0, through-after)
		if err != nil || entries == 0 {
			return err
		}
		if err := t.tally(ctx, after, through); err != nil {
			return err
		}
		return t.exec(ctx, `UPDATE tallied SET through = $1`, through)
	})
	return entries, err
}

func (t tx) tally(ctx context.Context, after, through int64) error {
	var waits pq.Float64Array
	for _, wait := range insight.Waits {
		waits = append(waits, wait.Seconds())
	}
	// Of the outcomes, only those of calls that were not held have a reason.
	return t.exec(ctx, `
		WITH sealed AS (
			SELECT at, kind, event, person, agent, tool, call, rule, via FROM log
			WHERE seq > $1 AND seq <= $2 AND (kind = 'verdict' AND args IS NOT NULL
				OR kind = 'decision' AND event NOT IN ('signed_first', 'signed_further')
				OR kind = 'outcome' AND event = 'failed' AND reason IS NOT NULL)
		), used AS (
			INSERT INTO rule_uses SELECT rule, max(at) FROM sealed WHERE rule IS NOT NULL AND event = 'allow'
			GROUP BY rule
			ON CONFLICT (rule) DO UPDATE SET at = excluded.at
		), counted AS (
			SELECT at, person, CASE WHEN `+byRemovedAgent("sealed", "at")+` THEN NULL
			ELSE agent END AS agent, tool, event AS what FROM sealed WHERE kind <> 'decision' AND `+noLookup+`
			UNION ALL
			SELECT s.at, r.person, CASE WHEN `+byRemovedAgent("r", "created_at")+` THEN NULL ELSE r.agent END, r.tool,
				width_bucket(extract(epoch FROM s.at - r.created_at)::float8, $3::float8[])::text
			FROM sealed s JOIN requests r ON r.id = s.call WHERE s.kind = 'decision' AND r.kind = 'call'
		), stretch AS (
			SELECT '-infinity'::timestamptz || ARRAY(SELECT since FROM stretches ORDER BY since) AS starts
		)
		INSERT INTO tallies (day, person, agent, tool, what, since, count)
		SELECT (at AT TIME ZONE 'UTC')::date, coalesce(person, ''), coalesce(agent, ''), coalesce(tool, ''), what,
			starts[width_bucket(at, starts)], count(*)
		FROM counted, stretch GROUP BY 1, 2, 3, 4, 5, 6
		ON CONFLICT (day, person, agent, tool, what, since) DO UPDATE
		SET count = tallies.count + excluded.count`, after, through, waits)
}

// Tallies gives the counts since a day, for one person and one agent if those are named.
func (db *DB) Tallies(
	ctx context.Context, person domain.Email, agent domain.AgentName, since time.Time,
) ([]insight.Tally, error) {
	tallyColumns := func(t *insight.Tally) columns {
		return columns{{"day", &t.Day}, {"tool", &t.Tool}, {"what", &t.What}, {"sum(count)", &t.Count}}
	}
	return selectAll(
		ctx,
		db.queries,
		tallyColumns,
		`FROM tallies WHERE day >= $1 AND $2 IN (person, '') AND $3 IN (agent, '') GROUP BY 1, 2, 3`,
		since.Format(time.DateOnly),
		person,
		agent,
	)
}

// LastUses says when each rule last let a call through, or else when it was added.
func (db *DB) LastUses(ctx context.Context) (map[domain.RuleID]time.Time, error) {
	type use struct {
		rule domain.RuleID
		at   time.Time
	}
	all, err := selectAll(
		ctx,
		db.queries,
		func(u *use) columns { return columns{{"id", &u.rule}, {"coalesce(at, added_at)", &u.at}} },
		`FROM rules LEFT JOIN rule_uses ON rule = id`,
	)
	uses := map[domain.RuleID]time.Time{}
	for _, u := range all {
		uses[u.rule] = u.at
	}
	return uses, err
}

// byRemovedAgent is the condition for a row from before its agent was removed.
// It says nothing of a later agent with that name.
func byRemovedAgent(table, at string) string {
	return fmt.Sprintf(
		`EXISTS (SELECT FROM retirements gone WHERE gone.noun = 'agent' AND gone.name = %[1]s.agent AND gone.at > %[1]s.%[2]s)`,
		table,
		at,
	)
}
