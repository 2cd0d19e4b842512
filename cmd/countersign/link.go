package main

import (
	"context"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/account"
)

type linkCommand struct {
	storageFlags
	Person    string `required:"" placeholder:"EMAIL" help:"Whose password it is."`
	PublicURL string `placeholder:"URL" help:"The URL at which people reach the server. By default, the one that it last served at."`
}

func (cmd *linkCommand) Run(ctx context.Context, c console) error {
	person, err := domain.ParseEmail(cmd.Person)
	if err != nil {
		return err
	}
	return cmd.use(ctx, func(s *storage) (err error) {
		where := addressFlags{PublicURL: cmd.PublicURL}
		if where.PublicURL == "" {
			if where.PublicURL, err = s.db.LastServedAt(ctx); err != nil {
				return err
			}
		}
		public, err := where.publicURL(defaultAddr)
		if err != nil {
			return err
		}
		link, err := s.accounts.NewLink(ctx, domain.Operator, account.ForPassword, person)
		if err == nil {
			c.print("%s%s", public, link.Path())
		}
		return err
	})
}
