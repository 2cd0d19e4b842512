// Package telegram is the workspace's Telegram bot: its messages, and the presses and texts that come back.
package telegram

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/notify"
)

// botToken is the name of the token, as domain.Chats has it.
const botToken = "token"

// Bot is a notify.Chat.
type Bot struct {
	URL     string
	HTTP    *http.Client
	Notices *notify.Service
	Insight *insight.Service
	Runs    *hosted.Engine
}

func (b Bot) api() api { return api{URL: b.URL, HTTP: b.HTTP, notices: b.Notices} }

// Guide says how the bot is made.
func (Bot) Guide() notify.Guide {
	return notify.Guide{
		Offers: "Messages with the whole call, Sign, Always and Refuse, and a chat with an agent.",
		Steps:  "Send /newbot to @BotFather in Telegram, and paste the token that it gives you.",
		Hints:  map[string]string{botToken: "It is stored encrypted, and never shown again."},
	}
}

// Test asks Telegram whose a token is.
func (b Bot) Test(ctx context.Context, tokens map[string]string) error {
	if _, err := b.api().Name(ctx, tokens[botToken]); err != nil {
		return domain.InField(botToken, domain.Errorf(domain.CodeInvalid, "%v", err))
	}
	return nil
}

// Invite has the code sent with the command that starts a bot.
func (b Bot) Invite(ctx context.Context, code string) (notify.Invitation, error) {
	name, err := b.api().Name(ctx, "")
	return notify.Invitation{
		Program: name,
		URL:     "https://t.me/" + name + "?start=" + code,
		Message: "/start " + code,
	}, err
}

// Listen polls until ctx ends.
func (b Bot) Listen(ctx context.Context) { b.api().Poll(ctx, b.handle) }

func (b Bot) handle(ctx context.Context, update update) {
	var err error
	switch {
	case update.Press != "":
		err = b.pressed(ctx, update)
	case update.Private: // in a group, others would read the answer
		err = b.written(ctx, update)
	}
	if err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "cannot answer in Telegram", "error", err)
	}
}

// Send sends a letter's message, or replaces the one that it has.
func (b Bot) Send(ctx context.Context, parcel notify.Parcel) (string, error) {
	letter := parcel.Letter
	message := message{Chat: parcel.Address, ID: parcel.Message}
	switch {
	case letter.Kind == notify.Answered:
		run, err := b.Runs.Run(ctx, domain.Actor{Person: letter.Person}, domain.RunID(letter.Subject))
		if err != nil {
			return "", err
		}
		message.HTML = answerText(run, b.Notices.PublicURL)
	case letter.Gathers || len(letter.Cards) == 0:
		message.HTML = headlineText(letter, b.Notices.PublicURL)
		if len(letter.Waiting()) > 0 {
			message.Buttons = [][]button{{buttonFor("Show the next", notify.ActionShowNext, letter.ID, "")}}
		}
	default:
		var whole bool
		message.HTML, whole = cardText(letter, b.Notices.PublicURL)
		message.Buttons = buttonsOf(letter.Cards[0], letter.ID, whole)
	}
	return b.api().Send(ctx, message)
}
