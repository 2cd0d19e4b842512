package domain

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// CallCap is the most calls of a kind that run unasked in a period. Past it, they ask.
type CallCap struct {
	Name CapName `json:"name"`
	CountedCalls
	MaxCalls int `json:"max_calls"`
}

// CountedCalls says which calls share a count. Each part that is set must hold.
type CountedCalls struct {
	For    Subject    `json:"for"`
	Class  Class      `json:"class,omitempty"`
	Tool   ToolName   `json:"tool,omitempty"`
	Module ModuleName `json:"module,omitempty"`
	Per    Period     `json:"per"`
}

// Covers reports whether a call is one of them.
func (c CountedCalls) Covers(caller Caller, tool ToolName, class Class) bool {
	return cmp.Or(c.Class, class) == class &&
		cmp.Or(c.Tool, tool) == tool &&
		(c.Module == "" || c.Module == tool.Module()) &&
		c.For.Includes(caller)
}

// Phrase words them: "write calls in shop by agent support each hour". It is also the name of a cap that has no other.
func (c CountedCalls) Phrase() string {
	phrase := strings.TrimSpace(string(c.Class) + " calls")
	if c.Tool != "" {
		phrase += " of " + string(c.Tool)
	}
	if c.Module != "" {
		phrase += " in " + string(c.Module)
	}
	if c.For.Kind != ForEveryone {
		phrase += " by " + c.For.Label()
	}
	return phrase + " each " + string(c.Per)
}

// Sentence words the cap: "at most 200 unasked write calls by agent support each hour".
func (c CallCap) Sentence() string {
	phrase := c.Phrase()
	if c.MaxCalls == 1 {
		phrase = strings.Replace(phrase, "calls", "call", 1)
	}
	return fmt.Sprintf("at most %d unasked %s", c.MaxCalls, phrase)
}

// CallPeriods lists those that calls can be counted over.
func CallPeriods() []Period { return []Period{PerMinute, PerHour, PerDay, PerWeek, PerMonth} }

// ParseCallPeriod reads one of them.
func ParseCallPeriod(text string) (Period, error) {
	return ParseChoice("period", text, CallPeriods()...)
}

// A caller that makes the same change more than so often in so long is taken to be in a loop.
const (
	DefaultMaxRepeats = 50
	RepeatWindow      = 10 * time.Minute
)

// MaxRepeats is that number for an agent, or with no name for a plain key.
func (w *Workspace) MaxRepeats(agent AgentName) int {
	return cmp.Or(w.Agents[agent].MaxRepeats, w.Settings.MaxRepeats, DefaultMaxRepeats)
}
