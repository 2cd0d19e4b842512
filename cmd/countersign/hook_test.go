package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func toolUseOf(session, tool, input string) string {
	return fmt.Sprintf(`{"session_id":%q,"cwd":"/app","hook_event_name":"PreToolUse","tool_use_id":"toolu_1","tool_name":%q,"tool_input":%s}`, session, tool, input)
}

func readHookAnswer(t *testing.T, printed string) hookAnswer {
	var output struct{ HookSpecificOutput hookAnswer }
	if assert.NoError(t, json.Unmarshal([]byte(printed), &output), printed) {
		assert.Equal(t, "PreToolUse", output.HookSpecificOutput.Event)
	}
	return output.HookSpecificOutput
}

func hook(t *testing.T, url, key, wait, input string) hookAnswer {
	ran := countersignReading(t, input, "hook", "claude-code", "--url", url, "--key", key, "--wait", wait)
	assert.Zero(t, ran.exitCode)
	return readHookAnswer(t, ran.out)
}

var keyToken = regexp.MustCompile(`cs_\w+`)

func TestClaudeCodeAsksThroughItsHook(t *testing.T) {
	s := newSite(t)
	printed := s.command("connect", "claude-code", "--person", "Owner@example.com").succeeded(t).out
	assert.Contains(t, printed, "claude mcp add --scope user --transport http countersign '"+s.url+"/mcp'")
	ask := func(session, tool, input, wait string) hookAnswer {
		return hook(t, s.url+"/", keyToken.FindString(printed), wait, toolUseOf(session, tool, input))
	}
	assert.Equal(t, "allow", ask("a", "Read", `{"file_path":"/app/main.go"}`, "0s").Decision)
	assert.Empty(t, ask("a", "AskUserQuestion", `{}`, "0s").Decision, "Claude Code goes on to ask its user")
	assert.Equal(t, "allow", ask("a", "mcp__countersign__shop__create_refund", `{"amount":1}`, "0s").Decision)
	assert.Equal(t, []string{"claude-code.Read a", "claude-code.AskUserQuestion a"}, s.logged("tool || ' ' || run", "kind = 'verdict'"))

	const status = `{"command":"git status && git log"}`
	late := ask("a", "Bash", status, "0s")
	card := s.cards(1)[0]
	assert.Equal(t, "deny", late.Decision)
	assert.Contains(t, late.Reason, card.URL)
	owner := s.visitor("owner")
	assert.Equal(t, "git status && git log", owner.open(card.path()).text(".command"))
	waiting := meanwhile(func() hookAnswer { return ask("a", "Bash", status, "2m") })
	always := owner.open(card.path() + "/always?when=yes")
	assert.Contains(t, always.text("main"), "This command")
	always.save("wider", "command", "redraw", "yes").save()
	assert.Equal(t, "allow", waiting().Decision)
	assert.Equal(t, "allow", ask("a", "Bash", `{"command":"git log -3"}`, "0s").Decision)

	waiting = meanwhile(func() hookAnswer {
		return ask("a", "Edit", `{"file_path":"/app/a.go","old_string":"one","new_string":"two"}`, "2m")
	})
	card = s.cards(1)[0]
	assert.Equal(t, "two", owner.open(card.path()).text(".diff ins"))
	assert.Contains(t, owner.open(card.path()+"/always?when=yes").text("main"), "This folder")
	s.owner.refuse(card, "Keep one")
	assert.Equal(t, hookAnswer{"PreToolUse", "deny", "Owner refused: Keep one"}, waiting())

	ask("a", "WebFetch", `{"url":"https://example.com"}`, "0s")
	assert.Equal(t, "deny", ask("a", "Bash", `{"command":"git log"}`, "0s").Decision, "the session is tainted")
	assert.Equal(t, "allow", ask("b", "Bash", `{"command":"git log"}`, "0s").Decision)
	assert.Equal(t, "allow", ask("b", "mcp__github__get_issue", `{}`, "0s").Decision)
	assert.Equal(t, "deny", ask("b", "Bash", `{"command":"git log"}`, "0s").Decision, "and so is this one, by another server's answer")
}

func TestAnyErrorInTheHookDenies(t *testing.T) {
	s := newSite(t)
	read, closed := toolUseOf("a", "Read", `{}`), httptest.NewServer(nil)
	closed.Close()
	portal := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<h1>Welcome</h1>") }))
	defer portal.Close()
	for why, c := range map[string]struct{ url, key, input string }{
		"401": {s.url, "cs_wrong", read}, "never call tools": {s.url, s.owner.key, read}, "must both be set": {s.url, "", read},
		"refused": {closed.URL, s.clerk.key, read}, "200 OK": {portal.URL, s.clerk.key, read}, "not that of": {s.url, s.clerk.key, "{"},
		"400": {s.url, s.clerk.key, toolUseOf("a", "Read", `{"a":1,"a":2}`)},
	} {
		answer := hook(t, c.url, c.key, "0s", c.input)
		assert.Equal(t, "deny", answer.Decision, why)
		assert.Contains(t, answer.Reason, why)
	}
}

func TestThePastedHookWorksAndBlocksWithoutItsProgram(t *testing.T) {
	s := newSite(t)
	s.visitor("editor").open("/keys/claude-code").submit(mainForm).want(http.StatusForbidden)
	var settings struct {
		Hooks struct {
			PreToolUse []struct{ Hooks []struct{ Command string } }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(s.visitor("owner").open("/keys/claude-code").save().Find("#for-hook pre").Text()), &settings))
	path := t.TempDir()
	try := func() (string, error) {
		command := exec.CommandContext(t.Context(), "/bin/sh", "-c", settings.Hooks.PreToolUse[0].Hooks[0].Command)
		command.Env, command.Stdin = []string{"PATH=" + path, roleVariable + "=countersign"}, strings.NewReader(toolUseOf("a", "Grep", `{}`))
		out, err := command.Output()
		return string(out), err
	}
	_, err := try()
	require.EqualError(t, err, "exit status 2")
	require.NoError(t, os.Symlink(testBinary(t), filepath.Join(path, "countersign")))
	printed, err := try()
	require.NoError(t, err)
	assert.Equal(t, "allow", readHookAnswer(t, printed).Decision)
}
