package domain

import "encoding/json"

// Noun is a kind of thing in the workspace.
type Noun string

// The nouns.
const (
	NounSettings Noun = "settings"
	NounPerson   Noun = "person"
	NounModule   Noun = "module"
	NounTool     Noun = "tool"
	NounModel    Noun = "model"
	NounSkill    Noun = "skill"
	NounAgent    Noun = "agent"
	NounKey      Noun = "key"
	NounRule     Noun = "rule"
	NounSchedule Noun = "schedule"
	NounPipeline Noun = "pipeline"
	NounWebhook  Noun = "webhook"

	NounGroup       Noun = "group"
	NounMoneySigner Noun = "money signer"
	NounCap         Noun = "cap"
	NounCallCap     Noun = "cap on calls"
	NounSignIn      Noun = "sign-in"
)

// Change is one thing in the workspace being added, updated or removed.
type Change struct {
	Noun          Noun
	ID            string
	Summary       string          // "updated agent clerk: level assist → semi"
	Before, After json.RawMessage // nil where it was, or is, not there; never with secrets
}

// Event is what the log calls the change.
func (c Change) Event() string {
	switch {
	case c.Before == nil:
		return "added"
	case c.After == nil:
		return "removed"
	default:
		return "updated"
	}
}
