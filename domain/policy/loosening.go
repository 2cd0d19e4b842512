package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
)

// Loosening is one thing that a workspace allows, and an earlier one did not.
type Loosening struct {
	Kind  LooseningKind
	Text  string
	Names []string  // of the tools or the people that it holds for, if the text leaves them out
	Until time.Time // if it ends by itself
}

// LooseningKind says what is looser.
type LooseningKind string

// The kinds, in the order in which they are listed.
const (
	LiftsAHalt    LooseningKind = "halt"    // something was stopped, paused or off
	LoosensMoney  LooseningKind = "money"   // how much may be signed, and by whom
	LoosensSigner LooseningKind = "signers" // who may sign, and how many must
	LoosensCalls  LooseningKind = "verdicts"
	LoosensBrakes LooseningKind = "brakes" // spot checks, and the limits on calls
)

var looseningKinds = []LooseningKind{LiftsAHalt, LoosensMoney, LoosensSigner, LoosensCalls, LoosensBrakes}

// String is the loosening as one sentence.
func (l Loosening) String() string {
	const few = 20
	text := l.Text
	if names := l.Names; len(names) > few {
		text += fmt.Sprintf(": %s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	} else if len(names) > 0 {
		text += ": " + domain.Listed(names, "and")
	}
	if !l.Until.IsZero() {
		text += ", until " + domain.Moment(l.Until)
	}
	return text + "."
}

// Loosenings lists what the second workspace allows that the first did not.
// Where it is hard to tell, it lists too much.
// A change counts even if something else, such as a pause, hides it for now.
func Loosenings(before, after *domain.Workspace, now time.Time) []Loosening {
	c := comparison{was: NewSnapshot(before), is: NewSnapshot(after), now: now, found: map[looseningKey][]string{}}
	c.compareSettings()
	c.comparePeople()
	c.compareGroups()
	c.comparePipelines()
	c.compareCaps()
	c.compareModules()
	c.compareTools()
	c.compareAgents()
	c.compareBrakes()
	c.compareRules()

	var all []Loosening
	for key, names := range c.found {
		all = append(all, Loosening{key.kind, key.text, slices.Compact(slices.Sorted(slices.Values(names))), key.until})
	}
	slices.SortFunc(all, func(a, b Loosening) int {
		byKind := cmp.Compare(slices.Index(looseningKinds, a.Kind), slices.Index(looseningKinds, b.Kind))
		return cmp.Or(byKind, cmp.Compare(a.Text, b.Text), a.Until.Compare(b.Until))
	})
	return all
}

type comparison struct {
	was, is *Snapshot
	now     time.Time
	found   map[looseningKey][]string
}

type looseningKey struct {
	kind  LooseningKind
	text  string
	until time.Time
}

func (c comparison) note(kind LooseningKind, format string, args ...any) {
	c.noteUntil(time.Time{}, kind, format, args...)
}

func (c comparison) noteUntil(until time.Time, kind LooseningKind, format string, args ...any) {
	c.found[looseningKey{kind, fmt.Sprintf(format, args...), until}] = nil
}

// noteOf adds a name to the one line for all that the same is true of.
func (c comparison) noteOf(name string, kind LooseningKind, format string, args ...any) {
	key := looseningKey{kind: kind, text: fmt.Sprintf(format, args...)}
	c.found[key] = append(c.found[key], name)
}

// added gives the items that only the second list has.
func added[T comparable](was, is []T) []T {
	if slices.Equal(was, is) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(is), func(item T) bool { return slices.Contains(was, item) })
}

// widens compares two lists of modules, of which an empty one stands for all.
func widens(was, is []domain.ModuleName) bool {
	return len(was) > 0 && (len(is) == 0 || len(added(was, is)) > 0)
}

func modulesInWords(modules []domain.ModuleName) string {
	var names []string
	for _, module := range modules {
		names = append(names, string(module))
	}
	return cmp.Or(domain.Listed(names, "and"), "every module")
}
