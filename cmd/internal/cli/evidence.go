package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/audit"
)

type evidenceExportCommand struct {
	server.Location
	From string `required:"" placeholder:"DATE" help:"The first day, such as 2027-01-01, in the workspace's time zone."`
	To   string `required:"" placeholder:"DATE" help:"The last day."`
}

func (cmd *evidenceExportCommand) Run(ctx context.Context, c Console) error {
	first, badFirst := domain.ParseDate(cmd.From)
	last, badLast := domain.ParseDate(cmd.To)
	if err := cmp.Or(badFirst, badLast); err != nil {
		return err
	}
	return cmd.UseExisting(ctx, func(s *server.Storage) error {
		from, before, err := domain.Span(first, last, s.Workspace.Cached().Settings.Zone())
		if err != nil {
			return err
		}
		if err := s.CheckSecretKey(ctx, false); err != nil {
			return err
		}
		out := bufio.NewWriter(c.Out)
		if err := s.Log(time.Now).ExportEvidence(ctx, domain.Operator, from, before, out); err != nil {
			return err
		}
		return out.Flush()
	})
}

type evidenceVerifyCommand struct {
	Issuer []string `placeholder:"KEY" help:"The public key that must have issued it, as the Log page shows that. After a rotation, give each."`
	File   string   `arg:"" help:"An export, as downloaded from the Log page."`
}

func (cmd *evidenceVerifyCommand) Run(c Console) error {
	read, err := os.Open(cmd.File)
	if err != nil {
		return err
	}
	defer func() { _ = read.Close() }() // it was only read
	found, err := audit.VerifyEvidence(transform.NewReader(read, unicode.BOMOverride(transform.Nop)))
	if err := cmp.Or(err, checkIssuer(cmd.Issuer, found.Key)); err != nil {
		return fmt.Errorf("the export does not verify: %w", err)
	}
	c.print(
		"ok: %d signed requests and %d checkpoints, from %s until %s",
		found.Requests,
		found.Checkpoints,
		domain.Moment(found.From),
		domain.Moment(found.Before),
	)
	if found.Erased > 0 {
		c.print("%d of them have had their arguments erased, and so have no receipt", found.Erased)
	}
	c.print("issued with the key %s", found.Key)
	if len(cmd.Issuer) == 0 {
		c.remark(anyoneCanMakeAKey)
	}
	return nil
}

const anyoneCanMakeAKey = "Anyone can make a key. Compare this one with the deployment's, or pass that as --issuer."

func checkIssuer(given []string, key string) error {
	wanted := strings.Fields(strings.ToLower(strings.Join(given, " ")))
	if len(wanted) > 0 && !slices.Contains(wanted, strings.ToLower(key)) {
		return errors.New("it was issued with another key")
	}
	return nil
}
