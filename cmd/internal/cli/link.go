package cli

import (
	"cmp"
	"context"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
)

// linkFlags say where the links that a command prints lead.
type linkFlags struct {
	PublicURL string `placeholder:"URL" help:"The URL at which people reach the server. By default, the one that it last served at."`
}

func (f linkFlags) servedAt(ctx context.Context, s *server.Storage) (string, error) {
	last, err := s.DB.LastServedAt(ctx)
	if err != nil {
		return "", err
	}
	public, err := addressFlags{PublicURL: cmp.Or(f.PublicURL, last)}.publicURL(defaultAddr)
	if err != nil {
		return "", err
	}
	return public.String(), nil
}

type linkCommand struct {
	server.Location
	linkFlags
	Person string `required:"" placeholder:"EMAIL" help:"Whose password it is."`
}

func (cmd *linkCommand) Run(ctx context.Context, c Console) error {
	return cmd.printLink(ctx, c, func(*server.Storage, domain.Email) error { return nil })
}

// printLink does one more thing, once it is known that there is such a person.
func (cmd *linkCommand) printLink(
	ctx context.Context, c Console, also func(*server.Storage, domain.Email) error,
) error {
	person, err := domain.ParseEmail(cmd.Person)
	if err != nil {
		return err
	}
	return cmd.UseExisting(ctx, func(s *server.Storage) (err error) {
		public, err := cmd.servedAt(ctx, s)
		if err != nil {
			return err
		}
		link, err := s.Accounts.NewLink(ctx, domain.Operator, account.ForPassword, person)
		if err == nil {
			err = also(s, person)
		}
		if err == nil {
			c.print("%s%s", public, link.Path())
		}
		return err
	})
}

type passkeyResetCommand struct{ linkCommand }

func (cmd *passkeyResetCommand) Run(ctx context.Context, c Console) error {
	return cmd.printLink(
		ctx,
		c,
		func(s *server.Storage, person domain.Email) error { return s.Accounts.ResetPasskeys(ctx, person) },
	)
}
