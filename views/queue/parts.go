package queue

import (
	"context"
	"unicode/utf8"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/views/ui"
)

// stretch is a piece of a shell line.
type stretch struct {
	text  string
	asked bool
}

// stretchesOf cuts a line where the parts that asked begin and end.
// Whatever the parts say, the stretches add up to the line.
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
			stretches = append(stretches, stretch{line[start:i], asked[start]})
			start = i
		}
	}
	return stretches
}

// lineArgument names the argument with a call's shell line: the one that its tool takes,
// or else one with the usual name.
func lineArgument(ctx context.Context, tool domain.ToolName, args exact.Value) string {
	if workspace := ui.WorkspaceOf(ctx); workspace != nil && workspace.Tools[tool].Takes.Shell != "" {
		return workspace.Tools[tool].Takes.Shell
	}
	usual, _ := textNamed(args, "command", "cmd")
	return usual.Name
}

// FoldersInWords is "In /app/web, for the project /app", or nothing.
func FoldersInWords(folders domain.Folders) string {
	switch {
	case folders.Project == "" || folders.Project == folders.Cwd:
		return ui.TextIf(folders.Cwd != "", "In "+folders.Cwd)
	case folders.Cwd == "":
		return "In the project " + folders.Project
	default:
		return "In " + folders.Cwd + ", for the project " + folders.Project
	}
}
