package notify

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
)

// Store keeps what is to be told. What it does not find is zero.
type Store interface {
	// TakeEvents has tell deal with each event that is due, and drops it, in one transaction.
	TakeEvents(ctx context.Context, now time.Time, tell func(Tx, Event) error) (more bool, err error)
	Append(ctx context.Context, entry domain.Entry) error

	Notice(ctx context.Context, id NoticeID) (Notice, error)
	Notices(ctx context.Context, person domain.Email, limit int) ([]Notice, error)
	AddNotice(ctx context.Context, notice Notice) error
	CountUnseen(ctx context.Context, person domain.Email, most int) (int, error)
	MarkSeen(ctx context.Context, person domain.Email) error
	// DueNotices and NoteMessage are DueIn and NoteDelivery for Telegram alone.
	DueNotices(ctx context.Context, now time.Time, limit int) ([]Notice, error)
	NoteMessage(ctx context.Context, notice Notice) error

	TelegramLink(ctx context.Context, filter Link) (Link, error)
	// SpendCode says whose a code is, to one caller only.
	SpendCode(ctx context.Context, hash string, now time.Time) (domain.Email, error)
	// SaveTelegramLink takes the account away from anyone else who had it.
	SaveTelegramLink(ctx context.Context, link Link) error
	// SaveChat does nothing to a link that has been ended meanwhile.
	SaveChat(ctx context.Context, link Link) error

	DeliveriesOf(ctx context.Context, webhook domain.WebhookName, limit int) ([]Delivery, error)
	DueDeliveries(ctx context.Context, webhook domain.WebhookName, now time.Time, limit int) ([]Delivery, error)
	NoteDelivery(ctx context.Context, delivery Delivery) error
	RetryDeliveries(ctx context.Context, webhook domain.WebhookName, now time.Time) error
}

// Tx is the transaction in which events become notices and deliveries.
type Tx interface {
	Run(ctx context.Context, id domain.RunID) (hosted.Run, error)
	Request(ctx context.Context, id domain.RequestID) (domain.Request, error)
	TelegramLink(ctx context.Context, filter Link) (Link, error)
	AddNotice(ctx context.Context, notice Notice) error
	// LatestWaiting is the newest notice like this one, since then, that still has a request waiting.
	LatestWaiting(ctx context.Context, like Notice, since time.Time) (Notice, error)
	Gather(ctx context.Context, notice NoticeID, request domain.RequestID, now time.Time) error
	// Outdate has a request's messages sent again. A notice with nothing left to decide counts as seen.
	Outdate(ctx context.Context, request domain.RequestID, now time.Time) error
	AddDelivery(ctx context.Context, delivery Delivery) error
}

// AudienceTx is a Tx that lets further people be told of a request later.
type AudienceTx interface {
	// Told lists those who have had a notice of a request.
	Told(ctx context.Context, request domain.RequestID) ([]domain.Email, error)
	// WidenAt has a request's audience worked out again at a time, in place of any time that was set before.
	WidenAt(ctx context.Context, request domain.RequestID, at time.Time) error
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

// OutboxTx is all that a Tx must be.
type OutboxTx interface {
	Tx
	AudienceTx
	AddressBook
	Scheduler
}

// Outbox is what a Store must also be: the deliveries, contacts and health of every channel.
type Outbox interface {
	AddressBook
	Scheduler

	// Post stores a notice and its one delivery.
	Post(ctx context.Context, notice Notice, to Contact) error
	DueAddresses(ctx context.Context, now time.Time) ([]Lane, error)
	DueIn(ctx context.Context, lane Lane, now time.Time, limit int) ([]Delivery, error)
	RetryIn(ctx context.Context, lane Lane, now time.Time) error

	Contact(ctx context.Context, channel domain.Channel, address string) (Contact, error)
	// SaveContact takes the address away from anyone else, and keeps only so many of the person's newest in its channel.
	SaveContact(ctx context.Context, contact Contact, most int) error
	RemoveContact(ctx context.Context, contact Contact) error
	SaveSlackCode(ctx context.Context, person domain.Email, hash string, until time.Time) error
	// SpendSlackCode says whose a code is, to one caller only.
	SpendSlackCode(ctx context.Context, hash string, now time.Time) (domain.Email, error)
	SavePreferences(ctx context.Context, preferences Preferences, now time.Time) error

	Health(ctx context.Context) ([]Health, error)
	NoteHealth(ctx context.Context, health Health) error
	ForgetHealth(ctx context.Context, channel domain.Channel) error
}

func (s *Service) outbox() Outbox { return s.Store.(Outbox) }

// EventKind is a domain.EventKind, as it is read back.
type EventKind string

// The kinds of event that this package schedules for itself.
const (
	reminderDue domain.EventKind = "reminder" // of a request
	digestDue   domain.EventKind = "digest"   // of a person
)

// Event is something that has been committed.
type Event struct {
	ID      int64
	Kind    EventKind
	Subject string
	Status  domain.Status // that a request came to have
}

// Messenger puts letters into Telegram.
type Messenger interface {
	// Show sends a letter's message, or replaces the one that it has.
	Show(ctx context.Context, letter Letter) (message int, err error)
}

// Poster makes one try at a delivery.
type Poster interface {
	Check(ctx context.Context, url string) error
	Post(ctx context.Context, webhook domain.Webhook, delivery Delivery) error
}

// Message is a message in Telegram, which is new unless it has an ID.
type Message struct {
	Chat    int64
	ID      int
	HTML    string
	Buttons [][]Button
}

// Button sends its data back when it is pressed.
type Button struct{ Label, Data string }

// Update is something that an account did in Telegram: it wrote a text, or pressed a button.
type Update struct {
	Account int64
	Name    string
	Private bool // in its own chat with the bot

	Text    string
	ReplyTo int

	Press, Data string
}
