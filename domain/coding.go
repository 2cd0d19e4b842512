package domain

import (
	"encoding/json"
	"strings"
)

// Takes names the arguments of a tool that Countersign can read, so that a call is judged by what it does.
type Takes struct {
	Shell string `json:"shell,omitempty"` // a shell line
	Path  ArgSet `json:"path,omitempty"`  // files
	Patch string `json:"patch,omitempty"` // a patch, which names its files
	URL   string `json:"url,omitempty"`   // a page to fetch
	Cwd   string `json:"cwd,omitempty"`   // the folder that the line or the files start from
}

// NamesFiles reports whether the tool takes a path or a patch.
func (t Takes) NamesFiles() bool { return t.Path != "" || t.Patch != "" }

// Folders say where a call is made. Both may be empty.
type Folders struct {
	Cwd     string `json:"cwd,omitempty"`     // it runs in this one
	Project string `json:"project,omitempty"` // and its run works in this
}

// Part is a piece of a call that asked: a command or a redirect of a shell line, or a file.
type Part struct {
	From  int    `json:"from"` // its place in the line, in bytes
	To    int    `json:"to"`
	Name  string `json:"name"`
	Class Class  `json:"class"`
	Why   string `json:"why"`
}

// Patterns are the commands or the paths that a rule is about. One alone is written as a text.
type Patterns []string

// MarshalJSON writes a text or a list.
func (p Patterns) MarshalJSON() ([]byte, error) {
	if len(p) == 1 {
		return json.Marshal(p[0])
	}
	return json.Marshal([]string(p))
}

// Phrase words them: “a”, “b” or “c”, but not “d”.
func (p Patterns) Phrase() string {
	var included, excluded []string
	for _, pattern := range p {
		if rest, negated := strings.CutPrefix(pattern, "!"); negated {
			excluded = append(excluded, rest)
		} else {
			included = append(included, pattern)
		}
	}
	if len(excluded) > 0 {
		return eitherOf(included) + ", but not " + eitherOf(excluded) + ","
	}
	return eitherOf(included)
}

func eitherOf(texts []string) string {
	if len(texts) < 2 {
		return "“" + strings.Join(texts, "") + "”"
	}
	return "“" + strings.Join(texts[:len(texts)-1], "”, “") + "” or “" + texts[len(texts)-1] + "”"
}
