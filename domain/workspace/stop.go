package workspace

import (
	"context"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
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
	return s.changeAgent(ctx, actor, name, func(agent *domain.Agent) error {
		agent.Paused = false
		return nil
	})
}

// Pause has all of an agent's calls denied. Its requests keep waiting, and cannot be signed.
func (s *Service) Pause(ctx context.Context, actor domain.Actor, name domain.AgentName) error {
	return s.changeAgent(ctx, actor, name, func(agent *domain.Agent) error {
		agent.Paused = true
		return nil
	})
}

// WithdrawWaiting cancels an agent's waiting requests.
// It follows Pause in a transaction of its own, so that the pause holds at once, however many of those there are.
func (s *Service) WithdrawWaiting(
	ctx context.Context, actor domain.Actor, name domain.AgentName,
) (withdrawn int, err error) {
	ctx = context.WithoutCancel(ctx) // whoever has pressed need not stay for it
	snapshot, err := s.For(ctx, actor, domain.RightToAgents)
	if err != nil {
		return 0, err
	}
	err = s.store.Transact(ctx, func(tx gate.Tx) error {
		withdrawn, err = gate.WithdrawWaiting(ctx, tx, snapshot.Workspace, name, actor)
		return err
	})
	return withdrawn, err
}
