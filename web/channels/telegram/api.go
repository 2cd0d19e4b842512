package telegram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/web/outbound"
)

const (
	pollFor = 50 * time.Second
	timeout = 15 * time.Second
)

// api speaks the Bot API, with whichever token the workspace has now.
type api struct {
	URL     string
	HTTP    *http.Client
	notices *notify.Service
}

// message is new unless it has an ID.
type message struct {
	Chat    string
	ID      string
	HTML    string
	Buttons [][]button
}

// button sends its data back when it is pressed.
type button struct{ Label, Data string }

// update is something that an account did: it wrote a text, or pressed a button.
type update struct {
	Account string // which is also the ID of its own chat with the bot
	Name    string
	Private bool // in that chat
	Text    string
	ReplyTo string
	Press   string
	Data    string
}

// Do keeps the URL, which holds the token, out of every error.
func (c api) Do(request *http.Request) (*http.Response, error) {
	limit := timeout
	if strings.HasSuffix(request.URL.Path, "/getUpdates") {
		limit += pollFor
	}
	client := *c.HTTP
	client.Timeout = limit
	response, err := client.Do(request)
	if err != nil {
		return nil, cmp.Or(
			request.Context().Err(),
			error(notify.Failure{Why: "Telegram cannot be reached: " + outbound.Why(err)}),
		)
	}
	return response, nil
}

func (c api) open(token string, options ...bot.Option) (*bot.Bot, error) {
	if token == "" {
		tokens, err := c.notices.TokensOf(domain.ChannelTelegram)
		if err != nil {
			return nil, err
		}
		token = tokens[botToken]
	}
	return bot.New(
		token,
		append(
			[]bot.Option{
				bot.WithServerURL(strings.TrimRight(c.URL, "/")),
				bot.WithHTTPClient(pollFor, c),
				bot.WithSkipGetMe(),
			},
			options...)...)
}

// failure words an error without quoting the answer: a proxy's error page may hold the URL.
func failure(err error) error {
	if known, isKnown := errors.AsType[notify.Failure](err); isKnown {
		return known
	}
	switch slow, tooMany := errors.AsType[*bot.TooManyRequestsError](err); {
	case err == nil:
		return nil
	case tooMany:
		return notify.Failure{
			Why:        "Telegram asks to slow down",
			RetryAfter: time.Duration(slow.RetryAfter) * time.Second,
		}
	case errors.Is(err, bot.ErrorUnauthorized), errors.Is(err, bot.ErrorNotFound):
		return notify.Failure{Why: "Telegram does not know this token"}
	case errors.Is(err, bot.ErrorConflict):
		return notify.Failure{Why: "another program polls for this bot, or it has a webhook"}
	case errors.Is(err, bot.ErrorForbidden):
		return notify.Failure{Why: "the account has blocked the bot", Final: true}
	case errors.Is(err, bot.ErrorBadRequest):
		return notify.Failure{Why: "Telegram turned the message down", Final: true}
	default:
		return notify.Failure{Why: "Telegram answered with an error"}
	}
}

// Name asks for the user name of the bot with this token, or with none of the workspace's.
func (c api) Name(ctx context.Context, token string) (string, error) {
	b, err := c.open(token)
	if err != nil {
		return "", err
	}
	me, err := b.GetMe(ctx)
	if err != nil {
		return "", failure(err)
	}
	return me.Username, nil
}

// Send sends a message, or replaces the one with its ID.
func (c api) Send(ctx context.Context, m message) (id string, err error) {
	b, err := c.open("")
	if err != nil {
		return "", err
	}
	keyboard := &models.InlineKeyboardMarkup{InlineKeyboard: make([][]models.InlineKeyboardButton, len(m.Buttons))}
	for i, row := range m.Buttons {
		for _, button := range row {
			keyboard.InlineKeyboard[i] = append(
				keyboard.InlineKeyboard[i],
				models.InlineKeyboardButton{Text: button.Label, CallbackData: button.Data},
			)
		}
	}
	// A preview would have Telegram fetch whatever URL an agent wrote.
	noPreview := &models.LinkPreviewOptions{IsDisabled: new(true)}
	if id, err := strconv.Atoi(m.ID); err == nil {
		_, err := b.EditMessageText(ctx, &bot.EditMessageTextParams{
			ChatID:             m.Chat,
			MessageID:          id,
			Text:               m.HTML,
			ParseMode:          models.ParseModeHTML,
			ReplyMarkup:        keyboard,
			LinkPreviewOptions: noPreview,
		})
		if err != nil && !strings.Contains(err.Error(), "message is not modified") { // Telegram has no code for that
			return "", failure(err)
		}
		return m.ID, nil
	}
	sent, err := b.SendMessage(
		ctx,
		&bot.SendMessageParams{
			ChatID:             m.Chat,
			Text:               m.HTML,
			ParseMode:          models.ParseModeHTML,
			ReplyMarkup:        keyboard,
			LinkPreviewOptions: noPreview,
		},
	)
	if err != nil {
		return "", failure(err)
	}
	return strconv.Itoa(sent.ID), nil
}

// Answer ends the spinner on a button that was pressed. An alert stays until it has been read.
func (c api) Answer(ctx context.Context, press, text string, alert bool) error {
	b, err := c.open("")
	if err == nil {
		_, err = b.AnswerCallbackQuery(
			ctx,
			&bot.AnswerCallbackQueryParams{CallbackQueryID: press, Text: domain.Cut(text, 190, "…"), ShowAlert: alert},
		)
	}
	return failure(err)
}

// Poll hands each update to handle, in a goroutine of its own, until ctx ends. Telegram allows a bot one poller.
func (c api) Poll(ctx context.Context, handle func(context.Context, update)) {
	var lastTrouble atomic.Value
	report := func(err error) {
		err = failure(err)
		if ctx.Err() == nil && lastTrouble.Swap(fmt.Sprint(err)) != fmt.Sprint(err) {
			c.notices.NoteConnection(ctx, domain.ChannelTelegram, err)
		}
	}
	report(nil) // a poll that works says nothing for most of a minute, and one that fails says so at once
	b, err := c.open(
		"",
		bot.WithAllowedUpdates(bot.AllowedUpdates{"message", "callback_query"}),
		bot.WithErrorsHandler(report),
		bot.WithHTTPClient(pollFor, poller{c, report}),
		bot.WithDefaultHandler(func(ctx context.Context, _ *bot.Bot, sent *models.Update) {
			if read := readUpdate(sent); read.Account != "" {
				handle(ctx, read)
			}
		}),
	)
	if err != nil {
		report(err)
		return
	}
	b.Start(ctx)
}

// poller reports the polls that work, as the library does those that fail.
type poller struct {
	api
	report func(error)
}

func (p poller) Do(request *http.Request) (*http.Response, error) {
	response, err := p.api.Do(request)
	if err == nil && response.StatusCode == http.StatusOK {
		p.report(nil)
	}
	return response, err
}

func readUpdate(sent *models.Update) (read update) {
	var from models.User
	if press := sent.CallbackQuery; press != nil {
		from = press.From
		read.Press = press.ID
		read.Data = press.Data
	} else if m := sent.Message; m != nil && m.From != nil {
		from = *m.From
		read.Text = m.Text
		read.Private = m.Chat.Type == models.ChatTypePrivate
		if m.ReplyToMessage != nil {
			read.ReplyTo = strconv.Itoa(m.ReplyToMessage.ID)
		}
	}
	if from.ID != 0 {
		read.Account = strconv.FormatInt(from.ID, 10)
	}
	read.Name = from.FirstName
	if from.Username != "" {
		read.Name = "@" + from.Username
	}
	return read
}
