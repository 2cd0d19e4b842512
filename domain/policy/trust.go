package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

// Trust is what lets a call run unasked: a rule, or else its agent's level.
type Trust struct {
	Rule      *domain.Rule
	SpotCheck domain.Share // of such calls, which ask all the same
}

// trustIn is the trust in a call, or a part, that an answer allows.
// An agent's own spot checks leave its reads alone, as nobody could find fault with those cards.
func (t *trial) trustIn(a answer) Trust {
	trust := Trust{Rule: cmp.Or(a.checked, a.rule, a.liftedBy)}
	if trust.Rule != nil {
		trust.SpotCheck = trust.Rule.SpotCheck
	}
	if t.tool.acts() {
		trust.SpotCheck = max(trust.SpotCheck, t.agent.SpotCheck)
	}
	return trust
}

// moreChecked gives the rule with more spot checks, and none if neither has any.
func moreChecked(soFar, rule *domain.Rule) *domain.Rule {
	if rule != nil && rule.SpotCheck > 0 && (soFar == nil || rule.SpotCheck > soFar.SpotCheck) {
		return rule
	}
	return soFar
}

// TakeBack is the step that ends the trust in a call: a rule goes, or else an agent comes down to a level.
type TakeBack struct {
	Rule  domain.Rule
	Agent domain.AgentName
	Level domain.Level
}

// TakeBackOf finds that step. There is none if the call would not run unasked now.
func (s *Snapshot) TakeBackOf(call Call) (back TakeBack, found bool) {
	call.Unwatched = true
	ruling := s.WithoutPauses().Judge(call)
	switch {
	case ruling.Effect != domain.Allow:
		return back, false
	case ruling.Trust.Rule != nil:
		return TakeBack{Rule: *ruling.Trust.Rule}, true
	}
	for _, level := range slices.Backward(domain.Levels()) {
		if !level.Runs(ruling.Class) && call.Agent != "" {
			return TakeBack{Agent: call.Agent, Level: level}, true
		}
	}
	return back, false
}

// Mark tells the step from every other.
func (b TakeBack) Mark() string {
	return cmp.Or(string(b.Rule.ID), string(b.Level)+":"+string(b.Agent))
}

// Apply takes the step in a draft.
func (b TakeBack) Apply(draft *domain.Workspace) {
	delete(draft.Rules, b.Rule.ID)
	if agent, found := draft.Agents[b.Agent]; found {
		agent.Level = b.Level
		draft.Agents[b.Agent] = agent
	}
}

// WhyNot says why, if the person may not take it.
func (b TakeBack) WhyNot(w *domain.Workspace, person domain.Person) error {
	if b.Rule.ID != "" {
		return MayRemove(w, person, b.Rule)
	}
	return person.May(domain.RightToAgents)
}

// CallOf is a request's call as it would come now, in a run that has read nothing.
func CallOf(r domain.Request, now time.Time) Call {
	args, _ := exact.ParseArgs(r.Args) // they were parsed when they came
	return Call{Caller: r.Caller, Tool: cmp.Or(r.DefinedAs, r.Tool), Args: args, Surroundings: r.Surroundings, At: now}
}
