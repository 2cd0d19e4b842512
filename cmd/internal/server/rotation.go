package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/countersign/countersign/db"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/web/outbound/connector"
)

// lineage is what a secret key keeps of those before it. It is stored under that key, so nobody else can add to it.
type lineage struct {
	FirstKey string            `json:"first_key"`
	Formers  []audit.FormerKey `json:"formers"`
}

// readLineage leaves a key that is not the database's as it is.
func (s *Storage) readLineage(ctx context.Context) error {
	sealed, standing, err := s.DB.Lineage(ctx)
	s.standingKey = standing
	text, _ := s.Secrets.OpenOne(sealed)
	if err != nil || text == "" {
		return err
	}
	var l lineage
	if err := json.Unmarshal([]byte(text), &l); err != nil {
		return err
	}
	first, err := secret.ParseKey(l.FirstKey)
	s.Secrets = s.Secrets.Following(first)
	s.formerKeys = l.Formers
	return err
}

// Rotate puts all that is encrypted under the next key. It does nothing if that has been done.
func (s *Storage) Rotate(ctx context.Context, next secret.Key) error {
	nextPublic := audit.SignerOf(next).PublicKey()
	if s.standingKey == nextPublic && next.Text() != s.Secrets.Text() {
		return nil
	}
	if err := s.CheckSecretKey(ctx, false); err != nil {
		return err
	}
	formers, err := s.Log(time.Now).Retiring(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(formers, func(former audit.FormerKey) bool { return former.Key == nextPublic }) {
		return errors.New("that key has been used here before: give a new one")
	}
	text, err := json.Marshal(lineage{s.Secrets.Lasting().Text(), formers})
	if err != nil {
		return err
	}
	return s.DB.Rotate(ctx, db.Rotation{
		Reseal:      func(text string) string { return s.Secrets.Reseal(text, next) },
		RewrapGrant: func(wrapped string) string { return connector.RewrapGrant(s.Secrets, wrapped, next) },
		PublicKey:   nextPublic,
		Lineage:     next.SealOne(string(text)),
		Entry: domain.Entry{
			At:      time.Now(),
			Kind:    domain.EntryChange,
			Event:   "rotated",
			Actor:   domain.Operator,
			Message: "replaced the secret key, and the log is now signed with " + nextPublic,
		},
	})
}

// KeyIsInAFile reports whether the secret key comes from the data folder, and not from the environment.
func KeyIsInAFile() bool { return os.Getenv(secretKeyVariable) == "" }

// RotateKeyFile has the next key safe on the disk before anything depends on it, so that it can be run again after a crash.
func (f Location) RotateKeyFile(ctx context.Context, s *Storage, wanted string) error {
	dir, err := f.dataFolder()
	if err != nil {
		return err
	}
	inUse := filepath.Join(dir, keyFile)
	text, err := readOrMakeKey(inUse+".next", cmp.Or(wanted, secret.GenerateKey()))
	if err != nil {
		return err
	}
	next, err := secret.ParseKey(text)
	if err != nil {
		return fmt.Errorf("%s.next: %w", inUse, err)
	}
	if wanted != "" && next.Text() != wanted {
		return fmt.Errorf("an earlier rotation has left %s.next: finish it without --next-key", inUse)
	}
	if err := s.Rotate(ctx, next); err != nil {
		return err
	}
	return os.Rename(inUse+".next", inUse)
}
