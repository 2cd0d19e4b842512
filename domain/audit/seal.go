package audit

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

const (
	// An entry can be changed unnoticed for about this long.
	sealEvery   = time.Second
	maxSealed   = 5000
	retainEvery = time.Minute
	// A busy log is counted for the charts less often: a count costs much the same however many entries add to it.
	tallyRestPerEntry, longestTallyRest = 5 * time.Millisecond, 30 * time.Second
	// A leaf is an entry's number and its hash.
	leafSize = 8 + sha256.Size
)

// Checkpoint seals the entries since the one before it, and so all before those.
// A copy that is kept elsewhere shows how far the log once reached.
type Checkpoint struct {
	Number   int64     `json:"checkpoint"`
	At       time.Time `json:"at"`
	After    int64     `json:"after"`
	Through  int64     `json:"through"`
	Previous string    `json:"previous"`
	Entries  string    `json:"entries"` // the hash of its leaves
	Signed
	Leaves []byte `json:"-"`
}

func (c Checkpoint) statement() string {
	return fmt.Sprintf(
		"countersign checkpoint 1\n%d\n%d\n%d\n%d\n%s\n%s",
		c.Number,
		c.At.UnixMicro(),
		c.After,
		c.Through,
		c.Previous,
		c.Entries,
	)
}

func (c Checkpoint) hash() string {
	if c.Number == 0 {
		return ""
	}
	return secret.Hash(c.statement())
}

// Seal puts all that has been committed under checkpoints, and gives the latest. No writer waits for it.
func (s *Service) Seal(ctx context.Context) (Checkpoint, error) {
	settled, err := s.store.CommittedThrough(ctx)
	for err == nil {
		last, err := s.store.LatestCheckpoint(ctx)
		if err != nil || last.Through >= settled {
			return last, err
		}
		records, err := s.store.Records(
			ctx, Filter{After: last.Through, Through: settled, HashesOnly: true, Limit: maxSealed},
		)
		if err != nil || len(records) == 0 {
			return last, err
		}
		if err := s.store.AddCheckpoint(ctx, s.checkpointAfter(last, records)); err != nil {
			return last, err
		}
	}
	return Checkpoint{}, err
}

func (s *Service) checkpointAfter(last Checkpoint, records []Record) Checkpoint {
	next := Checkpoint{
		Number:   last.Number + 1,
		At:       s.now().UTC().Truncate(time.Microsecond),
		After:    last.Through,
		Previous: last.hash(),
	}
	next.Leaves = make([]byte, 0, len(records)*leafSize)
	for _, record := range records {
		hash := record.hash()
		next.Leaves = append(binary.BigEndian.AppendUint64(next.Leaves, uint64(record.Seq)), hash[:]...)
		next.Through = record.Seq
	}
	next.Entries = secret.Hash(string(next.Leaves))
	next.Signed = s.sign(next.statement())
	return next
}

// Checkpoint gives the latest, for keeping elsewhere.
func (s *Service) Checkpoint(ctx context.Context, actor domain.Actor) (Checkpoint, error) {
	if _, err := s.workspace.For(ctx, actor, domain.RightToLog); err != nil {
		return Checkpoint{}, err
	}
	return s.store.LatestCheckpoint(ctx)
}

// Work seals the log and applies the retention settings, until ctx ends.
func (s *Service) Work(ctx context.Context) {
	var working sync.WaitGroup
	every := func(pause time.Duration, what string, do func() error) {
		working.Go(func() {
			for ctx.Err() == nil {
				if err := do(); err != nil && ctx.Err() == nil {
					slog.WarnContext(ctx, "cannot "+what, "error", err)
				}
				select {
				case <-time.After(pause):
				case <-ctx.Done():
				}
			}
		})
	}
	var nextTally time.Time
	every(sealEvery, "seal the log", func() error {
		if _, err := s.Seal(ctx); err != nil || time.Now().Before(nextTally) {
			return err
		}
		entries, err := s.store.Tally(ctx)
		nextTally = time.Now().Add(min(time.Duration(entries)*tallyRestPerEntry, longestTallyRest))
		return err
	})
	every(retainEvery, "apply the retention settings", func() error { return s.Retain(ctx) })
	working.Wait()
}
