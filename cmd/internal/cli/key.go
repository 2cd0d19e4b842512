package cli

import (
	"context"
	"errors"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
)

type keyCreateCommand struct {
	server.Location
	Person string           `required:"" placeholder:"EMAIL" help:"The person that the key acts for."`
	Name   domain.KeyName   `required:"" placeholder:"NAME" help:"A name that no key has had before."`
	Agent  domain.AgentName `xor:"kind" placeholder:"NAME" help:"Call tools as this agent."`
	Decide bool             `xor:"kind" help:"Decide requests instead of calling tools."`
	Money  bool             `help:"With --decide: sign money calls too."`
}

func (cmd *keyCreateCommand) Run(ctx context.Context, c Console) (err error) {
	key := domain.Key{Name: cmd.Name, Agent: cmd.Agent, Kind: domain.KeyCalls}
	switch {
	case cmd.Money && !cmd.Decide:
		return errors.New("--money goes with --decide: a key that calls tools never signs")
	case cmd.Money:
		key.Kind = domain.KeyDecidesMoney
	case cmd.Decide:
		key.Kind = domain.KeyDecides
	}
	key.Person, err = domain.ParseEmail(cmd.Person)
	if err != nil {
		return err
	}
	return cmd.UseExisting(ctx, func(s *server.Storage) error {
		token, err := s.Workspace.CreateKey(ctx, domain.Operator, key)
		if err == nil {
			c.print("%s", token)
		}
		return err
	})
}

type keyRevokeCommand struct {
	server.Location
	Name domain.KeyName `required:"" placeholder:"NAME" help:"The key's name."`
}

func (cmd *keyRevokeCommand) Run(ctx context.Context) error {
	return cmd.UseExisting(
		ctx, func(s *server.Storage) error { return s.Workspace.RevokeKey(ctx, domain.Operator, cmd.Name) },
	)
}
