package paths

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// glob marks * as a shell's, and $ as text that is not known.
var glob = strings.NewReplacer("**", Deep, "*", Star, "?", One, "$", Unknown).Replace

func TestWhatIsInTheProject(t *testing.T) {
	for _, c := range []struct {
		cwd, project    string
		inside, outside []string
	}{
		{"/home/dev/app/src", "/home/dev/app/", []string{"a", "..", "../a", "~/app/a", "/home/dev//app/./a", "*/../../b"}, []string{"../..", "/home/dev/app2", "/home/dev/App", "~/a", "~x/app", "$", "a/$", ".*/a", "**/../a", "file:///a", "C:a"}},
		{`C:\Users\Dev\App`, "", []string{`src\a`, "c:/users/dev/app/a", "/c/Users/Dev/App/a", `\\?\C:\Users\Dev\App\a`}, []string{`..\a`, `D:\Users\Dev\App`, `C:\Users\Dev\App2`}},
		{"/home/dev", "", nil, []string{"a", ".bashrc"}},
		{"/", "", nil, []string{"etc/a"}},
		{"", "", nil, []string{"a", "/a"}},
	} {
		place := NewPlace(c.cwd, c.project)
		for want, names := range map[bool][]string{true: c.inside, false: c.outside} {
			for _, name := range names {
				if !strings.HasPrefix(name, `\\`) {
					name = glob(name)
				}
				assert.Equal(
					t,
					want,
					place.InProject(place.Resolve(place.Cwd, place.ExpandHome(name))),
					"%q in %s",
					name,
					c.cwd,
				)
			}
		}
	}
}

func TestASystemFolderIsNoProject(t *testing.T) {
	for folder, isProject := range map[string]bool{"/usr/bin": false, "/etc/cron.d": false, "/usr/local": false, "/home/dev/.local/bin": false, "/usr/src/app": true, "/var/www": true, "/library": true} {
		assert.Equal(t, isProject, NewPlace(folder, "").InProject(Path(folder+"/a")), folder)
	}
}

func TestWhatAPatternFinds(t *testing.T) {
	place := NewPlace("/home/dev/app", "")
	for text, cases := range map[string]map[Match][]string{
		"**/.env*":        {Yes: {".env", "a/.ENV.local", "/etc/.env", "$/.env", ".env*"}, Maybe: {".e*", "src/.*v", "$"}, No: {"env", "*", "*.md", "src/", ".git/"}},
		"*.pem":           {Yes: {"a/b.pem", "*.pem"}, Maybe: {"*.p?m"}, No: {"*", "main.*", "a.pem/b", "./"}},
		"~/.ssh/**":       {Yes: {"~/.ssh", "../.ssh/*", "/Users/x/.ssh/a", "/root/.ssh/a", `C:\Users\x\.ssh\a`}, Maybe: {"~/.s*/a", "~/", "//", "$/a"}, No: {"~", "~/*/a", ".ssh/a", "./"}},
		"src/gen/":        {Yes: {"src/gen/a/b"}, Maybe: {"src/", "*/gen/a"}, No: {"lib/src/gen/a", "/src/gen/a"}},
		`D:\Work\*\*.key`: {Yes: {`d:\work\a\b.key`, "/d/Work/a/b.key"}, No: {`D:\Work\b.key`}},
	} {
		pattern, err := ParsePattern(text)
		require.NoError(t, err)
		for want, names := range cases {
			for _, name := range names { // a slash at the end reads all that is below
				file := File{
					Path:      place.Resolve(place.Cwd, place.ExpandHome(glob(name))),
					Access:    Read,
					Recursive: strings.HasSuffix(name, "/"),
				}
				assert.Equal(t, want, pattern.Finds(place, file), "%s finds %s", text, name)
			}
		}
	}
}

func TestWhatAPatternCovers(t *testing.T) {
	place := NewPlace("/home/dev/app", "")
	for text, cases := range map[string]map[bool][]string{
		"~/notes/**": {true: {"~/notes/a/b", "../notes/*"}, false: {"/home/other/notes/a", "~/Notes/a", "~/notes/../a", "~/notes/$", "~/n*/a"}},
		"docs/*.md":  {true: {"docs/a.md", "docs/*.md"}, false: {"docs/*", "docs/a/b.md", "docs/**/a.md"}},
	} {
		pattern, err := ParsePattern(text)
		require.NoError(t, err)
		for want, names := range cases {
			for _, name := range names {
				assert.Equal(
					t,
					want,
					pattern.Covers(place, place.Resolve(place.Cwd, place.ExpandHome(glob(name)))),
					"%s covers %s",
					text,
					name,
				)
			}
		}
	}
}
