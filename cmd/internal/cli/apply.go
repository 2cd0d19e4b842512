package cli

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/workspace/file"
	"github.com/countersign/countersign/web/outbound"
	"github.com/countersign/countersign/web/outbound/rest"
)

type applyCommand struct {
	server.Location
	remoteFlags
	DryRun    bool     `help:"Print the changes, count what they would have done to the last 30 days of calls, and make none."`
	ShowCalls bool     `help:"With --dry-run: print some of those calls, with their arguments."`
	Check     bool     `env:"-" help:"Change nothing, and exit with 2 if the workspace is not as the files say, or has what they do not name."`
	JSON      bool     `help:"Print the result as JSON."`
	Prune     bool     `help:"Also remove the rules, skills, agents and modules that the files do not name."`
	Files     []string `arg:"" name:"file" sep:"none" help:"Workspace files, in YAML or JSON. Later ones go on top."`
}

// errDrift has an exit code of its own.
var errDrift = errors.New("the workspace is not as the file says")

func (cmd *applyCommand) Run(ctx context.Context, c Console) error {
	var texts []file.Text
	for _, path := range cmd.Files {
		read, err := readWorkspaceFile(path)
		if err != nil {
			return err
		}
		texts = append(texts, read.Text())
	}
	options := file.ApplyOptions{
		DryRun:    cmd.DryRun,
		Check:     cmd.Check,
		Prune:     cmd.Prune,
		LookupEnv: os.LookupEnv,
		Fetch:     fetchAsOperator,
	}
	apply := cmd.applyHere
	if cmd.URL != "" {
		apply = cmd.applyThere
	}
	report, err := apply(ctx, texts, options)
	if err != nil {
		return err
	}
	if cmd.JSON {
		err = printLines(c.Out, []file.Report{report})
	} else {
		cmd.print(c, report)
	}
	if err == nil && cmd.Check && !report.InSync {
		return errDrift
	}
	return err
}

func (cmd *applyCommand) applyHere(
	ctx context.Context,
	texts []file.Text,
	options file.ApplyOptions,
) (report file.Report, err error) {
	files, err := file.Layered(texts)
	if err != nil {
		return report, err
	}
	use := cmd.Use
	if cmd.Check {
		use = cmd.UseExisting
	}
	err = use(ctx, func(s *server.Storage) error {
		options.WrongKey = s.WrongKey()
		applied, err := files.Apply(ctx, s.Workspace, options)
		report = applied.Report()
		if err != nil || !cmd.DryRun || len(applied.Changes) == 0 {
			return err
		}
		replay, err := s.Insight.Replay(ctx, domain.Operator, applied.After, insight.Scope{})
		if report.Replay = replay.Lines(0); cmd.ShowCalls {
			report.Replay = replay.Lines(3)
		}
		return err
	})
	return report, err
}

func (cmd *applyCommand) applyThere(
	ctx context.Context,
	texts []file.Text,
	options file.ApplyOptions,
) (report file.Report, err error) {
	if cmd.ShowCalls {
		return report, errors.New("--show-calls cannot go with --url: a key that applies files reads no calls")
	}
	parcel, err := file.Pack(ctx, texts, options)
	if err == nil {
		err = cmd.send(ctx, http.MethodPost, "/api/v1/apply", parcel, &report)
	}
	return report, err
}

func (cmd *applyCommand) print(c Console, report file.Report) {
	for _, warning := range report.Warnings {
		c.remark("%s", warning)
	}
	for _, change := range report.Changes {
		c.print("%s", change.Summary)
	}
	for _, unlisted := range report.Unlisted {
		c.print("%s", domain.Visible(unlisted.Summary))
	}
	if len(report.Loosens) > 0 {
		c.print("\nThis loosens:\n  %s", domain.Visible(strings.Join(report.Loosens, "\n  ")))
	}
	if len(report.Replay) > 0 {
		c.print("\n%s", domain.Visible(strings.Join(report.Replay, "\n")))
	}
	if report.InSync {
		c.remark("No changes.")
	} else if cmd.DryRun {
		c.remark("This was a dry run: nothing was changed.")
	}
}

func readWorkspaceFile(path string) (*file.File, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	read, err := file.Read(path, opened)
	return read, errors.Join(err, opened.Close())
}

type exportCommand struct{ server.Location }

func (cmd *exportCommand) Run(ctx context.Context, c Console) error {
	return cmd.Use(ctx, func(s *server.Storage) error {
		_, err := io.WriteString(c.Out, file.Export(s.Workspace.Cached()))
		return err
	})
}

func fetchAsOperator(ctx context.Context, url string) (io.ReadCloser, error) {
	return rest.Fetch(ctx, outbound.New(nil).Operator, url)
}
