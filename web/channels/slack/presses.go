package slack

import (
	"context"
	"regexp"
	"strings"

	"github.com/slack-go/slack"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/handlers/problem"
	"github.com/countersign/countersign/views/messages"
)

// pressed says something only if the press is turned down. Otherwise its message changes, which is answer enough.
func (a App) pressed(ctx context.Context, api *slack.Client, callback slack.InteractionCallback) error {
	press, isPress := pressIn(callback)
	if !isPress {
		return nil
	}
	press.AskReason = func(ctx context.Context, _ notify.Contact, card gate.Card) error {
		_, err := api.OpenViewContext(ctx, callback.TriggerID, reasonDialog(messages.Summary(card), press.Notice))
		if err != nil {
			return domain.Errorf(
				domain.CodeUpstreamFailed,
				"The dialog did not open: %v. Press again, or refuse on the card.",
				failure(err),
			)
		}
		return nil
	}
	if err := a.Notices.Press(ctx, press); err != nil {
		return say(ctx, api, press.Account, problem.Shown(ctx, err).Message)
	}
	return nil
}

// pressIn reads a button's press, or the dialog that asks for a reason.
func pressIn(callback slack.InteractionCallback) (press notify.Press, isPress bool) {
	press = notify.Press{Channel: domain.ChannelSlack, Account: callback.User.ID}
	switch actions := callback.ActionCallback.BlockActions; {
	case callback.Type == slack.InteractionTypeViewSubmission:
		press.Action = notify.ActionRefuse
		press.Notice = notify.NoticeID(callback.View.PrivateMetadata)
		press.Reason = reasonIn(callback.View)
	case len(actions) > 0:
		notice, digest, _ := strings.Cut(actions[0].Value, ":")
		press.Action = notify.Action(actions[0].ActionID)
		press.Notice = notify.NoticeID(notice)
		press.Digest = digest
	default:
		return notify.Press{}, false
	}
	return press, true
}

// linkCode finds a code however it was pasted: Slack keeps the look of copied text as `…` or *…*.
var linkCode = regexp.MustCompile(`(?:^|[^a-z0-9])([a-z2-7]{26})(?:$|[^a-z0-9])`)

// written answers a direct message, which is only ever for linking an account.
func (a App) written(ctx context.Context, api *slack.Client, account, text string) error {
	code := linkCode.FindStringSubmatch(strings.ToLower(text))
	if code == nil {
		return say(
			ctx,
			api,
			account,
			"Nothing was done. To decide, press a button under a request. To link this account, send the code from "+a.Notices.PublicURL+"/notifications",
		)
	}
	name := account
	if user, err := api.GetUserInfoContext(ctx, account); err == nil {
		name = "@" + user.Name
	}
	contact, err := a.Notices.Link(
		ctx, notify.Contact{Channel: domain.ChannelSlack, Address: account, Label: name}, code[1],
	)
	if err != nil {
		return say(ctx, api, account, problem.Shown(ctx, err).Message)
	}
	return say(
		ctx,
		api,
		account,
		"This account is now linked to "+string(contact.Person)+". Requests that you may decide arrive here.",
	)
}

// say writes to an account's own conversation with the app.
func say(ctx context.Context, api *slack.Client, account, words string) error {
	_, _, err := api.PostMessageContext(ctx, account, saying(words)...)
	return failure(err)
}
