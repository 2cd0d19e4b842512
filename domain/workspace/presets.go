package workspace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
)

// ClaudeCode names the preset, and the module and agent that connecting that client makes.
const ClaudeCode = "claude-code"

// claudeCode classes the tools of Claude Code. Any that it gains later get a guess.
var claudeCode = slices.Concat(
	// A subagent's calls each come to the hook too, and the task lists are the client's own notes.
	classed(domain.ClassRead, false, `Read Glob Grep LS LSP NotebookRead BashOutput TaskOutput ToolSearch Skill Agent Task
		TodoWrite TaskCreate TaskGet TaskList TaskUpdate AskUserQuestion EnterPlanMode ExitPlanMode ListMcpResourcesTool`),
	classed(domain.ClassRead, true, `WebFetch WebSearch ReadMcpResourceTool`),
	classed(domain.ClassWrite, false, `Edit MultiEdit Write NotebookEdit KillShell TaskStop`),
	classed(domain.ClassIrreversible, false, `Bash PowerShell Monitor`),
)

func classed(class domain.Class, outside bool, names string) (tools []domain.Tool) {
	for name := range strings.FieldsSeq(names) {
		tools = append(tools, domain.Tool{Name: domain.ToolName(name), Class: class, Outside: outside})
	}
	return tools
}

func parsePreset(text string) ([]domain.Tool, error) {
	if strings.EqualFold(strings.TrimSpace(text), ClaudeCode) {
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

// ConnectClaudeCode makes a key for a person's Claude Code, with the module and the agent if they are not there yet.
func (s *Service) ConnectClaudeCode(ctx context.Context, actor domain.Actor, person domain.Email) (token string, err error) {
	key := domain.Key{Name: WithSuffix(ClaudeCode), Person: person, Kind: domain.KeyCalls, Agent: ClaudeCode}
	return s.createKey(ctx, actor, key, func(draft *domain.Workspace, by domain.Person) error {
		module, hasModule := draft.Modules[ClaudeCode]
		_, hasAgent := draft.Agents[ClaudeCode]
		switch {
		case module.IsConnector():
			return domain.Errorf(domain.CodeInvalid, "The module %s is a connector, so it cannot hold Claude Code's own tools.", ClaudeCode)
		case !by.Has(domain.RightToModules) && hasModule && hasAgent:
			return nil
		case !by.Has(domain.RightToModules):
			return domain.Errorf(domain.CodeForbidden, "The owner must connect Claude Code once first, as that adds a module.")
		case !hasModule:
			draft.Modules[ClaudeCode] = domain.NewModule(ClaudeCode)
		}
		if addPreset(draft, ClaudeCode, claudeCode); !hasAgent {
			agent := domain.NewAgent(ClaudeCode)
			agent.Description, agent.InChat = "Claude Code, on its people's own machines.", false
			draft.Agents[ClaudeCode] = agent
		}
		return nil
	})
}
