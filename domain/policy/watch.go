package policy

import (
	"slices"

	"github.com/countersign/countersign/domain"
)

// watch lets a call run that would ask, while its agent is being tried out.
func (t *trial) watch(ruling *Ruling) {
	if ruling.Effect != domain.Ask || t.Unwatched || !t.agent.WatchedAt(t.At) || !ruling.mayBeWatched() {
		return
	}
	ruling.WouldAsk = ruling.Reason
	ruling.Grounds = nil
	ruling.Parts = nil
	ruling.step(stageWatch, domain.Allow, t.Watching(t.Agent, ruling.Ground))
}

// Watching is why a call runs that would have asked on some ground.
func (s *Snapshot) Watching(agent domain.AgentName, wouldAsk domain.Ground) domain.Ground {
	return ground(
		domain.ReasonWatching,
		"It would have asked (%s), and runs because agent %s is being watched until %s. %s",
		wouldAsk.Reason,
		agent,
		domain.Moment(s.Agents[agent].WatchUntil),
		wouldAsk.Message,
	)
}

// mayBeWatched is false for money, deleting and ask rules.
// A tool that a sensitive server has added since its review could be any of those.
func (r Ruling) mayBeWatched() bool {
	if r.Target.Money() || r.Target.Gained || r.Class == domain.ClassDestructive || len(r.Demands) > 0 {
		return false
	}
	return !slices.ContainsFunc(r.Grounds, func(g domain.Ground) bool { return !slices.Contains(watchable, g.Reason) })
}

// watchable lists what a watch lifts, so that a guard which is added later holds until someone thinks about it.
var watchable = []domain.Reason{
	domain.ReasonLevel,
	domain.ReasonTainted,
	domain.ReasonUnreviewed,
	domain.ReasonUnplaced,
	domain.ReasonSensitive,
	domain.ReasonSelfWritten,
}
