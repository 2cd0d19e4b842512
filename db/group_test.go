package db_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

// stallLog keeps every write to the log waiting.
func (h history) stallLog(t *testing.T) (resume func()) {
	t.Helper()
	holding, err := h.prompt.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = holding.ExecContext(t.Context(), `LOCK TABLE log`)
	require.NoError(t, err)
	return func() { require.NoError(t, holding.Rollback()) }
}

// awaitWriters waits until a condition holds of the statements that are kept waiting.
func (h history) awaitWriters(t *testing.T, condition string) {
	t.Helper()
	query := `SELECT ` + condition + ` FROM pg_stat_activity
		WHERE datname = current_database() AND wait_event_type = 'Lock'`
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var holds bool
		require.NoError(c, h.prompt.QueryRowContext(t.Context(), query).Scan(&holds))
		assert.True(c, holds)
	}, time.Minute, 10*time.Millisecond)
}

func (h history) outcome(call string) domain.Entry {
	return domain.Entry{At: h.now, Kind: domain.EntryOutcome, Event: "done", Call: domain.RequestID(call)}
}

func TestAFullQueueTurnsVerdictsAwayAndStillTakesOutcomes(t *testing.T) {
	const callers = 6000 // more than may wait, and than the writers can be holding
	h := newHistory(t)
	resume := h.stallLog(t)
	type answer struct {
		call   string
		stands bool
		err    error
	}
	answers := make(chan answer, callers)
	for n := range callers {
		go func() {
			call := fmt.Sprint(n)
			stands, err := h.store.Record(t.Context(), h.verdict(call, "clerk", ""))
			answers <- answer{call, stands, err}
		}()
	}
	require.ErrorIs(t, (<-answers).err, gate.ErrOverloaded)
	h.store.AppendSoon(h.outcome("ran"))
	resume()

	want := []string{"ran"}
	for range callers - 1 {
		answer := <-answers
		require.NotEqual(t, answer.stands, errors.Is(answer.err, gate.ErrOverloaded), answer)
		if answer.stands {
			want = append(want, answer.call)
		}
	}
	require.NoError(t, h.disconnect())
	assert.ElementsMatch(t, want, h.logged(t))
}

func TestAStalledLogRefusesVerdictsAndKeepsOutcomes(t *testing.T) {
	h := newHistory(t)
	resume := h.stallLog(t)

	h.store.AppendSoon(h.outcome("with one writer"))
	h.awaitWriters(t, "count(*) = 1")
	h.store.AppendSoon(h.outcome("with the other"))
	h.awaitWriters(t, "count(*) = 2")
	h.store.AppendSoon(h.outcome("queued"))

	stands, err := h.store.Record(t.Context(), h.verdict("refused", "newcomer", ""))
	require.Error(t, err)
	assert.False(t, stands)
	h.awaitWriters(t, "count(*) FILTER (WHERE query LIKE '%WITH given%') = 0") // the statement for a key's first call
	resume()
	assert.True(t, h.record(t, h.verdict("later", "clerk", "")))
	require.NoError(t, h.disconnect())
	assert.ElementsMatch(t, []string{"with one writer", "with the other", "queued", "later"}, h.logged(t))
}

func TestAnOutcomeWhoseWriteTimesOutWhileClosingGetsALastTry(t *testing.T) {
	h := newHistory(t)
	resume := h.stallLog(t)
	h.store.AppendSoon(h.outcome("ran"))
	h.awaitWriters(t, "count(*) = 1")
	closed := make(chan error)
	go func() { closed <- h.disconnect() }()

	var firstTry string
	require.NoError(t, h.prompt.QueryRowContext(t.Context(), `SELECT now()::text`).Scan(&firstTry))
	h.awaitWriters(t, "count(*) FILTER (WHERE query_start > '"+firstTry+"') = 1")
	resume()
	require.NoError(t, <-closed)
	assert.Equal(t, []string{"ran"}, h.logged(t))
}

func TestClosingWritesWhatWaitsAndRefusesMore(t *testing.T) {
	h := newHistory(t)
	var want []string
	for n := range 2000 {
		want = append(want, fmt.Sprint(n))
		h.store.AppendSoon(h.outcome(want[n]))
	}
	require.NoError(t, h.disconnect())
	stands, err := h.store.Record(t.Context(), h.verdict("late", "clerk", ""))
	require.Error(t, err)
	assert.False(t, stands)
	assert.ElementsMatch(t, want, h.logged(t))
}
