package counter

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func TestACallIsCountedUnderAllLimitsOrNone(t *testing.T) {
	counts := New()
	wide := Limit{ID: 1, Most: 3, Until: noon.Add(time.Hour)}
	narrow := Limit{ID: 2, Most: 1, Until: noon.Add(time.Minute)}
	limits := []Limit{wide, narrow, wide}
	_, taken := counts.Take(limits, noon)
	assert.True(t, taken)
	full, taken := counts.Take(limits, noon)
	assert.False(t, taken)
	assert.Equal(t, 1, full)
	assert.Equal(t, 1, counts.Total(wide.ID, noon))
	assert.Zero(t, counts.Total(narrow.ID, narrow.Until))
	counts.GiveBack(limits, noon)
	assert.Zero(t, counts.Total(wide.ID, noon))
}

func TestCallersAtOnceGetExactlyTheLimit(t *testing.T) {
	counts := New()
	var callers sync.WaitGroup
	var passed atomic.Int64
	for range 200 {
		callers.Go(func() {
			if _, taken := counts.Take([]Limit{{ID: 1, Most: 50, Until: noon.Add(time.Hour)}}, noon); taken {
				passed.Add(1)
			}
		})
	}
	callers.Wait()
	assert.EqualValues(t, 50, passed.Load())
}

func TestAFloodOfOtherCallsHidesNeitherALoopNorACap(t *testing.T) {
	counts := New()
	until := noon.Add(time.Hour)
	counts.Add(Limit{ID: 1, Most: 200, Until: until, Lasting: true}, noon)
	for i := range 3 * maxCounts {
		counts.Add(Limit{ID: ID(10 + i), Most: 50, Until: until}, noon)
		if i%10_000 == 0 {
			counts.Add(Limit{ID: 2, Most: 50, Until: until}, noon)
		}
	}
	assert.LessOrEqual(t, len(counts.all), maxCounts)
	assert.Equal(t, 1, counts.Total(1, noon))
	assert.Equal(t, 30, counts.Total(2, noon))
	assert.Len(t, counts.takeUnshared(), 2, "calls that are made once never reach the database")
}
