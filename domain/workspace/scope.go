package workspace

import (
	"cmp"
	"maps"
	"slices"

	"github.com/countersign/countersign/domain"
)

// checkScope keeps someone who is limited to some modules from granting anything in the others.
// It looks at what an edit has changed, so it holds for every page.
func checkScope(by domain.Person, before *domain.Workspace, revision Revision) error {
	if by.Covers(nil) {
		return nil
	}
	s := scope{by, before, revision.Workspace}
	for _, change := range revision.Changes {
		if !s.allows(change) {
			return domain.Errorf(
				domain.CodeForbidden,
				"You are limited to some modules, and this change reaches beyond them (%s). "+
					"Keep it within your modules, or ask someone who has no such limit.",
				change.Noun,
			)
		}
	}
	return nil
}

type scope struct {
	by            domain.Person
	before, after *domain.Workspace
}

func (s scope) allows(change domain.Change) bool {
	switch change.Noun {
	case domain.NounSettings:
		return s.after.Settings.EmergencyStop || !s.before.Settings.EmergencyStop
	case domain.NounPerson:
		return s.allowsPerson(s.before.People[domain.Email(change.ID)], s.after.People[domain.Email(change.ID)])
	case domain.NounGroup: // a rule about any module may name it
		return false
	case domain.NounAgent:
		return s.allowsAgent(domain.AgentName(change.ID))
	case domain.NounSkill:
		return s.coversAgentsThat(
			func(agent domain.Agent) bool { return slices.Contains(agent.Skills, domain.SkillName(change.ID)) },
		)
	case domain.NounModel:
		return s.coversAgentsThat(
			func(agent domain.Agent) bool { return agent.Connection == domain.ModelName(change.ID) },
		)
	case domain.NounRule:
		return s.allowsRule(domain.RuleID(change.ID))
	case domain.NounCallCap: // a new one only tightens
		was, existed := s.before.CallCaps[domain.CapName(change.ID)]
		return !existed || s.by.Uses(cmp.Or(was.Module, was.Tool.Module()))
	default: // the rest is the owner's alone, or acts with the rights of whoever uses it
		return true
	}
}

// allowsPerson lets anyone be renamed, deactivated, demoted or narrowed.
func (s scope) allowsPerson(was, is domain.Person) bool {
	narrowed := len(was.Modules) == 0 ||
		len(is.Modules) > 0 && !slices.ContainsFunc(is.Modules, func(m domain.ModuleName) bool { return !was.Uses(m) })
	if was.Away != is.Away && is.Away.Cover != "" && is.Email != s.by.Email {
		// a cover approves whatever the absent person does
		return false
	}
	return !is.Active || s.by.Covers(is.Modules) || was.Active && was.Role.AtLeast(is.Role) && narrowed
}

// allowsAgent lets any agent be paused, brought down a level, or have its watch ended.
func (s scope) allowsAgent(name domain.AgentName) bool {
	is, kept := s.after.Agents[name]
	if !kept {
		return s.coversAgent(s.before, name)
	}
	tightened := s.before.Agents[name]
	tightened.Paused = tightened.Paused || is.Paused
	if tightened.Level.OrHigher(is.Level) == tightened.Level {
		tightened.Level = is.Level
	}
	if is.WatchUntil.Before(tightened.WatchUntil) {
		tightened.WatchUntil = is.WatchUntil
	}
	return ETagOf(is) == ETagOf(tightened) || s.coversAgent(s.after, name)
}

// allowsRule lets a deny rule be added for anything. Any other rule can outrank a stricter one.
func (s scope) allowsRule(id domain.RuleID) bool {
	was, existed := s.before.Rules[id]
	is, exists := s.after.Rules[id]
	return (!existed || was.Effect == domain.Allow && !exists || s.coversRule(s.before, was)) &&
		(!exists || is.Effect == domain.Deny || s.coversRule(s.after, is))
}

func (s scope) coversRule(w *domain.Workspace, rule domain.Rule) bool {
	switch {
	case rule.Tool != "" && s.by.Uses(rule.Tool.Module()):
		return true
	case rule.For.Kind == domain.ForAgent:
		return s.coversAgent(w, domain.AgentName(rule.For.Name))
	case rule.For.Kind == domain.ForPerson:
		return s.by.Covers(w.People[domain.Email(rule.For.Name)].Modules)
	case rule.For.Kind == domain.ForKey:
		return s.by.Covers(w.People[w.Keys[domain.KeyName(rule.For.Name)].Person].Modules)
	default:
		return false
	}
}

func (s scope) coversAgentsThat(affected func(domain.Agent) bool) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(s.after.Agents)), func(agent domain.Agent) bool {
		return affected(agent) && !s.coversAgent(s.after, agent.Name)
	})
}

// coversAgent takes in the agents that it can hand work to, as they then run at its level.
func (s scope) coversAgent(w *domain.Workspace, name domain.AgentName) bool {
	reached := []domain.AgentName{name}
	for i := 0; i < len(reached); i++ {
		agent := w.Agents[reached[i]]
		if !s.by.Covers(agent.Modules) && !s.coversSkills(w, agent) {
			return false
		}
		for _, next := range agent.HandsTo {
			if !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	return true
}

func (s scope) coversSkills(w *domain.Workspace, agent domain.Agent) bool {
	return agent.LimitedToSkills && !slices.ContainsFunc(agent.Skills, func(skill domain.SkillName) bool {
		return slices.ContainsFunc(
			w.Skills[skill].Tools, func(tool domain.ToolName) bool { return !s.by.Uses(tool.Module()) },
		)
	})
}
