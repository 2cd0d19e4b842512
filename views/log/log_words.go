package log

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/audit"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views/queue"
	"github.com/countersign/countersign/views/ui"
)

// logSentence is an entry as a sentence: who did what, then the entry's tool if it has one, then for whom.
type logSentence struct {
	look              ui.Look
	who, did, forWhom string
	end, gist         string
}

var endings = map[string]string{
	"done":      "is done",
	"failed":    "failed",
	"unknown":   "has an unknown outcome",
	"expired":   "expired",
	"cancelled": "was cancelled",
	"late":      "got a late answer",
	"asked":     "met a question",
}

var runEndings = map[string]string{
	"done":      "is done",
	"stopped":   "was stopped",
	"cancelled": "was cancelled",
	"resumed":   "went on",
	"deleted":   "was deleted",
}

// disconnection is for the one change that a connected app makes, or has made for it.
func disconnection(actor domain.Actor) (who, did string) {
	if actor.Via == domain.ViaSystem {
		why := "because a token that it had used up came back, and so may have been stolen"
		return nobodyWords[actor.Via], "disconnected the app " + string(actor.Key) + ", " + why
	}
	return "The app " + string(actor.Key), "disconnected itself"
}

// LineText is all that the Log page shows of an entry, which is what its search goes by.
func LineText(w *domain.Workspace, r audit.Record) string {
	s := sentenceOf(w, r.Entry)
	shown := []string{
		s.look.Label,
		s.who,
		s.did,
		string(r.Tool),
		ui.TextIf(s.forWhom != "", "for "+s.forWhom),
		s.end,
		ui.TextIf(isMoney(r), "Money"),
		s.gist,
	}
	for _, field := range fieldsOf(r) {
		shown = append(shown, field[1])
	}
	return domain.Visible(strings.Join(append(strings.Fields(strings.Join(shown, " ")), string(r.Call)), " "))
}

func isMoney(r audit.Record) bool {
	return r.Class == domain.ClassSpend || r.Reason == domain.ReasonMoney
}

// deeds finish a sentence for the events whose own name would not.
var deeds = map[string]string{
	"signed_out_everywhere": "signed out of every browser",
	"signed_first":          "gave the first signature for",
	"signed_further":        "gave a further signature for",
	"commented":             "commented on",
	"showed_secrets":        "was shown the secrets in a call of",
	"marked_fine":           "marked as fine a watched call of",
	"marked_not_fine":       "marked as not fine a watched call of",
	"answered":              "answered a question about",
	"declined":              "declined a question about",
	"noted":                 "noted what came of",
	"password_set":          "set a password",
	"set_up_link_made":      "made a set-up link",
	"password_link_made":    "made a password link",
	"entry_link_made":       "made a link to sign in",
	"passkey_added":         "added a passkey",
	"passkey_removed":       "removed a passkey",
	"passkeys_reset":        "reset someone’s passkeys",
	"passkey_confirmed":     "confirmed a passkey",
	"identity_forgotten":    "forgot someone’s account at the provider",
}

var nobodyWords = map[domain.Via]string{
	domain.ViaCommand:  "The operator",
	domain.ViaSystem:   "Countersign",
	domain.ViaProvider: "The identity provider",
}

func sentenceOf(w *domain.Workspace, e domain.Entry) logSentence {
	person := cmp.Or(w.LabelAt(e.Actor.Person, e.At), nobodyWords[e.Actor.Via], "A stranger")
	s := logSentence{
		who:  person,
		did:  cmp.Or(deeds[e.Event], strings.ReplaceAll(e.Event, "_", " ")),
		gist: ui.OneLine(domain.Cut(ui.TroubleAlone(e.Message), 400, "")),
	}
	byAgent := func() {
		if e.Agent != "" {
			s.who = string(e.Agent)
			s.forWhom = w.LabelAt(e.Actor.Person, e.At)
		}
	}
	switch e.Kind {
	case domain.EntryVerdict:
		var effect domain.Effect
		_ = effect.UnmarshalText([]byte(e.Event)) // what is neither allow nor ask is deny
		s.look = ui.VerdictLooks[effect]
		s.did = "called"
		if effect != domain.Allow {
			s.did = "wanted to call"
		}
		if e.Reason == domain.ReasonWatching {
			s.look = ui.Look{Label: "Would have asked", Tone: ui.ToneMoney, Symbol: ui.IconClock}
		}
		if len(e.Args) <= domain.LargeArgsBytes {
			s.gist = cmp.Or(queue.ArgumentsInALine(e.Args), s.gist)
		}
		byAgent()
		if e.Actor.Via == domain.ViaSystem { // a card's lookup
			s.who = nobodyWords[domain.ViaSystem]
			s.forWhom = person
		}
	case domain.EntryDecision:
		s.look = cmp.Or(
			ui.StatusLooks[domain.Status(e.Event)],
			ui.Look{Label: "Co-signed", Tone: ui.ToneGood, Symbol: ui.IconPeople},
		)
		if e.Event != string(domain.StatusRefused) {
			s.gist = "" // a digest tells a reader nothing
		}
	case domain.EntryOutcome:
		s.look = cmp.Or(
			ui.StatusLooks[domain.Status(e.Event)],
			ui.Look{
				Label:  ui.Capitalised(strings.ReplaceAll(e.Event, "_", " ")),
				Tone:   ui.ToneCalm,
				Symbol: ui.IconInfo,
			},
		)
		if deeds[e.Event] == "" {
			s.who = cmp.Or(ui.TextIf(e.Agent != "", string(e.Agent)+"’s call"), "The call")
			s.did = "of"
			s.end = cmp.Or(endings[e.Event], e.Event)
		}
	case domain.EntrySignIn:
		s.look = ui.Look{Label: "Account", Tone: ui.ToneCalm, Symbol: ui.IconPerson}
		if strings.HasPrefix(e.Message, "with ") {
			s.end = e.Message
			s.gist = ""
		}
		if e.Event == "failed" {
			s.look = ui.StatusLooks[domain.StatusFailed]
			s.did = "could not sign in"
		}
	case domain.EntryChange:
		s.look = ui.Look{Label: "Change", Tone: ui.ToneCalm, Symbol: ui.IconSliders}
		s.did = domain.Cut(strings.Join(strings.Fields(workspace.InWords(e)), " "), 600, "…")
		s.gist = ""
		if e.Event == audit.EventErased {
			s.did = e.Message
		}
		byAgent()
		if e.Actor.Person == "" && e.Actor.Key != "" {
			s.who, s.did = disconnection(e.Actor)
		}
	case domain.EntryRun:
		s.look = cmp.Or(
			ui.RunLooks[hosted.Status(e.Event)],
			ui.Look{Label: ui.Capitalised(e.Event), Tone: ui.ToneCalm, Symbol: ui.IconAgent},
		)
		s.did = ui.ViaInWords(e.Actor.Via)
		s.who = "A run of " + string(e.Agent)
		s.forWhom = person
		s.end = cmp.Or(runEndings[e.Event], e.Event)
		if e.Agent == "" {
			s.who = "A pipeline"
			s.did = ""
		}
	case domain.EntryComment:
		s.look = ui.Look{Label: "Comment", Tone: ui.ToneCalm, Symbol: ui.IconChat}
	case domain.EntryTurnedDown:
		s.look = ui.Look{Label: "No effect", Tone: ui.ToneDanger, Symbol: ui.IconBan}
		s.did = "pressed a button " + ui.ViaInWords(e.Actor.Via)
	}
	return s
}

func fieldsOf(r audit.Record) [][2]string {
	const enough = 4000
	args := domain.Cut(string(r.Args), enough, "… (the export has all of it)")
	if r.ArgsHash != "" {
		args = "Erased. Their SHA-256 was " + r.ArgsHash
	}
	return slices.DeleteFunc([][2]string{
		{
			"Entry",
			fmt.Sprintf("%d (%s, %s) at %s", r.Seq, r.Kind, r.Event, domain.Moment(r.At)),
		},
		{"Person", string(r.Actor.Person)},
		{"From", strings.TrimSpace(string(r.Actor.Via) + " " + r.Actor.Address)},
		{"Key", string(r.Actor.Key)},
		{
			"Run",
			r.Run + ui.TextIf(r.Tainted, " (tainted)"),
		},
		{"Folder", r.Cwd},
		{"Repository", r.Repository},
		{"Branch", r.Branch},
		{"Sandbox", ui.TextIf(r.Confined, "confined, as its caller says")},
		{"Project", r.Project},
		{"Class", string(r.Class)},
		{"Reason", string(r.Reason)},
		{"Message", r.Message},
		{"Arguments", args},
		{"Before", domain.Cut(string(r.Before), enough, "…")},
		{"After", domain.Cut(string(r.After), enough, "…")},
	}, func(field [2]string) bool { return field[1] == "" })
}

func init() {
	for _, chat := range domain.Chats() {
		deeds[string(chat.Channel)+"_linked"] = "linked " + chat.Name
		deeds[string(chat.Channel)+"_unlinked"] = "unlinked " + chat.Name
	}
}
