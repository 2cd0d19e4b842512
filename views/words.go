package views

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/policy"
)

func asker(c gate.Card) string { return cmp.Or(string(c.Agent), string(c.Key), c.PersonName) }

// deed finishes "wants to …". It comes from the tool's name alone: a description is the server's claim.
func deed(tool domain.ToolName) string {
	words := policy.Words(tool.Short())
	if len(words) > 1 && policy.IsVerb(words[0]) {
		return strings.Join(words, " ")
	}
	return "use " + tool.Short()
}

func signLabel(c gate.Card) string {
	const fitsAButton = 32
	switch what := deed(c.Tool); {
	case c.CallerRun:
		return "Sign and let it run once"
	case len(what) > fitsAButton || strings.HasPrefix(what, "use "):
		return "Sign and run it"
	default:
		return "Sign and " + what
	}
}

// setsOff says what signing does, in the same words on every card.
func setsOff(c gate.Card) string {
	what := "Signing runs this call at once, exactly as shown."
	if c.CallerRun {
		what = "Signing lets the caller run this call once, exactly as shown."
	}
	what += " The tool " + c.Class.Does()
	if c.Money && c.Class != domain.ClassSpend {
		what += ", and this counts as a money call"
	}
	return what + "."
}

var channelWords = map[domain.Channel]string{
	domain.ViaBrowser: "in the browser", domain.ViaAPI: "over the API", domain.ViaMCP: "over MCP",
}

// look is how a status is shown.
type look struct {
	label  string
	tone   tone
	symbol glyph
}

func lookOf(c gate.Card) look {
	switch c.Status {
	case domain.StatusPending:
		return look{"Waiting", toneCalm, iconClock}
	case domain.StatusSigned:
		if c.Running() {
			return look{"Running", toneCalm, iconClock}
		}
		return look{"Signed", toneGood, iconCheck}
	case domain.StatusDone:
		return look{"Done", toneGood, iconCheck}
	case domain.StatusFailed:
		return look{"Failed", toneDanger, iconAlert}
	case domain.StatusUnknown:
		return look{"Unknown", toneMoney, iconAlert}
	case domain.StatusRefused:
		return look{"Refused", toneCalm, iconBan}
	case domain.StatusExpired:
		return look{"Expired", toneCalm, iconClock}
	default:
		return look{"Cancelled", toneCalm, iconBan}
	}
}

// decidedBy is empty where nobody decided.
func decidedBy(c gate.Card) string {
	switch {
	case c.Decision.By == "":
		return ""
	case c.Status == domain.StatusRefused:
		return "Refused by " + c.DeciderName
	default:
		return "Signed by " + c.DeciderName
	}
}

// cameOfIt is the outcome in Countersign's words.
func cameOfIt(c gate.Card) string {
	switch {
	case c.Status == domain.StatusUnknown:
		return strings.TrimSpace(c.Outcome.Message + " It may or may not have run, and it will not be sent again.")
	case c.Outcome.Message != "":
		return c.Outcome.Message
	case c.Running():
		return "The call is under way."
	case c.Status == domain.StatusSigned:
		return "The caller may go ahead, once, when it next asks."
	case c.Status == domain.StatusDone || c.Status == domain.StatusFailed:
		return "It ran once."
	default:
		return "Nothing ran."
	}
}

// gist is one line for a list, where the request's own page has the rest.
func gist(c gate.Card) string {
	const enough = 200
	text := []rune(strings.Join(strings.Fields(cmp.Or(c.Finding.Text, c.Decision.Reason, c.Outcome.Excerpt, cameOfIt(c))), " "))
	if len(text) > enough {
		return string(text[:enough]) + "…"
	}
	return string(text)
}

func leftQueueAt(c gate.Card) time.Time { return cmp.Or(c.Decision.At, c.Outcome.At) }

func wordsForTimeLeft(left time.Duration) string {
	switch {
	case left < time.Minute:
		return "under a minute"
	case left < 2*time.Hour:
		return fmt.Sprintf("%d min", left/time.Minute)
	case left < 72*time.Hour:
		return fmt.Sprintf("%d h", left/time.Hour)
	default:
		return fmt.Sprintf("%d days", left/(24*time.Hour))
	}
}

var presetReasons = []string{"Not needed", "The details are wrong", "Ask me first", "I will do this myself"}

// shellWord keeps a name a name when a snippet is pasted into a shell.
func shellWord(text string) string {
	quoted, _ := syntax.Quote(text, syntax.LangBash) // fails only on a NUL, which no name has
	return quoted
}
