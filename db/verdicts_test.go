package db_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/db/dbtest"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

// keyCalls records one key's verdicts through a replica of its own, at times counted from a fixed start.
type keyCalls func(after time.Duration, verdict gate.Assumed) (stands bool)

var reading, readingOutside, writing = gate.Assumed{}, gate.Assumed{Taints: true}, gate.Assumed{IfUntainted: true}

func callsThroughAReplica(t *testing.T, database dbtest.Database) keyCalls {
	t.Helper()
	store, start := database.Open(t), time.Date(2027, 1, 1, 9, 0, 0, 0, time.UTC)
	var version int64
	require.NoError(t, database.SQL(t).QueryRowContext(t.Context(), `SELECT version FROM workspace`).Scan(&version))
	return func(after time.Duration, verdict gate.Assumed) bool {
		t.Helper()
		verdict.Stamp = domain.Stamp(version)
		verdict.Entry = domain.Entry{
			At:    start.Add(after),
			Kind:  domain.EntryVerdict,
			Event: "allow",
			Actor: domain.Actor{Key: "clerk"},
			Tool:  "a.b",
		}
		stands, err := store.Record(t.Context(), verdict)
		require.NoError(t, err)
		return stands
	}
}

func TestAllowedCallsOnAnyReplicaKeepASharedTaintAlive(t *testing.T) {
	database := dbtest.New(t)
	one, other := callsThroughAReplica(t, database), callsThroughAReplica(t, database)
	assert.True(t, one(0, writing))
	assert.True(t, one(time.Millisecond, readingOutside))
	assert.False(
		t,
		other(2*time.Millisecond, writing),
		"a taint is written at once, however recent the key's last call",
	)

	assert.True(t, one(59*time.Minute, reading))
	assert.True(t, other(118*time.Minute, reading))
	assert.False(t, one(177*time.Minute, writing), "the key has not been idle for an hour")

	assert.True(t, one(178*time.Minute, writing))
	assert.True(t, other(179*time.Minute, writing), "new activity does not bring back a taint that has lapsed")
}

func TestABusyKeysAllowedCallsDoNotWaitForItsHeldOnes(t *testing.T) {
	database := dbtest.New(t)
	call := callsThroughAReplica(t, database)
	assert.True(t, call(0, reading))
	holding, err := database.SQL(t).BeginTx(t.Context(), nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, holding.Rollback()) }()
	_, err = holding.ExecContext(t.Context(), `SELECT FROM key_activity FOR UPDATE`)
	require.NoError(t, err)
	assert.True(t, call(time.Second, reading))
}
