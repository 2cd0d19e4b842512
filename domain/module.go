package domain

import (
	"cmp"
	"time"
)

// ModuleName identifies a module.
type ModuleName string

// Sensitivity marks a module whose every change deserves more care. Most modules have none.
type Sensitivity string

// The sensitivities.
const (
	SensitiveMoney   Sensitivity = "money"
	SensitiveAuth    Sensitivity = "auth"
	SensitiveSecrets Sensitivity = "secrets"
)

// ParseSensitivity reads a sensitivity as a person types it; "none" clears it.
func ParseSensitivity(text string) (Sensitivity, error) {
	sensitivity, err := ParseChoice("sensitivity", text, SensitiveMoney, SensitiveAuth, SensitiveSecrets, "none")
	if sensitivity == "none" {
		return "", nil
	}
	return sensitivity, err
}

// ModuleState says whether a module's tools can be called.
type ModuleState string

// The states. Only an enabled module's tools can be called.
const (
	ModuleEnabled      ModuleState = "enabled"
	ModuleDisabled     ModuleState = "disabled"
	ModuleNotEntitled  ModuleState = "not_entitled"
	ModuleNotInstalled ModuleState = "not_installed"
)

// ParseModuleState reads a state as a person types it.
func ParseModuleState(text string) (ModuleState, error) {
	return ParseChoice("state", text, ModuleEnabled, ModuleDisabled, ModuleNotEntitled, ModuleNotInstalled)
}

// MaxTimeout is the longest that a connector may be given for one call.
const MaxTimeout = 10 * time.Minute

// Module is a group of tools: a connector that Countersign relays to, tools that the caller runs, or built-in ones.
type Module struct {
	Name        ModuleName  `json:"name"`
	State       ModuleState `json:"state"`
	Sensitivity Sensitivity `json:"sensitivity,omitempty"`
	Endpoint
	BuiltIn bool     `json:"built_in,omitempty"` // Countersign itself has its tools
	Trusted bool     `json:"trusted"`            // a connector's answers are not outside content
	Timeout Duration `json:"timeout"`
	Keep    int      `json:"keep"` // characters of an answer that the archive keeps

	StartTimeout Duration `json:"start_timeout,omitzero"` // zero is the default for its kind of server

	TrustedDomains []string `json:"trusted_domains,omitempty"` // pages from these are not outside content
	Guidance       string   `json:"guidance,omitempty"`        // for the signers of all its tools
	NoLookups      bool     `json:"no_lookups,omitempty"`      // only its tools with a context get facts

	Private Private `json:"private,omitzero"`

	// its server once listed no tools, so all that it has were gained later
	ListedNone bool `json:"listed_none,omitempty"`
}

// Private names the fields of a module's calls that are masked, beyond those that are known to be secret.
type Private struct {
	Arguments []string `json:"arguments,omitempty"`
	Answers   []string `json:"answers,omitempty"` // not even its caller gets these
}

// IsZero reports whether it names none.
func (p Private) IsZero() bool { return len(p.Arguments)+len(p.Answers) == 0 }

// NewModule returns a caller-run module with the default settings.
func NewModule(name ModuleName) Module {
	return Module{Name: name, State: ModuleEnabled, Timeout: Duration(20 * time.Second), Keep: 4000}
}

// IsData reports whether it is the built-in module that reads the user's own database.
func (m Module) IsData() bool { return m.BuiltIn && m.Name == ModuleData }

// Answers reports whether the module brings in answers from outside, which may or may not be trusted.
func (m Module) Answers() bool { return m.IsConnector() || m.IsData() }

// TimeToStart is how long a connector's server gets to come up. A command such as npx may have to download it first.
func (m Module) TimeToStart() time.Duration {
	if len(m.Command) > 0 {
		return cmp.Or(time.Duration(m.StartTimeout), 10*time.Minute)
	}
	return cmp.Or(time.Duration(m.StartTimeout), time.Minute)
}
