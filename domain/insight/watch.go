package insight

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// samplesEach is how many calls of one tool and reason are offered for marking at a time.
const samplesEach = 10

// Watch is the cards that there would have been for an agent in the last 30 days, had it not been watched.
type Watch struct {
	Days  []WatchDay // in UTC, and only those that have any
	Cards int
	Kinds []WatchKind // the commonest first
	// Left is how many of them would ask under today's rules, going by the latest.
	Left int
}

// WatchDay counts a day's.
type WatchDay struct {
	Date  time.Time
	Cards int
}

// WatchKind is those of one tool that would have asked for one reason.
type WatchKind struct {
	Tool            domain.ToolName
	Reason          domain.Reason
	Cards           int
	Marks           Answers
	Samples, Marked []PastCall
}

// WatchTally counts the calls of one day, kind and fate.
type WatchTally struct {
	Day    time.Time
	Tool   domain.ToolName
	Reason domain.Reason
	Fate   Fate
	Count  int
}

func (a *Answers) add(t WatchTally) {
	if t.Fate.Wanted() {
		a.Signed += t.Count
	} else if t.Fate.Unwanted() {
		a.Refused += t.Count
	}
}

// ADay is some of its cards, spread over its days.
func (w Watch) ADay(cards int) float64 { return float64(cards) / float64(max(1, len(w.Days))) }

// Watch gives an agent's, for the modules that the actor may use. They could have read those cards.
func (s *Service) Watch(ctx context.Context, actor domain.Actor, agent domain.AgentName) (w Watch, err error) {
	snapshot, err := s.Workspace.For(ctx, actor, domain.RightToRecords)
	if err != nil {
		return w, err
	}
	reader := snapshot.Acting(actor)
	tallies, err := s.Store.WatchTallies(ctx, agent, s.since())
	tallies = slices.DeleteFunc(tallies, func(t WatchTally) bool { return !reader.Uses(t.Tool.Module()) })
	if err != nil || len(tallies) == 0 {
		return w, err
	}
	samples, err := s.Store.WatchSamples(ctx, agent, s.since(), samplesEach)
	if err != nil {
		return w, err
	}
	w = watchOf(tallies, samples)
	w.Left, err = s.cardsLeft(ctx, snapshot.WithoutPauses(), reader, agent, w.Cards)
	return w, err
}

// watchOf takes the tallies by day.
func watchOf(tallies []WatchTally, samples []PastCall) (w Watch) {
	placeOf := func(tool domain.ToolName, reason domain.Reason) int {
		return slices.IndexFunc(w.Kinds, func(k WatchKind) bool { return k.Tool == tool && k.Reason == reason })
	}
	for _, t := range tallies {
		if len(w.Days) == 0 || !w.Days[len(w.Days)-1].Date.Equal(t.Day) {
			w.Days = append(w.Days, WatchDay{Date: t.Day})
		}
		if placeOf(t.Tool, t.Reason) < 0 {
			w.Kinds = append(w.Kinds, WatchKind{Tool: t.Tool, Reason: t.Reason})
		}
		kind := &w.Kinds[placeOf(t.Tool, t.Reason)]
		kind.Cards += t.Count
		w.Days[len(w.Days)-1].Cards += t.Count
		w.Cards += t.Count
		kind.Marks.add(t)
	}
	for _, call := range samples {
		switch at := placeOf(call.Tool, call.Reason); {
		case at < 0:
		case call.Fate == Watched:
			w.Kinds[at].Samples = append(w.Kinds[at].Samples, call)
		default:
			w.Kinds[at].Marked = append(w.Kinds[at].Marked, call)
		}
	}
	slices.SortFunc(w.Kinds, func(a, b WatchKind) int {
		return cmp.Or(cmp.Compare(b.Cards, a.Cards), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Reason, b.Reason))
	})
	return w
}

func (s *Service) cardsLeft(
	ctx context.Context, snapshot *policy.Snapshot, reader domain.Person, agent domain.AgentName, cards int,
) (int, error) {
	const latest = 2000
	scope := Scope{Caller: domain.Caller{Agent: agent}, OnlyWatched: true}
	calls, _, err := s.Store.PastCalls(ctx, scope, s.since(), latest, maxArgsBytes)
	calls = slices.DeleteFunc(calls, func(call PastCall) bool { return !reader.Uses(call.Tool.Module()) })
	if len(calls) == 0 {
		return cards, err
	}
	var asking int
	for _, call := range calls {
		if snapshot.Judge(call.again(s.Now())).Effect == domain.Ask {
			asking++
		}
	}
	return cards * asking / len(calls), err
}

// Mark notes which of an agent's watched calls were fine, and which were not. Suggestions take those as answers.
func (s *Service) Mark(
	ctx context.Context, actor domain.Actor, agent domain.AgentName, fine map[domain.RequestID]bool,
) error {
	snapshot, err := s.Workspace.For(ctx, actor, domain.RightToAgents)
	if err != nil {
		return err
	}
	calls, err := s.Store.WatchedCalls(ctx, agent, s.since(), slices.Collect(maps.Keys(fine)))
	if err != nil {
		return err
	}
	for _, call := range calls {
		mark, event := NotFine, "marked_not_fine"
		if fine[call.ID] {
			mark, event = Fine, "marked_fine"
		}
		if call.Fate == mark || !snapshot.Acting(actor).Uses(call.Tool.Module()) {
			continue
		}
		entry := domain.Entry{
			At:    s.Now(),
			Kind:  domain.EntryComment,
			Event: event,
			Actor: actor,
			Call:  call.ID,
			Agent: agent,
			Tool:  call.Tool,
		}
		if err := s.Store.SaveReview(ctx, mark == Fine, entry); err != nil {
			return err
		}
	}
	return nil
}
