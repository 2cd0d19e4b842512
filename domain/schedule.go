package domain

import (
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // for servers that have no time zones installed

	"github.com/robfig/cron/v3"
)

// MaxPrompt is in characters.
const MaxPrompt = 50_000

// ScheduleID identifies a schedule.
type ScheduleID string

// Schedule starts an agent at set times, for whoever set it last.
type Schedule struct {
	ID     ScheduleID `json:"-"`
	Agent  AgentName  `json:"agent"`
	Prompt string     `json:"prompt"`
	Cron   string     `json:"cron"`
	Zone   string     `json:"zone"`
	Plan   bool       `json:"plan"`
	Paused bool       `json:"paused"`
	Person Email      `json:"person"`
	SetAt  time.Time  `json:"set_at"` // no earlier time counts as missed
}

// Most crons take 7 for Sunday too, and the library does not.
var sundayAsSeven = regexp.MustCompile(`[ ,-]7$`)

// ParseCron reads a cron line as a person types it.
func ParseCron(text string) (string, error) {
	line := strings.Join(strings.Fields(text), " ")
	if strings.Contains(line, "=") || strings.HasPrefix(line, "@every") {
		// the library's own forms, for zones and intervals
		return "", Errorf(
			CodeInvalid,
			"write five fields (minute, hour, day, month, weekday), and give the time zone in its own field",
		)
	}
	line = sundayAsSeven.ReplaceAllStringFunc(line, strings.NewReplacer("-7", "-6,0", "7", "0").Replace)
	times, err := cron.ParseStandard(line)
	if err != nil {
		return "", Errorf(
			CodeInvalid,
			"%.80q is no cron line (minute, hour, day, month, and weekday from 0 for Sunday to 6): %.200v",
			text,
			err,
		)
	}
	if times.Next(time.Now()).IsZero() {
		return "", Errorf(CodeInvalid, "%q names a day that never comes", line)
	}
	return line, nil
}

// ParseZone reads the name of a time zone.
func ParseZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(strings.TrimSpace(name))
	if err != nil || zone == time.Local {
		return time.UTC, Errorf(CodeInvalid, "%.80q is no time zone: write one such as Europe/Berlin", name)
	}
	return zone, nil
}

// Next is the schedule's first time after another. It is zero if there is none.
func (s Schedule) Next(after time.Time) time.Time {
	zone, _ := ParseZone(s.Zone) // both were checked when they were typed
	times, err := cron.ParseStandard(s.Cron)
	if err != nil {
		return time.Time{}
	}
	next := times.Next(after.In(zone))
	// When the clocks go back an hour comes twice, and a job for that hour must not.
	hourly := strings.HasPrefix(s.Cron, "@hourly") || strings.Contains(strings.Fields(s.Cron + " -")[1], "*")
	if !hourly {
		if offsetOf(next) < offsetOf(next.Add(-time.Hour)) {
			return s.Next(next)
		}
	}
	return next
}

func offsetOf(at time.Time) int {
	_, offset := at.Zone()
	return offset
}
