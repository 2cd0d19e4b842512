package notify

import (
	"context"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

const codeLifetime = 10 * time.Minute

// LinkCode links whichever account sends it to a chat's program.
type LinkCode struct {
	Channel domain.Channel
	Person  domain.Email
	Hash    string
	Until   time.Time
}

// Conversation is what a linked account and the chat's program are in the middle of.
type Conversation struct {
	Agent domain.AgentName // that they talk to
	Run   domain.RunID

	// The message that last asked for a reason to refuse, and for which notice.
	Prompt       string
	PromptNotice NoticeID
	Reminded     bool // that a reason must come as a reply
}

// Invite makes the actor a code for a chat, in place of any that they had, and says how to send it.
func (s *Service) Invite(ctx context.Context, actor domain.Actor, channel domain.Channel) (Invitation, error) {
	chat, isChat := s.Chats[channel]
	if !isChat {
		return Invitation{}, domain.Errorf(domain.CodeInvalid, "There is no such chat to link.")
	}
	code := secret.NewToken()
	invitation, err := chat.Invite(ctx, code)
	if err != nil {
		return Invitation{}, domain.Errorf(domain.CodeUpstreamFailed, "%v", err)
	}
	invitation.Channel = channel
	return invitation, s.Store.SaveLinkCode(
		ctx,
		LinkCode{Channel: channel, Person: actor.Person, Hash: secret.Hash(code), Until: s.Now().Add(codeLifetime)},
	)
}

// DropLinkCodes makes the codes that the actor has not used yet useless.
func (s *Service) DropLinkCodes(ctx context.Context, actor domain.Actor) error {
	return s.Store.DropLinkCodes(ctx, actor.Person)
}

// Link gives the account that has sent a code to the code's person, in place of any that they had in that chat.
func (s *Service) Link(ctx context.Context, account Contact, code string) (Contact, error) {
	person, err := s.Store.SpendLinkCode(ctx, account.Channel, secret.Hash(code), s.Now())
	if err != nil {
		return Contact{}, err
	}
	if person == "" {
		return Contact{}, domain.Errorf(
			domain.CodeNotFound,
			"That code has been used, or is more than ten minutes old. "+
				"Get a new one under Notifications in Countersign.",
		)
	}
	if err := s.logTakenOver(ctx, account, person); err != nil {
		return Contact{}, err
	}
	account.Person = person
	account.Label = domain.Storable(account.Label)
	account.Since = s.Now()
	if err := s.logLink(ctx, account.Actor(), account, "_linked"); err != nil {
		return Contact{}, err
	}
	return account, s.Store.SaveContact(ctx, account, 1)
}

// logTakenOver records that an account is no longer its earlier person's, if it had another.
func (s *Service) logTakenOver(ctx context.Context, account Contact, by domain.Email) error {
	earlier, err := s.Store.Contact(ctx, account.Channel, account.Address)
	if err != nil || earlier.Person == "" || earlier.Person == by {
		return err
	}
	return s.logLink(ctx, earlier.Actor(), earlier, "_unlinked")
}

func (s *Service) logLink(ctx context.Context, actor domain.Actor, account Contact, what string) error {
	return s.Store.Append(
		ctx,
		domain.Entry{
			At:      s.Now(),
			Kind:    domain.EntrySignIn,
			Event:   string(account.Channel) + what,
			Actor:   actor,
			Message: account.Label,
		},
	)
}

// Linked finds whose an account is. With an error, the contact still names the account.
func (s *Service) Linked(ctx context.Context, chat domain.Channel, account string) (Contact, error) {
	contact, err := s.Store.Contact(ctx, chat, account)
	if err == nil && contact.Person == "" {
		err = domain.Errorf(
			domain.CodeUnauthorized,
			"This %s account is not linked. Link it under Notifications in Countersign.",
			chat.Name(),
		)
	}
	contact.Channel = chat
	contact.Address = account
	return contact, err
}

// KeepConversation stores what a contact's conversation has come to.
func (s *Service) KeepConversation(ctx context.Context, contact Contact) error {
	return s.Store.SaveConversation(ctx, contact)
}
