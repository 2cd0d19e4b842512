package embedded

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const pollEvery = 20 * time.Millisecond

// tryLock returns the locked file, or nil if someone else has the lock. Closing the file unlocks it.
func (c *Cluster) tryLock(name string, how int) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(c.dir, name), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	switch err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB); {
	case err == nil:
		return file, nil
	case errors.Is(err, syscall.EWOULDBLOCK):
		return nil, file.Close()
	default:
		return nil, errors.Join(err, file.Close())
	}
}

func (c *Cluster) lock(ctx context.Context, name string, how int) (*os.File, error) {
	for {
		if file, err := c.tryLock(name, how); file != nil || err != nil {
			return file, err
		}
		if err := pause(ctx, pollEvery); err != nil {
			return nil, err
		}
	}
}

func (c *Cluster) inTurn(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	turn, err := c.lock(ctx, "turn.lock", syscall.LOCK_EX)
	if err != nil {
		return err
	}
	return errors.Join(work(ctx), turn.Close())
}

func (c *Cluster) running() (bool, error) {
	free, err := c.tryLock("running.lock", syscall.LOCK_EX)
	if free == nil {
		return err == nil, err
	}
	return false, free.Close()
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
