package notify

import (
	"context"
	"fmt"
	"time"

	"github.com/countersign/countersign/domain"
)

// scheduleEndOfKey leaves a week to replace it in, or of a short life its last quarter.
func (t teller) scheduleEndOfKey(ctx context.Context, key domain.Key) error {
	ahead := min(7*24*time.Hour, key.Expires.Sub(t.now)/4)
	return t.Schedule(ctx, domain.Event{Kind: keyEnds, Subject: string(key.Name)}, key.Expires.Add(-ahead))
}

func (t teller) tellOfEndOfKey(ctx context.Context, key domain.Key) error {
	if key.Revoked {
		return nil
	}
	return t.add(
		ctx,
		Notice{
			Person:  key.Person,
			Kind:    KeyEnding,
			Subject: fmt.Sprintf("%s expires on %s", key.Name, domain.Moment(key.Expires)),
		},
	)
}
