package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/cmd/internal/server"
	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
)

type toolChangesCommand struct{ server.Location }

func (cmd *toolChangesCommand) Run(ctx context.Context, c Console) error {
	return cmd.UseExisting(ctx, func(s *server.Storage) error {
		changed := maps.Clone(s.Workspace.Cached().Tools)
		maps.DeleteFunc(changed, func(_ domain.ToolName, tool domain.Tool) bool { return tool.Changed == "" })
		for _, name := range slices.Sorted(maps.Keys(changed)) {
			c.print(
				"%s has changed (mark %s)\n%s",
				domain.Visible(string(name)),
				workspace.ChangeETag(changed[name]),
				domain.Visible(changed[name].Difference()),
			)
			printStaleRules(
				c,
				s.Workspace.Cached().Workspace,
				policy.WithChangeAccepted(s.Workspace.Cached().Workspace, changed[name]),
			)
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
	server.Location
	Tool domain.ToolName `arg:"" help:"The tool, as module.name."`
	Mark string          `arg:"" help:"The mark that “tool changes” printed with the difference."`
}

func (cmd *toolAcceptCommand) Run(ctx context.Context, c Console) error {
	return cmd.UseExisting(ctx, func(s *server.Storage) error {
		if err := s.Workspace.AcceptChange(ctx, domain.Operator, cmd.Tool, cmd.Mark); err != nil {
			return err
		}
		snapshot, err := s.Workspace.Fresh(ctx)
		if err == nil {
			printStaleRules(c, snapshot.Workspace, snapshot.Tools[cmd.Tool])
		}
		return err
	})
}

func printStaleRules(c Console, w *domain.Workspace, tool domain.Tool) {
	rules := policy.StaleRules(w, tool, time.Now())
	if len(rules) > 0 {
		c.print("These rules name an argument that the new definition does not have. Until they are mended, " +
			"an allow rule among them does not count, and the others make the tool ask:")
	}
	for _, rule := range rules {
		c.print("  %s", domain.Visible(strings.TrimPrefix(rule.Name+": "+rule.Sentence(), ": ")))
	}
}
