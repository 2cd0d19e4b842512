package server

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
	"github.com/countersign/countersign/domain/erasure"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
)

// Location say where a deployment's data is.
type Location struct {
	Data        string `placeholder:"DIR" help:"The folder for the embedded PostgreSQL and the secret key. By default, ~/.local/share/countersign."`
	DatabaseURL string `placeholder:"URL" help:"An outside PostgreSQL to use instead of the embedded one."`

	NewKey string // goes into a data folder that has lost its key
}

// Storage is a deployment's data, open.
type Storage struct {
	cluster   *embedded.Cluster // nil with an outside database
	DB        *db.DB
	Secrets   secret.Key
	Workspace *workspace.Service
	Accounts  *account.Service
	Insight   *insight.Service

	standingKey string // the public key that the database goes with, once a server has run
	formerKeys  []audit.FormerKey
}

// Use opens the storage for as long as work takes.
func (f Location) Use(ctx context.Context, work func(*Storage) error) error {
	secrets, err := f.secretKey()
	if err != nil {
		return err
	}
	return f.WithDatabase(ctx, func(url string, cluster *embedded.Cluster) (err error) {
		s := &Storage{cluster: cluster, Secrets: secrets}
		s.DB, err = db.Open(ctx, url)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, s.DB.Close()) }()
		if err := s.readLineage(ctx); err != nil {
			return err
		}
		s.Workspace, err = workspace.New(ctx, s.DB, s.Secrets)
		if err != nil {
			return err
		}
		s.Accounts = account.New(s.DB, s.Workspace, time.Now)
		s.Insight = &insight.Service{Store: s.DB, Workspace: s.Workspace, Now: time.Now}
		return work(s)
	})
}

// UseExisting is for a command that makes no sense on new data, where a mistyped folder is the likely cause.
func (f Location) UseExisting(ctx context.Context, work func(*Storage) error) error {
	if f.DatabaseURL == "" {
		if dir, err := f.dataFolder(); err == nil && !embedded.Exists(dir) {
			return fmt.Errorf(
				"there is no data in %s: check --data and --database-url, or start with “countersign serve”",
				dir,
			)
		}
	}
	return f.Use(ctx, work)
}

// WithDatabase gives work the database's URL, and runs the embedded one meanwhile if no other is named.
func (f Location) WithDatabase(ctx context.Context, work func(url string, cluster *embedded.Cluster) error) error {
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

// Log is the log's service, on a clock.
func (s *Storage) Log(now func() time.Time) *audit.Service {
	return audit.New(s.DB, s.Workspace, s.Secrets, now, s.formerKeys...)
}

// Eraser is the service that erases, on a clock. It needs no server.
func (s *Storage) Eraser(now func() time.Time) *erasure.Service {
	return &erasure.Service{Store: s.DB, Workspace: s.Workspace, Signer: audit.SignerOf(s.Secrets), Now: now}
}

func (f Location) dataFolder() (string, error) {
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
