package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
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

const (
	secretKeyVariable = "COUNTERSIGN_SECRET_KEY"
	ifKeyIsLost       = "If it is lost, serve once with --new-secret-key, and give the connectors, models and webhooks their secrets again"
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

// checkSecretKey keeps a program with the wrong key from signing the log. The first to ask settles which is right.
func (s *storage) checkSecretKey(ctx context.Context, replace bool) error {
	own := s.log(time.Now).PublicKey()
	standing, err := s.db.ClaimKey(ctx, own, replace)
	if err == nil && standing != own {
		return errors.New("this database is used with another secret key. Set " + secretKeyVariable + " to it, or put its secret.key in the data folder. " +
			ifKeyIsLost)
	}
	return err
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

func (f storageFlags) secretKey() (secret.Key, error) {
	source, text := secretKeyVariable, os.Getenv(secretKeyVariable)
	if text == "" {
		dir, err := f.dataFolder()
		if err != nil {
			return secret.Key{}, err
		}
		source = filepath.Join(dir, "secret.key")
		if text, err = readOrMakeKey(source, f.newKey); err != nil {
			return secret.Key{}, fmt.Errorf("the secret key: %w", err)
		}
	}
	key, err := secret.ParseKey(text)
	if err != nil {
		return key, fmt.Errorf("%s: %w", source, err)
	}
	return key, nil
}

// readOrMakeKey links a finished file into place, so that programs which start together agree on one key.
func readOrMakeKey(path, newKey string) (string, error) {
	if text, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		return string(text), err
	}
	if newKey == "" && embedded.Exists(filepath.Dir(path)) {
		return "", fmt.Errorf("%s is missing. Put it back, or set %s. %s", path, secretKeyVariable, ifKeyIsLost)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "secret.key.*")
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintln(draft, cmp.Or(newKey, secret.GenerateKey()))
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		if err = os.Link(draft.Name(), path); errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	if err = errors.Join(err, os.Remove(draft.Name())); err != nil {
		return "", err
	}
	// A command that is run with the wrong folder would otherwise seem to work.
	slog.Info("made a new data folder", "folder", filepath.Dir(path))
	text, err := os.ReadFile(path)
	return string(text), err
}
