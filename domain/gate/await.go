package gate

import (
	"context"
	"log/slog"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// await returns a request once it has no more to wait for, or as it stands when the wait is over.
// It holds no database connection in between.
func (q *Queue) await(
	ctx context.Context, id domain.RequestID, wait time.Duration, while func(domain.Request) bool,
) (r domain.Request, err error) {
	changed, stop := q.watcher.Watch(id.Topic())
	defer stop()
	over := time.After(wait)
	for {
		onOwnStack(func() { r, err = q.store.Request(ctx, id); r = r.AsOf(q.now()) })
		if err != nil || !while(r) || over == nil {
			return r, err
		}
		select {
		case <-changed:
		case <-time.After(r.DueAt().Sub(q.now())):
		case <-over:
			over = nil // it looks once more, since word of a change can be lost
		case <-q.closing:
			return r, nil
		case <-ctx.Done():
			return r, ctx.Err()
		}
	}
}

// inProgress reports whether a request's caller has nothing to collect yet.
func inProgress(r domain.Request) bool { return r.Status == domain.StatusPending || r.Running() }

// needsNobody is inProgress for a person, who is not kept waiting for an answer that they may have to give.
func needsNobody(r domain.Request) bool { return inProgress(r) && !r.Asking() }

// onOwnStack runs work on a stack of its own.
// A caller's would stay as large as the database made it, for all the time that the caller waits.
func onOwnStack(work func()) {
	panicked := make(chan any)
	go func() {
		defer func() { panicked <- recover() }()
		work()
	}()
	if cause := <-panicked; cause != nil {
		panic(cause)
	}
}

// awaitAsCaller is await, which also lets the request's card say that its caller is on the line.
func (q *Queue) awaitAsCaller(ctx context.Context, id domain.RequestID, wait time.Duration) (domain.Request, error) {

	waiter := secret.NewToken()
	note := func(write func(context.Context) error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		onOwnStack(func() {
			if err := write(ctx); err != nil { // it is only a remark on a card
				slog.DebugContext(ctx, "cannot note a waiting caller", "error", err)
			}
		})
	}
	note(func(ctx context.Context) error { return q.store.AddWaiter(ctx, waiter, id, wait) })
	r, err := q.await(ctx, id, wait, inProgress)
	if err != nil || r.Status == domain.StatusPending { // once it is decided, nobody asks
		note(func(ctx context.Context) error { return q.store.DropWaiter(ctx, waiter) })
	}
	return r, err
}
