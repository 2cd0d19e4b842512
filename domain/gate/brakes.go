package gate

import (
	"context"
	"fmt"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/counter"
	"github.com/countersign/countersign/domain/policy"
)

// This file holds back calls for what other calls have done, which the policy knows nothing of.
// A brake only tightens: an allow becomes an ask, and an ask a deny.

// brake has an allowed call ask if it is a spot check, or past a limit. Otherwise it counts the call.
// The earlier request is the latest for the same call, if there is one.
func (a *attempt) brake(
	counts *counter.Counts, snapshot *policy.Snapshot, ruling policy.Ruling, earlier domain.Request, now time.Time,
) policy.Ruling {
	a.uncount(counts, now)
	if ruling.Effect != domain.Allow || a.isAPersonsOwn() {
		return ruling
	}
	caller := a.caller(snapshot)
	if share := ruling.Trust.SpotCheck; share > 0 && (share.Picks(a.id) || owesASpotCheck(earlier)) {
		why := domain.Ground{
			Reason:  domain.ReasonSpotCheck,
			Message: "This is a spot check: the call was picked at random from some that run unasked.",
		}
		if !ruling.Watched {
			return asking(ruling, why)
		}
		ruling.WouldAsk = why.Reason
		ruling.Ground = snapshot.Watching(caller.Agent, why)
	}
	limits, caps := a.limits(snapshot, ruling, now)
	if len(limits) == 0 {
		return ruling
	}
	full, taken := counts.Take(limits, now)
	switch {
	case taken:
		a.counted = limits
		return ruling
	case limits[full].Lasting:
		return asking(ruling, overCallCap(caps[full], limits[full]))
	default:
		return asking(ruling, repeating(limits[full]))
	}
}

// uncount is for a verdict that was not recorded.
func (a *attempt) uncount(counts *counter.Counts, now time.Time) {
	if a.counted != nil {
		counts.GiveBack(a.counted, now)
		a.counted = nil
	}
}

// isAPersonsOwn is true of a call from a screen, and of a card's lookup.
func (a *attempt) isAPersonsOwn() bool { return a.hosted != nil && a.hosted.Agent == "" }

// owesASpotCheck keeps a caller from drawing again, by withdrawing the request or sitting out its refusal.
func owesASpotCheck(earlier domain.Request) bool {
	wasSigned := earlier.Decision.By != "" && earlier.Status != domain.StatusRefused
	return earlier.Reason() == domain.ReasonSpotCheck && !wasSigned
}

// limits lists those that a call counts under, each with its cap. That on repeats comes first, and has none.
func (a *attempt) limits(
	snapshot *policy.Snapshot, ruling policy.Ruling, now time.Time,
) (limits []counter.Limit, caps []domain.CallCap) {
	caller := a.caller(snapshot)
	if ruling.Class != domain.ClassRead {
		limits = append(limits, a.repeatLimit(snapshot, now))
		caps = append(caps, domain.CallCap{})
	}
	for _, c := range snapshot.CallCapsByName() {
		if c.Covers(caller, a.tool, ruling.Class) {
			limits = append(limits, limitOf(c, snapshot.Workspace, now))
			caps = append(caps, c)
		}
	}
	return limits, caps
}

// repeatLimit goes by the agent and its person, and not by the run: a loop often starts a new run each time.
func (a *attempt) repeatLimit(snapshot *policy.Snapshot, now time.Time) counter.Limit {
	caller := a.caller(snapshot)
	return counter.Limit{
		ID:    counter.IDOf(string(caller.Person), caller.Subject().String(), string(a.tool), a.Cwd, a.canonical),
		Most:  snapshot.MaxRepeats(caller.Agent),
		Until: now.Truncate(time.Minute).Add(domain.RepeatWindow + time.Minute),
	}
}

// limitOf goes by what a cap counts, so that a new name or number does not start it afresh.
func limitOf(c domain.CallCap, w *domain.Workspace, now time.Time) counter.Limit {
	_, until := c.Per.Around(now, w.Settings.Zone())
	return counter.Limit{
		ID: counter.IDOf(
			string(c.Per),
			string(c.For.Kind),
			c.For.Name,
			string(c.Class),
			string(c.Tool),
			string(c.Module),
		),
		Most:    c.MaxCalls,
		Until:   until,
		Lasting: true,
	}
}

// CallsUnder is how many calls have counted under a cap in the period that is under way.
func (g *Gate) CallsUnder(c domain.CallCap) int {
	return g.counts.Total(limitOf(c, g.snapshots.Cached().Workspace, g.now()).ID, g.now())
}

func asking(ruling policy.Ruling, why domain.Ground) policy.Ruling {
	ruling.Effect = domain.Ask
	ruling.Ground = why
	ruling.Grounds = []domain.Ground{why}
	ruling.WouldAsk = ""
	ruling.SkipClientPrompt = false
	ruling.Files = nil
	return ruling
}

func repeating(limit counter.Limit) domain.Ground {
	return domain.Ground{
		Reason: domain.ReasonRepeating,
		Message: fmt.Sprintf(
			"This very change has been made again and again, up to the limit of %d in ten minutes. "+
				"That looks like a loop, so it needs a signature.",
			limit.Most,
		),
	}
}

func overCallCap(c domain.CallCap, limit counter.Limit) domain.Ground {
	return domain.Ground{
		Reason: domain.ReasonOverCap,
		Message: fmt.Sprintf(
			"A cap allows %s, and that many have run. Until %s, each further one needs a signature.",
			c.Sentence(),
			domain.Moment(limit.Until),
		),
	}
}

// brake also denies a call that would ask, once its agent has as many requests waiting as it may.
func (t *txn) brake(
	ctx context.Context, a *attempt, ruling policy.Ruling, earlier domain.Request,
) (policy.Ruling, error) {
	ruling = a.brake(t.counts, t.snapshot, ruling, earlier, t.now)
	agent := t.snapshot.Agents[a.caller(t.snapshot).Agent]
	if ruling.Effect != domain.Ask || agent.MaxWaiting == 0 {
		return ruling, nil
	}
	if err := t.LockAgent(ctx, agent.Name); err != nil {
		return ruling, err
	}
	waiting, err := t.CountWaiting(ctx, Filter{Query: Query{Match: Match{Agent: agent.Name}}, Now: t.now})
	if waiting.All >= agent.MaxWaiting {
		ruling.Effect = domain.Deny
		ruling.Ground = domain.Ground{
			Reason: domain.ReasonTooManyWaiting,
			Message: fmt.Sprintf(
				"This call needs a signature, and agent %s already has as many requests waiting as it may (%d). "+
					"Nobody was asked. Do not retry now: tell the user that those requests need an answer first, "+
					"and make this call again once one has been answered or cancelled.",
				agent.Name,
				agent.MaxWaiting,
			),
		}
	}
	return ruling, err
}

// noteLoop counts a call that has met the request of a loop, so that the loop stays stopped for as long as it goes on.
func (t *txn) noteLoop(a *attempt, request domain.Request) {
	if request.Reason() == domain.ReasonRepeating && a.awaited == "" {
		t.counts.Add(a.repeatLimit(t.snapshot, t.now), t.now)
	}
}
