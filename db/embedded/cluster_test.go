package embedded

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func ask(t *testing.T, c *Cluster, query string) (answer string) {
	t.Helper()
	pool, err := sql.Open("postgres", c.URL("postgres"))
	require.NoError(t, err)
	require.NoError(t, pool.QueryRowContext(t.Context(), query).Scan(&answer))
	require.NoError(t, pool.Close())
	return answer
}

func kill(t *testing.T, c *Cluster) {
	t.Helper()
	pidFile, err := os.ReadFile(c.path("data", "postmaster.pid"))
	require.NoError(t, err)
	var pid int
	_, err = fmt.Sscan(string(pidFile), &pid)
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	gone, err := c.lock(t.Context(), "running.lock", syscall.LOCK_EX)
	require.NoError(t, err)
	require.NoError(t, gone.Close())
}

func TestAClustersLife(t *testing.T) {
	// Only its owner may enter this folder, and its path is too long for a socket.
	dir := filepath.Join(t.TempDir(), "with space & "+strings.Repeat("long", 30))
	first, err := Start(t.Context(), dir)
	require.NoError(t, err)
	assert.Equal(t, "on on []", ask(
		t,
		first,
		`SELECT format('%s %s [%s]', current_setting('fsync'), current_setting('synchronous_commit'), current_setting('listen_addresses'))`,
	))
	ask(t, first, `CREATE TABLE kept AS SELECT 'committed' AS word; SELECT 1`)

	kill(t, first)
	// After a reboot, the process ID that it left behind may be anyone's.
	require.NoError(t, os.WriteFile(first.path("data", "postmaster.pid"), fmt.Appendln(nil, os.Getpid()), 0o600))
	second, err := Start(t.Context(), dir)
	require.NoError(t, err)
	require.NoError(t, first.Stop())
	assert.Equal(
		t,
		"committed",
		ask(t, second, `SELECT word FROM kept`),
		"it survives a kill, and stays up for its other user",
	)

	ctx, stop := context.WithCancel(t.Context())
	kept := make(chan struct{})
	kill(t, second)
	go func() { second.KeepUp(ctx); close(kept) }()
	for second.ping(t.Context()) != nil {
		require.NoError(t, pause(t.Context(), pollEvery))
	}
	stop()
	<-kept

	require.NoError(t, second.Stop())
	running, err := second.running()
	require.NoError(t, err)
	assert.False(t, running)
}

func TestAFolderFromAnotherMajorVersionSaysWhatToInstall(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "postgres", "data"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "postgres", "data", "PG_VERSION"), []byte("99\n"), 0o600))
	_, err := Start(t.Context(), dir)
	require.ErrorContains(t, err, "needs PostgreSQL 99")
	programs, found := findPrograms(t.Context(), "")
	require.NoError(t, found)
	assert.LessOrEqual(
		t, strings.Count(err.Error(), programs), 1, "a folder that is found in several ways is named once",
	)
}
