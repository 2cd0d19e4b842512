package server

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

	"github.com/countersign/countersign/db/embedded"
	"github.com/countersign/countersign/domain/secret"
)

const (
	secretKeyVariable = "COUNTERSIGN_SECRET_KEY"
	keyFile           = "secret.key"
	ifKeyIsLost       = "If it is lost, serve once with --new-secret-key, and give the connectors, models and webhooks their secrets again"
)

// CheckSecretKey keeps a program with the wrong key from signing the log. The first to ask settles which is right.
func (s *Storage) CheckSecretKey(ctx context.Context, replace bool) error {
	own := s.Log(time.Now).PublicKey()
	standing, err := s.DB.ClaimKey(ctx, own, replace)
	if err == nil && standing != own {
		return errors.New(
			"this database is used with another secret key. Set " + secretKeyVariable + " to it, or put its secret.key in the data folder. " +
				ifKeyIsLost,
		)
	}
	return err
}

func (f Location) secretKey() (secret.Key, error) {
	source := secretKeyVariable
	text := os.Getenv(secretKeyVariable)
	if text == "" {
		dir, err := f.dataFolder()
		if err != nil {
			return secret.Key{}, err
		}
		source = filepath.Join(dir, keyFile)
		text, err = readOrMakeKey(source, f.NewKey)
		if err != nil {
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
	err = errors.Join(err, draft.Sync(), draft.Close())
	if err == nil {
		err = os.Link(draft.Name(), path)
		if errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	err = errors.Join(err, os.Remove(draft.Name()))
	if err != nil {
		return "", err
	}
	switch {
	case filepath.Base(path) != keyFile: // it is not in use yet
	case embedded.Exists(filepath.Dir(path)):
		slog.Info("made a new secret key", "file", path)
	default: // a command that is run with the wrong folder would otherwise seem to work
		slog.Info("made a new data folder", "folder", filepath.Dir(path))
	}
	text, err := os.ReadFile(path)
	return string(text), err
}

// AdoptKey gives an empty data folder a backup's secret key, and refuses one that has another.
func (f Location) AdoptKey(key string) error {
	f.NewKey = key
	inUse, err := f.secretKey()
	if err == nil && inUse.Text() != key {
		return errors.New(
			"the backup has another secret key than this data folder or " + secretKeyVariable + ": restore into an empty folder, without that variable",
		)
	}
	return err
}

// WrongKey says so, if the servers are known to have another.
func (s *Storage) WrongKey() error {
	if s.standingKey == "" || s.standingKey == s.Log(time.Now).PublicKey() {
		return nil
	}
	return fmt.Errorf(
		"this is not the secret key that the servers have: set %s to theirs, or use --url",
		secretKeyVariable,
	)
}
