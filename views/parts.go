package views

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

// stretch is a piece of a shell line.
type stretch struct {
	text  string
	asked bool
}

// stretchesOf cuts a line where the parts that asked begin and end. Whatever the parts say, the stretches add up to the line.
func stretchesOf(line string, parts []domain.Part) (stretches []stretch) {
	asked := make([]bool, len(line))
	for _, part := range parts {
		for i := max(part.From, 0); i < min(part.To, len(line)); i++ {
			asked[i] = true
		}
	}
	start := 0
	for i := 1; i <= len(line); i++ {
		if i == len(line) || asked[i] != asked[start] && utf8.RuneStart(line[i]) {
			stretches, start = append(stretches, stretch{line[start:i], asked[start]}), i
		}
	}
	return stretches
}

// shellLine finds a call's line: in the argument that its tool takes, or else in one with the usual name.
func shellLine(ctx context.Context, tool domain.ToolName, args exact.Value) (string, bool) {
	if workspace := workspaceOf(ctx); workspace != nil && workspace.Tools[tool].Takes.Shell != "" {
		line := args.At(strings.Split(workspace.Tools[tool].Takes.Shell, ".")...)
		return line.Text, line.Kind == exact.String
	}
	return textNamed(args, "command", "cmd")
}

// foldersInWords is "In /app/web, for the project /app", or nothing.
func foldersInWords(folders domain.Folders) string {
	switch {
	case folders.Project == "" || folders.Project == folders.Cwd:
		return unless(folders.Cwd == "", "In "+folders.Cwd)
	case folders.Cwd == "":
		return "In the project " + folders.Project
	default:
		return "In " + folders.Cwd + ", for the project " + folders.Project
	}
}
