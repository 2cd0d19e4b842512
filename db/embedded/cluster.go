// Package embedded runs a private PostgreSQL cluster in a data folder, on a Unix socket.
//
// Several programs may use one cluster: the first starts it and the last stops it. They agree
// through file locks, which the kernel lets go of however a process ends:
//
//	turn.lock     held while starting or stopping
//	users.lock    shared by every program that uses the cluster
//	running.lock  inherited by PostgreSQL, so held exactly while any of its processes lives
package embedded

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"syscall"
	"time"

	_ "github.com/lib/pq" // the driver
)

const (
	superuser = "countersign"
	// Recovery after a crash replays the log since the last checkpoint, which can take minutes on a slow disk.
	patience = 5 * time.Minute
)

// Cluster is a running cluster that this program has a share in.
type Cluster struct {
	dir   string
	home  *os.File // the folder that PostgreSQL owns: its socket, and its files under data
	share *os.File
}

// Start returns once the cluster in the folder accepts connections, making and starting it as needed.
func Start(ctx context.Context, dir string) (*Cluster, error) {
	c := &Cluster{dir: dir}
	home := filepath.Join(dir, "postgres")
	err := os.MkdirAll(home, 0o700)
	if err == nil {
		c.home, err = os.Open(home)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the data folder: %w", err)
	}
	err = c.inTurn(ctx, func(ctx context.Context) (err error) {
		c.share, err = c.lock(ctx, "users.lock", syscall.LOCK_SH)
		if err != nil {
			return err
		}
		return c.bringUp(ctx)
	})
	if err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// Exists reports whether the folder has a cluster.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "postgres", "data"))
	return err == nil
}

// URL is where the named database is. It holds for as long as this program runs.
func (c *Cluster) URL(database string) string {
	settings := url.Values{"host": {c.homeForClients()}, "port": {"5432"}, "user": {superuser}, "sslmode": {"disable"}}
	return "postgres:///" + database + "?" + settings.Encode()
}

// KeepUp starts the cluster again whenever it dies, until ctx ends.
func (c *Cluster) KeepUp(ctx context.Context) {
	for pause(ctx, time.Second) == nil {
		if running, err := c.running(); running || err != nil {
			continue
		}
		slog.WarnContext(ctx, "the embedded PostgreSQL has stopped; starting it again")
		if err := c.inTurn(ctx, c.bringUp); err != nil && ctx.Err() == nil {
			slog.ErrorContext(ctx, "cannot start the embedded PostgreSQL", "error", err)
		}
	}
}

// Stop gives up this program's share, and shuts the cluster down if that was the last.
func (c *Cluster) Stop() error {
	err := c.inTurn(context.Background(), func(ctx context.Context) error {
		if c.share != nil {
			_ = c.share.Close() // nothing was written
		}
		alone, err := c.tryLock("users.lock", syscall.LOCK_EX)
		if alone == nil {
			return err
		}
		return errors.Join(c.shutDown(ctx), alone.Close())
	})
	return errors.Join(err, c.home.Close())
}

// bringUp adopts a cluster that is running, whoever started it, and otherwise launches one.
func (c *Cluster) bringUp(ctx context.Context) error {
	for launched := false; ; {
		notReady := c.ping(ctx)
		if notReady == nil {
			return nil
		}
		running, err := c.tryLock("running.lock", syscall.LOCK_EX)
		if running != nil {
			if launched {
				err = fmt.Errorf("PostgreSQL stopped as it started. Its log ends:\n%s", c.endOfLog())
			} else {
				launched = true
				err = c.launch(ctx, running)
			}
			err = errors.Join(err, running.Close())
		}
		if err != nil {
			return err
		}
		if err := pause(ctx, pollEvery); err != nil {
			return fmt.Errorf("PostgreSQL is not ready: %w", errors.Join(err, notReady))
		}
	}
}

func (c *Cluster) ping(ctx context.Context) error {
	pool, err := sql.Open("postgres", c.URL("postgres"))
	if err != nil {
		return err
	}
	return errors.Join(pool.PingContext(ctx), pool.Close())
}
