package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
)

// This file is what a card tells its signer beyond the call: comments, and its server's context.

const (
	maxComments = 100
	// A slow server must not keep a card from opening.
	waitForContext = 2 * time.Second
)

// addDetails is for people. A caller gets none of it.
func (g *Gate) addDetails(ctx context.Context, s permissions, cards []Card) (err error) {
	if g.teams == nil || s.calls() {
		return nil
	}
	waiting, stop := context.WithTimeout(ctx, waitForContext)
	defer stop()
	for i := range cards {
		card := &cards[i]
		if card.Hidden {
			continue
		}
		if found := g.startLookup(ctx, card.Request); found != nil {
			select {
			case result := <-found:
				card.Context = result.Val.(domain.Context)
			case <-waiting.Done():
				card.LookingUp = true
			}
		}
		card.Stuck = card.Status == domain.StatusPending && card.Demands.Narrow() && !s.snapshot.Panel(card.Request, g.now()).CanBeMet()
		if card.Comments, err = g.teams.Comments(ctx, card.ID); err != nil {
			return err
		}
		if card.Status == domain.StatusPending && card.Payment.Readable() && MaySeeTotals(s.snapshot.Workspace, s.person) == nil {
			if card.Spending, err = g.spendingOn(ctx, s.snapshot, s.person, card.Request); err != nil {
				return err
			}
			if card.Last {
				card.SignOff = cmp.Or(card.SignOff, card.Spending.OverCap)
			}
		}
	}
	return nil
}

// startLookup fetches a waiting request's context, unless it needs none or has it. It is started when the call
// is held, and again by whoever opens a card that a crash has left without.
func (g *Gate) startLookup(ctx context.Context, r domain.Request) <-chan singleflight.Result {
	lookup := g.snapshots.Cached().Tools[r.Tool].Context
	if g.teams == nil || lookup.Tool == "" || r.Status != domain.StatusPending || r.Kind != domain.KindCall || !r.Context.At.IsZero() {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	return g.lookups.DoChan(string(r.ID), func() (any, error) {
		r, err := g.store.Request(ctx, r.ID)
		if err == nil && r.Context.At.IsZero() {
			r.Context = g.lookUp(ctx, r, lookup)
			err = g.teams.SaveContext(ctx, r.ID, r.Context)
		}
		if err != nil {
			slog.WarnContext(ctx, "cannot store a card's context", "error", err)
		}
		return r.Context, nil
	})
}

// lookUp is a call like any other, with its verdict on record. It is made for the request's person, and outside their agent's run.
func (g *Gate) lookUp(ctx context.Context, r domain.Request, lookup domain.Lookup) domain.Context {
	found := domain.Context{Tool: r.Tool.Module().Tool(lookup.Tool), At: g.now()}
	held, _ := exact.ParseArgs(r.Args) // they were parsed before they were held
	args, err := policy.LookupArgs(lookup, held)
	var ruled Ruled
	var result Result
	if err == nil {
		ruled, result, err = g.Submit(ctx, Hosted{
			Caller: domain.Caller{Person: r.Person}, Via: domain.ViaSystem, Tool: found.Tool, Args: json.RawMessage(args.String()),
			Profile: policy.Run{Plan: true}, Unasked: true, // so that its own verdict lets nothing but a read through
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

// Comment leaves a remark for a request's other signers.
func (g *Gate) Comment(ctx context.Context, actor domain.Actor, id domain.RequestID, text string) (Card, error) {
	err := g.decide(ctx, actor, id, func(t *txn, r domain.Request, card Card) (*domain.Error, error) {
		store, kept := t.Tx.(TeamTx)
		switch {
		case card.CommentOff != nil:
			return card.CommentOff, nil
		case !kept:
			return errNoTeamStore, nil
		case r.Erased:
			return domain.Errorf(domain.CodeAlreadyDecided, "This request has been erased, and takes no more comments."), nil
		}
		text, err := requiredText(text, "comment", "Write a comment first.")
		if err != nil {
			return nil, domain.InField("comment", err)
		}
		if count, err := store.AddComment(ctx, id, domain.Comment{By: actor.Person, Via: actor.Via, At: t.now, Text: text}); err != nil {
			return nil, err
		} else if count > maxComments {
			return nil, domain.Errorf(domain.CodeTooLarge, "A request has a limit of %d comments.", maxComments)
		}
		// The log is never erased, so it has only that there was one.
		return nil, t.Append(ctx, entryAbout(r, actor, t.now, domain.EntryComment, "commented", ""))
	})
	return g.cardUnless(ctx, err, actor, id)
}
