// Package notices serves the pages for each person's notices, and where they hear of them.
package notices

import (
	"context"

	"github.com/countersign/countersign/domain/notify"
)

// Pages has a method for each.
type Pages struct {
	Notices *notify.Service
	Push    Push
}

// Push is what a browser needs to take push notices.
type Push interface {
	PublicKey() string
	// Device reads a browser's subscription.
	Device(ctx context.Context, subscription string) (notify.Contact, error)
}
