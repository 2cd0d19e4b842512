package gate

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
)

// This file is what stands around a request: its run's other calls, earlier decisions on its tool,
// and whether its caller waits.

// RunFilter picks some of a run's calls.
type RunFilter struct {
	Run       RunKey
	Before    time.Time
	BeforeSeq int64
	Limit     int
}

// RunCall is one call of a run, as an actor may see it.
type RunCall struct {
	Seq int64 // in the log
	ID  domain.RequestID
	At  time.Time
	domain.Caller
	Via             domain.Via
	Tool            domain.ToolName
	Class           domain.Class
	Allowed, Denied bool // with neither, it asked
	Message         string
	Args            json.RawMessage // none if they are large or erased
	Tainted         bool            // its run had read outside content
	Hidden          bool            // they may know only that it was made
	Held            *Card           // its request, if it has one
}

// Timeline is some of a run's calls, oldest first.
type Timeline struct {
	Run   RunKey
	Calls []RunCall
	Older int64 // the BeforeSeq of the calls before these, if there are any
}

// Timeline gives a key's named run.
// It is not found unless the actor may read one of its calls, since a run's name is part of them.
func (q *Queue) Timeline(ctx context.Context, actor domain.Actor, filter RunFilter) (Timeline, error) {
	timeline, err := q.timeline(ctx, actor, filter)
	if err == nil &&
		(filter.Run.Key == "" || !slices.ContainsFunc(timeline.Calls, func(c RunCall) bool { return !c.Hidden })) {
		return Timeline{}, domain.Errorf(
			domain.CodeNotFound, "There is no such run, or none of its calls is yours to read.",
		)
	}
	return timeline, err
}

func (q *Queue) timeline(ctx context.Context, actor domain.Actor, filter RunFilter) (Timeline, error) {
	timeline := Timeline{Run: filter.Run}
	limit := filter.Limit
	s, err := q.permissions(ctx, actor)
	if err != nil || filter.Run.Name == "" {
		return timeline, err
	}
	filter.Limit++ // to learn whether there are more
	calls, err := q.store.RunCalls(ctx, filter)
	if err != nil {
		return timeline, err
	}
	if len(calls) > limit {
		timeline.Older = calls[limit-1].Seq
		calls = calls[:limit]
	}
	asked := []domain.RequestID{}
	for _, call := range slices.Backward(calls) {
		call.Key = filter.Run.Key
		if seen, known := s.runCall(call); known {
			timeline.Calls = append(timeline.Calls, seen)
		}
		if !call.Allowed && !call.Denied {
			asked = append(asked, call.ID)
		}
	}
	held, err := q.Cards(ctx, actor, Query{IDs: asked, Brief: true, Limit: limit})
	for i, call := range timeline.Calls {
		if at := slices.IndexFunc(held.Cards, func(c Card) bool { return c.ID == call.ID }); at >= 0 {
			timeline.Calls[i].Held = &held.Cards[at]
		}
	}
	return timeline, err
}

// runCall shows a call to whoever could see it if it had been held.
// What a chat did unasked is for its person, and those who read the log.
func (s permissions) runCall(call RunCall) (seen RunCall, known bool) {
	asRequest := domain.Request{Caller: call.Caller, Tool: call.Tool, CreatedAt: call.At}
	private := call.Via == domain.ViaChat && !s.person.Is(call.Person, call.At) && !s.person.Has(domain.RightToLog)
	if !s.snapshot.Panel(asRequest, call.At).Reads(s.person) || private {
		call.Hidden = true
		call.Args = nil
		call.Message = ""
	}
	return call, s.knowsOf(asRequest, call.At)
}

// Background is what led to a request.
type Background struct {
	Timeline        // its run, before it
	Alike    []Card // the latest decisions on this caller's calls of this tool
}

// Background has nothing for a card that is hidden, or that no call waits behind.
func (q *Queue) Background(ctx context.Context, actor domain.Actor, card Card) (b Background, err error) {
	const few = 5
	if card.Hidden || card.Kind != domain.KindCall {
		return b, nil
	}
	b.Timeline, err = q.timeline(
		ctx, actor, RunFilter{Run: RunKey{card.Key, card.Run}, Before: card.CreatedAt, Limit: few},
	)
	if err != nil {
		return b, err
	}
	alike, err := q.Cards(ctx, actor, Query{
		Match:  Match{Tool: card.Tool, Agent: card.Agent},
		Except: []domain.RequestID{card.ID},
		Order:  LastDecidedFirst,
		Brief:  true,
		Limit:  few,
		Statuses: []domain.Status{
			domain.StatusSigned,
			domain.StatusDone,
			domain.StatusFailed,
			domain.StatusUnknown,
			domain.StatusRefused,
		},
	})
	b.Alike = slices.DeleteFunc(alike.Cards, func(c Card) bool {
		agent := domain.RefTo(domain.NounAgent, c.Agent)
		namesake, removed := q.snapshots.Cached().RetiredSince(c.WorkspaceVersion, agent)
		return c.Subject() != card.Subject() || removed && card.WorkspaceVersion >= namesake.Version
	})
	return b, err
}
