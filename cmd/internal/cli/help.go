package cli

import "strings"

var description = "A gate and approvals queue for AI agents' tool calls.\n\n" + examples(
	"demo",
	"serve --public-url https://countersign.example.com",
	"apply --dry-run workspace.yaml",
	"key create --person you@example.com --name laptop --agent clerk",
	"connect claude-code --person you@example.com",
	"backup countersign.zip",
)

const examplePrefix = "    countersign "

func examples(lines ...string) string {
	return "Examples:\n\n" + examplePrefix + strings.Join(lines, "\n"+examplePrefix)
}

// Kong prints what Help returns under a command's --help.

func (serveCommand) Help() string {
	return examples(
		"serve --data /var/lib/countersign",
		"serve --public-url https://countersign.example.com --trusted-proxy loopback",
		"serve --database-url postgres://countersign@db.example.com/countersign --addr :8080",
	)
}

func (applyCommand) Help() string {
	return examples(
		"apply workspace.yaml",
		"apply --dry-run --prune workspace.yaml",
		"apply --check --json base.yaml production.yaml",
		"apply --url https://countersign.example.com workspace.yaml",
	)
}

func (pauseCommand) Help() string {
	return examples("pause --agent clerk", "pause --agent clerk --withdraw")
}

func (resumeCommand) Help() string { return examples("resume", "resume --agent clerk") }

func (importCommand) Help() string { return examples("import .mcp.json", "import .vscode/mcp.json") }

func (backupCommand) Help() string { return examples("backup countersign.zip") }

func (restoreCommand) Help() string {
	return examples("restore --data /var/lib/countersign countersign.zip")
}

func (keyCreateCommand) Help() string {
	return examples(
		"key create --person you@example.com --name laptop --agent clerk",
		"key create --person you@example.com --name signer --decide --money",
	)
}

func (logVerifyCommand) Help() string {
	return examples("log verify", "log verify --checkpoint checkpoints.jsonl")
}

func (policyTestCommand) Help() string {
	return examples("policy test workspace.yaml", "policy test --workspace exported.yaml tests.yaml")
}

func (connectCommand) Help() string {
	return examples(
		"connect claude-code --url https://countersign.example.com --write",
		"connect codex --person you@example.com --level semi",
		"connect gemini --check",
	)
}

func (eraseCommand) Help() string {
	return examples("erase --matching ann@example.com --dry-run", "erase --matching ann@example.com")
}

func (logExportCommand) Help() string {
	return examples("log export", "log export --follow --after 52000 --url https://countersign.example.com")
}
