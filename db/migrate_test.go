package db_test

import (
	"database/sql"
	"testing"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/db/dbtest"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/migrations"
)

func TestWhatWasQueuedInFormatOneIsStillQueued(t *testing.T) {
	database := dbtest.Empty(t)
	provider, err := goose.NewProvider(goose.DialectPostgres, database.SQL(t), migrations.Files)
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), 9)
	require.NoError(t, err)
	_, err = database.SQL(t).ExecContext(t.Context(), `
		INSERT INTO people (email, role) VALUES ('owner@example.com', 'owner');
		INSERT INTO webhooks VALUES ('ledger', '', '{}', '');
		INSERT INTO deliveries (id, webhook, event, request, body, at, due_at, tries, trouble) VALUES ('msg_1', 'ledger', 'asked', 'r', '{}', now(), now(), 2, 'down');
		INSERT INTO notices (id, person, kind, subject, requests, gathers, at, chat, message, due_at, tries, trouble) VALUES
			('edit', 'owner@example.com', 'asked', '', '{r}', false, now(), 7, 41, now(), 0, ''),
			('in-app', 'owner@example.com', 'asked', '', '{r}', false, now(), 0, 0, NULL, 0, '')`)
	require.NoError(t, err)

	store, later := database.Open(t), time.Now().Add(time.Minute)
	hooks, err := store.DueIn(t.Context(), notify.Lane{Channel: domain.ChannelWebhook, Address: "ledger"}, later, 10)
	require.NoError(t, err)
	require.Len(t, hooks, 1)
	assert.Equal(t, []any{"msg_1", "{}", 2}, []any{hooks[0].ID, string(hooks[0].Body), hooks[0].Tries})
	chats, err := store.DueIn(t.Context(), notify.Lane{Channel: domain.ChannelTelegram}, later, 10)
	require.NoError(t, err)
	require.Len(t, chats, 1)
	assert.Equal(t, []string{"edit", "7", "41"}, []string{string(chats[0].Notice), chats[0].Address, chats[0].Message})
}

// upgraded is the workspace that these statements leave in format 2, once it is opened.
func upgraded(t *testing.T, statements string) (*domain.Workspace, *sql.DB) {
	t.Helper()
	database := dbtest.Empty(t)
	provider, err := goose.NewProvider(goose.DialectPostgres, database.SQL(t), migrations.Files)
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), 16)
	require.NoError(t, err)
	_, err = database.SQL(t).ExecContext(t.Context(), statements)
	require.NoError(t, err)
	w, err := database.Open(t).Workspace(t.Context())
	require.NoError(t, err)
	return w, database.SQL(t)
}

func TestAModuleFromTheOlderPresetIsUpgraded(t *testing.T) {
	w, prompt := upgraded(t, `
		INSERT INTO modules VALUES ('cc', 'enabled', '', '', '{}', '', '', false, 1, 1, false), ('own', 'enabled', '', '', '{}', '', '', false, 1, 1, false);
		INSERT INTO tools (name, class, confirmed, enabled, outside, self_written, signed_once, pinned, changed, gone, base, fixed, defined_by)
		SELECT name, 'external', true, name <> 'cc.Edit', false, false, false, '', '', false, '', '', ''
		FROM unnest('{cc.Bash,cc.Read,cc.Edit,cc.WebFetch,cc.NotebookEdit,own.Bash}'::text[]) name`)

	assert.Equal(t, "command", w.Tools["cc.Bash"].Takes.Shell)
	assert.Empty(t, w.Tools["own.Bash"].Takes)
	assert.Equal(t, domain.ClassExternal, w.Tools["cc.Read"].Class, "what the owner chose stays")
	assert.False(t, w.Tools["cc.Edit"].Enabled)
	key, err := exact.ParseArgs([]byte(`{"command":"cat ~/.ssh/id_rsa"}`))
	require.NoError(t, err)
	w.People["p"] = domain.Person{Email: "p", Role: domain.RoleMember, Active: true}
	assert.Contains(
		t,
		policy.NewSnapshot(w).
			Judge(policy.Call{Caller: domain.Caller{Person: "p"}, Tool: "cc.Bash", Args: key}).
			Message,
		"private keys",
	)

	var logged int
	require.NoError(
		t,
		prompt.QueryRowContext(t.Context(), `SELECT count(*) FROM log WHERE via = 'system'`).Scan(&logged),
	)
	assert.Equal(t, 1+len(w.Rules), logged)
}

func TestAccessThatHadBeenEndedIsNotLeftToComeBack(t *testing.T) {
	w, _ := upgraded(t, `
		INSERT INTO people (email, role, active) VALUES ('left@example.com', 'admin', false), ('here@example.com', 'admin', true);
		INSERT INTO keys (name, hash, person, kind, agent, revoked) SELECT name, name, name || '@example.com', 'call', '', false FROM unnest('{left,here}'::text[]) name;
		UPDATE settings SET emergency_stop = true`)

	assert.True(t, w.Keys["left"].Revoked)
	assert.False(t, w.Keys["here"].Revoked)
	assert.True(t, w.People["left@example.com"].DeactivatedByHand)
	assert.True(t, w.Settings.EmergencyStop)
}
