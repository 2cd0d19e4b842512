package insight

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/countersign/countersign/domain"
)

// Waits are the upper ends of the spans that times to decision are counted in. A last span takes the rest.
var Waits = []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 4 * time.Hour}

// Tally counts one tool's verdicts of one kind on one day, or the decisions in one span of Waits.
type Tally struct {
	Day   time.Time
	Tool  domain.ToolName
	What  string
	Count int
}

// Activity is what the charts show. Days are in UTC.
type Activity struct {
	Days      []Day
	Decisions []int // in each span of Waits
	Asking    []Asking
}

// Day counts verdicts by effect.
type Day struct {
	Date     time.Time
	Verdicts [domain.Allow + 1]int
}

// Asking is how often a tool has asked.
type Asking struct {
	Tool  domain.ToolName
	Count int
}

// Activity is of one agent, or with no name of all callers. Members and viewers get only what was done for them.
func (s *Service) Activity(ctx context.Context, reader domain.Person, agent domain.AgentName) (Activity, error) {
	const day, mostAsking = 24 * time.Hour, 5
	var only domain.Email
	if !reader.Has(domain.RightToAgents) {
		only = reader.Email
	}
	first := s.Now().UTC().Truncate(day).Add(-(Days - 1) * day)
	tallies, err := s.Store.Tallies(ctx, only, agent, first)
	if err != nil || len(tallies) == 0 {
		return Activity{}, err
	}
	a := Activity{Days: make([]Day, Days), Decisions: make([]int, len(Waits)+1)}
	asks := map[domain.ToolName]int{}
	for i := range a.Days {
		a.Days[i].Date = first.Add(time.Duration(i) * day)
	}
	for _, tally := range tallies {
		if span, err := strconv.Atoi(tally.What); err == nil {
			a.Decisions[span] += tally.Count
		} else if effect, err := domain.ParseEffect(tally.What); err == nil {
			a.Days[min(int(tally.Day.Sub(first)/day), Days-1)].Verdicts[effect] += tally.Count
			if effect == domain.Ask {
				asks[tally.Tool] += tally.Count
			}
		}
	}
	for tool, count := range asks {
		a.Asking = append(a.Asking, Asking{tool, count})
	}
	slices.SortFunc(
		a.Asking,
		func(x, y Asking) int { return cmp.Or(cmp.Compare(y.Count, x.Count), cmp.Compare(x.Tool, y.Tool)) },
	)
	a.Asking = a.Asking[:min(mostAsking, len(a.Asking))]
	return a, nil
}
