package domain

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// RuleID identifies a rule, named or not.
type RuleID string

// Rule says allow, ask or deny about one class, about a tool, or about some parts of calls.
type Rule struct {
	ID      RuleID      `json:"-"`
	Name    string      `json:"name,omitempty"`
	Effect  Effect      `json:"effect"`
	For     Subject     `json:"for"`
	Tool    ToolName    `json:"tool,omitempty"`
	Class   Class       `json:"class,omitempty"`
	When    []Condition `json:"when,omitempty"`
	Expires time.Time   `json:"expires,omitzero"`

	Routing         // only on an ask rule
	SpotCheck Share `json:"spot_check,omitzero"` // only on an allow rule: the share of its calls that still ask

	// With no Tool, these are for every tool that takes a shell line, or names a file.
	Commands Patterns `json:"command,omitempty"`
	Paths    Patterns `json:"path,omitempty"` // one that starts with ! is an exception

	// And these for every tool that has operations, or takes SQL.
	Operations Patterns `json:"operation,omitempty"`
	Statements Patterns `json:"statement,omitempty"`
	Tables     Patterns `json:"table,omitempty"`

	// These keep any rule to calls from some checkouts.
	Repositories Patterns `json:"repository,omitempty"`
	Branches     Patterns `json:"branch,omitempty"` // of a push, those that it goes to

	// Script is the hash of what an allowed command ran when it was allowed. Outside a sandbox, it must be the same.
	Script           string   `json:"script,omitempty"`
	LevelOnly        bool     `json:"level_only,omitempty"` // it lifts what the level asks for, and nothing else
	DistrustsSandbox Distrust `json:"trust_sandbox,omitempty"`

	Exactly     bool  `json:"exactly,omitempty"`      // an allowed command may have no further words
	ChangesOnly bool  `json:"changes_only,omitempty"` // reading the paths does not count
	UpTo        Class `json:"up_to,omitempty"`        // it is not for calls, or parts of them, of a graver class
	Yields      bool  `json:"yields,omitempty"`       // it gives way to any stricter rule, whatever their ranks
}

// Conditional reports whether the rule is for only some calls of its tool.
func (r Rule) Conditional() bool {
	return len(r.When) > 0 || r.IsAboutParts() || r.UpTo != "" || r.IsAboutCheckouts()
}

// IsAboutParts reports whether the rule names commands, paths, operations, statements or tables.
func (r Rule) IsAboutParts() bool {
	return len(r.Commands)+len(r.Paths)+len(r.Operations) > 0 || r.IsAboutSQL()
}

// IsAboutCheckouts reports whether it names repositories, branches or a script's hash.
func (r Rule) IsAboutCheckouts() bool {
	return len(r.Repositories)+len(r.Branches) > 0 || r.Script != ""
}

// IsAboutSQL reports whether it names statements or tables.
func (r Rule) IsAboutSQL() bool { return len(r.Statements)+len(r.Tables) > 0 }

// Action is the tool or the one operation that the rule is about. It is zero if the rule says more than that.
func (r Rule) Action() Action {
	switch {
	case len(r.When)+len(r.Commands)+len(r.Paths) > 0, r.IsAboutSQL(), r.UpTo != "", len(r.Operations) > 1:
		return Action{}
	case r.IsAboutCheckouts(), r.LevelOnly:
		return Action{}
	case len(r.Operations) == 1:
		return Action{r.Tool, OperationName(r.Operations[0])}
	}
	return Action{Tool: r.Tool}
}

// RuleAbout gives a rule for everyone's calls of an action.
func RuleAbout(action Action, effect Effect) Rule {
	rule := Rule{Effect: effect, For: Subject{Kind: ForEveryone}, Tool: action.Tool}
	if action.Operation != "" {
		rule.Operations = Patterns{string(action.Operation)}
	}
	return rule
}

// SaysTheSame reports whether two rules decide the same calls in the same way.
// Their names and spot checks may differ, and so may whether they give way to others.
func (r Rule) SaysTheSame(other Rule) bool {
	sameCondition := func(a, b Condition) bool {
		return a.Arg == b.Arg && a.Op == b.Op && a.Value.Canonical() == b.Value.Canonical()
	}
	return r.Effect == other.Effect &&
		r.For == other.For &&
		r.Tool == other.Tool &&
		r.Class == other.Class &&
		slices.EqualFunc(r.When, other.When, sameCondition) &&
		slices.Equal(r.Commands, other.Commands) &&
		slices.Equal(r.Paths, other.Paths) &&
		slices.Equal(r.Operations, other.Operations) &&
		slices.Equal(r.Statements, other.Statements) &&
		slices.Equal(r.Tables, other.Tables) &&
		slices.Equal(r.Repositories, other.Repositories) &&
		slices.Equal(r.Branches, other.Branches) &&
		r.Script == other.Script &&
		r.LevelOnly == other.LevelOnly &&
		r.DistrustsSandbox == other.DistrustsSandbox &&
		r.Exactly == other.Exactly &&
		r.ChangesOnly == other.ChangesOnly &&
		r.UpTo == other.UpTo &&
		r.Expires.Equal(other.Expires) &&
		r.equals(other.Routing)
}

// ForGood is the rule without its expiry.
func (r Rule) ForGood() Rule {
	r.Expires = time.Time{}
	return r
}

// PartPhrase words what the rule says of parts: "running “git push”". It is empty if that is nothing.
func (r Rule) PartPhrase() string {
	var phrases []string
	if len(r.Commands) > 0 {
		phrases = append(phrases, "running "+r.Commands.Phrase())
	}
	if r.Exactly {
		phrases = append(phrases, "with no further words")
	}
	if len(r.Paths) > 0 && r.ChangesOnly {
		phrases = append(phrases, "changing "+r.Paths.Phrase())
	} else if len(r.Paths) > 0 {
		phrases = append(phrases, "reading or changing "+r.Paths.Phrase())
	}
	if len(r.Operations) > 0 {
		phrases = append(phrases, "doing "+r.Operations.Phrase())
	}
	if len(r.Statements) > 0 {
		phrases = append(phrases, "running the SQL "+r.Statements.Phrase())
	}
	if len(r.Tables) > 0 {
		phrases = append(phrases, "using the table "+r.Tables.Phrase())
	}
	if r.UpTo != "" {
		phrases = append(phrases, "up to class "+string(r.UpTo))
	}
	return strings.Join(phrases, " ")
}

// DefaultBranch stands in a rule for the repository's default branch, and for main and master.
const DefaultBranch = "@default"

// AnyButDefault is every other branch.
var AnyButDefault = Patterns{"*", "!" + DefaultBranch}

// PlacePhrase words where the rule holds: "in “github.com/acme/app”". It is empty if that is everywhere.
func (r Rule) PlacePhrase() string {
	var phrases []string
	if len(r.Repositories) > 0 {
		phrases = append(phrases, "in "+r.Repositories.Phrase())
	}
	if slices.Equal(r.Branches, AnyButDefault) {
		phrases = append(phrases, "on any branch but the default one")
	} else if len(r.Branches) > 0 {
		phrases = append(phrases, "on the branch "+r.Branches.Phrase())
	}
	if r.Script != "" {
		phrases = append(phrases, "while its script is unchanged or confined")
	}
	if r.DistrustsSandbox {
		phrases = append(phrases, "as if there were no sandbox")
	}
	if r.LevelOnly {
		phrases = append(phrases, "unless another rule or a guard asks")
	}
	return strings.Join(phrases, " ")
}

// OpWords words one of its conditions' tests.
// A rule that allows needs all of a line to be its command, and the others only a part.
func (r Rule) OpWords(op Op) string {
	if op == OpCommand && r.Effect != Allow {
		return "runs"
	}
	return op.Words()
}

// ExpiredAt reports whether the rule has stopped counting.
func (r Rule) ExpiredAt(now time.Time) bool { return !r.Expires.IsZero() && !r.Expires.After(now) }

// Sentence words the rule: "allow shop.sync for agent clerk when store.id is 7".
func (r Rule) Sentence() string { return r.EffectPhrase() + r.RoutingPhrase() + r.SpotCheckPhrase() }

// SpotCheckPhrase ends the sentence of a rule that has spot checks.
func (r Rule) SpotCheckPhrase() string {
	if r.SpotCheck == 0 {
		return ""
	}
	return ", with spot checks of " + r.SpotCheck.String()
}

// EffectPhrase is the start of the rule's sentence, which says what it does to which calls.
func (r Rule) EffectPhrase() string {
	about := strings.TrimSpace(string(r.Tool) + " " + r.PartPhrase())
	if r.Class != "" {
		about = fmt.Sprintf("every %s call", r.Class)
	}
	verb := r.Effect.String()
	if r.Effect == Ask {
		verb = "ask before"
	}
	if r.Signatures > 1 {
		verb = "ask " + CountInWords(r.SignaturesNeeded()) + " people before"
	}
	sentence := verb + " " + about + " for " + r.For.Label()
	if place := r.PlacePhrase(); place != "" {
		sentence += " " + place
	}
	joint := " when "
	for _, condition := range r.When {
		sentence += joint + condition.Arg + " " + r.OpWords(condition.Op) + " " + condition.Value.String()
		joint = " and "
	}
	if !r.Expires.IsZero() {
		sentence += " until " + Moment(r.Expires)
	}
	return sentence
}

// RoutingPhrase is the end of the rule's sentence, which says who signs.
func (r Rule) RoutingPhrase() string {
	r.NotOwn = r.NotOwn && r.Signatures < 2 // which goes without saying
	return r.phrase()
}
