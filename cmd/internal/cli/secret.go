package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain/secret"
)

type secretRotateCommand struct {
	server.Location
	NextKey string `placeholder:"KEY" help:"The new key, as openssl rand -base64 32 prints one. By default, one is made."`
}

func (cmd *secretRotateCommand) Run(ctx context.Context, c Console) error {
	next, err := secret.ParseKey(cmp.Or(cmd.NextKey, secret.GenerateKey()))
	if err != nil {
		return fmt.Errorf("--next-key: %w", err)
	}
	return cmd.UseExisting(ctx, func(s *server.Storage) (err error) {
		where := "Give every replica the new key as COUNTERSIGN_SECRET_KEY."
		switch {
		case server.KeyIsInAFile() && cmd.NextKey == "":
			where = "It is in the data folder's secret.key."
			err = cmd.RotateKeyFile(ctx, s, "")
		case server.KeyIsInAFile():
			where = "It is in the data folder's secret.key."
			err = cmd.RotateKeyFile(ctx, s, next.Text())
		case cmd.NextKey == "": // first, as nothing opens without it from then on
			if _, err = fmt.Fprintln(c.Out, next.Text()); err == nil {
				err = s.Rotate(ctx, next)
			}
		default:
			err = s.Rotate(ctx, next)
		}
		if err == nil {
			c.remark("The secret key is replaced. %s People and connected apps must sign in again.", where)
		}
		return err
	})
}
