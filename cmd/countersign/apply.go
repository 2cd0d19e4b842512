package main

import (
	"context"
	"errors"
	"os"

	"github.com/countersign/countersign/domain/workspace"
)

type applyCommand struct {
	storageFlags
	DryRun bool   `help:"Print the changes, and make none."`
	Prune  bool   `help:"Also remove the rules, skills, agents and modules that the file does not name."`
	File   string `arg:"" help:"The workspace file, in YAML or JSON."`
}

func (cmd *applyCommand) Run(ctx context.Context, c console) error {
	file, err := readWorkspaceFile(cmd.File)
	if err != nil {
		return err
	}
	return cmd.use(ctx, func(s *storage) error {
		applied, err := s.workspace.Apply(ctx, file, workspace.ApplyOptions{DryRun: cmd.DryRun, Prune: cmd.Prune, LookupEnv: os.LookupEnv})
		if err != nil {
			return err
		}
		for _, warning := range applied.Warnings {
			c.remark("%s", warning)
		}
		for _, change := range applied.Changes {
			c.print("%s", change.Summary)
		}
		if len(applied.Changes) == 0 {
			c.remark("No changes.")
		} else if cmd.DryRun {
			c.remark("This was a dry run: nothing was changed.")
		}
		return nil
	})
}

func readWorkspaceFile(path string) (*workspace.File, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	file, err := workspace.ReadFile(path, opened)
	return file, errors.Join(err, opened.Close())
}
