package workspace

import (
	"context"

	"github.com/countersign/countersign/domain"
)

// SetEmergencyStop turns the stop on or off. It goes past every other change that is under way.
func (s *Service) SetEmergencyStop(ctx context.Context, actor domain.Actor, on bool) error {
	snapshot, err := s.For(ctx, actor, domain.RightToSettings)
	if err != nil {
		return err
	}
	before := *snapshot.Workspace
	after := *snapshot.Workspace
	before.Settings.EmergencyStop = !on
	after.Settings.EmergencyStop = on
	changes, err := diffSettings(before.Settings, after.Settings)
	if err != nil {
		return err
	}
	if !on {
		if err := checkRevision(actor, &before, &Revision{Workspace: &after, Changes: changes}); err != nil {
			return err
		}
	}
	return s.store.SetEmergencyStop(ctx, on, entryOf(changes[0], actor))
}

// Resume ends an agent's pause.
func (s *Service) Resume(ctx context.Context, actor domain.Actor, name domain.AgentName) error {
	return s.changeAs(ctx, actor, domain.RightToAgents, func(draft *domain.Workspace, _ domain.Person) error {
		agent, err := Find(domain.NounAgent, draft.Agents, name)
		if err != nil {
			return err
		}
		agent.Paused = false
		draft.Agents[name] = agent
		return nil
	})
}
