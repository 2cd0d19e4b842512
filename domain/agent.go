package domain

import (
	"slices"
	"time"
)

// AgentName identifies an agent.
type AgentName string

// Level says how far an agent may go without asking.
type Level string

// The levels, from least permissive to most.
const (
	LevelAssist     Level = "assist"
	LevelSemi       Level = "semi"
	LevelAutonomous Level = "autonomous"
)

var levels = []Level{LevelAssist, LevelSemi, LevelAutonomous}

// Levels lists every level, from least permissive to most.
func Levels() []Level { return slices.Clone(levels) }

// ParseLevel reads a level as a person types it.
func ParseLevel(text string) (Level, error) { return ParseChoice("level", text, levels...) }

// OrHigher returns the more permissive of two levels.
func (l Level) OrHigher(other Level) Level {
	if slices.Index(levels, other) > slices.Index(levels, l) {
		return other
	}
	return l
}

// Runs reports whether calls of the class run unasked at this level, where no rule applies.
func (l Level) Runs(class Class) bool {
	switch class {
	case ClassRead:
		return true
	case ClassWrite:
		return l == LevelSemi || l == LevelAutonomous
	case ClassSchema, ClassExternal, ClassIrreversible:
		return l == LevelAutonomous
	default:
		return false
	}
}

// Agent is a caller with a level and limits of its own.
type Agent struct {
	Name            AgentName    `json:"name"`
	Description     string       `json:"description,omitempty"`
	Level           Level        `json:"level"`
	Modules         []ModuleName `json:"modules,omitempty"` // empty narrows nothing
	LimitedToSkills bool         `json:"limited_to_skills"` // with no Skills, it has no tools
	Skills          []SkillName  `json:"skills,omitempty"`
	Forbidden       []ToolName   `json:"forbidden,omitempty"`
	Paused          bool         `json:"paused"`
	OpenToKeys      bool         `json:"open_to_keys"` // anyone may bind a key to it
	// what its person could sign alone goes to the client's own prompt
	AsksInTerminal   bool      `json:"asks_in_terminal,omitempty"`
	DistrustsSandbox Distrust  `json:"trust_sandbox,omitempty"`
	Connection       ModelName `json:"connection,omitempty"`
	Model            string    `json:"model,omitempty"`
	Instructions     string    `json:"instructions,omitempty"`
	Emoji            string    `json:"emoji,omitempty"`
	Colour           Colour    `json:"colour,omitempty"`

	// How it is tried out, and kept in check. Zero is none, but for MaxRepeats, where it is the workspace's.
	WatchUntil time.Time `json:"watch_until,omitzero"`
	SpotCheck  Share     `json:"spot_check,omitzero"` // of the changes that would run unasked
	MaxRepeats int       `json:"max_repeats,omitempty"`
	MaxWaiting int       `json:"max_waiting,omitempty"`

	// How it works when it is hosted here.
	InChat    bool        `json:"chat"`
	Memory    bool        `json:"memory"`
	TaskWork  bool        `json:"task_work"`
	HandsTo   []AgentName `json:"hands_to,omitempty"`
	CarriesOn bool        `json:"carries_on"` // after a refusal, which otherwise stops its run
	MaxSteps  int         `json:"max_steps"`
	MaxTokens int         `json:"max_tokens"`

	MaxOutputTokens int `json:"max_output_tokens,omitempty"` // of one answer; zero is the default
}

// Assistant is the agent that is always there. Its level is assist, which a conversation can raise.
const Assistant AgentName = "Assistant"

// NewAgent returns an agent with the default settings.
func NewAgent(name AgentName) Agent {
	return Agent{Name: name, Level: LevelAssist, InChat: true, MaxSteps: 25, MaxTokens: 500_000}
}

// LongestWatch is how far ahead a watch may end, so that none is forgotten.
const LongestWatch = 14 * 24 * time.Hour

// WatchedAt reports whether its calls then run where they would ask.
func (a Agent) WatchedAt(at time.Time) bool { return at.Before(a.WatchUntil) }

// HasModel reports whether the agent can be run here.
func (a Agent) HasModel() bool { return a.Connection != "" && a.Model != "" }

// Colour tells agents apart. Red and amber are kept for risk.
type Colour string

// Colours lists every colour.
func Colours() []Colour { return []Colour{"grey", "blue", "teal", "green", "violet", "pink"} }

// ParseColour reads a colour as a person types it.
func ParseColour(text string) (Colour, error) { return ParseChoice("colour", text, Colours()...) }

// SkillName identifies a skill.
type SkillName string

// Skill is a named set of tools.
type Skill struct {
	Name         SkillName  `json:"name"`
	Tools        []ToolName `json:"tools,omitempty"`
	Instructions string     `json:"instructions,omitempty"`
}
