package domain

// Effect is what a rule or a verdict says. The zero Effect denies, and of two the smaller is the stricter.
type Effect uint8

// The effects, strictest first.
const (
	Deny Effect = iota
	Ask
	Allow
)

var effectsByName = map[string]Effect{"deny": Deny, "ask": Ask, "allow": Allow}

// ParseEffect reads an effect as a person types it.
func ParseEffect(text string) (Effect, error) {
	name, err := ParseChoice("effect", text, "allow", "ask", "deny")
	return effectsByName[name], err
}

func (e Effect) String() string { return [...]string{"deny", "ask", "allow"}[e] }

// MarshalText writes the effect's name.
func (e Effect) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText reads the effect's name.
func (e *Effect) UnmarshalText(text []byte) (err error) {
	*e, err = ParseEffect(string(text))
	return err
}

// Reason is the code for why a verdict is what it is.
type Reason string

// Reasons of reach: the caller cannot get at the tool at all.
const (
	ReasonForbidden      Reason = "forbidden"
	ReasonPaused         Reason = "paused"
	ReasonUnavailable    Reason = "unavailable"
	ReasonNotPermitted   Reason = "not_permitted"
	ReasonOutsideModules Reason = "outside_modules"
	ReasonOutsideSkills  Reason = "outside_skills"
	ReasonPlan           Reason = "plan"
)

// Reasons from the rules, or from the table of levels where no rule applies.
const (
	ReasonRule    Reason = "rule"
	ReasonLevel   Reason = "level"
	ReasonDefault Reason = "default"
)

// Reasons from the guards, which ask whatever the rules allow.
const (
	ReasonMoney       Reason = "money"
	ReasonSelfWritten Reason = "self_written"
	ReasonUnplaced    Reason = "unplaced"
	ReasonSensitive   Reason = "sensitive"
	ReasonDestructive Reason = "destructive"
	ReasonTainted     Reason = "tainted"
	ReasonUnreviewed  Reason = "unreviewed"
	ReasonStaleRule   Reason = "stale_rule"
	ReasonUnsaved     Reason = "unsaved"
)

// ReasonNotSignedIn denies a call whose person has yet to give its connector their own credentials.
const ReasonNotSignedIn Reason = "not_signed_in"

// ReasonGuardedFile sends back a call that would read a guarded file without naming it.
const ReasonGuardedFile Reason = "guarded_file"

// ReasonOverCap denies a money call whose amount alone is above a cap, and has a call ask that is past a cap on calls.
const ReasonOverCap Reason = "over_cap"

// ReasonWatching lets a call run that would have asked, while its agent is being watched.
const ReasonWatching Reason = "watching"

// Reasons from other calls than this one, which the policy knows nothing of.
const (
	ReasonRepeating      Reason = "repeating"
	ReasonSpotCheck      Reason = "spot_check"
	ReasonTooManyWaiting Reason = "too_many_waiting"
)

// Brakes reports whether a call that asks for this reason was allowed by the policy, so that no rule would spare it.
func (r Reason) Brakes() bool {
	return r == ReasonRepeating || r == ReasonSpotCheck || r == ReasonOverCap
}

// ReasonTerminal says that a call which asks was left to its client's own prompt, and has no request.
const ReasonTerminal Reason = "terminal"

// Reasons for the requests that hold no call.
const (
	ReasonDraft Reason = "draft"
	ReasonGate  Reason = "gate"
)

// Reasons from what became of an earlier request.
const (
	ReasonRemembered Reason = "remembered"
	ReasonThisRun    Reason = "this_run"
	ReasonSigned     Reason = "signed"
	ReasonRefused    Reason = "refused"
	ReasonExpired    Reason = "expired"
	ReasonCancelled  Reason = "cancelled"
)

// Ground is one reason, with a sentence that a person or a model can act on.
type Ground struct {
	Reason  Reason `json:"reason"`
	Message string `json:"message"`
}

// Verdict is the answer to one call. The zero Verdict denies.
type Verdict struct {
	Effect Effect `json:"verdict"`
	Ground
	Class Class `json:"class"`
}
