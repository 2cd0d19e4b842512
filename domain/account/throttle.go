package account

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
)

const throttleWindow = 15 * time.Minute

// Attempt is one try at a password.
type Attempt struct {
	Email   domain.Email
	Address string
	At      time.Time
}

// limits are tightest on one address guessing at one account, so that a
// stranger cannot cheaply lock the owner out from somewhere else.
var limits = []struct {
	attempts int
	counts   func(a, b Attempt) bool
}{
	{10, func(a, b Attempt) bool { return a.Email == b.Email && a.Address == b.Address }},
	{50, func(a, b Attempt) bool { return a.Address == b.Address }},
	{100, func(a, b Attempt) bool { return a.Email == b.Email }},
	{3, func(a, b Attempt) bool { return a.Email == b.Email && strings.HasPrefix(string(a.Email), resetMark) }},
}

// resetMark starts the address in a wish for a reset by mail, so that those never lock anyone out of signing in.
const resetMark = "reset "

// throttle counts an attempt before its password is checked, so that attempts made at once are counted too.
func (s *Service) throttle(ctx context.Context, attempt Attempt) error {
	return s.store.NoteAttempt(ctx, attempt, attempt.At.Add(-throttleWindow), func(related []Attempt) error {
		var wait time.Duration
		for _, limit := range limits {
			counted := slices.DeleteFunc(
				slices.Clone(related), func(other Attempt) bool { return !limit.counts(attempt, other) },
			)
			if len(counted) >= limit.attempts {
				wait = max(wait, counted[len(counted)-limit.attempts].At.Add(throttleWindow).Sub(attempt.At))
			}
		}
		if wait > 0 {
			return domain.RateLimited(wait, "There have been too many attempts to sign in.")
		}
		return nil
	})
}
