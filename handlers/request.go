package handlers

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/handlers/problem"
	"github.com/countersign/countersign/views"
)

func (v Visit) requestID() domain.RequestID { return domain.RequestID(v.Param("id")) }

func (v Visit) place() views.Place { return views.Place(v.QueryParam("place")) }

// Request shows one request.
func (p Pages) Request(v Visit) error {
	card, err := p.Queue.Card(v.ctx(), v.actor(), v.requestID(), 0)
	if err != nil {
		return err
	}
	return p.showRequest(v, http.StatusOK, v.placed(card))
}

// placed is a card as the page at this address has it.
func (v Visit) placed(card gate.Card) views.Card {
	shown := views.Card{Card: card, Alone: v.place() == views.OnItsOwnPage || v.inQueue() || !wantsFragment(v)}
	shown.Part, _ = strconv.Atoi(v.QueryParam("part")) // with none, it is the first
	if v.inQueue() {
		shown.Queue = v.inbox().Query()
	}
	return shown
}

func (p Pages) showRequest(v Visit, status int, card views.Card) error {
	background, err := p.Queue.Background(v.ctx(), v.actor(), card.Card)
	if err != nil {
		return err
	}
	card.Background = &background
	if v.inQueue() {
		return p.showInbox(v, status, &card)
	}
	return p.show(v, status, views.Request(card))
}

// Arguments downloads a request's, as they came.
func (p Pages) Arguments(v Visit) error {
	card, err := p.Queue.Card(v.ctx(), v.actor(), v.requestID(), 0)
	if err != nil {
		return err
	}
	if card.Hidden {
		return domain.Errorf(domain.CodeForbidden, "You may see only that this request exists.")
	}
	v.download("arguments-" + string(card.ID) + ".json")
	return v.JSONBlob(http.StatusOK, card.Args)
}

// Sign signs the request whose digest was on the page.
func (p Pages) Sign(v Visit) error {
	card, err := p.sign(v)
	return p.decided(v, card, err, "")
}

func (p Pages) sign(v Visit) (gate.Card, error) {
	switch digest, assertion := v.FormValue("digest"), v.FormValue(views.PasskeyField); {
	case assertion != "":
		return p.Gate.SignWithPasskey(v.ctx(), v.actor(), v.requestID(), digest, assertion)
	case v.FormValue("clear_taint") == views.On:
		return p.Gate.SignAndClearTaint(v.ctx(), v.actor(), v.requestID(), digest)
	default:
		return p.Gate.Sign(v.ctx(), v.actor(), v.requestID(), digest)
	}
}

// Receipt downloads a signed request's.
func (p Pages) Receipt(v Visit) error {
	card, err := p.Queue.Card(v.ctx(), v.actor(), v.requestID(), 0)
	if err != nil {
		return err
	}
	receipt, err := p.Log.Receipt(card)
	if err != nil {
		return err
	}
	v.download("receipt-" + string(card.ID) + ".json")
	return v.JSONPretty(http.StatusOK, receipt, "  ")
}

// Refuse turns it down.
func (p Pages) Refuse(v Visit) error {
	reason := v.FormValue("reason")
	card, err := p.Gate.Refuse(v.ctx(), v.actor(), v.requestID(), reason)
	return p.decided(v, card, err, reason)
}

// NoteFinding records what happened to a call whose outcome is unknown.
func (p Pages) NoteFinding(v Visit) error {
	text := v.FormValue("text")
	card, err := p.Gate.NoteFinding(v.ctx(), v.actor(), v.requestID(), text)
	return p.answered(v, card, err, text)
}

// Comment leaves one, and stays on the card.
func (p Pages) Comment(v Visit) error {
	card, err := p.Gate.Comment(v.ctx(), v.actor(), v.requestID(), v.FormValue("comment"))
	shown := v.placed(card)
	if shown.Commented = true; err != nil {
		shown.Comment = v.FormValue("comment")
	}
	return p.showAnswered(v, shown, err)
}

// decided also leaves the comment that was in its box. If the decision is turned down, the comment stays there.
func (p Pages) decided(v Visit, card gate.Card, turnedDown error, typed string) error {
	comment := v.FormValue("comment")
	if turnedDown != nil || strings.TrimSpace(comment) == "" {
		return p.answered(v, card, turnedDown, typed)
	}
	// A signed call may have run for longer than its signer stayed.
	card, err := p.Gate.Comment(context.WithoutCancel(v.ctx()), v.actor(), v.requestID(), comment)
	if err != nil {
		why := problem.Shown(v.ctx(), err)
		err = domain.Errorf(why.Code, "Your answer stands, but your comment was not left. %s", why.Message)
	}
	return p.answered(v, card, err, "")
}

// answered shows the card as it stands after an answer, with the reason if that was turned down.
func (p Pages) answered(v Visit, card gate.Card, turnedDown error, typed string) error {
	shown := v.placed(card)
	if turnedDown != nil {
		shown.Typed = typed
	}
	return p.showAnswered(v, shown, turnedDown)
}

// showAnswered says what became of the answer, even if the card cannot be drawn.
func (p Pages) showAnswered(v Visit, shown views.Card, turnedDown error) error {
	err := p.drawAnswered(v, shown, turnedDown)
	if !domain.HasCode(err, domain.CodeCannotRecord) {
		return err
	}
	slog.ErrorContext(v.ctx(), "cannot draw a card that has been answered", "error", err)
	return cmp.Or[error](turnedDown, gate.ErrAnswerUnshown)
}

func (p Pages) drawAnswered(v Visit, shown views.Card, turnedDown error) (err error) {
	status := http.StatusOK
	if turnedDown != nil {
		failed := problem.Of(v, turnedDown)
		status, shown.Failure = failed.Status, failed.Detail
		if shown.Card, err = p.Queue.Card(v.ctx(), v.actor(), v.requestID(), 0); err != nil {
			return err
		}
	}
	switch {
	case wantsFragment(v):
		return p.show(v, status, views.Answered(shown))
	case turnedDown != nil:
		return p.showRequest(v, status, shown)
	default:
		return v.goTo(shown.Afterwards())
	}
}
