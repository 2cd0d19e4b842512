package workspace

import (
	"fmt"
	"strings"

	"github.com/countersign/countersign/domain"
)

// claudeCode classes the tools of Claude Code. Any that it gains later get a guess.
var claudeCode = []domain.Tool{
	{Name: "Read", Class: domain.ClassRead},
	{Name: "Glob", Class: domain.ClassRead},
	{Name: "Grep", Class: domain.ClassRead},
	{Name: "WebFetch", Class: domain.ClassRead, Outside: true},
	{Name: "WebSearch", Class: domain.ClassRead, Outside: true},
	{Name: "Edit", Class: domain.ClassWrite},
	{Name: "Write", Class: domain.ClassWrite},
	{Name: "NotebookEdit", Class: domain.ClassWrite},
	{Name: "Bash", Class: domain.ClassIrreversible},
}

func parsePreset(text string) ([]domain.Tool, error) {
	if strings.EqualFold(strings.TrimSpace(text), "claude-code") {
		return claudeCode, nil
	}
	return nil, fmt.Errorf("%q is no preset: use claude-code", text)
}

// addPreset classes the tools that the owner has not classed already.
func addPreset(draft *domain.Workspace, module domain.ModuleName, preset []domain.Tool) {
	for _, model := range preset {
		tool := toolOrNew(draft, module.Tool(string(model.Name)))
		if !tool.Confirmed {
			tool.Class, tool.Confirmed, tool.Outside = model.Class, true, tool.Outside || model.Outside
			draft.Tools[tool.Name] = tool
		}
	}
}
