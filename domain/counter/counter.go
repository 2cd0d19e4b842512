// Package counter counts calls in memory, so that no call waits for its count, and shares the counts between replicas.
package counter

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// Past this many counts, the smallest that are not Lasting are forgotten.
	maxCounts = 100_000
	// A count that is not Lasting stays with its replica until it is this high. Nearly all calls are made just once.
	sharedFrom = 5
)

// ID stands for what is counted. It is the same on every replica.
type ID uint64

// IDOf makes one from the texts that say what is counted.
func IDOf(parts ...string) ID {
	text := make([]byte, 0, 256)
	for _, part := range parts {
		text = append(append(text, part...), 0)
	}
	hash := sha256.Sum256(text)
	return ID(binary.BigEndian.Uint64(hash[:]))
}

// Limit is the most that a count may come to.
type Limit struct {
	ID      ID
	Most    int
	Until   time.Time // when a call that is made now stops counting
	Lasting bool      // the count is never forgotten before that
}

// count is a few spans, in which the calls that stop counting at the same time are added up.
type count struct {
	spans   []span
	lasting bool
}

type span struct {
	until       int64 // in Unix seconds
	own, others int32 // this replica's calls, and those of the rest
}

// Counts is safe to share.
type Counts struct {
	mu       sync.Mutex
	all      map[ID]count
	unshared map[ID]bool
	changed  chan struct{} // unshared has something
}

// New starts with no calls.
func New() *Counts {
	return &Counts{all: map[ID]count{}, unshared: map[ID]bool{}, changed: make(chan struct{}, 1)}
}

// Take counts a call under every limit. If one has no room it counts nothing, and gives that one's place.
func (c *Counts) Take(limits []Limit, now time.Time) (full int, taken bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, limit := range limits {
		if c.all[limit.ID].total(now) >= limit.Most {
			return i, false
		}
	}
	c.add(limits, 1, now)
	return 0, true
}

// Add counts a call whether or not there is room.
func (c *Counts) Add(limit Limit, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add([]Limit{limit}, 1, now)
}

// GiveBack undoes a Take, for a call that did not run after all.
func (c *Counts) GiveBack(limits []Limit, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(limits, -1, now)
}

// Total is how many calls count now.
func (c *Counts) Total(id ID, now time.Time) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.all[id].total(now)
}

func (c *Counts) add(limits []Limit, calls int32, now time.Time) {
	if len(c.all) >= maxCounts {
		c.makeRoom(now)
	}
	for i, limit := range limits {
		if slices.ContainsFunc(limits[:i], func(earlier Limit) bool { return earlier.ID == limit.ID }) {
			continue
		}
		counted := c.all[limit.ID]
		counted.lasting = limit.Lasting
		s := counted.spanUntil(limit.Until.Unix(), now)
		s.own = max(0, s.own+calls)
		c.all[limit.ID] = counted
		if limit.Lasting || counted.total(now) >= min(sharedFrom, limit.Most) {
			c.markUnshared(limit.ID)
		}
	}
}

func (c *Counts) markUnshared(id ID) {
	c.unshared[id] = true
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// makeRoom forgets at least half. A loop is what stays, as it has the highest counts.
func (c *Counts) makeRoom(now time.Time) {
	for least := 2; len(c.all) > maxCounts/2 && least > 0; least *= 2 {
		maps.DeleteFunc(c.all, func(_ ID, counted count) bool {
			total := counted.total(now)
			return total == 0 || total < least && !counted.lasting
		})
	}
}

func (c count) total(now time.Time) (calls int) {
	for _, s := range c.spans {
		if s.until > now.Unix() {
			calls += int(s.own) + int(s.others)
		}
	}
	return calls
}

// spanUntil finds or adds one, and drops those that have ended.
func (c *count) spanUntil(until int64, now time.Time) *span {
	at := slices.IndexFunc(c.spans, func(s span) bool { return s.until == until })
	if at < 0 {
		c.spans = slices.DeleteFunc(c.spans, func(s span) bool { return s.until <= now.Unix() })
		c.spans = append(c.spans, span{until: until})
		at = len(c.spans) - 1
	}
	return &c.spans[at]
}
