package notify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// maxDevices is how many of a person's devices take push notices. A further one takes the place of the oldest.
const maxDevices = 10

// Contact is one place where a person can be reached: an account in a chat, a device, or their mailbox.
type Contact struct {
	Channel domain.Channel
	Address string
	Person  domain.Email
	Label   string
	Sealed  secret.Sealed // what else it takes to send there
	Since   time.Time
}

// Actor is the contact's person, acting from there.
func (c Contact) Actor() domain.Actor {
	return domain.Actor{Person: c.Person, Via: c.Channel, Address: "account " + c.Address}
}

func mailbox(person domain.Email) Contact {
	return Contact{Channel: domain.ViaMail, Address: string(person), Person: person, Label: string(person)}
}

// reach lists where a notice's person or group can be reached now, whether or not they have muted it.
func reach(ctx context.Context, book AddressBook, w *domain.Workspace, notice Notice) (contacts []Contact, preferences Preferences, err error) {
	if name, isGroup := notice.Group(); isGroup {
		contacts = []Contact{{Channel: domain.ViaSlack, Address: w.Groups[name].SlackChannel, Person: notice.Person}}
	} else if w.People[notice.Person].Active {
		if contacts, err = book.Contacts(ctx, notice.Person); len(contacts) > 0 || w.Settings.Offers(domain.ViaMail) {
			var failed error
			preferences, failed = book.Preferences(ctx, notice.Person)
			contacts, err = append(contacts, mailbox(notice.Person)), cmp.Or(err, failed)
		}
	}
	return slices.DeleteFunc(contacts, func(c Contact) bool { return c.Address == "" || !w.Settings.Offers(c.Channel) }), preferences, err
}

// ContactsOf lists the actor's own, with those in channels that are not set up now.
func (s *Service) ContactsOf(ctx context.Context, actor domain.Actor) ([]Contact, error) {
	contacts, err := s.outbox().Contacts(ctx, actor.Person)
	return append(contacts, mailbox(actor.Person)), err
}

// AddDevice has push notices sent to one of the actor's browsers.
func (s *Service) AddDevice(ctx context.Context, actor domain.Actor, device Contact) error {
	device.Channel, device.Person, device.Since = domain.ViaPush, actor.Person, s.Now()
	return s.outbox().SaveContact(ctx, device, maxDevices)
}

// RemoveContact ends one of the actor's devices, or their link to Slack.
func (s *Service) RemoveContact(ctx context.Context, actor domain.Actor, channel domain.Channel, address string) error {
	contact, err := s.outbox().Contact(ctx, channel, address)
	if err != nil || contact.Person != actor.Person {
		return err
	}
	if channel == domain.ViaSlack {
		err = s.logLink(ctx, actor, "slack_unlinked", contact.Label)
	}
	if err != nil {
		return err
	}
	return s.outbox().RemoveContact(ctx, contact)
}

// NewSlackCode gives the code that links whichever account sends it to the app.
func (s *Service) NewSlackCode(ctx context.Context, actor domain.Actor) (string, error) {
	code := secret.NewToken()
	return code, s.outbox().SaveSlackCode(ctx, actor.Person, secret.Hash(code), s.Now().Add(codeLifetime))
}

// UseSlackCode links the account that has sent a code, in place of any that its person had.
func (s *Service) UseSlackCode(ctx context.Context, code, account, name string) (Contact, error) {
	person, err := s.outbox().SpendSlackCode(ctx, secret.Hash(code), s.Now())
	if err != nil || person == "" {
		return Contact{}, cmp.Or[error](err, errNoCode)
	}
	contact := Contact{Channel: domain.ViaSlack, Address: account, Person: person, Label: domain.Storable(name), Since: s.Now()}
	if err := s.logLink(ctx, contact.Actor(), "slack_linked", contact.Label); err != nil {
		return Contact{}, err
	}
	return contact, s.outbox().SaveContact(ctx, contact, 1)
}

// WhoseInSlack finds the contact of an account that has pressed something.
func (s *Service) WhoseInSlack(ctx context.Context, account string) (Contact, error) {
	contact, err := s.outbox().Contact(ctx, domain.ViaSlack, account)
	if err == nil && contact.Person == "" {
		err = domain.Errorf(domain.CodeUnauthorized, "This Slack account is not linked. Link it under Notifications in Countersign.")
	}
	contact.Channel, contact.Address = domain.ViaSlack, account
	return contact, err
}

// SendTest sends the actor a message on one channel now, and says why not if none arrived.
func (s *Service) SendTest(ctx context.Context, actor domain.Actor, channel domain.Channel) error {
	notice := s.newNotice(actor.Person, Test)
	contacts, _, err := reach(ctx, s.outbox(), s.Workspace.Cached().Workspace, notice)
	if contacts = slices.DeleteFunc(contacts, func(c Contact) bool { return c.Channel != channel }); err != nil || len(contacts) == 0 {
		return cmp.Or[error](err, domain.Errorf(domain.CodeInvalid, "Countersign has no way to reach you there yet."))
	}
	for _, to := range contacts {
		_, failed := s.send(ctx, Parcel{Delivery: notice.DeliveryTo(to), To: to, Letter: Letter{Notice: notice}})
		if err := s.noteTry(ctx, to, failed); err != nil {
			return err
		}
		if failed != nil && err == nil { // the other contacts still get theirs
			err = domain.Errorf(domain.CodeUpstreamFailed, "The test did not reach %s: %s.", to.Label, failureOf(failed).Why)
		}
	}
	return err
}

// MailLink queues an invitation or a reset. The link may be empty, where its person gets in some other way.
func (s *Service) MailLink(ctx context.Context, kind Kind, person domain.Email, link string) error {
	notice := s.newNotice(person, kind)
	notice.Subject = string(s.Secrets.SealOne(link))
	return s.outbox().Post(ctx, notice, mailbox(person))
}

// newNotice is one that the app does not show.
func (s *Service) newNotice(person domain.Email, kind Kind) Notice {
	return Notice{ID: NoticeID(secret.NewToken()), Person: person, Kind: kind, At: s.Now(), Seen: true}
}
