package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
)

type resumeCommand struct {
	server.Location
	Agent *string `help:"End this agent's pause, and leave the emergency stop as it is." placeholder:"NAME"`
}

func (cmd *resumeCommand) Run(ctx context.Context, c Console) error {
	return cmd.Use(ctx, func(s *server.Storage) error {
		if err := cmd.lift(ctx, s); err != nil {
			return err
		}
		now, err := s.Workspace.Fresh(ctx)
		if err != nil {
			return err
		}
		if now.Settings.EmergencyStop {
			c.print("The emergency stop is still on.")
		} else if cmd.Agent == nil {
			c.print("The emergency stop is off.")
		}
		for _, name := range slices.Sorted(maps.Keys(now.Agents)) {
			if now.Agents[name].Paused {
				c.print("Agent %s is still paused.", name)
			} else if cmd.Agent != nil && *cmd.Agent == string(name) {
				c.print("Agent %s may work.", name)
			}
		}
		return nil
	})
}

func (cmd *resumeCommand) lift(ctx context.Context, s *server.Storage) error {
	if cmd.Agent != nil {
		return s.Workspace.Resume(ctx, domain.Operator, domain.AgentName(*cmd.Agent))
	}
	return s.Workspace.SetEmergencyStop(ctx, domain.Operator, false)
}
