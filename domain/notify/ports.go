package notify

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
)

// Store keeps what is to be told, and where. What it does not find is zero.
type Store interface {
	// TakeEvents has tell deal with each event that is due, and drops it, in one transaction.
	TakeEvents(ctx context.Context, now time.Time, tell func(Tx, domain.Event) error) (more bool, err error)
	Append(ctx context.Context, entry domain.Entry) error
	Scheduler

	Notice(ctx context.Context, id NoticeID) (Notice, error)
	Notices(ctx context.Context, person domain.Email, limit int) ([]Notice, error)
	CountUnseen(ctx context.Context, person domain.Email, most int) (int, error)
	MarkSeen(ctx context.Context, person domain.Email) error

	// Post stores a notice and its one delivery.
	Post(ctx context.Context, notice Notice, to Contact) error
	DueAddresses(ctx context.Context, now time.Time) ([]Lane, error)
	DueIn(ctx context.Context, lane Lane, now time.Time, limit int) ([]Delivery, error)
	RetryIn(ctx context.Context, lane Lane, now time.Time) error
	NoteDelivery(ctx context.Context, delivery Delivery) error
	DeliveriesOf(ctx context.Context, webhook domain.WebhookName, limit int) ([]Delivery, error)

	AddressBook
	Contact(ctx context.Context, channel domain.Channel, address string) (Contact, error)
	// SaveContact takes the address away from anyone else,
	// and keeps only so many of the person's newest in its channel.
	SaveContact(ctx context.Context, contact Contact, most int) error
	// SaveConversation does nothing to a contact that has been removed meanwhile.
	SaveConversation(ctx context.Context, contact Contact) error
	RemoveContact(ctx context.Context, contact Contact) error
	SavePreferences(ctx context.Context, preferences Preferences, now time.Time) error

	SaveLinkCode(ctx context.Context, code LinkCode) error
	// SpendLinkCode says whose a code is, to one caller only.
	SpendLinkCode(ctx context.Context, chat domain.Channel, hash string, now time.Time) (domain.Email, error)
	DropLinkCodes(ctx context.Context, person domain.Email) error

	Health(ctx context.Context) ([]Health, error)
	NoteHealth(ctx context.Context, health Health) error
	ForgetHealth(ctx context.Context, channel domain.Channel) error
}

// Tx is the transaction in which events become notices and deliveries.
type Tx interface {
	AddressBook
	Scheduler

	Run(ctx context.Context, id domain.RunID) (hosted.Run, error)
	Request(ctx context.Context, id domain.RequestID) (domain.Request, error)

	AddNotice(ctx context.Context, notice Notice) error
	// Told lists those who have had a notice of a request.
	Told(ctx context.Context, request domain.RequestID) ([]domain.Email, error)
	// LatestWaiting lists those of the few newest notices like this one, since then, that still have a request waiting.
	LatestWaiting(ctx context.Context, like Notice, since time.Time, few int) ([]Notice, error)
	HasHad(ctx context.Context, like Notice, since time.Time) (bool, error)
	Gather(ctx context.Context, notice NoticeID, request domain.RequestID, due time.Time) error
	// Outdate has a request's messages sent again. A notice with nothing left to decide counts as seen.
	Outdate(ctx context.Context, request domain.RequestID, now time.Time) error
	// TakeCallbacks gives a request's, and forgets them.
	TakeCallbacks(ctx context.Context, id domain.RequestID) ([]domain.Callback, error)
	AddDelivery(ctx context.Context, delivery Delivery) error
}

// AddressBook says where and when people can be reached.
type AddressBook interface {
	Contacts(ctx context.Context, person domain.Email) ([]Contact, error)
	Preferences(ctx context.Context, person domain.Email) (Preferences, error)
}

// Scheduler keeps events that are to come at a time.
type Scheduler interface {
	// Schedule replaces any event of the same kind and subject that was scheduled before.
	Schedule(ctx context.Context, event domain.Event, at time.Time) error
	Unschedule(ctx context.Context, subject string) error
}

// The kinds of event that this package schedules for itself.
const (
	reminderDue domain.EventKind = "reminder" // of a request
	digestDue   domain.EventKind = "digest"   // of a person
	keyEnds     domain.EventKind = "key_ends"
	watchEnds   domain.EventKind = "watch_ends" // of an agent
)
