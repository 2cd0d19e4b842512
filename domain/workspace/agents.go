package workspace

import (
	"context"
	"maps"
	"slices"

	"github.com/countersign/countersign/domain"
)

// SaveAgent adds an agent, or replaces the one that was seen.
func (s *Service) SaveAgent(ctx context.Context, actor domain.Actor, seen ETag, agent domain.Agent) error {
	return s.changeAs(ctx, actor, domain.RightToAgents, func(draft *domain.Workspace, _ domain.Person) error {
		if err := checkAllExist("modules", domain.NounModule, draft.Modules, agent.Modules); err != nil {
			return err
		}
		if err := checkAllExist("skills", domain.NounSkill, draft.Skills, agent.Skills); err != nil {
			return err
		}
		if err := checkAllExist("hands_to", domain.NounAgent, draft.Agents, agent.HandsTo); err != nil {
			return err
		}
		err := checkAllExist(
			"connection", domain.NounModel, draft.Models, without([]domain.ModelName{agent.Connection}, ""),
		)
		if err != nil {
			return err
		}
		if err := CheckAssistant(agent); err != nil {
			return err
		}
		if err := checkModulesOf("forbidden", draft, agent.Forbidden); err != nil {
			return err
		}
		return put(domain.NounAgent, draft.Agents, agent.Name, seen, agent)
	})
}

// changeAgent changes one setting, so it needs no mark of what was seen.
func (s *Service) changeAgent(
	ctx context.Context, actor domain.Actor, name domain.AgentName, change func(*domain.Agent) error,
) error {
	return s.changeAs(ctx, actor, domain.RightToAgents, func(draft *domain.Workspace, _ domain.Person) error {
		agent, err := Find(domain.NounAgent, draft.Agents, name)
		if err != nil {
			return err
		}
		err = change(&agent)
		draft.Agents[name] = agent
		return err
	})
}

// CheckAssistant refuses what the built-in Assistant cannot be given.
func CheckAssistant(agent domain.Agent) error {
	if agent.Name == domain.Assistant && agent.Level != domain.LevelAssist {
		return domain.Errorf(domain.CodeInvalid, "the Assistant's level is set in each conversation")
	}
	return nil
}

func checkModulesOf(field string, draft *domain.Workspace, tools []domain.ToolName) error {
	var modules []domain.ModuleName
	for _, tool := range tools {
		if !draft.WasRemoved(domain.RefTo(domain.NounModule, tool.Module())) {
			modules = append(modules, tool.Module())
		}
	}
	return checkAllExist(field, domain.NounModule, draft.Modules, without(modules, ""))
}

// SaveSkill adds a skill, or replaces the one that was seen. It also gives it to an agent, if one is named.
func (s *Service) SaveSkill(
	ctx context.Context, actor domain.Actor, seen ETag, skill domain.Skill, giveTo domain.AgentName,
) error {
	return s.changeAs(ctx, actor, domain.RightToAgents, func(draft *domain.Workspace, _ domain.Person) error {
		if agent, found := draft.Agents[giveTo]; found {
			agent.Skills = append(without(agent.Skills, skill.Name), skill.Name)
			draft.Agents[giveTo] = agent
		}
		if err := checkModulesOf("tools", draft, skill.Tools); err != nil {
			return err
		}
		return put(domain.NounSkill, draft.Skills, skill.Name, seen, skill)
	})
}

// AgentRemoval removes an agent with its rules, and revokes its keys.
func AgentRemoval(name domain.AgentName) Removal {
	return Removal{domain.RightToAgents, func(draft *domain.Workspace) error {
		if name == domain.Assistant {
			return domain.Errorf(domain.CodeCannotHold, "The Assistant is always there. Pause it instead.")
		}
		_, err := Find(domain.NounAgent, draft.Agents, name)
		for _, other := range draft.Agents {
			other.HandsTo = without(other.HandsTo, name)
			draft.Agents[other.Name] = other
		}
		delete(draft.Agents, name)
		maps.DeleteFunc(draft.Rules, func(_ domain.RuleID, rule domain.Rule) bool {
			return rule.For == domain.Subject{Kind: domain.ForAgent, Name: string(name)}
		})
		DropWhatAgentsLeft(draft)
		return err
	}}
}

// DropWhatAgentsLeft sees that nothing outlives its agent, to come back to life under a later one of the same name.
func DropWhatAgentsLeft(draft *domain.Workspace) {
	gone := func(agent domain.AgentName) bool { return agent != "" && draft.Agents[agent].Name == "" }
	maps.DeleteFunc(
		draft.Schedules,
		func(_ domain.ScheduleID, schedule domain.Schedule) bool { return gone(schedule.Agent) },
	)
	maps.DeleteFunc(draft.Tools, func(_ domain.ToolName, tool domain.Tool) bool { return gone(tool.DefinedBy) })
	for name, key := range draft.Keys {
		if gone(key.Agent) {
			key.Revoked = true
			key.Disconnected = false
			draft.Keys[name] = key
		}
	}
}

// SkillRemoval removes a skill. An agent that is left with none has no tools.
func SkillRemoval(name domain.SkillName) Removal {
	return Removal{domain.RightToAgents, func(draft *domain.Workspace) error {
		_, err := Find(domain.NounSkill, draft.Skills, name)
		delete(draft.Skills, name)
		for _, agent := range draft.Agents {
			agent.Skills = without(agent.Skills, name)
			draft.Agents[agent.Name] = agent
		}
		return err
	}}
}

// without leaves the list itself alone, as a snapshot shares it.
func without[T comparable](list []T, unwanted T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return item == unwanted })
}
