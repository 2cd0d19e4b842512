package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/countersign/countersign/domain/secret"
)

// ConnectCommand is "connect CLIENT", on a machine that has no database.
type ConnectCommand struct {
	Client Client `arg:"" help:"claude-code, codex, gemini, cursor or copilot."`
	URL    string `placeholder:"URL" help:"Where the server is. You approve this machine there, in the browser."`
	Write  bool   `env:"-" help:"Add the hook to the client's settings, and keep the rest. Otherwise it is printed."`
	Check  bool   `env:"-" help:"Change nothing, and say what is wrong with this machine's set-up."`
}

const timeToApprove = 15 * time.Minute

// Run gets a key, unless the stored one still works, and then sets the client up.
func (cmd *ConnectCommand) Run(ctx context.Context, console Console) (err error) {
	c := cmd.Client.client()
	if cmd.Check {
		return c.check(ctx, console, cmd.URL)
	}
	if cmd.URL == "" {
		return errors.New("say where the server is, as in --url https://countersign.example.com")
	}
	var s server
	s.url, err = parseURL(cmd.URL)
	if err != nil {
		return err
	}
	if cmd.Write { // find a broken file before anyone is asked to approve anything
		if _, err := (setup{client: c, server: s}).mergedSettings(); err != nil {
			return err
		}
	}
	key, err := c.connectedKey(ctx, &s)
	if err != nil {
		key, err = c.awaitApproval(ctx, console, &s)
		if err != nil {
			return err
		}
	}
	if err := c.storeKey(s.key); err != nil {
		return err
	}
	console.remark("%s acts for %s, with the key %s in %s.", c.title, key.Person, key.Name, c.keyPath())
	if problem := c.checkVerdicts(ctx, s); problem != nil {
		console.remark("Note: %v", problem)
	}
	return c.install(console, server{url: s.url}, cmd.Write)
}

// Install sets the client up with a key that the operator has just made.
// Unless the settings are written, they hold the key.
func (cmd *ConnectCommand) Install(console Console, publicURL, key string) error {
	c := cmd.Client.client()
	if !cmd.Write {
		return c.install(console, server{publicURL, key}, false)
	}
	if err := c.storeKey(key); err != nil {
		return err
	}
	return c.install(console, server{url: publicURL}, true)
}

// connectedKey tries the stored key, if it is for this server. No other server gets to see it.
func (c client) connectedKey(ctx context.Context, s *server) (key answer, err error) {
	if installed, err := c.installed(); err != nil || installed.url != s.url {
		return key, errors.New("not connected")
	}
	s.key, err = c.storedKey()
	if err != nil {
		return key, err
	}
	return s.send(ctx, "/key", nil)
}

// awaitApproval makes a key here. Only its hash travels, in the link, so whoever sees that learns nothing.
func (c client) awaitApproval(ctx context.Context, console Console, s *server) (answer, error) {
	s.key = "cs_" + secret.NewToken()
	if got, err := s.send(ctx, "/key", nil); got.status != http.StatusUnauthorized || got.Detail == "" {
		return got, fmt.Errorf(
			"found no Countersign at %s, or one that is older than this program: %w",
			s.url,
			cmp.Or(err, errors.New("it takes any key")),
		)
	}
	machine, _ := os.Hostname() // it only goes into the key's name
	hash := secret.Hash(s.key)
	_, _ = fmt.Fprintf(console.Remarks, "Open this link, and check that it shows the code %s:\n\n  %s/connect?%s\n\n",
		secret.CodeOf(hash), s.url, url.Values{"client": {c.name}, "name": {machine}, "hash": {hash}}.Encode())
	ctx, cancel := context.WithTimeout(ctx, timeToApprove)
	defer cancel()
	for ; ctx.Err() == nil; pause(ctx, time.Second) {
		if key, err := s.send(ctx, "/key", nil); err == nil {
			return key, nil
		}
	}
	return answer{}, errors.New("nobody has approved the link, so nothing was changed")
}

func (s setup) mergedSettings() (string, error) {
	path := s.client.settingsPath()
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	merged, err := s.mergedInto(text)
	if err != nil {
		return "", fmt.Errorf("%s was left as it is: %w", path, err)
	}
	return merged, nil
}

func (c client) install(console Console, at server, write bool) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	s := setup{c, filepath.ToSlash(program), at}
	console.remark("\n1. To give %s the tools behind Countersign, if you want them:\n", c.title)
	_, _ = fmt.Fprintln(console.Out, s.mcpStep())
	if write {
		merged, err := s.mergedSettings()
		if err == nil {
			err = replaceFile(c.settingsPath(), merged)
		}
		if err != nil {
			return err
		}
		console.remark(
			"\n2. The hook is now in %s. From its next start, %s asks before its own tools.",
			c.settingsPath(),
			c.title,
		)
	} else {
		alone, _ := s.mergedInto(nil) // an empty file takes anything
		console.remark(
			"\n2. Add this to %s, so that it asks before its own tools. With --write, that is done for you.\n",
			c.settingsPath(),
		)
		_, _ = fmt.Fprint(console.Out, alone)
	}
	if c.afterwards != "" {
		console.remark("\n%s", c.afterwards)
	}
	return nil
}

// mcpStep adds /mcp with the hook's own key, since only then do both kinds of call count as one run's.
func (s setup) mcpStep() string {
	address := quoted(s.server.url + "/mcp")
	withKey := func(before string) string {
		if s.server.key != "" {
			return quoted(before + s.server.key)
		}
		return `"` + before + "$(cat " + shellWord(filepath.ToSlash(s.client.keyPath())) + `)"`
	}
	switch header := withKey("Authorization: Bearer "); s.client.name {
	case "claude-code", "gemini":
		return fmt.Sprintf(
			"%s mcp add --scope user --transport http %s %s --header %s",
			strings.TrimSuffix(s.client.name, "-code"),
			ownServerName,
			address,
			header,
		)
	case "codex":
		return fmt.Sprintf(
			"export COUNTERSIGN_MCP_KEY=%s # in your shell's start-up file\ncodex mcp add %s --url %s "+
				"--bearer-token-env-var COUNTERSIGN_MCP_KEY",
			withKey(""),
			ownServerName,
			address,
		)
	default:
		return fmt.Sprintf(
			"# In %s, add the server %s at %s, with the header that this prints:\necho %s",
			s.client.mcpPaths("")[0],
			ownServerName,
			address,
			header,
		)
	}
}
