package db

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/countersign/countersign/domain"
)

const logColumns = `at, kind, event, person, key, via, address, message, call, agent, run, tool, class, reason, rule, args, tainted, before, after`

// logRow is an entry on its way to PostgreSQL. Rows travel as one JSON list, however many there are.
type logRow struct {
	At      time.Time        `json:"at"`
	Kind    domain.EntryKind `json:"kind"`
	Event   string           `json:"event"`
	Person  domain.Email     `json:"person,omitempty"`
	Key     domain.KeyName   `json:"key,omitempty"`
	Via     domain.Channel   `json:"via,omitempty"`
	Address string           `json:"address,omitempty"`
	Message string           `json:"message,omitempty"`
	Call    domain.RequestID `json:"call,omitempty"`
	Agent   domain.AgentName `json:"agent,omitempty"`
	Run     string           `json:"run,omitempty"`
	Tool    domain.ToolName  `json:"tool,omitempty"`
	Class   domain.Class     `json:"class,omitempty"`
	Reason  domain.Reason    `json:"reason,omitempty"`
	Rule    domain.RuleID    `json:"rule,omitempty"`
	Args    string           `json:"args,omitempty"`
	Tainted bool             `json:"tainted"`
	Before  string           `json:"before,omitempty"`
	After   string           `json:"after,omitempty"`
}

func logRowOf(e domain.Entry) logRow {
	return logRow{
		At: e.At, Kind: e.Kind, Event: e.Event, Message: domain.Storable(e.Message),
		Person: e.Actor.Person, Key: e.Actor.Key, Via: e.Actor.Via, Address: e.Actor.Address,
		Call: e.Call, Agent: e.Agent, Run: e.Run, Tool: e.Tool, Class: e.Class, Reason: e.Reason, Rule: e.Rule,
		Args: string(e.Args), Tainted: e.Tainted, Before: string(e.Before), After: string(e.After),
	}
}

// Append adds an entry to the log.
func (q queries) Append(ctx context.Context, entry domain.Entry) error {
	return q.appendAll(ctx, []domain.Entry{entry})
}

func (q queries) appendAll(ctx context.Context, entries []domain.Entry) error {
	rows := make([]logRow, len(entries))
	for i, entry := range entries {
		rows[i] = logRowOf(entry)
	}
	list, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	return q.exec(ctx, `INSERT INTO log (`+logColumns+`) SELECT `+logColumns+` FROM json_populate_recordset(NULL::log, $1)`, string(list))
}

// LockDecisions makes a person's decisions take turns, and gives the times of the latest, newest first.
func (t tx) LockDecisions(ctx context.Context, person domain.Email, limit int) (times []time.Time, err error) {
	if err := t.takeTurn(ctx, "decisions of "+string(person)); err != nil {
		return nil, err
	}
	err = sqlx.SelectContext(ctx, t, &times, `SELECT at FROM log WHERE kind = 'decision' AND person = $1 ORDER BY at DESC LIMIT $2`, person, limit)
	return times, err
}

// CountDecisions counts a person's decisions after a time.
func (db *DB) CountDecisions(ctx context.Context, person domain.Email, after time.Time) (count int, err error) {
	err = sqlx.GetContext(ctx, db, &count, `SELECT count(*) FROM log WHERE kind = 'decision' AND person = $1 AND at > $2`, person, after)
	return count, err
}
