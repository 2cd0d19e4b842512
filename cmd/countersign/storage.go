package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/countersign/countersign/db"
	"github.com/countersign/countersign/db/embedded"
	"github.com/countersign/countersign/domain/account"
	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
)

// storageFlags say where a deployment's data is.
type storageFlags struct {
	Data        string `placeholder:"DIR" help:"The folder for the embedded PostgreSQL and the secret key. By default, ~/.local/share/countersign."`
	DatabaseURL string `placeholder:"URL" help:"An outside PostgreSQL to use instead of the embedded one."`

	newKey string // goes into a data folder that has lost its key
}

// storage is a deployment's data, open.
type storage struct {
	cluster   *embedded.Cluster // nil with an outside database
	db        *db.DB
	secrets   secret.Key
	workspace *workspace.Service
	accounts  *account.Service
	insight   *insight.Service
}

// use opens the storage for as long as work takes.
func (f storageFlags) use(ctx context.Context, work func(*storage) error) error {
	secrets, err := f.secretKey()
	if err != nil {
		return err
	}
	return f.withDatabase(ctx, func(url string, cluster *embedded.Cluster) (err error) {
		s := &storage{cluster: cluster, secrets: secrets}
		if s.db, err = db.Open(ctx, url); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, s.db.Close()) }()
		if s.workspace, err = workspace.New(ctx, s.db, s.secrets); err != nil {
			return err
		}
		s.accounts = account.New(s.db, s.workspace, time.Now)
		s.insight = &insight.Service{Store: s.db, Workspace: s.workspace, Now: time.Now}
		return work(s)
	})
}

// useExisting is for a command that makes no sense on new data, where a mistyped folder is the likely cause.
func (f storageFlags) useExisting(ctx context.Context, work func(*storage) error) error {
	if f.DatabaseURL == "" {
		if dir, err := f.dataFolder(); err == nil && !embedded.Exists(dir) {
			return fmt.Errorf("there is no data in %s: check --data and --database-url, or start with “countersign serve”", dir)
		}
	}
	return f.use(ctx, work)
}

func (f storageFlags) withDatabase(ctx context.Context, work func(url string, cluster *embedded.Cluster) error) error {
	if f.DatabaseURL != "" {
		return work(f.DatabaseURL, nil)
	}
	dir, err := f.dataFolder()
	if err != nil {
		return err
	}
	cluster, err := embedded.Start(ctx, dir)
	if err != nil {
		return err
	}
	return errors.Join(work(cluster.URL("postgres"), cluster), cluster.Stop())
}

func (s *storage) log(now func() time.Time) *audit.Service {
	return audit.New(s.db, s.workspace, s.secrets, now)
}

func (f storageFlags) dataFolder() (string, error) {
	if f.Data != "" {
		return filepath.Abs(f.Data)
	}
	if shared := os.Getenv("XDG_DATA_HOME"); shared != "" {
		return filepath.Join(shared, "countersign"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("pass --data: %w", err)
	}
	return filepath.Join(home, ".local", "share", "countersign"), nil
}
