package gate

import (
	"context"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
)

// Cards lists requests.
func (g *Gate) Cards(ctx context.Context, actor domain.Actor, query Query) (Page, error) {
	if g.MayCall(actor) == nil {
		done, err := g.turns.take(ctx, actor.Key, false)
		if err != nil {
			return Page{}, err
		}
		defer done()
	}
	s, err := g.permissions(ctx, actor)
	if err != nil {
		return Page{}, err
	}
	filter, err := g.filterFor(ctx, s, query)
	if err != nil {
		return Page{}, err
	}
	filter.Limit++ // to learn whether there is another page
	requests, err := g.store.Requests(ctx, filter)
	if err != nil {
		return Page{}, err
	}
	var page Page
	if len(requests) > query.Limit {
		requests = requests[:query.Limit]
		page.Next = requests[query.Limit-1].Seq
	}
	for _, r := range requests {
		if !s.knowsOf(r, filter.Now) { // it ended before it would have escalated to them
			continue
		}
		if s.calls() {
			r.Outcome.Excerpt, r.Outcome.Cut = "", false // a list must not be a way round taint
		}
		card := g.withHealth(s, s.listedCard(r, filter.Now))
		if query.Signable && card.SignOff != nil { // the store knows who may sign, and not all that turns a signature down
			continue
		}
		page.Cards = append(page.Cards, card)
	}
	if query.Detailed {
		if err := g.addDetails(ctx, s, page.Cards); err != nil {
			return Page{}, err
		}
	}
	return page, g.addDeliveries(ctx, s, page.Cards)
}

// BareCards gives requests as a viewer would see them, for a place that anyone may read: that they exist, and none of their contents.
func (g *Gate) BareCards(ctx context.Context, ids []domain.RequestID) (cards []Card, err error) {
	s := permissions{snapshot: g.snapshots.Cached()}
	requests, err := g.store.Requests(ctx, Filter{Query: Query{IDs: ids, Brief: true, Limit: len(ids)}, Now: g.now()})
	for _, r := range slices.Backward(requests) {
		cards = append(cards, s.listedCard(r, g.now()).existence())
	}
	return cards, err
}

func (g *Gate) withHealth(s permissions, card Card) Card {
	if card.SignOff == nil && !card.CallerRun {
		health := g.connectors.Health(s.snapshot.Workspace, card.Module)
		card.Down = health.WhyDown != "" || health.Starting
	}
	return card
}

// Queue counts all the pending requests that the actor may know of.
func (g *Gate) Queue(ctx context.Context, actor domain.Actor) (Waiting, error) {
	s, err := g.permissions(ctx, actor)
	if err != nil {
		return Waiting{}, err
	}
	filter, err := g.filterFor(ctx, s, Query{})
	if err != nil {
		return Waiting{}, err
	}
	return g.store.CountQueue(ctx, filter)
}

// Card returns one request, staying up to wait for it to be decided and run.
// Only the key that asked gets the whole result, and outside content taints its run.
func (g *Gate) Card(ctx context.Context, actor domain.Actor, id domain.RequestID, wait time.Duration) (Card, error) {
	s, err := g.permissions(ctx, actor)
	if err != nil {
		return Card{}, err
	}
	r, err := g.store.Request(ctx, id)
	if err != nil {
		return Card{}, err
	}
	if !s.knowsOf(r, g.now()) {
		return Card{}, domain.ErrNoRequest
	}
	if wait > 0 && inProgress(r) {
		if s.calls() {
			_, err = g.awaitAsCaller(ctx, id, wait)
		} else {
			_, err = g.await(ctx, id, wait, needsNobody)
		}
		if err != nil {
			return Card{}, err
		}
		return g.Card(ctx, actor, id, 0) // with the rights that they have now
	}
	card := g.withHealth(s, s.card(r, g.now()))
	if !s.calls() {
		card.Outcome.Result = nil
	} else if answerTaints(s.snapshot, card.Request) {
		if err := g.store.AddTaint(ctx, RunKey{r.Key, r.Run}, domain.Taint{Tool: r.Tool, At: g.now()}); err != nil {
			return Card{}, err
		}
	}
	alone := []Card{card}
	if err := g.addDetails(ctx, s, alone); err != nil {
		return Card{}, err
	}
	err = g.addDeliveries(ctx, s, alone)
	return alone[0], err
}
