package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	strictjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/domain/exact"
)

type logVerifyCommand struct {
	server.Location
	Checkpoint []string `placeholder:"FILE" sep:"none" help:"A file with checkpoints that were kept elsewhere. Without one, a cut-off end cannot be seen."`
}

func (cmd *logVerifyCommand) Run(ctx context.Context, c Console) error {
	var kept []audit.Checkpoint
	for _, path := range cmd.Checkpoint {
		inFile, err := readJSON[audit.Checkpoint](path)
		if err != nil {
			return err
		}
		kept = append(kept, inFile...)
	}
	return cmd.UseExisting(ctx, func(s *server.Storage) error {
		report, err := s.Log(time.Now).Verify(ctx, kept)
		if err != nil {
			return fmt.Errorf("the log does not verify: %w", err)
		}
		c.print("ok: %d entries under %d checkpoints", report.Entries, report.Checkpoints)
		if report.Erased > 0 {
			c.print("%d of them have had their arguments erased", report.Erased)
		}
		if report.Redacted > 0 {
			c.print("%d have had other words erased, which the erasures' own entries vouch for", report.Redacted)
		}
		if report.RemovedThrough > 0 {
			c.print("retention has removed the entries up to %d", report.RemovedThrough)
		}
		if report.Unsealed > 0 {
			c.print("%d newer entries are not sealed yet", report.Unsealed)
		}
		return nil
	})
}

type logCheckpointCommand struct{ server.Location }

func (cmd *logCheckpointCommand) Run(ctx context.Context, c Console) error {
	return cmd.UseExisting(ctx, func(s *server.Storage) error {
		if err := s.CheckSecretKey(ctx, false); err != nil {
			return err
		}
		checkpoint, err := s.Log(time.Now).Seal(ctx)
		if err != nil || checkpoint.Number == 0 {
			return cmp.Or(err, errors.New("the log is empty"))
		}
		return json.NewEncoder(c.Out).Encode(checkpoint)
	})
}

type receiptVerifyCommand struct {
	Issuer []string `placeholder:"KEY" help:"The public key that must have issued it, as the Log page shows that. After a rotation, give each."`
	File   string   `arg:"" help:"A receipt, as downloaded from a signed request."`
}

func (cmd *receiptVerifyCommand) Run(c Console) error {
	receipts, err := readJSON[audit.Receipt](cmd.File)
	for _, receipt := range receipts {
		lines, err := receipt.Verify()
		if err := cmp.Or(err, checkIssuer(cmd.Issuer, receipt.Key)); err != nil {
			return fmt.Errorf("the receipt does not verify: %w", err)
		}
		c.print("ok")
		for _, line := range lines {
			c.print("  %s", strings.ReplaceAll(domain.Visible(line), "\n", " "))
		}
	}
	if err == nil && len(cmd.Issuer) == 0 {
		c.remark(anyoneCanMakeAKey)
	}
	return err
}

// readJSON reads one or more values. A field that is unknown or repeated would be one that no signature covers.
func readJSON[T any](path string) (all []T, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for decoder := jsontext.NewDecoder(transform.NewReader(bytes.NewReader(text), unicode.BOMOverride(transform.Nop))); ; {
		var one T
		err := strictjson.UnmarshalDecode(decoder, &one, strictjson.RejectUnknownMembers(true))
		if errors.Is(err, io.EOF) && len(all) > 0 {
			return all, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s is not as Countersign wrote it: %w", path, exact.Explain(err))
		}
		all = append(all, one)
	}
}
