package domain

import "fmt"

// Ref names one module, tool or agent.
type Ref struct {
	Noun Noun
	Name string
}

// RefTo makes one.
func RefTo[Name ~string](noun Noun, name Name) Ref { return Ref{noun, string(name)} }

// RetirementCause is how a name came to stand for something else, or for nothing.
type RetirementCause string

// The causes.
const (
	CauseRemoved   RetirementCause = "removed"
	CauseRepointed RetirementCause = "repointed" // a module has another server
	CauseRedefined RetirementCause = "redefined" // a tool's changed definition was accepted
)

// Retirement records the last time that a name stopped standing for what it did. It outlives the thing,
// so that what began under the old meaning never carries on under a new one.
type Retirement struct {
	Ref
	Cause   RetirementCause
	Version int64 // the first version of the workspace without the old meaning
}

var causeWords = map[RetirementCause]string{
	CauseRemoved: "was removed", CauseRepointed: "was pointed at another server", CauseRedefined: "was given a new definition",
}

// Sentence says what happened, without a full stop.
func (r Retirement) Sentence() string {
	return fmt.Sprintf("The %s %s %s", r.Noun, r.Name, causeWords[r.Cause])
}

// RetiredSince finds the first of the names that has been retired since the workspace was at a version.
func (w *Workspace) RetiredSince(version int64, names ...Ref) (retirement Retirement, found bool) {
	for _, name := range names {
		if retirement := w.Retired[name]; retirement.Version > version {
			return retirement, true
		}
	}
	return Retirement{}, false
}

// WasRemoved reports whether the name was last retired by a removal. It may have been added again since.
func (w *Workspace) WasRemoved(name Ref) bool { return w.Retired[name].Cause == CauseRemoved }
