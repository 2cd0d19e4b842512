package notify

import (
	"context"
	"fmt"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

// What holds for the buttons of every chat. A press can carry any data, so what may be done is for the gate to say, by who pressed.

// Mark is the start of a card's digest, as much as a chat's button has room for. Only the buttons under a whole call carry it.
func Mark(card gate.Card) string { return fmt.Sprintf("%.24s", card.Digest) }

// OffersSign reports whether a message has a Sign button.
func OffersSign(card gate.Card, showsWholeCall bool) bool {
	// A pause ends without the message being sent again, so its button stays, and says why when it is pressed.
	return showsWholeCall && card.RefuseOff == nil && (card.SignOff == nil || card.SignOff.Code == domain.CodePaused)
}

// Pressed finds the notice that a button names.
func (s *Service) Pressed(ctx context.Context, id NoticeID) (Notice, error) {
	notice, err := s.Store.Notice(ctx, id)
	if err == nil && len(notice.Requests) == 0 {
		err = domain.ErrNoRequest
	}
	return notice, err
}

func (s *Service) cardOf(ctx context.Context, actor domain.Actor, notice Notice) (gate.Card, error) {
	card, err := s.Queue.Card(ctx, actor, notice.Requests[0], 0)
	if domain.HasCode(err, domain.CodeNotFound) && notice.Person == actor.Person { // they were sent it, so it is no secret that it exists
		err = domain.Errorf(domain.CodeForbidden, "You may no longer read or answer this request.")
	}
	return card, err
}

// Shown gives the card that a button was under, if that message showed the whole call.
func (s *Service) Shown(ctx context.Context, actor domain.Actor, notice Notice, mark string) (gate.Card, error) {
	card, err := s.cardOf(ctx, actor, notice)
	switch {
	case err != nil:
		return card, err
	case card.Hidden:
		return card, card.SignOff
	case mark != Mark(card):
		return card, domain.Errorf(domain.CodeDigestMismatch, "This message does not show the whole call. Open its link to sign.")
	}
	return card, nil
}

// Refusable gives the card that a button was under, if the actor may refuse it.
func (s *Service) Refusable(ctx context.Context, actor domain.Actor, notice Notice) (gate.Card, error) {
	card, err := s.cardOf(ctx, actor, notice)
	if err == nil && card.RefuseOff != nil {
		err = card.RefuseOff
	}
	return card, err
}

// NoteTurnedDown logs a press that decided nothing.
func (s *Service) NoteTurnedDown(ctx context.Context, actor domain.Actor, notice Notice, action, why string) error {
	entry := domain.Entry{At: s.Now(), Kind: domain.EntryTurnedDown, Event: domain.Storable(action), Actor: actor, Message: why}
	if len(notice.Requests) > 0 {
		entry.Call = notice.Requests[0]
	}
	return s.Store.Append(ctx, entry)
}

// ShowNext gives the first waiting request of a burst a message of its own.
func (s *Service) ShowNext(ctx context.Context, to Contact, burst Notice) error {
	burst.Person = to.Person
	letter, err := s.letter(ctx, burst)
	if err != nil {
		return err
	}
	waiting := letter.Waiting()
	if len(waiting) == 0 {
		return domain.Errorf(domain.CodeAlreadyDecided, "None of these is waiting any more.")
	}
	notice := s.newNotice(to.Person, Recalled)
	notice.Requests = []domain.RequestID{waiting[0].ID}
	return s.outbox().Post(ctx, notice, to)
}
