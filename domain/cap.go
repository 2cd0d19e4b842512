package domain

import (
	"fmt"
	"time"
)

// CapName identifies a cap.
type CapName string

// Cap is the most that may be signed for some money calls, by anyone. It only tightens: below it, money still asks.
type Cap struct {
	Name      CapName       `json:"name"`
	Tool      ToolName      `json:"tool,omitempty"`
	Operation OperationName `json:"operation,omitempty"` // one of that tool's
	Module    ModuleName    `json:"module,omitempty"`    // in place of a tool
	For       Subject       `json:"for"`
	Each      Each          `json:"each,omitempty"`
	Max       Limits        `json:"max"`
	Per       Period        `json:"per"`
}

// Each says what a cap is counted apart for. The zero Each counts all of its calls together.
type Each string

// EachPayee counts each payee's calls apart.
const EachPayee Each = "payee"

// ParseEach reads it.
func ParseEach(text string) (Each, error) { return ParseChoice("thing to count by", text, EachPayee) }

// Covers reports whether the cap is for a money call. One that is not a single known operation could be any.
func (c Cap) Covers(caller Caller, called Action) bool {
	isTools := c.Tool == called.Tool || c.Tool == "" && c.Module == called.Tool.Module()
	isOperations := c.Operation == "" || called.Operation == "" || c.Operation == called.Operation
	return isTools && isOperations && c.For.Includes(caller)
}

// Action is what the cap is about, unless that is a module.
func (c Cap) Action() Action { return Action{c.Tool, c.Operation} }

// About is the cap's tool or module, in words.
func (c Cap) About() string {
	if c.Tool != "" {
		return c.Action().String()
	}
	return "the module " + string(c.Module)
}

// Sentence words the cap: "at most 1,000.00 EUR a day for shop.create_refund".
func (c Cap) Sentence() string {
	sentence := fmt.Sprintf("at most %s a %s", c.Max, c.Per)
	if c.Each == EachPayee {
		sentence += " to each payee"
	}
	sentence += " for " + c.About()
	if c.For.Kind != ForEveryone {
		sentence += ", called by " + c.For.Label()
	}
	return sentence
}

// Period is what a cap is counted over.
type Period string

// The periods. A week starts on Monday. Money is counted by none shorter than a day.
const (
	PerCall   Period = "call"
	PerMinute Period = "minute"
	PerHour   Period = "hour"
	PerDay    Period = "day"
	PerWeek   Period = "week"
	PerMonth  Period = "month"
)

// ParsePeriod reads a period for money.
func ParsePeriod(text string) (Period, error) {
	return ParseChoice("period", text, PerCall, PerDay, PerWeek, PerMonth)
}

// Around gives the start of the period that a moment is in, and that of the next. A call's period is empty.
func (p Period) Around(at time.Time, zone *time.Location) (from, before time.Time) {
	local := at.In(zone)
	year, month, day := local.Date()
	switch p {
	case PerMinute:
		from = at.Truncate(time.Minute)
		return from, from.Add(time.Minute)
	case PerHour: // some zones are half an hour off
		from = at.Truncate(time.Minute).Add(-time.Duration(local.Minute()) * time.Minute)
		return from, from.Add(time.Hour)
	case PerDay:
		return startOfDay(year, month, day, zone), startOfDay(year, month, day+1, zone)
	case PerWeek:
		monday := day - (int(local.Weekday())+6)%7
		return startOfDay(year, month, monday, zone), startOfDay(year, month, monday+7, zone)
	case PerMonth:
		return startOfDay(year, month, 1, zone), startOfDay(year, month+1, 1, zone)
	default:
		return at, at
	}
}

// Current is the period that is under way, in words.
func (p Period) Current() string {
	switch p {
	case PerCall:
		return "in one call"
	case PerDay:
		return "today"
	default:
		return "this " + string(p)
	}
}

// startOfDay also holds where the clocks change at midnight, so that a day has none, or two.
// time.Date may then give either side.
func startOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	wanted := time.Date(year, month, day, 12, 0, 0, 0, zone).Day()
	if start.Day() != wanted {
		_, start = start.ZoneBounds()
	} else if earlier := start.Add(-time.Hour); earlier.Day() == wanted {
		start = earlier
	}
	return start
}
