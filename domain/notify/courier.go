package notify

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/countersign/countersign/domain"
)

// Lane is deliveries that go out one after another. Lanes never wait for each other.
type Lane struct {
	Channel domain.Channel
	Address string // empty for all of the channel's
}

// shared gives the lane of an address.
// Each webhook and each device has a server of its own; the other channels have one server, with one rate limit.
func (l Lane) shared() Lane {
	if l.Channel != domain.ChannelWebhook && l.Channel != domain.ChannelPush {
		l.Address = ""
	}
	return l
}

// courier sends the deliveries that are due.
type courier struct {
	*Service
	sending   sync.WaitGroup
	preparing chan struct{} // keeps many lanes from taking the database's connections from signatures

	mu      sync.Mutex
	busy    map[Lane]bool
	resting map[Lane]time.Time // until when its server has asked to be left alone
}

func newCourier(s *Service) *courier {
	return &courier{Service: s, preparing: make(chan struct{}, 3), busy: map[Lane]bool{}, resting: map[Lane]time.Time{}}
}

// dispatch sets every idle lane going that has something due.
func (c *courier) dispatch(ctx context.Context) (more bool, err error) {
	due, err := c.Store.DueAddresses(ctx, c.Now())
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, lane := range due {
		lane = lane.shared()
		if c.busy[lane] || c.Now().Before(c.resting[lane]) {
			continue
		}
		c.busy[lane] = true
		c.sending.Go(func() {
			restUntil, err := c.drain(ctx, lane)
			if err != nil && ctx.Err() == nil {
				slog.WarnContext(ctx, "deliveries are held up", "channel", lane.Channel, "error", err)
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.busy, lane)
			if lane.Address == "" {
				c.resting[lane] = restUntil
			}
		})
	}
	return false, err
}

// drain stops at a failure that the rest would meet too.
func (c *courier) drain(ctx context.Context, lane Lane) (restUntil time.Time, err error) {
	const atOnce = 100
	due, err := c.Store.DueIn(ctx, lane, c.Now(), atOnce)
	for _, delivery := range due {
		if failure, at, err := c.deliver(ctx, delivery); err != nil || failure.Why != "" && !failure.Final {
			return at.Add(min(failure.RetryAfter, time.Hour)), err
		}
	}
	return time.Time{}, err
}

// deliver also gives the time of the try, so that the lane rests no longer than the delivery does.
func (c *courier) deliver(ctx context.Context, d Delivery) (Failure, time.Time, error) {
	parcel, at, failed := c.prepare(ctx, d)
	if failed == nil && !at.Equal(d.DueAt) {
		d.Attempts = Attempts{DueAt: at}
		return Failure{}, time.Time{}, c.Store.NoteDelivery(ctx, d)
	}
	err := ctx.Err()
	if err != nil { // another replica may be leading by now
		return Failure{}, time.Time{}, err
	}
	if failed == nil {
		var message string
		message, failed = c.Senders[parcel.Channel].Send(ctx, parcel)
		if failed == nil {
			d.Sent = true
			d.Message = message
		}
		err = c.noteTry(ctx, parcel.To, failed)
	}
	tried := c.Now()
	d.Attempts = d.after(failed, tried)
	return failureOf(failed), tried, cmp.Or(c.Store.NoteDelivery(ctx, d), err)
}

// prepare gives the parcel, and when to send it: at the delivery's own time, later, or for zero never.
func (c *courier) prepare(ctx context.Context, d Delivery) (parcel Parcel, at time.Time, err error) {
	c.preparing <- struct{}{}
	defer func() { <-c.preparing }()
	parcel = Parcel{Delivery: d, To: Contact{Channel: d.Channel, Address: d.Address}}
	snapshot, err := c.Workspace.Fresh(ctx)
	if err != nil || d.Notice == "" {
		return parcel, d.DueAt, err
	}
	notice, err := c.Store.Notice(ctx, d.Notice)
	if err != nil {
		return parcel, at, err
	}
	contacts, preferences, err := reach(ctx, c.Store, snapshot.Workspace, notice)
	stillTheirs := slices.IndexFunc(
		contacts, func(to Contact) bool { return to.Channel == d.Channel && to.Address == d.Address },
	)
	if err != nil || stillTheirs < 0 {
		return parcel, at, err
	}
	parcel.To = contacts[stillTheirs]
	parcel.Letter, err = c.letter(ctx, notice)
	if err != nil {
		return parcel, at, err
	}
	return parcel, preferences.schedule(parcel, c.Now()), nil
}
