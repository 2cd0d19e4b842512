package slack

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"

	"github.com/countersign/countersign/domain"
)

// Slack renews each connection every few hours, and sends a press over any one that is open.
// With two, there always is one.
const connections = 2

// Listen takes presses and messages until ctx ends.
func (a App) Listen(ctx context.Context) {
	var open sync.WaitGroup
	for range connections {
		open.Go(func() { a.stayConnected(ctx) })
	}
	open.Wait()
}

// stayConnected outlasts what the library gives up on, such as a token that is refused.
func (a App) stayConnected(ctx context.Context) {
	for {
		api, err := a.api()
		if err == nil {
			err = failure(a.serve(ctx, socketmode.New(api)))
		}
		if ctx.Err() == nil {
			a.Notices.NoteConnection(ctx, domain.ChannelSlack, err)
		}
		select {
		case <-time.After(time.Minute):
		case <-ctx.Done():
			return
		}
	}
}

func (a App) serve(ctx context.Context, socket *socketmode.Client) error {
	var handling sync.WaitGroup
	defer handling.Wait()
	ended := make(chan error, 1)
	go func() { ended <- socket.RunContext(ctx) }()
	for {
		select {
		case err := <-ended:
			return err
		case event := <-socket.Events:
			if trouble, failed := event.Data.(*slack.ConnectionErrorEvent); failed && ctx.Err() == nil {
				a.Notices.NoteConnection(ctx, domain.ChannelSlack, failure(trouble.ErrorObj))
			} else if event.Type == socketmode.EventTypeHello {
				a.Notices.NoteConnection(ctx, domain.ChannelSlack, nil)
			} else if event.Request != nil && event.Request.EnvelopeID != "" {
				handling.Go(func() {
					if err := a.handle(ctx, socket, event); err != nil && ctx.Err() == nil {
						slog.WarnContext(ctx, "cannot answer in Slack", "error", err)
					}
				})
			}
		}
	}
}

// handle acknowledges first: Slack waits three seconds for that, and a signed call can take minutes.
func (a App) handle(ctx context.Context, socket *socketmode.Client, event socketmode.Event) error {
	press, _ := event.Data.(slack.InteractionCallback)
	if press.Type == slack.InteractionTypeViewSubmission && reasonIn(press.View) == "" {
		return socket.AckCtx(
			ctx,
			event.Request.EnvelopeID,
			slack.NewErrorsViewSubmissionResponse(map[string]string{ownReason: "Pick a reason, or write one."}),
		)
	}
	if err := socket.AckCtx(ctx, event.Request.EnvelopeID, nil); err != nil {
		return err
	}
	outer, _ := event.Data.(slackevents.EventsAPIEvent)
	message, written := outer.InnerEvent.Data.(*slackevents.MessageEvent)
	if written && message.ChannelType == "im" && message.BotID == "" && message.SubType == "" {
		return a.written(ctx, &socket.Client, message.User, message.Text)
	}
	return a.pressed(ctx, &socket.Client, press)
}
