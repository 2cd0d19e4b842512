package e2e

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/db/dbtest"
)

// hostedPostgres stands before the tests' cluster and takes only TLS, as a hosted database does.
// Its certificate is for 127.0.0.1.
func hostedPostgres(t *testing.T, databaseURL string) (address, authority string) {
	cluster, err := url.Parse(databaseURL)
	require.NoError(t, err)
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, listener.Close()) })

	serve := func(client net.Conn) {
		defer func() { _ = client.Close() }()
		const sslRequest = "\x00\x00\x00\x08\x04\xd2\x16\x2f"
		if opening, _ := io.ReadAll(io.LimitReader(client, 8)); string(opening) != sslRequest {
			return
		}
		socket := filepath.Join(cluster.Query().Get("host"), ".s.PGSQL.5432")
		server, err := new(net.Dialer).DialContext(t.Context(), "unix", socket)
		if err != nil {
			return
		}
		_, _ = client.Write([]byte("S"))
		secured := tls.Server(client, &tls.Config{Certificates: lender.TLS.Certificates})
		go func() { _, _ = io.Copy(server, secured); _ = server.Close() }()
		_, _ = io.Copy(secured, server)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return listener.Addr().
			String(),
		writeFile(
			t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})),
		)
}

func TestBackupAndRestoreTakeEveryURLThatServeDoes(t *testing.T) {
	s := newDeployment(t)
	address, authority := hostedPostgres(t, s.database.URL)
	// A process of its own, since Go reads the system's authorities once.
	command := func(trusting string, database dbtest.Database, data, settings string, args ...string) (string, error) {
		direct, err := url.Parse(database.URL)
		require.NoError(t, err)
		hosted := "postgres://" + direct.Query().Get("user") + "@" + address + direct.Path + "?" + settings
		program := exec.CommandContext(
			t.Context(),
			testBinary(t),
			append(args, "--data", data, "--database-url", hosted)...)
		program.Env = append(os.Environ(), roleVariable+"=countersign", "SSL_CERT_FILE="+trusting)
		said, err := program.CombinedOutput()
		return string(said), err
	}
	for _, settings := range []string{
		"sslmode=verify-full",
		"sslmode=require&channel_binding=require",
		"sslmode=verify-ca&sslrootcert=" + authority,
		"sslmode=require&search_path=public&pgbouncer=true",
	} {
		backup, empty := filepath.Join(t.TempDir(), "backup.zip"), dbtest.Empty(t)
		said, err := command(authority, s.database, s.flags.Data, settings, "backup", backup)
		require.NoError(t, err, "%s: %s", settings, said)
		said, err = command(authority, empty, t.TempDir(), settings, "restore", backup)
		require.NoError(t, err, "%s: %s", settings, said)
		var agents int
		require.NoError(
			t,
			empty.SQL(t).QueryRowContext(t.Context(), `SELECT count(*) FROM agents WHERE name = 'clerk'`).Scan(&agents),
		)
		assert.Equal(t, 1, agents, settings)
	}
	said, err := command(os.DevNull, s.database, s.flags.Data, "channel_binding=require", "export")
	require.Error(t, err)
	assert.Contains(t, said, "certificate")
}
