package db_test

import (
	"context"
	"encoding/json"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/db"
	"github.com/countersign/countersign/db/dbtest"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

func TestTheDatabaseHoldsThePromisesByItself(t *testing.T) {
	database := dbtest.New(t)
	store, prompt := database.Open(t), database.SQL(t)
	exec := func(statement string) error { _, err := prompt.ExecContext(t.Context(), statement); return err }
	require.NoError(t, exec(`
		INSERT INTO people (email, role) VALUES ('owner@example.com', 'owner');
		INSERT INTO modules VALUES ('bank', 'enabled', 'money', '', '{}', '', '', false, 1, 1, false), ('shop', 'enabled', '', '', '{}', '', '', false, 1, 1, false);
		INSERT INTO tools (name, class, confirmed, enabled, outside, self_written, signed_once, pinned, changed, gone, base, fixed, defined_by)
		SELECT name, class, true, true, false, false, false, '', '', false, '', '', ''
		FROM (VALUES ('bank.rename', 'write'), ('bank.list', 'read'), ('shop.refund', 'spend')) t (name, class)`))
	require.NoError(t, store.Transact(t.Context(), func(tx gate.Tx) error {
		require.NoError(t, tx.Append(t.Context(), domain.Entry{At: time.Now(), Kind: domain.EntryVerdict}))
		return tx.InsertRequest(t.Context(), domain.Request{
			Kind:      domain.KindCall,
			ID:        "r",
			Status:    domain.StatusPending,
			Caller:    domain.Caller{Person: "owner@example.com"},
			Money:     true,
			Args:      json.RawMessage(`{"amount":10}`),
			CreatedAt: time.Now(),
			ExpiresAt: time.Now().Add(time.Hour),
		})
	}))

	// In order, as the accepted ones lead up to the next.
	for _, c := range []struct{ statement, refusal string }{
		{`INSERT INTO rules (id, effect, class) VALUES ('a', 'allow', 'spend')`, "spending always asks"},
		{`INSERT INTO rules (id, effect, tool, guessed_class) VALUES ('a', 'allow', 'shop.refund', 'read')`, "spending always asks"},
		{`INSERT INTO rules (id, effect, tool) VALUES ('a', 'allow', 'bank.rename')`, "spending always asks"},
		{`INSERT INTO rules (id, effect, tool) VALUES ('a', 'allow', 'pay_anyone')`, "spending always asks"},
		{`INSERT INTO rules (id, effect, tool) VALUES ('a', 'allow', 'bank.list'), ('b', 'ask', 'shop.refund')`, ""},
		{`UPDATE rules SET effect = 'allow'`, "spending always asks"},
		{`UPDATE requests SET args = '{"amount":1000}'`, "nothing amends"},
		{`UPDATE requests SET tool = 'shop.mail'`, "nothing amends"},
		{`UPDATE requests SET money = false`, "nothing amends"},
		{`UPDATE requests SET expires_at = 'infinity'`, "nothing amends"},
		{`UPDATE requests SET status = 'signed'`, "decided_by_a_person"},
		{`UPDATE requests SET deadline = now()`, "claimed_only_once_signed"},
		{`UPDATE requests SET status = 'signed', decided_by = 'owner@example.com', decided_at = now(), deadline = now()`, ""},
		{`UPDATE requests SET status = 'pending'`, "cannot go from signed to pending"},
		{`UPDATE requests SET deadline = NULL`, "written once"},
		{`UPDATE requests SET decided_by = 'other@example.com'`, "written once"},
		{`DELETE FROM requests`, "never removed"},
		{`UPDATE log SET event = 'deny'`, "only ever added to"},
		{`DELETE FROM log`, "only ever added to"},
		{`TRUNCATE log`, "only ever added to"},
	} {
		if err := exec(c.statement); c.refusal == "" {
			require.NoError(t, err, c.statement)
		} else {
			require.ErrorContains(t, err, c.refusal, c.statement)
		}
	}
}

func TestReplicasThatStartTogetherMigrateOnce(t *testing.T) {
	database := dbtest.New(t)
	_, err := database.SQL(t).ExecContext(t.Context(), `DROP SCHEMA public CASCADE; CREATE SCHEMA public`)
	require.NoError(t, err)
	var starting sync.WaitGroup
	for range 3 {
		starting.Go(func() {
			if opened, err := db.Open(t.Context(), database.URL); assert.NoError(t, err) {
				assert.NoError(t, opened.Close())
			}
		})
	}
	starting.Wait()
}

func TestADatabaseFromANewerVersionIsRefused(t *testing.T) {
	database := dbtest.New(t)
	_, err := database.SQL(t).
		ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
	require.NoError(t, err)
	_, err = db.Open(t.Context(), database.URL)
	require.ErrorContains(t, err, "a newer Countersign")
}

func TestAWatcherWakesForWhatItMissed(t *testing.T) {
	database := dbtest.New(t)
	watcher, err := database.Open(t).Listen()
	require.NoError(t, err)
	defer func() { require.NoError(t, watcher.Close()) }()
	changed, stop := watcher.Watch("anything")
	defer stop()
	assert.Empty(t, changed)

	database.TakeDown(t)()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	select {
	case <-changed:
	case <-ctx.Done():
		t.Fatal("it did not wake on reconnecting")
	}
}
