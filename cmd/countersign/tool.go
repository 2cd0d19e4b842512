package main

import (
	"context"
	"maps"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
)

type toolChangesCommand struct{ storageFlags }

func (cmd *toolChangesCommand) Run(ctx context.Context, c console) error {
	return cmd.useExisting(ctx, func(s *storage) error {
		changed := maps.Clone(s.workspace.Cached().Tools)
		maps.DeleteFunc(changed, func(_ domain.ToolName, tool domain.Tool) bool { return tool.Changed == "" })
		for _, name := range slices.Sorted(maps.Keys(changed)) {
			c.print("%s has changed (mark %s)\n%s", domain.Visible(string(name)), workspace.ChangeMark(changed[name]), domain.Visible(changed[name].Difference()))
		}
		if len(changed) == 0 {
			c.remark("Every tool is as it was pinned.")
		} else {
			c.remark("Accept a change with: countersign tool accept TOOL MARK")
		}
		return nil
	})
}

type toolAcceptCommand struct {
	storageFlags
	Tool domain.ToolName `arg:"" help:"The tool, as module.name."`
	Mark string          `arg:"" help:"The mark that “tool changes” printed with the difference."`
}

func (cmd *toolAcceptCommand) Run(ctx context.Context) error {
	return cmd.useExisting(ctx, func(s *storage) error { return s.workspace.AcceptChange(ctx, domain.Operator, cmd.Tool, cmd.Mark) })
}
