package db

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/hosted"
)

func turnColumns(t *hosted.Turn) columns {
	return columns{
		{"seq", &t.Seq},
		{"at", optionalTime{&t.At}},
		{"by_model", &t.ByModel},
		{"said", &t.Text},
		{"raw", rawJSON{&t.Raw}},
		{"tokens", &t.Tokens},
	}
}

func rulingColumns(r *gate.Ruled) columns {
	return columns{
		{"ruled_at", optionalTime{&r.At}},
		{"verdict", byName{&r.Effect}},
		{"reason", &r.Reason},
		{"message", &r.Message},
		{"class", &r.Class},
		{"request", &r.Request},
		{"deadline", optionalTime{&r.Deadline}},
	}
}

func answerColumns(r *gate.Result, at *time.Time) columns {
	return columns{
		{"answered_at", optionalTime{at}},
		{"status", &r.Status},
		{"result", &r.Text},
		{"taint", &r.Taint},
		{"images", &r.Images},
	}
}

// callRow is a call with its turn.
type callRow struct {
	hosted.Call
	turn int
}

func callColumns(c *callRow) columns {
	asked := columns{{"id", &c.ID}, {"turn", &c.turn}, {"wire_id", &c.WireID}, {"tool", &c.Tool}, {"args", &c.Args}}
	return slices.Concat(asked, rulingColumns(&c.Ruled), answerColumns(&c.Result, &c.AnsweredAt))
}

// Turns gives a run's turns in order, with their calls.
func (db *DB) Turns(ctx context.Context, id domain.RunID) ([]hosted.Turn, error) {
	run := domain.Storable(string(id))
	turns, err := selectAll(ctx, db.queries, turnColumns, `FROM turns WHERE run = $1 ORDER BY seq`, run)
	if err != nil {
		return nil, err
	}
	calls, err := selectAll(
		ctx,
		db.queries,
		callColumns,
		`FROM calls WHERE run = $1 AND turn < $2 ORDER BY turn, place`,
		run,
		len(turns),
	)
	for _, row := range calls {
		turns[row.turn].Calls = append(turns[row.turn].Calls, row.Call)
	}
	return turns, err
}

// AddTurn adds a turn, with its calls, to a run that has been locked.
func (t tx) AddTurn(ctx context.Context, run domain.RunID, turn hosted.Turn) error {
	if err := t.get(ctx, &turn.Seq, `SELECT count(*) FROM turns WHERE run = $1`, run); err != nil {
		return err
	}
	if err := t.insert(ctx, "turns", append(turnColumns(&turn), column{"run", run})); err != nil {
		return err
	}
	for place, call := range turn.Calls {
		err := t.insert(
			ctx,
			"calls",
			append(callColumns(&callRow{call, turn.Seq}), column{"run", run}, column{"place", place}),
		)
		if err != nil {
			return err
		}
	}
	return nil
}

// updateOpenCalls changes the calls that have no result, and whose column has the value.
func (t tx) updateOpenCalls(ctx context.Context, row columns, where equality, onlyUnjudged bool) (bool, error) {
	var p parameters
	query := fmt.Sprintf(
		`UPDATE calls SET (%s) = (%s) WHERE %s = %s AND answered_at IS NULL AND (ruled_at IS NULL OR %t)`,
		row.names(),
		p.add(row.fields()...),
		where.column,
		p.add(where.value),
		!onlyUnjudged,
	)
	return t.changed(ctx, query, p...)
}

// NoteRuling stores a call's verdict, unless it has one or has been answered.
func (t tx) NoteRuling(ctx context.Context, call domain.RequestID, ruled gate.Ruled) (bool, error) {
	return t.updateOpenCalls(ctx, rulingColumns(&ruled), equality{"id", string(call)}, true)
}

// AnswerCall stores a call's result, unless it has one.
func (t tx) AnswerCall(ctx context.Context, call domain.RequestID, result gate.Result, at time.Time) error {
	result.Text = domain.Storable(result.Text)
	_, err := t.updateOpenCalls(ctx, answerColumns(&result, &at), equality{"id", string(call)}, false)
	return err
}

// AnswerUnjudged gives a result to each of the run's calls that has had no verdict.
func (t tx) AnswerUnjudged(ctx context.Context, run domain.RunID, result gate.Result, at time.Time) error {
	_, err := t.updateOpenCalls(ctx, answerColumns(&result, &at), equality{"run", string(run)}, true)
	return err
}
