package main

import (
	"cmp"
	"context"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
)

// linkFlags say where the links that a command prints lead.
type linkFlags struct {
	PublicURL string `placeholder:"URL" help:"The URL at which people reach the server. By default, the one that it last served at."`
}

func (f linkFlags) servedAt(ctx context.Context, s *storage) (string, error) {
	last, err := s.db.LastServedAt(ctx)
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
	storageFlags
	linkFlags
	Person string `required:"" placeholder:"EMAIL" help:"Whose password it is."`
}

func (cmd *linkCommand) Run(ctx context.Context, c console) error {
	return cmd.printLink(ctx, c, func(*storage, domain.Email) error { return nil })
}

// printLink does one more thing, once it is known that there is such a person.
func (cmd *linkCommand) printLink(ctx context.Context, c console, also func(*storage, domain.Email) error) error {
	person, err := domain.ParseEmail(cmd.Person)
	if err != nil {
		return err
	}
	return cmd.useExisting(ctx, func(s *storage) (err error) {
		public, err := cmd.servedAt(ctx, s)
		if err != nil {
			return err
		}
		link, err := s.accounts.NewLink(ctx, domain.Operator, account.ForPassword, person)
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

func (cmd *passkeyResetCommand) Run(ctx context.Context, c console) error {
	return cmd.printLink(ctx, c, func(s *storage, person domain.Email) error { return s.accounts.ResetPasskeys(ctx, person) })
}
