package policy

import (
	"maps"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
)

// Shift is some of an agent's tools whose calls would all get another verdict.
type Shift struct {
	Agent    domain.AgentName
	From, To domain.Effect
	Lost     bool // they would be out of its reach
	Tools    []domain.ToolName
}

// ShiftsTo says how the agents that stay would fare under another workspace.
func (s *Snapshot) ShiftsTo(after *Snapshot, now time.Time) (shifts []Shift) {
	for _, name := range slices.Sorted(maps.Keys(after.Agents)) {
		will := map[domain.ToolName]Prospect{}
		own := len(shifts)
		for _, p := range after.Prospects(after.Agents[name], now) {
			will[p.Target.Called().Name] = p
		}
		for _, was := range s.Prospects(s.Agents[name], now) {
			tool := was.Target.Called().Name
			is, stays := will[tool]
			if !stays {
				is.Effect = domain.Deny
			}
			if was.Effect == is.Effect {
				continue
			}
			at := slices.IndexFunc(shifts[own:], func(s Shift) bool {
				return s.Lost == !is.Reachable && s.To == is.Effect && (s.Lost || s.From == was.Effect)
			})
			if at < 0 {
				at = len(shifts) - own
				shifts = append(shifts, Shift{Agent: name, From: was.Effect, To: is.Effect, Lost: !is.Reachable})
			}
			shifts[own+at].Tools = append(shifts[own+at].Tools, tool)
		}
	}
	return shifts
}
