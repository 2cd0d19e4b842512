package gate

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/countersign/countersign/domain"
)

const (
	// Callers' transactions get no more of the database's connections than this, so that signers always find one.
	callersAtOnce = 6
	// One key's transactions wait for each other anyway.
	maxInLinePerKey = 128
	longestInLine   = 5 * time.Second
)

// ErrOverloaded says that nothing was done, and that a moment's wait may help.
var ErrOverloaded = &domain.Error{
	Code:       domain.CodeOverloaded,
	RetryAfter: time.Second,
	Message:    "Countersign has more calls than it can record just now. Nothing ran. Try again in a second.",
}

// turns shares the database out among calling keys.
// Each key has one turn at a time, so a noisy one waits behind itself.
type turns struct {
	all   chan struct{}
	lines sync.Map // by key
}

type line struct {
	length atomic.Int64
	head   chan struct{}
}

// take waits for the key's turn.
// A caller who is coming back for an answer has been admitted before, and is never sent away.
func (t *turns) take(ctx context.Context, key domain.KeyName, comingBack bool) (done func(), err error) {
	stored, _ := t.lines.LoadOrStore(key, &line{head: make(chan struct{}, 1)})
	l := stored.(*line)
	defer l.length.Add(-1)
	var giveUp <-chan time.Time
	if length := l.length.Add(1); !comingBack {
		if length > maxInLinePerKey {
			return nil, domain.RateLimited(
				time.Second, "This key has reached the limit of %d calls in line.", maxInLinePerKey,
			)
		}
		giveUp = time.After(longestInLine)
	}
	enter := func(room chan struct{}) error {
		select {
		case room <- struct{}{}:
			return nil
		case <-giveUp:
			return ErrOverloaded
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if err := enter(l.head); err != nil {
		return nil, err
	}
	if err := enter(t.all); err != nil {
		<-l.head
		return nil, err
	}
	return func() { <-t.all; <-l.head }, nil
}
