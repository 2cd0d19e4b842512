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

	// Of a money tool.
	Amount     string     `json:"amount,omitempty"`
	Currency   string     `json:"currency,omitempty"`    // an argument, or a code in capitals
	MinorUnits MinorUnits `json:"minor_units,omitempty"` // the amount is in the currency's smallest unit
	Payee      string     `json:"payee,omitempty"`
}

// WithMoney gives these takes with what others say of money.
func (t Takes) WithMoney(from Takes) Takes {
	t.Amount = from.Amount
	t.Currency = from.Currency
	t.MinorUnits = from.MinorUnits
	t.Payee = from.Payee
	return t
}

// Money keeps only what is said of money.
func (t Takes) Money() Takes { return Takes{}.WithMoney(t) }

// Coding leaves out what is said of money.
func (t Takes) Coding() Takes { return t.WithMoney(Takes{}) }

// FixedCurrency is the tool's currency, if it has only one.
func (t Takes) FixedCurrency() (code Currency, fixed bool) {
	code, err := ParseCurrency(t.Currency)
	return code, err == nil && string(code) == t.Currency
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
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = "“" + text + "”"
	}
	return Listed(quoted, "or")
}
