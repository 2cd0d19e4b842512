package audit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"
)

// Start names the last checkpoint that retention has removed.
// It is signed, so that nobody else can cut off the log's beginning.
type Start struct {
	Number, Through int64
	Hash            string
	Signed
}

func (s Start) statement() string {
	return fmt.Sprintf("countersign start 1\n%d\n%d\n%s", s.Number, s.Through, s.Hash)
}

// Retain erases the arguments, and removes the entries, that are older than the settings keep.
func (s *Service) Retain(ctx context.Context) error {
	snapshot, err := s.workspace.Fresh(ctx)
	if err != nil {
		return err
	}
	if keep := snapshot.Settings.KeepLog; keep != 0 {
		err = s.cut(ctx, s.now().Add(-time.Duration(keep)))
	}
	if keep := snapshot.Settings.KeepArguments; keep != 0 {
		err = errors.Join(err, s.erase(ctx, s.now().Add(-time.Duration(keep))))
	}
	return err
}

func (s *Service) erase(ctx context.Context, before time.Time) error {
	old, err := s.store.CheckpointBefore(ctx, before, math.MaxInt64)
	for more := true; more && err == nil; {
		more, err = s.store.EraseArguments(ctx, old.Through, before)
	}
	return err
}

// cut goes a few checkpoints at a time, and leaves the latest for the next one to follow.
func (s *Service) cut(ctx context.Context, before time.Time) error {
	const atOnce = 20
	latest, err := s.store.LatestCheckpoint(ctx)
	for err == nil {
		start, err := s.store.Start(ctx)
		if err != nil {
			return err
		}
		old, err := s.store.CheckpointBefore(ctx, before, min(start.Number+atOnce, latest.Number-1))
		if err != nil || old.Number == 0 {
			return err
		}
		// Otherwise whoever can write to the database could make a checkpoint look old, and have us sign its removal.
		if !old.covers(old.statement()) || !s.signedAsItsOwn(old.Key, old.Through) {
			return fmt.Errorf(
				"checkpoint %d is not signed with this secret key, so the log is left as it is", old.Number,
			)
		}
		start = Start{Number: old.Number, Through: old.Through, Hash: old.hash()}
		start.Signed = s.sign(start.statement())
		if err := s.store.CutStart(ctx, start); err != nil {
			return err
		}
	}
	return err
}
