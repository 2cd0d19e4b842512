package db_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/lib/pq"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/db"
	"github.com/countersign/countersign/db/dbtest"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

// history is a database in which the call "held" was once held,
// and the key "reader" has read outside content in its run "mail".
type history struct {
	dbtest.Database
	store      *db.DB
	disconnect func() error
	prompt     *sql.DB
	version    int64
	now        time.Time
}

func newHistory(t *testing.T) history {
	t.Helper()
	h := history{Database: dbtest.New(t), now: time.Now()}
	h.prompt = h.SQL(t)
	h.connect(t)
	h.exec(t, `INSERT INTO people (email, role) VALUES ('owner@example.com', 'owner')`)
	require.NoError(t, h.prompt.QueryRowContext(t.Context(), `SELECT version FROM workspace`).Scan(&h.version))
	h.hold(t, 0)
	require.NoError(
		t,
		h.store.AddTaint(
			t.Context(),
			gate.RunKey{Key: "reader", Name: "mail"},
			domain.Taint{Tool: "mail.read", At: h.now},
		),
	)
	// A key's first call takes the statement that notes its activity. Later ones are the cases of interest.
	for _, key := range []domain.KeyName{"clerk", "reader"} {
		require.True(t, h.record(t, h.verdict("first", key, "other")))
	}
	return h
}

func (h *history) connect(t *testing.T) {
	t.Helper()
	store, err := db.Open(t.Context(), h.URL)
	require.NoError(t, err)
	disconnect := sync.OnceValue(store.Close)
	t.Cleanup(func() { require.NoError(t, disconnect()) })
	h.store, h.disconnect = store, disconnect
}

func (h history) hold(t *testing.T, n int) {
	t.Helper()
	require.NoError(t, h.store.Transact(t.Context(), func(tx gate.Tx) error {
		return tx.InsertRequest(t.Context(), domain.Request{
			Kind:        domain.KindCall,
			ID:          domain.RequestID(fmt.Sprint(n)),
			Fingerprint: "held",
			Status:      domain.StatusPending,
			Caller: domain.Caller{
				Person: "owner@example.com",
			},
			Args:      json.RawMessage(`{}`),
			CreatedAt: h.now,
			ExpiresAt: h.now,
		})
	}))
	h.exec(t, `UPDATE requests SET status = 'cancelled' WHERE id = $1`, n)
}

func (h history) exec(t *testing.T, statement string, args ...any) {
	t.Helper()
	_, err := h.prompt.ExecContext(t.Context(), statement, args...)
	require.NoError(t, err)
}

func (h history) verdict(call string, key domain.KeyName, run string) gate.Assumed {
	return gate.Assumed{
		Stamp:       domain.Stamp(h.version),
		Fingerprint: call,
		IfUntainted: true,
		Entry: domain.Entry{
			At:    h.now,
			Kind:  domain.EntryVerdict,
			Event: "allow",
			Call:  domain.RequestID(call),
			Actor: domain.Actor{Key: key},
			Run:   run,
		},
	}
}

func (h history) record(t *testing.T, verdict gate.Assumed) (stands bool) {
	t.Helper()
	stands, err := h.store.Record(t.Context(), verdict)
	assert.NoError(t, err)
	return stands
}

func (h history) logged(t *testing.T) (calls []string) {
	t.Helper()
	require.NoError(t, h.prompt.QueryRowContext(t.Context(), `
		SELECT array_agg(call || CASE WHEN tainted THEN ', tainted' ELSE '' END) FROM log WHERE call <> 'first'`).Scan(pq.Array(&calls)))
	return calls
}

var assumptionCases = []struct {
	name    string
	verdict func(history) gate.Assumed
	logged  []string
}{
	{"nothing upsets it", func(h history) gate.Assumed { return h.verdict("plain", "clerk", "") }, []string{"plain"}},
	{"the same call was held", func(h history) gate.Assumed { return h.verdict("held", "clerk", "") }, nil},
	{"its run is tainted", func(h history) gate.Assumed { return h.verdict("write", "reader", "mail") }, nil},
	{
		"another run is tainted",
		func(h history) gate.Assumed { return h.verdict("apart", "reader", "other") },
		[]string{"apart"},
	},
	{"the workspace has changed", func(h history) gate.Assumed {
		h.version--
		return h.verdict("stale", "clerk", "")
	}, nil},
	{"it only reads in a tainted run", func(h history) gate.Assumed {
		verdict := h.verdict("read", "reader", "mail")
		verdict.IfUntainted = false
		return verdict
	}, []string{"read, tainted"}},
}

func TestAVerdictIsLoggedOnlyIfItsAssumptionsHold(t *testing.T) {
	for _, c := range assumptionCases {
		t.Run(c.name, func(t *testing.T) {
			h := newHistory(t)
			assert.Equal(t, c.logged != nil, h.record(t, c.verdict(h)))
			assert.Equal(t, c.logged, h.logged(t))
		})
	}
}

func TestVerdictsThatShareAGroupAreCheckedApartAndLoggedOnce(t *testing.T) {
	h := newHistory(t)
	var want []string
	var calling sync.WaitGroup
	for range 50 {
		for _, c := range assumptionCases {
			want = append(want, c.logged...)
			calling.Go(func() { assert.Equal(t, c.logged != nil, h.record(t, c.verdict(h)), c.name) })
		}
	}
	calling.Wait()
	assert.ElementsMatch(t, want, h.logged(t))
}

// Where most rows have one value, the planner expects any search to end at the first few.
func TestAVerdictReadsNeitherAllTaintsNorAllRequests(t *testing.T) {
	const many = 500
	h := newHistory(t)
	for n := range many {
		h.hold(t, n+1)
	}
	h.exec(t, `INSERT INTO taints SELECT 'reader', n, 'mail.read', now() FROM generate_series(1, $1) n`, many)
	h.exec(t, `ANALYZE`)
	h.exec(t, `UPDATE key_activity SET lapsed_through = now()`)

	before := h.rowsRead(t)
	h.connect(t)
	for n := range 20 { // more than it takes PostgreSQL to settle on a plan
		h.now = h.now.Add(2 * time.Second)
		for range 2 { // the first notes its key's activity, and the second need not
			require.True(t, h.record(t, h.verdict(fmt.Sprint(n), "clerk", "")))
		}
	}
	for n := range 20 {
		require.True(t, h.record(t, h.verdict(fmt.Sprint(n), "reader", "other")))
		require.True(t, h.record(t, h.verdict(fmt.Sprint(n), "reader", "")))
	}
	assert.Less(t, h.rowsRead(t)-before, many)
}

// rowsRead ends every connection first, as that is when PostgreSQL is sure to have their counts.
func (h history) rowsRead(t *testing.T) (rows int) {
	t.Helper()
	require.NoError(t, h.disconnect())
	h.prompt.SetMaxIdleConns(0)
	h.TakeDown(t)()
	require.NoError(t, h.prompt.QueryRowContext(t.Context(), `
		SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_user_tables WHERE relname IN ('taints', 'requests')`).Scan(&rows))
	return rows
}
