package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
)

// installation is our hook, as a client's settings have it.
type installation struct {
	handler
	server
	program, matcher string
	switchedOff      bool
}

// switches are the ways in which clients' settings turn every hook off.
type switches struct {
	DisableAllHooks bool
	HooksConfig     struct{ Enabled *bool }
}

func (s switches) off() bool {
	return s.DisableAllHooks || s.HooksConfig.Enabled != nil && !*s.HooksConfig.Enabled
}

func readSettings(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	tree, err := parseSettings(text)
	if err == nil {
		err = decode(tree, into)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be read: %w", path, err)
	}
	return nil
}

// wordIn finds a shell word in a hook's command, at the %s of a pattern.
func wordIn(line, pattern string) string {
	found := regexp.MustCompile(fmt.Sprintf(pattern, `((?:'[^']*'|\\'|[^\s'])+)`)).FindStringSubmatch(line)
	if found == nil {
		return ""
	}
	return strings.NewReplacer(`'\''`, "'", "'", "", `"`, "").Replace(found[1])
}

func (c client) installed() (found installation, err error) {
	var settings struct {
		switches
		Hooks map[string]json.RawMessage
	}
	if err := readSettings(c.settingsPath(), &settings); err != nil {
		return found, err
	}
	var entries []struct {
		group
		handler
	}
	_ = json.Unmarshal(settings.Hooks[c.events[0].name], &entries) // then there are none
	for _, entry := range entries {
		for _, h := range append(entry.Hooks, entry.handler) {
			if c.isOurs(h) {
				at := server{
					wordIn(h.line(), `(?:--url[ =]|COUNTERSIGN_URL=)%s`),
					wordIn(h.line(), `(?:--key[ =]|COUNTERSIGN_KEY=)%s`),
				}
				return installation{h, at, wordIn(h.line(), `%s hook `), entry.Matcher, settings.off()}, nil
			}
		}
	}
	return found, fmt.Errorf("%s has no hook of Countersign's under %s", c.settingsPath(), c.events[0].name)
}

// check prints a line for each part of a set-up, and fails if any is wrong.
func (c client) check(ctx context.Context, console Console, wantedURL string) error {
	var problems int
	report := func(fine string, problem error) bool {
		if problem != nil {
			problems++
			fine = "PROBLEM  " + strings.ReplaceAll(problem.Error(), "\n", "\nPROBLEM  ")
		} else {
			fine = "ok       " + fine
		}
		_, _ = fmt.Fprintln(console.Out, fine)
		return problem == nil
	}
	found, err := c.installed()
	if report("The hook is in "+c.settingsPath()+".", err) {
		report("It is for every tool, has time to wait, and blocks if it fails.", c.checkHandler(found, wantedURL))
	}
	s := server{cmp.Or(found.url, wantedURL), cmp.Or(found.key, os.Getenv("COUNTERSIGN_KEY"))}
	if s.key == "" {
		s.key, err = c.storedKey()
		report("Only you can read "+c.keyPath()+".", cmp.Or(err, checkPrivate(c.keyPath())))
	}
	s.url, err = parseURL(s.url)
	if err == nil && s.key != "" {
		key, err := s.send(ctx, "/key", nil)
		if err == nil && key.Agent != c.name {
			err = fmt.Errorf("the key %s does not act as the agent %s", key.Name, c.name)
		}
		if report(fmt.Sprintf("%s takes the key %s, for %s.", s.url, key.Name, key.Person), err) {
			report("Its calls are judged by their parts.", c.checkVerdicts(ctx, s))
			report("No MCP server has our name or address with other settings.", c.checkMCP(s))
		}
	}
	if c.afterwards != "" {
		console.remark("Not checked: %s", c.afterwards)
	}
	if problems > 0 {
		return fmt.Errorf(
			"%s is not set up as it should be. Most problems are mended by “connect %s --url %s --write”",
			c.title,
			c.name,
			cmp.Or(s.url, "URL"),
		)
	}
	return nil
}

func (c client) checkHandler(found installation, wantedURL string) error {
	var problems []error
	failIf := func(wrong bool, format string, args ...any) {
		if wrong {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	_, missing := exec.LookPath(found.program)
	failIf(missing != nil, "its program cannot be run, so every call is blocked: %v", missing)
	failIf(found.switchedOff, "%s switches all hooks off", c.settingsPath())
	for _, name := range []string{"settings.json", "settings.local.json"} {
		var project switches
		path := c.home + "/" + name
		failIf(readSettings(path, &project) == nil && project.off(), "this project's %s switches all hooks off", path)
	}
	failIf(
		found.matcher != "" && found.matcher != "*" && found.matcher != ".*",
		"it is only for the tools that match %q",
		found.matcher,
	)
	wanted := c.handler("")
	failIf(
		found.Timeout < wanted.Timeout || found.TimeoutSec < wanted.TimeoutSec,
		"its time-out is under %s, so the client may run a call that is still waiting",
		timeLimit,
	)
	failIf(
		found.FailClosed != wanted.FailClosed ||
			runtime.GOOS != "windows" && !strings.HasSuffix(found.line(), "|| exit 2"),
		"if it fails, the call runs",
	)
	if wantedURL, err := parseURL(wantedURL); err == nil && found.url != "" {
		failIf(found.url != wantedURL, "it asks %s, and not %s", found.url, wantedURL)
	}
	failIf(cmp.Or(found.url, os.Getenv("COUNTERSIGN_URL")) == "", "it names no server")
	return errors.Join(problems...)
}

func checkPrivate(path string) error {
	info, err := os.Stat(path)
	if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("others can read %s: chmod 600 it", path)
	}
	return err
}

// checkVerdicts asks what would become of a harmless line. That leaves nothing in the log.
func (c client) checkVerdicts(ctx context.Context, s server) error {
	got, err := s.send(
		ctx, "/explain", &call{Tool: c.name + "." + c.shellTool, Args: json.RawMessage(`{"command":"ls"}`)},
	)
	switch {
	case err != nil:
		return err
	case got.Verdict == deny:
		return fmt.Errorf("even “ls” is denied. %s", got.Message)
	case got.Class != "read":
		return fmt.Errorf(
			"even “ls” is judged as %s. The owner can say that the tool takes a shell line, at %s/module?name=%s",
			got.Class,
			s.url,
			c.name,
		)
	}
	return nil
}

func (c client) checkMCP(s server) error {
	folder, _ := os.Getwd() // with none, only the user's own settings are read
	for _, entry := range c.mcpServers(folder) {
		header := entry.Headers["Authorization"]
		switch {
		case entry.name == ownServerName && !s.isAt(entry):
			return fmt.Errorf(
				"the MCP server named %s is not at %s/mcp, so its tools are judged as a stranger's",
				entry.name,
				s.url,
			)
		case s.isAt(entry) && c.name != "codex" && header != "Bearer "+s.key && !strings.Contains(header, "$"):
			return fmt.Errorf(
				"the MCP server %s does not use the hook's key, so what it returns does not taint the client's runs",
				entry.name,
			)
		}
	}
	return nil
}
