package cli

import (
	"context"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
)

type pauseCommand struct {
	server.Location
	Agent    string `required:"" help:"The agent to pause." placeholder:"NAME"`
	Withdraw bool   `help:"Also cancel all of its waiting requests."`
}

func (cmd *pauseCommand) Run(ctx context.Context, c Console) error {
	agent := domain.AgentName(cmd.Agent)
	return cmd.Use(ctx, func(s *server.Storage) error {
		if err := s.Workspace.Pause(ctx, domain.Operator, agent); err != nil {
			return err
		}
		c.print("Agent %s is paused.", agent)
		if !cmd.Withdraw {
			return nil
		}
		withdrawn, err := s.Workspace.WithdrawWaiting(ctx, domain.Operator, agent)
		if err == nil {
			c.print("Requests withdrawn: %d.", withdrawn)
		}
		return err
	})
}
