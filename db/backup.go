package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/countersign/countersign/db/embedded"
	"github.com/countersign/countersign/db/internal/link"
)

// Dump writes the whole database as it stands at one moment. A server may be running.
func (db *DB) Dump(ctx context.Context, to io.Writer) error {
	// not every PostgreSQL has lz4
	return runClient(ctx, db.link, nil, to, "pg_dump", "--format=custom", "--no-toast-compression")
}

// Restore fills an empty database from a dump, all or nothing.
func Restore(ctx context.Context, databaseURL string, dump io.Reader) (err error) {
	l, err := link.New(databaseURL, 1)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	pool := l.Pool
	if err := checkEncoding(ctx, pool); err != nil {
		return err
	}
	var used bool
	if err := pool.QueryRowContext(ctx, `SELECT to_regclass('workspace') IS NOT NULL`).Scan(&used); err != nil || used {
		return cmp.Or(
			err,
			errors.New("this database is in use: restore into an empty data folder, or an empty database"),
		)
	}
	// A dump that is cut short ends the script before its COMMIT.
	script, into := io.Pipe()
	defer func() { _ = script.Close() }() // it never fails
	go func() {
		into.CloseWithError(
			runClient(ctx, l, dump, into, "pg_restore", "--file=-", "--no-owner", "--no-acl", "--no-comments"),
		)
	}()
	whole := io.MultiReader(
		strings.NewReader("BEGIN;\n"),
		script,
		strings.NewReader("\nRESET ALL;"+restore.script()+" COMMIT;\n"),
	)
	return runClient(ctx, l, whole, nil, "psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1")
}

// runClient runs a program of the server's version. If it connects, it does so as the link does.
func runClient(
	ctx context.Context, l *link.Link, in io.Reader, out io.Writer, program string, args ...string,
) (err error) {
	var major int
	row := l.Pool.QueryRowContext(ctx, `SELECT current_setting('server_version_num')::int / 10000`)
	if err := row.Scan(&major); err != nil {
		return err
	}
	path, err := embedded.Client(ctx, program, major)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "countersign-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	environment, err := l.Environment(ctx, dir)
	if err != nil {
		return err
	}
	var complaints strings.Builder
	client := exec.CommandContext(ctx, path, args...)
	client.Env = append(os.Environ(), environment...)
	client.Stdin = in
	client.Stdout = out
	client.Stderr = &complaints
	if err := client.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, complaints.String())
	}
	return nil
}
