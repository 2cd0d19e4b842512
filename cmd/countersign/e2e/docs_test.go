package e2e

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/db/dbtest"
)

const docs = "../../../docs"

// In a guide, a block of sh is run, and a block of text is what the one before it prints.
// A block of console is not run.
var (
	codeBlock   = regexp.MustCompile("(?s)```(sh|text)\n(.*?)\n```")
	printedLink = regexp.MustCompile(`http://\S+(/connect\?\S+|/welcome/\w+)`)
)

func TestTheGuidesLeadToASignedCall(t *testing.T) {
	t.Parallel()
	for _, guide := range []string{"coding-agent", "mcp-server", "refunds", "database", "own-api", "autonomy"} {
		t.Run(guide, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(filepath.Join(docs, "guides", guide+".md"))
			require.NoError(t, err)
			blocks := codeBlock.FindAllStringSubmatch(strings.ReplaceAll(string(text), "4010", freePort(t)), -1)
			var database string
			if strings.Contains(string(text), "SHOP_DATABASE") {
				direct := dbtest.Empty(t).URL
				proxy, err := dbtest.NewProxy(t.Context(), direct) // the guide's tools want a host and a port
				require.NoError(t, err)
				t.Cleanup(func() { assert.NoError(t, proxy.Close()) })
				database = proxy.URL(direct) + "?sslmode=disable"
			}
			r := newReader(t, blocks[0][2], database)
			var printed string
			for _, block := range blocks[1:] {
				if block[1] == "sh" {
					printed = r.run(block[2])
				} else {
					assert.Regexp(t, "(?s)"+strings.ReplaceAll(regexp.QuoteMeta(block[2]), "…", ".*"), printed)
				}
			}
			assert.Contains(t, r.person.open("/approvals/archive").text("main"), "Signed by")
		})
	}
}

// reader follows a guide on a new machine. They open each link that is printed, and sign each card that comes.
type reader struct {
	t      *testing.T
	url    string
	person visitor
	shell  *process
	lines  chan string
}

func newReader(t *testing.T, serve, database string) *reader {
	home := t.TempDir()
	for name, script := range map[string]string{
		"countersign": `exec "$PROGRAM" "$@"`, "countersign-hook": `exec "$PROGRAM" "$@"`,
		"npx": fmt.Sprintf(`package=${2%%@[0-9]*}; shift 2; exec node %q/"$package"/dist/index.js "$@"`, peer(t, ".")),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte("#!/bin/sh\n"+script), 0o700))
	}
	env := []string{
		roleVariable + "=countersign",
		"PROGRAM=" + testBinary(t),
		"PATH=" + home + ":" + os.Getenv("PATH"),
		"HOME=" + home,
		"XDG_CONFIG_HOME=",
		"CLAUDE_CONFIG_DIR=",
		"XDG_DATA_HOME=" + filepath.Join(home, "with a space"),
		"COUNTERSIGN_ADDR=127.0.0.1:0",
		"SHOP_DATABASE=" + database,
	}
	link, err := url.Parse(start(t, env, "bash", "-c", "exec "+serve).readLine(t))
	require.NoError(t, err)
	r := &reader{t: t, url: "http://" + link.Host, shell: start(t, env, "bash", "-e"), lines: make(chan string, 1000)}
	r.person = (&site{t: t, url: r.url}).stranger()
	r.person.open(link.Path).submit("form", "email", "owner@example.com", "password", password)
	go func() {
		defer close(r.lines)
		for line, err := r.shell.stdout.ReadString('\n'); err == nil; line, err = r.shell.stdout.ReadString('\n') {
			r.lines <- line
		}
	}()
	r.run("exec 2>&1; cd")
	return r
}

func (r *reader) run(commands string) (printed string) {
	const end = "END OF BLOCK\n"
	_, err := fmt.Fprintf(
		r.shell.stdin,
		"{ %s\n} < /dev/null; echo %s",
		strings.ReplaceAll(commands, "http://127.0.0.1:8080", r.url),
		end,
	)
	require.NoError(r.t, err)
	for !strings.HasSuffix(printed, end) {
		select {
		case line, running := <-r.lines:
			require.True(r.t, running, "%s\nfailed: %s", commands, printed)
			printed += line
			r.follow(line)
		case <-time.After(200 * time.Millisecond):
			if id, waits := r.person.open("/approvals").Find("#rows [data-request]").Attr("data-request"); waits {
				r.person.open("/requests/" + id).submit(signForm)
			}
		}
	}
	if connector := commandConnector.FindStringSubmatch(commands); connector != nil {
		require.Eventually(
			r.t,
			func() bool { return slices.Contains(r.person.open("/module?name="+connector[1]).all(".badge"), "Up") },
			time.Minute,
			50*time.Millisecond,
		)
	}
	return printed
}

var commandConnector = regexp.MustCompile(`name: (\w+)\s+mcp:\s+\{?command`)

func (r *reader) follow(line string) {
	switch link := printedLink.FindStringSubmatch(line); {
	case link == nil:
	case strings.HasPrefix(link[1], "/connect"):
		r.person.open(link[1]).save()
	default:
		r.person = (&site{t: r.t, url: r.url}).stranger()
		r.person.open(link[1]).submit("form", "password", password)
	}
}

var (
	markdownLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	headingLine  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchors = regexp.MustCompile(`[^\pL\d -]`)
)

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	t.Parallel()
	pages := []string{filepath.Join(docs, "..", "README.md")}
	require.NoError(t, filepath.WalkDir(docs, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".md") {
			pages = append(pages, path)
		}
		return err
	}))
	for _, page := range pages {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, link := range markdownLink.FindAllStringSubmatch(string(text), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			_, err := os.Stat(target)
			require.NoError(t, err, page)
			headings, _ := os.ReadFile(target) // a folder has none
			assert.True(
				t,
				link[2] == "" ||
					slices.ContainsFunc(
						headingLine.FindAllStringSubmatch(string(headings), -1),
						func(heading []string) bool {
							anchor := strings.ReplaceAll(
								notInAnchors.ReplaceAllString(strings.ToLower(heading[1]), ""),
								" ",
								"-",
							)
							return anchor == link[2]
						},
					),
				"%s: %s",
				page,
				link[0],
			)
		}
	}
}
