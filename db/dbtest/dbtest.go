// Package dbtest gives each test a database of its own, on real PostgreSQL.
package dbtest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/db"
	"github.com/countersign/countersign/db/embedded"
)

var (
	cluster   *embedded.Cluster
	admin     *sql.DB
	databases atomic.Int64
	// However many cores there are, the tests' pools must fit within the cluster's 100 connections.
	inUse = make(chan struct{}, 4)
)

// Main runs a package's tests with a cluster that lasts as long as they do. Call it from TestMain.
func Main(m *testing.M) int {
	code, err := withCluster(context.Background(), m.Run)
	if err != nil {
		fmt.Fprintln(os.Stderr, "the tests' PostgreSQL:", err)
		return 1
	}
	return code
}

func withCluster(ctx context.Context, run func() int) (code int, err error) {
	dir, err := os.MkdirTemp("", "countersign-test-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	cluster, err = embedded.Start(ctx, dir)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()

	// Every new database is a copy of template1, so it is migrated once for all of them.
	template, err := db.Open(ctx, cluster.URL("template1"))
	if err != nil {
		return 0, err
	}
	if err := template.Close(); err != nil {
		return 0, err
	}
	admin, err = sql.Open("postgres", cluster.URL("postgres"))
	if err != nil {
		return 0, err
	}
	admin.SetMaxOpenConns(1)
	// Hundreds of databases that are thrown away need neither. The benchmark and the storms have clusters of their own.
	for _, statement := range []string{"ALTER SYSTEM SET fsync = off", "ALTER SYSTEM SET autovacuum = off", "SELECT pg_reload_conf()"} {
		if _, err := admin.ExecContext(ctx, statement); err != nil {
			return 0, err
		}
	}
	return run(), admin.Close()
}

// Database is one test's database.
type Database struct {
	URL  string
	name string
}

// New makes a database that is migrated already.
func New(t testing.TB) Database {
	t.Helper()
	inUse <- struct{}{}
	t.Cleanup(func() { <-inUse })
	return copyOf(t, "template1")
}

// Empty makes a database with no tables.
func Empty(t testing.TB) Database {
	t.Helper()
	return copyOf(t, "template0")
}

func copyOf(t testing.TB, template string) Database {
	t.Helper()
	name := fmt.Sprintf("test_%d", databases.Add(1))
	_, err := admin.ExecContext(t.Context(), "CREATE DATABASE "+name+" TEMPLATE "+template)
	require.NoError(t, err)
	return Database{cluster.URL(name), name}
}

// Open connects as Countersign does, until the test ends.
func (d Database) Open(t testing.TB) *db.DB {
	t.Helper()
	opened, err := db.Open(t.Context(), d.URL)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, opened.Close()) })
	return opened
}

// SQL connects as someone with a SQL prompt would, until the test ends.
func (d Database) SQL(t testing.TB) *sql.DB {
	t.Helper()
	pool, err := sql.Open("postgres", d.URL)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, pool.Close()) })
	return pool
}

// TakeDown cuts every connection to the database, and refuses new ones until bringUp is called.
func (d Database) TakeDown(t testing.TB) (bringUp func()) {
	t.Helper()
	allow := func(allowed bool) {
		_, err := admin.ExecContext(t.Context(), fmt.Sprintf("ALTER DATABASE %s ALLOW_CONNECTIONS %t", d.name, allowed))
		require.NoError(t, err)
	}
	allow(false)
	_, err := admin.ExecContext(
		t.Context(),
		"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1",
		d.name,
	)
	require.NoError(t, err)
	return func() { allow(true) }
}
