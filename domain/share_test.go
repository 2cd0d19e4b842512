package domain

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAShareAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{
		"5%": "5%", "5 %": "5%", "5\u00a0%": "5%", "2,5%": "2.5%", ".5%": "0.5%", "0.07%": "0.07%", "100%": "100%",
		"0": "0%", "0%": "0%",
		"5": "", "0.05": "", "101%": "", "-1%": "", "0.001%": "", "1,000%": "", "%": "", "five%": "",
	} {
		share, err := ParseShare(typed)
		if want == "" {
			assert.ErrorContains(t, err, "as in 5%", typed)
		} else if assert.NoError(t, err, typed) {
			assert.Equal(t, want, share.String())
		}
	}
}

func TestAShareOfCallsIsPicked(t *testing.T) {
	for share, want := range map[Share]int{0: 0, Percent: 200, 5 * Percent: 1000, 100 * Percent: 20_000} {
		var picked int
		for i := range 20_000 {
			if share.Picks(RequestID(strconv.Itoa(i))) {
				picked++
			}
		}
		assert.InDelta(t, want, picked, float64(min(want, 20_000-want))/8, share)
	}
}

func TestAnHourStartsByTheLocalClock(t *testing.T) {
	zone, err := ParseZone("Asia/Kolkata")
	require.NoError(t, err)
	from, before := PerHour.Around(time.Date(2027, 3, 1, 9, 10, 20, 0, time.UTC), zone)
	assert.Equal(t, time.Date(2027, 3, 1, 8, 30, 0, 0, time.UTC), from)
	assert.Equal(t, time.Hour, before.Sub(from))
}
