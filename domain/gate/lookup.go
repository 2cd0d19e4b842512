package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"

	"golang.org/x/sync/singleflight"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
)

// startLookup fetches a waiting request's context, unless it needs none or has it. It is started when the call
// is held, and again by whoever opens a card that a crash has left without.
func (g *Gate) startLookup(ctx context.Context, r domain.Request) <-chan singleflight.Result {
	lookup := g.snapshots.Cached().Tools[r.Tool].Context
	if lookup.Tool == "" || r.Status != domain.StatusPending || r.Kind != domain.KindCall || !r.Context.At.IsZero() {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	return g.lookups.DoChan(string(r.ID), func() (any, error) {
		r, err := g.store.Request(ctx, r.ID)
		if err == nil && r.Context.At.IsZero() {
			r.Context = g.lookUp(ctx, r, lookup)
			err = g.store.SaveContext(ctx, r.ID, r.Context)
		}
		if err != nil {
			slog.WarnContext(ctx, "cannot store a card's context", "error", err)
		}
		return r.Context, nil
	})
}

// lookUp is a call like any other, with its verdict on record.
// It is made for the request's person, and outside their agent's run.
func (g *Gate) lookUp(ctx context.Context, r domain.Request, lookup domain.Lookup) domain.Context {
	found := domain.Context{Tool: r.Tool.Module().Tool(lookup.Tool), At: g.now()}
	held, _ := exact.ParseArgs(r.Args) // they were parsed before they were held
	args, err := policy.LookupArgs(lookup, held)
	var ruled Ruled
	var result Result
	if err == nil {
		ruled, result, err = g.Submit(ctx, Hosted{
			Caller:  domain.Caller{Person: r.Person},
			Via:     domain.ViaSystem,
			Tool:    found.Tool,
			Args:    json.RawMessage(args.String()),
			Profile: policy.Run{Plan: true},
			Unasked: true, // so that its own verdict lets nothing but a read through
		})
	}
	switch {
	case err != nil:
		found.Failure = domain.Coded(err).Message
	case ruled.Reason == domain.ReasonPlan:
		found.Failure = "It is no longer classed as a read."
	case result.Status == domain.StatusDone:
		found.Text = result.Text
	default:
		found.Failure = cmp.Or(result.Text, "It gave no answer.")
	}
	return found
}
