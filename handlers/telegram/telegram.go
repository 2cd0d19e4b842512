// Package telegram is the way in for people in Telegram: their presses and their messages, and what is shown to them there.
package telegram

import (
	"context"
	"log/slog"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// API is the Bot API.
type API interface {
	Send(ctx context.Context, message notify.Message) (id int, err error)
	Answer(ctx context.Context, press, text string, alert bool) error
	Poll(ctx context.Context, handle func(context.Context, notify.Update))
}

// Bot is the workspace's bot.
type Bot struct {
	API       API
	Notices   *notify.Service
	Gate      *gate.Gate
	Queue     *gate.Queue
	Insight   *insight.Service
	Runs      *hosted.Engine
	Workspace *workspace.Service
	PublicURL string
	Now       func() time.Time
}

// Listen polls with whichever token the workspace has, until ctx ends.
func (b *Bot) Listen(ctx context.Context, watcher domain.Watcher) {
	tokenOf := func(settings domain.Settings) secret.Sealed { return settings.TelegramToken }
	b.Workspace.WithSecret(ctx, watcher, tokenOf, func(ctx context.Context) { b.API.Poll(ctx, b.handle) })
}

func (b *Bot) handle(ctx context.Context, update notify.Update) {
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

// Show sends a letter's message, or replaces the one that it has.
func (b *Bot) Show(ctx context.Context, letter notify.Letter) (id int, err error) {
	message := notify.Message{Chat: letter.Chat, ID: letter.Message}
	switch {
	case letter.Kind == notify.Answered:
		run, err := b.Runs.Run(ctx, domain.Actor{Person: letter.Person}, domain.RunID(letter.Subject))
		if err != nil {
			return 0, err
		}
		message.HTML = views.TelegramAnswer(run, b.PublicURL)
	case letter.Gathers || len(letter.Cards) == 0:
		if message.HTML = views.TelegramHeadline(letter, b.PublicURL); len(letter.Waiting()) > 0 {
			message.Buttons = [][]notify.Button{{button("Show the next", showOne, letter.ID, "")}}
		}
	default:
		var whole bool
		message.HTML, whole = views.TelegramCard(letter, b.PublicURL)
		message.Buttons = buttonsOf(letter.Cards[0], letter.ID, whole)
	}
	return b.API.Send(ctx, message)
}
