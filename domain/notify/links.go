package notify

import (
	"context"
	"fmt"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

const codeLifetime = 10 * time.Minute

// Link ties a person to their account in Telegram, and keeps the state of its chat with the bot.
type Link struct {
	Person    domain.Email
	CodeHash  string
	CodeUntil time.Time
	Account   int64 // which is also the ID of that chat; zero until a code has been used
	Name      string

	Agent domain.AgentName // that they talk to
	Run   domain.RunID
	// The message that last asked for a reason to refuse, and for which notice.
	Prompt       int
	PromptNotice NoticeID
	Reminded     bool // that a reason must come as a reply
}

// Actor is the person, acting from Telegram.
func (l Link) Actor() domain.Actor {
	return domain.Actor{Person: l.Person, Via: domain.ViaTelegram, Address: fmt.Sprintf("account %d", l.Account)}
}

// LinkOf gives the actor's own link.
func (s *Service) LinkOf(ctx context.Context, actor domain.Actor) (Link, error) {
	return s.Store.TelegramLink(ctx, Link{Person: actor.Person})
}

// NewCode gives the code that links whichever account sends it to the bot.
func (s *Service) NewCode(ctx context.Context, actor domain.Actor) (string, error) {
	link, err := s.LinkOf(ctx, actor)
	if err != nil {
		return "", err
	}
	code := secret.NewToken()
	link.Person, link.CodeHash, link.CodeUntil = actor.Person, secret.Hash(code), s.Now().Add(codeLifetime)
	return code, s.Store.SaveTelegramLink(ctx, link)
}

// DropCode makes a code that the actor has not used yet useless.
func (s *Service) DropCode(ctx context.Context, actor domain.Actor) error {
	link, err := s.LinkOf(ctx, actor)
	if err != nil || link.CodeHash == "" {
		return err
	}
	link.CodeHash, link.CodeUntil = "", time.Time{}
	return s.Store.SaveTelegramLink(ctx, link)
}

// UseCode links the account that has sent a code.
func (s *Service) UseCode(ctx context.Context, code string, from Update) (Link, error) {
	person, err := s.Store.SpendCode(ctx, secret.Hash(code), s.Now())
	if err != nil {
		return Link{}, err
	}
	if person == "" {
		return Link{}, domain.Errorf(domain.CodeNotFound, "That code has been used, or is more than ten minutes old. Get a new one under Notifications in Countersign.")
	}
	link := Link{Person: person, Account: from.Account, Name: domain.Storable(from.Name)}
	return link, s.relink(ctx, link.Actor(), link, "telegram_linked")
}

// Unlink ends the actor's link.
func (s *Service) Unlink(ctx context.Context, actor domain.Actor) error {
	return s.relink(ctx, actor, Link{Person: actor.Person}, "telegram_unlinked")
}

func (s *Service) relink(ctx context.Context, actor domain.Actor, link Link, event string) error {
	if err := s.Store.Append(ctx, domain.Entry{At: s.Now(), Kind: domain.EntrySignIn, Event: event, Actor: actor, Message: link.Name}); err != nil {
		return err
	}
	return s.Store.SaveTelegramLink(ctx, link)
}

// Whose finds the link of an account that has written or pressed something.
func (s *Service) Whose(ctx context.Context, account int64) (Link, error) {
	link, err := s.Store.TelegramLink(ctx, Link{Account: account})
	if err == nil && link.Person == "" {
		err = domain.Errorf(domain.CodeUnauthorized, "This Telegram account is not linked. Link it under Notifications in Countersign.")
	}
	link.Account = account
	return link, err
}

// KeepChat stores what a chat has come to: its agent, its run and its prompt.
func (s *Service) KeepChat(ctx context.Context, link Link) error { return s.Store.SaveChat(ctx, link) }

// Pressed finds the notice that a button names. Its data can be anything, so what may be done is for the gate to say.
func (s *Service) Pressed(ctx context.Context, id NoticeID) (Notice, error) {
	notice, err := s.Store.Notice(ctx, id)
	if err == nil && len(notice.Requests) == 0 {
		err = domain.ErrNoRequest
	}
	return notice, err
}

// NoteTurnedDown logs a press that decided nothing.
func (s *Service) NoteTurnedDown(ctx context.Context, actor domain.Actor, notice Notice, action, why string) error {
	entry := domain.Entry{At: s.Now(), Kind: domain.EntryTurnedDown, Event: domain.Storable(action), Actor: actor, Message: why}
	if len(notice.Requests) > 0 {
		entry.Call = notice.Requests[0]
	}
	return s.Store.Append(ctx, entry)
}

// ShowOne gives the first waiting request of a burst a message of its own.
func (s *Service) ShowOne(ctx context.Context, link Link, burst Notice) error {
	burst.Person = link.Person
	letter, err := s.letter(ctx, burst)
	if err != nil {
		return err
	}
	waiting := letter.Waiting()
	if len(waiting) == 0 {
		return domain.Errorf(domain.CodeAlreadyDecided, "None of these is waiting any more.")
	}
	return s.Store.AddNotice(ctx, Notice{
		ID: NoticeID(secret.NewToken()), Person: link.Person, Kind: Recalled, Requests: []domain.RequestID{waiting[0].ID},
		At: s.Now(), Seen: true, Chat: link.Account, Attempts: Attempts{DueAt: s.Now()},
	})
}
