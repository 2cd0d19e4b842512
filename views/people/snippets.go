package people

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/views/ui"
)

func mcpSettings(publicURL, token string) string {
	return fmt.Sprintf(`{
  "mcpServers": {
    "countersign": {
      "type": "http",
      "url": "%s/mcp",
      "headers": {"Authorization": "Bearer %s"}
    }
  }
}`, publicURL, token)
}

func curlLine(ctx context.Context, key domain.Key, token string) string {
	api := ui.FrameOf(ctx).PublicURL + "/api/v1"
	header := shellWord("Authorization: Bearer " + token)
	switch key.Kind {
	case domain.KeyReadsLog:
		return fmt.Sprintf("curl %s \\\n  -H %s", shellWord(api+"/log?after=0"), header)
	case domain.KeyApplies:
		return fmt.Sprintf(
			"COUNTERSIGN_KEY=%s \\\n  countersign apply --check --url %s workspace.yaml",
			token,
			shellWord(ui.FrameOf(ctx).PublicURL),
		)
	case domain.KeyDecides, domain.KeyDecidesMoney:
		return fmt.Sprintf("curl %s \\\n  -H %s", shellWord(api+"/requests?status=pending"), header)
	}
	return fmt.Sprintf(
		"curl %s \\\n  -H %s \\\n  -d %s",
		shellWord(api+"/calls"),
		header,
		shellWord(domain.Visible(callBody(ui.WorkspaceOf(ctx).SampleCall(key, time.Now())).String())),
	)
}

func callBody(call policy.Call) exact.Value {
	return exact.Value{}.With("tool", exact.Text(string(call.Tool))).With("args", call.Args)
}

// shellWord keeps a text one word, and no more than text, in any POSIX shell.
func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// HookTimeout is what Claude Code is told to give the hook.
const HookTimeout = 10 * time.Minute

// claudeCodeMCP is the command that gives Claude Code the tools behind Countersign.
func claudeCodeMCP(publicURL, token string) string {
	return fmt.Sprintf(
		"claude mcp add --scope user --transport http countersign %s --header %s",
		shellWord(publicURL+"/mcp"),
		shellWord("Authorization: Bearer "+token),
	)
}

// claudeCodeHook is the settings that have Claude Code ask before its own tools.
// Exit code 2 blocks a call, even if the program is missing.
func claudeCodeHook(program, publicURL, token string) string {
	command := fmt.Sprintf(
		"COUNTERSIGN_URL=%s COUNTERSIGN_KEY=%s %s hook claude-code",
		shellWord(publicURL),
		shellWord(token),
		shellWord(program),
	)
	return fmt.Sprintf(`{
  "hooks": {
    "PreToolUse": [{
      "matcher": "*",
      "hooks": [{
        "type": "command",
        "command": %s,
        "timeout": %.0f,
        "onFailure": "block",
        "statusMessage": %s
      }]
    }],
    "PostToolUse": [{"hooks": [{"type": "command", "command": %[4]s}]}],
    "SessionEnd": [{"hooks": [{"type": "command", "command": %[4]s}]}]
  }
}`, exact.Text(command+" || exit 2"), HookTimeout.Seconds(), exact.Text("Asking Countersign. If this stays, sign at "+publicURL+"/approvals"), exact.Text(command))
}
