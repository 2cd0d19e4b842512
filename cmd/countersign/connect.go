package main

import (
	"context"
	"os"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/views"
)

type connectCommand struct {
	storageFlags
	linkFlags
	Person string `required:"" placeholder:"EMAIL" help:"The person that Claude Code acts for."`
}

func (cmd *connectCommand) Run(ctx context.Context, c console) error {
	person, err := domain.ParseEmail(cmd.Person)
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	return cmd.useExisting(ctx, func(s *storage) error {
		public, err := cmd.servedAt(ctx, s)
		if err != nil {
			return err
		}
		token, err := s.workspace.ConnectClaudeCode(ctx, domain.Operator, person)
		if err != nil {
			return err
		}
		c.remark("1. Run this, to give Claude Code the tools behind Countersign:\n")
		c.print("%s", views.ClaudeCodeMCP(public, token))
		c.remark("\n2. Add this to ~/.claude/settings.json, so that it asks before its own tools:\n")
		c.print("%s", views.ClaudeCodeHook(program, public, token))
		return nil
	})
}
