package gate

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

const (
	// timeToStore is added to a connector's time-out. Too little, and calls that
	// finished just in time show as unknown.
	timeToStore = 5 * time.Second
	// Nothing is sent this close to its deadline, which allows for replicas whose clocks differ a little.
	sendMargin = 2 * time.Second
	// An answer in hand is worth sitting out a database restart for.
	keepTryingFor = 2 * time.Minute
)

func deadline(now time.Time, module domain.Module) time.Time {
	return now.Add(time.Duration(module.Timeout) + timeToStore)
}

// RunJob asks for RunSigned to be called.
type RunJob struct {
	Request domain.RequestID `json:"request"`
}

// Kind is the name that queued jobs are stored under.
func (RunJob) Kind() string { return "run_signed" }

// RunSigned runs a signed call, unless it has been claimed already. It is safe to call
// any number of times, on any replica: the claim is committed before anything is sent.
func (g *Gate) RunSigned(ctx context.Context, id domain.RequestID) error {
	g.busy.RLock()
	defer g.busy.RUnlock()
	claimed, snapshot, err := g.claim(ctx, id)
	if err != nil || snapshot == nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	reply := g.send(ctx, snapshot, claimed.Deadline, Invocation{
		ID: id, Caller: claimed.Caller, Via: claimed.Via, Run: claimed.Run, Tool: claimed.Tool, Args: claimed.Args, TaintedBy: claimed.TaintedBy,
	})
	outcome := outcomeOf(reply, snapshot.Modules[claimed.Module].Keep, g.now())
	for giveUp := time.After(keepTryingFor); ; {
		if err = g.finish(ctx, id, reply.Status, outcome); err == nil {
			return nil
		}
		slog.ErrorContext(ctx, "cannot store a call's outcome", "request", id, "status", reply.Status, "error", err)
		select {
		case <-time.After(time.Second):
		case <-giveUp:
			return err
		case <-g.closing:
			return err
		}
	}
}

// claim returns the workspace to run the call in, or none if the call is not this caller's to run.
// It checks once more, since a restart can put hours between a signature and its claim.
func (g *Gate) claim(ctx context.Context, id domain.RequestID) (r domain.Request, runIn *policy.Snapshot, err error) {
	err = g.transact(ctx, func(t *txn) (err error) {
		r, err = t.lock(ctx, id)
		if err != nil || !r.Running() || !r.Deadline.IsZero() {
			return err
		}
		release := checkRelease(t.snapshot, r, t.now)
		switch release.action {
		case releaseWait:
			return release.why
		case releaseCancel:
			return t.cancel(ctx, r, system, release.why.Message)
		}
		r.Deadline, runIn = deadline(t.now, release.ruling.Target.Module), t.snapshot
		return t.UpdateRequest(ctx, r)
	})
	if err != nil {
		return r, nil, err // even if the commit did go through: better unknown than twice
	}
	return r, runIn, nil
}

func (g *Gate) finish(ctx context.Context, id domain.RequestID, status domain.Status, outcome domain.Outcome) error {
	return g.store.Transact(ctx, func(tx Tx) error {
		r, err := tx.LockRequest(ctx, id)
		switch {
		case err != nil || r.Outcome.At.Equal(outcome.At): // an earlier try did commit
			return err
		case !r.Running(): // people have been told that it is unknown, and may have acted on that
			late := strings.TrimSpace("A late answer says that it is " + string(status) + ". " + outcome.Message)
			return tx.Append(ctx, entryAbout(r, system, outcome.At, domain.EntryOutcome, "late", late))
		}
		r.Status, r.Outcome = status, outcome
		return (&txn{Tx: tx}).end(ctx, r, system)
	})
}

func outcomeOf(reply Reply, keep int, now time.Time) domain.Outcome {
	outcome := domain.Outcome{At: now, Message: domain.Storable(reply.Message), Result: reply.Result, Taint: reply.Taint, Unsent: reply.Unsent}
	text := domain.Storable(reply.Complaint + resultText(reply.Result))
	outcome.Excerpt = text
	for at := range text {
		if keep--; keep < 0 {
			outcome.Excerpt, outcome.Cut = text[:at], true
			break
		}
	}
	return outcome
}

// resultText is an MCP result as a person would read it.
func resultText(result json.RawMessage) string {
	var parsed struct {
		Content           []struct{ Type, Text string }
		StructuredContent json.RawMessage
	}
	if err := json.Unmarshal(result, &parsed); err != nil {
		return string(result)
	}
	if len(parsed.Content) == 0 {
		return string(parsed.StructuredContent)
	}
	blocks := make([]string, len(parsed.Content))
	for i, block := range parsed.Content {
		if blocks[i] = block.Text; block.Type != "text" {
			blocks[i] = "[" + block.Type + "]"
		}
	}
	return strings.Join(blocks, "\n")
}

// Sweep stores the ends that time has put to requests. Nothing depends on it but the log
// and live pages: every reader works those ends out for itself.
func (g *Gate) Sweep(ctx context.Context) error {
	const atOnce = 500
	overdue, err := g.store.Overdue(ctx, g.now(), atOnce)
	if err != nil {
		return err
	}
	for _, id := range overdue {
		err := g.transact(ctx, func(t *txn) error {
			_, err := t.lock(ctx, id)
			return err
		})
		if err != nil {
			return err
		}
	}
	return g.store.Tidy(ctx, g.now())
}
