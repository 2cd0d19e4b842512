package cli

import (
	"context"
	"errors"
	"time"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/erasure"
)

type eraseCommand struct {
	server.Location
	Matching    string `required:"" env:"-" placeholder:"TEXT" help:"What only this customer has, such as an address or a number. Letter case does not matter."`
	InsideWords bool   `help:"Also erase where the text is part of a longer word."`
	DryRun      bool   `help:"Count what would be erased, and erase nothing."`
}

func (cmd *eraseCommand) Run(ctx context.Context, c Console) error {
	return cmd.UseExisting(ctx, func(s *server.Storage) error {
		if err := s.CheckSecretKey(ctx, false); err != nil {
			return err
		}
		order := erasure.Order{Matching: cmd.Matching, InsideWords: cmd.InsideWords, DryRun: cmd.DryRun}
		report, err := s.Eraser(time.Now).Erase(ctx, domain.Operator, order)
		if err != nil {
			return err
		}
		for _, sentence := range report.Sentences(order) {
			c.print("%s", sentence)
		}
		if report.Running > 0 {
			return errors.New("not everything could be erased yet")
		}
		return nil
	})
}
