package db

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"
)

// Either statement logs a group in one round trip and one commit, and checks what its verdicts assumed as it does so.
var (
	// logAllOrNone looks once for anything that could upset any of the verdicts, which is cheaper than checking each.
	// The subqueries hide their values from the planner, as in unpacked.
	logAllOrNone = `
		INSERT INTO log (` + logColumns + `) SELECT ` + logColumns + ` FROM (` + unpacked(logColumns) + `) given
		WHERE ` + currentStamp + ` = ALL((SELECT $4::bigint[])::bigint[])
			AND NOT ` + anyWasHeld("(SELECT $5::text[])") + ` AND NOT ` + anyHasTaints("(SELECT $6::text[])") + `
		ORDER BY place`

	// logEachThatStands gives the places of those that it logged, and notes their keys' activity and taints.
	logEachThatStands = `
		WITH given AS (` + unpacked(logColumns+", stamp, fingerprint, if_untainted, taints, notes_key") + `
		), checked AS MATERIALIZED ( -- or the taints would be looked up once for each use of the answer
			SELECT g.*, CASE WHEN stamp IS NULL OR NOT ` + anyHasTaints("ARRAY[g.key]") + ` THEN false
				ELSE EXISTS (` + taintsOf("g.key", "coalesce(g.run, '')", "g.at") + `) END AS in_tainted_run
			FROM given g
			WHERE stamp IS NULL OR stamp = ` + currentStamp + ` AND NOT ` + anyWasHeld("ARRAY[g.fingerprint]") + `
		), standing AS NOT MATERIALIZED (
			SELECT * FROM checked WHERE NOT (if_untainted AND in_tainted_run)
		), active AS (` + noteActivity(`SELECT key, max(at) FROM standing WHERE notes_key GROUP BY key
		ORDER BY key`) + `
		), tainting AS (` + addTaints(`
			SELECT DISTINCT ON (key, run) key, coalesce(run, ''), tool, at, '' FROM standing JOIN active USING (key)
			WHERE taints ORDER BY key, run, at DESC`) + `
		), logged AS (
			INSERT INTO log (` + logColumns + `)
			SELECT at, kind, event, person, key, via, address, message, call, agent, run, tool, class, reason, rule,
			args,
				tainted OR in_tainted_run, before, after, cwd, project, machine, trace
			FROM standing ORDER BY place
		)
		SELECT coalesce(array_agg(place), '{}') FROM standing`
)

func anyWasHeld(fingerprints string) string { return anyRow("requests", "fingerprint", fingerprints) }

func anyHasTaints(keys string) string { return anyRow("taints", "key", keys) }

// anyRow asks for an order so as to get the index. Where most rows share a value, the planner
// would otherwise expect a match in the first few, and read the whole table for every miss.
func anyRow(table, column, values string) string {
	return fmt.Sprintf(
		`((SELECT true FROM %s WHERE %s = ANY(%s::text[]) ORDER BY %[2]s LIMIT 1) IS NOT NULL)`,
		table,
		column,
		values,
	)
}

// What upset one group, such as a tainted key, is likely to be in the next ones too.
const waryFor = time.Second

// assumptionChecker logs the verdicts whose assumptions hold, and the entries that have none.
type assumptionChecker struct {
	allOrNone, eachThatStands *sqlx.Stmt

	lastUpset atomic.Pointer[time.Time]
}

func newAssumptionChecker(ctx context.Context, pool *sqlx.DB) (_ *assumptionChecker, err error) {
	c := new(assumptionChecker)
	c.lastUpset.Store(new(time.Time))
	c.allOrNone, err = pool.PreparexContext(ctx, logAllOrNone)
	if err != nil {
		return nil, err
	}
	c.eachThatStands, err = pool.PreparexContext(ctx, logEachThatStands)
	return c, err
}

// log reports, for each row, whether it is now in the log.
func (c *assumptionChecker) log(ctx context.Context, group []*groupRow) (stands []bool, err error) {
	if time.Since(*c.lastUpset.Load()) > waryFor &&
		!slices.ContainsFunc(group, func(row *groupRow) bool { return row.notesKey }) {
		// After an error the group may be in the log, so it is not sent again.
		if logged, err := c.logAll(ctx, group); logged || err != nil {
			return slices.Repeat([]bool{true}, len(group)), err
		}
		c.lastUpset.Store(new(time.Now()))
	}
	return c.logEach(ctx, group)
}

func (c *assumptionChecker) logAll(ctx context.Context, group []*groupRow) (logged bool, err error) {
	rows := make([][]string, len(group))
	stamps := pq.Int64Array{}
	fingerprints := pq.StringArray{}
	keys := pq.StringArray{} // nil would be NULL
	for i, row := range group {
		rows[i] = logRow(row.Entry)
		if row.isVerdict() {
			stamps = append(stamps, int64(row.Stamp))
			fingerprints = append(fingerprints, row.Fingerprint)
			keys = append(keys, string(row.Entry.Actor.Key))
		}
	}
	return touchedARow(
		c.allOrNone.ExecContext(ctx, append(packed(rows), slices.Compact(stamps), fingerprints, keys)...),
	)
}

func (c *assumptionChecker) logEach(ctx context.Context, group []*groupRow) (stands []bool, err error) {
	rows := make([][]string, len(group))
	for i, row := range group {
		var stamp string
		if row.isVerdict() {
			stamp = strconv.FormatInt(int64(row.Stamp), 10)
		}
		rows[i] = logRow(
			row.Entry,
			stamp,
			row.Fingerprint,
			strconv.FormatBool(row.IfUntainted),
			strconv.FormatBool(row.Taints),
			strconv.FormatBool(row.notesKey),
		)
	}
	var places pq.Int64Array
	err = c.eachThatStands.GetContext(ctx, &places, packed(rows)...)
	stands = make([]bool, len(group))
	for _, place := range places {
		stands[place-1] = true
	}
	return stands, err
}

func (c *assumptionChecker) close() error {
	return errors.Join(c.allOrNone.Close(), c.eachThatStands.Close())
}
