package audit

import (
	"context"
	"slices"
)

// FormerKey is a signing key that a rotation has ended, with the last checkpoint that it made.
// It may have leaked, so it vouches for nothing later.
type FormerKey struct {
	Key  string     `json:"key"`
	Last Checkpoint `json:"last"`
}

// FormerKeys lists them, oldest first. Receipts that were issued then have those keys.
func (s *Service) FormerKeys() []FormerKey { return s.formers }

// Retiring seals the log, and gives the former keys with this one among them.
func (s *Service) Retiring(ctx context.Context) ([]FormerKey, error) {
	last, err := s.Seal(ctx)
	return append(slices.Clone(s.formers), FormerKey{s.PublicKey(), last}), err
}

// signedAsItsOwn reports whether a key was the deployment's when the log had reached an entry.
func (s *Service) signedAsItsOwn(key string, seq int64) bool {
	return key == s.PublicKey() ||
		slices.ContainsFunc(
			s.formers,
			func(former FormerKey) bool { return former.Key == key && seq <= former.Last.Through },
		)
}
