package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"sync"

	"golang.org/x/time/rate"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/facts"
	"github.com/countersign/countersign/domain/mask"
	"github.com/countersign/countersign/domain/policy"
)

// This file makes the reads that give a card its facts, at a pace that their servers can bear.

// For each connector, on each replica.
const (
	readsAtOnce = 8
	// For cards that nobody has opened, which are searched for one at a time.
	readsASecond    = 20
	searchesASecond = 50  // many find nothing to read
	longestLine     = 200 // a card past that gets its facts when it is opened
)

// pace is one connector's.
type pace struct {
	line    chan func() // searches for cards that nobody has opened
	reading chan struct{}
	unasked *rate.Limiter
}

func (g *Gate) paceOf(module domain.ModuleName) *pace {
	if stored, known := g.paces.Load(module); known {
		return stored.(*pace)
	}
	fresh := &pace{
		line:    make(chan func(), longestLine),
		reading: make(chan struct{}, readsAtOnce),
		unasked: rate.NewLimiter(readsASecond, readsASecond),
	}
	stored, known := g.paces.LoadOrStore(module, fresh)
	if !known {
		go g.serveLine(fresh.line)
	}
	return stored.(*pace)
}

func (g *Gate) serveLine(line <-chan func()) {
	limit := rate.NewLimiter(searchesASecond, searchesASecond)
	for limit.Wait(g.lasting) == nil {
		select {
		case search := <-line:
			search()
		case <-g.closing:
		}
	}
}

// flights runs one piece of work at a time for each request.
type flights struct{ running sync.Map }

// join gives a channel that closes when the request's work has ended. Unless that is under way, it has it started.
func (f *flights) join(id domain.RequestID, start func(end func())) <-chan struct{} {
	ended := make(chan struct{})
	if other, running := f.running.LoadOrStore(id, ended); running {
		return other.(chan struct{})
	}
	start(func() {
		f.running.Delete(id)
		close(ended)
	})
	return ended
}

func (f *flights) has(id domain.RequestID) bool {
	_, running := f.running.Load(id)
	return running
}

// lookSoon puts a waiting request in line for its first facts. Nothing waits for that but a signer.
func (g *Gate) lookSoon(r domain.Request) <-chan struct{} {
	if !facts.MayHave(g.snapshots.Cached().Workspace, r) {
		return nil
	}
	id := r.ID // so that the line holds no arguments
	return g.inLine.join(id, func(end func()) {
		search := func() {
			defer end()
			<-g.lookNow(id, OnceFound)
		}
		select {
		case g.paceOf(r.Module).line <- search:
		default:
			end()
		}
	})
}

// lookAgain is for a card that someone opens.
func (g *Gate) lookAgain(r domain.Request) <-chan struct{} {
	return g.lookNow(r.ID, Afresh)
}

// lookNow goes on whatever becomes of the request that started it.
func (g *Gate) lookNow(id domain.RequestID, wanted Freshness) <-chan struct{} {
	return g.looking.join(id, func(end func()) {
		go func() {
			defer end()
			if err := g.lookAndStore(g.lasting, id, wanted); err != nil && g.lasting.Err() == nil {
				slog.Warn("cannot store a card's facts", "request", id, "error", err)
			}
		}()
	})
}

func (g *Gate) lookAndStore(ctx context.Context, id domain.RequestID, wanted Freshness) error {
	r, err := g.store.Request(ctx, id)
	if err != nil || r.AsOf(g.now()).Status != domain.StatusPending {
		return err
	}
	known, err := g.store.Facts(ctx, id)
	if err != nil || wanted == OnceFound && known.Revision > 0 || known.LookedAtOften(g.now()) {
		return err
	}
	look := g.finder(ctx, r, func(read facts.Read) facts.Answer {
		p := g.paceOf(read.Tool.Module())
		if wanted == OnceFound {
			_ = p.unasked.Wait(ctx) // if the gate is closing, the read fails too
		}
		p.reading <- struct{}{}
		defer func() { <-p.reading }()
		return g.read(ctx, r.Person, read)
	}).Look(known)
	if look.IsEmpty() && len(known.Records) == 0 {
		return nil
	}
	return g.changeFacts(ctx, id, func(latest facts.Facts) facts.Facts { return latest.With(look, facts.ToRead) })
}

// changeFacts does nothing once the request has been answered.
func (g *Gate) changeFacts(ctx context.Context, id domain.RequestID, change func(facts.Facts) facts.Facts) error {
	return g.store.Transact(ctx, func(tx Tx) error {
		known, err := tx.LockFacts(ctx, id)
		if err != nil {
			return err
		}
		return tx.SaveFacts(ctx, id, change(known))
	})
}

func (g *Gate) finder(ctx context.Context, r domain.Request, read func(facts.Read) facts.Answer) facts.Finder {
	snapshot := g.snapshots.Cached()
	return facts.Finder{
		Snapshot: snapshot,
		Call:     facts.CallOf(snapshot.Workspace, r),
		Read:     read,
		Now:      g.now(),
		RunReads: func() []facts.Read {
			made, err := g.store.ReadsBefore(ctx, r)
			if err != nil && ctx.Err() == nil {
				slog.WarnContext(ctx, "cannot list a run's reads", "request", r.ID, "error", err)
			}
			return made
		},
	}
}

// read is a call like any other, with its verdict on record.
// It is made for the request's person, and outside their agent's run.
func (g *Gate) read(ctx context.Context, person domain.Email, read facts.Read) facts.Answer {
	answer := facts.Answer{At: g.now()}
	done, err := g.submit(ctx, Hosted{
		Caller:  domain.Caller{Person: person},
		Via:     domain.ViaSystem,
		Tool:    read.Tool,
		Args:    json.RawMessage(read.Args.String()),
		Profile: policy.Run{Plan: true},
		Unasked: true, // so that its own verdict lets nothing but a read through
	})
	const methodNotFound = -32601
	switch reply := done.reply; {
	case err != nil:
		answer.Failure = domain.Coded(err).Message
	case done.ruled.Reason == domain.ReasonPlan:
		answer.Failure = "It is no longer classed as a read."
	case done.next.send == nil:
		answer.Failure = done.ruled.Message
	case reply.Result != nil:
		snapshot := g.snapshots.Cached()
		result := readResult(concealerOf(snapshot, read.Tool, mask.NewSet(snapshot.Secrets)).result(reply.Result))
		answer.Texts = result.texts()
		answer.Structured, _ = exact.Parse(result.StructuredContent) // the texts stand in for one that cannot be read
		answer.IsError = reply.Status != domain.StatusDone
	case reply.Complaint != "" && reply.ErrorCode != 0 && reply.ErrorCode != methodNotFound:
		answer.Texts = []string{mask.NewSet(g.snapshots.Cached().Secrets).Text(reply.Complaint)}
		answer.IsError = true
	default:
		answer.Failure = cmp.Or(reply.Message, "It gave no answer.")
	}
	return answer
}
