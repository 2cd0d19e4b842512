package hosted

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
)

func TestWhenAScheduleIsDue(t *testing.T) {
	at := func(day, hour int) time.Time { return time.Date(2027, time.March, day, hour, 0, 0, 0, time.UTC) }
	for name, test := range map[string]struct {
		setAt, last, now time.Time
		paused, want     bool
	}{
		"before its first time":       {setAt: at(1, 7), now: at(1, 8)},
		"at its first time":           {setAt: at(1, 7), now: at(1, 9), want: true},
		"set after today's time":      {setAt: at(1, 10), now: at(1, 11)},
		"it has run today":            {setAt: at(1, 7), last: at(2, 9), now: at(2, 23)},
		"days were missed":            {setAt: at(1, 7), last: at(2, 9), now: at(9, 5), want: true},
		"and have been made up, once": {setAt: at(1, 7), last: at(9, 5), now: at(9, 6)},
		"changed since it last ran":   {setAt: at(8, 10), last: at(2, 9), now: at(8, 11)},
		"paused":                      {setAt: at(1, 7), now: at(1, 9), paused: true},
	} {
		schedule := domain.Schedule{Cron: "0 9 * * *", Zone: "UTC", SetAt: test.setAt, Paused: test.paused}
		assert.Equal(t, test.want, due(schedule, Tick{At: test.last}, test.now), name)
	}
}
