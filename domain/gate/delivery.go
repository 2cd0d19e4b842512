package gate

import (
	"context"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
)

// Delivery is how far word of a request has got, outside the console.
type Delivery struct {
	Reached, Failing []domain.Email // on any channel: who has a message, and for whom sending one has failed so far
	Sendings         []Sending

	Quiet     bool // someone will hear when their quiet hours end
	Unreached bool // people were to hear, nobody has, and nothing but retries is on its way
	onItsWay  bool
}

// Sending is one message to a person, or to a group as group:NAME. It has no channel if there was no way to reach them.
type Sending struct {
	To            domain.Email
	Channel       domain.Channel
	Sent, Failing bool
	DueAt         time.Time
}

// With takes one more message into account.
func (d Delivery) With(s Sending, now time.Time) Delivery {
	switch {
	case s.Sent:
		d.Reached = domain.NewMembers(append(d.Reached, s.To))
		s.Failing = false
	case s.Failing:
		d.Failing = domain.NewMembers(append(d.Failing, s.To))
	case !s.DueAt.IsZero():
		d.onItsWay = true
		d.Quiet = d.Quiet || s.DueAt.After(now)
	}
	s.DueAt = (time.Time{})
	if (s.Sent || s.Failing) && !slices.Contains(d.Sendings, s) { // a person can have several devices
		d.Sendings = append(d.Sendings, s)
	}
	d.Unreached = len(d.Reached) == 0 && !d.onItsWay
	return d
}

// addDeliveries is for the waiting cards that a person reads in a browser.
func (q *Queue) addDeliveries(ctx context.Context, s permissions, cards []Card) error {
	var ids []domain.RequestID
	for _, card := range cards {
		if card.Status == domain.StatusPending && !card.Hidden {
			ids = append(ids, card.ID)
		}
	}
	if len(ids) == 0 || s.key.Name != "" {
		return nil
	}
	// Where no channel has been set up, people expect to look at the console.
	// Push is always on offer, so it says nothing.
	expected := slices.ContainsFunc(
		domain.PersonalChannels(),
		func(c domain.Channel) bool { return c != domain.ChannelPush && s.snapshot.Settings.Offers(c) },
	)
	sendings, err := q.store.Sendings(ctx, ids)
	for i := range cards {
		var delivery Delivery
		for _, sending := range sendings[cards[i].ID] {
			delivery = delivery.With(sending, time.Now())
		}
		delivery.Unreached = delivery.Unreached && (expected || len(delivery.Failing) > 0)
		cards[i].Delivery = delivery
	}
	return err
}
