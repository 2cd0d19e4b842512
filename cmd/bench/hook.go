package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

type hookCommand struct {
	Hook string `default:"bin/countersign-hook" type:"existingfile" help:"The hook's own program."`
	Runs int    `default:"300" help:"How often to start each."`
}

// Run times one allowed call from each program's start to its exit. They take turns, so that noise falls on all alike.
func (cmd *hookCommand) Run(r *rig) error {
	_, url, key := r.connect("claude-code")
	const args = `{"command":"git status && ls -la"}`
	const event = `{"session_id":"a","cwd":"/app","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":` + args + `}`
	names := []string{"curl", "countersign-hook", "countersign hook"}
	commands := [][]string{
		{
			"curl",
			"-s",
			"-H",
			"Authorization: Bearer " + key,
			"-d",
			`{"tool":"claude-code.Bash","run":"a","cwd":"/app","args":` + args + `}`,
			url + "/api/v1/calls",
		},
		{cmd.Hook, "hook", "claude-code"},
		{r.program, "hook", "claude-code"},
	}
	times := make([][]time.Duration, len(commands))
	for range max(cmd.Runs, 1) {
		for i, words := range commands {
			command := exec.CommandContext(r.ctx, words[0], words[1:]...)
			command.Env = append(os.Environ(), "COUNTERSIGN_URL="+url, "COUNTERSIGN_KEY="+key)
			command.Stdin = strings.NewReader(event)
			var out []byte
			times[i] = append(times[i], timed(func() { out = must(command.Output()) }))
			if !strings.Contains(string(out), `:"allow"`) {
				return fmt.Errorf("%s printed %s", names[i], out)
			}
		}
	}
	for i, name := range names {
		at := func(q float64) float64 { return quantile(times[i], q).Seconds() * 1000 }
		fmt.Printf(
			"%-17s median %5.1f ms (%.1f to %.1f for 80%% of runs), %.2f× curl\n",
			name,
			at(0.5),
			at(0.1),
			at(0.9),
			at(0.5)/1000/quantile(times[0], 0.5).Seconds(),
		)
	}
	return nil
}
