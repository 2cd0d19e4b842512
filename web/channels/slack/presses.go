package slack

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/slack-go/slack"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/handlers/problem"
	"github.com/countersign/countersign/views"
)

// pressed goes by who pressed, never by where: a press can carry any data.
func (a App) pressed(ctx context.Context, api *slack.Client, press slack.InteractionCallback) error {
	var action, value string
	switch actions := press.ActionCallback.BlockActions; {
	case press.Type == slack.InteractionTypeViewSubmission:
		action, value = "reason", press.View.PrivateMetadata
	case len(actions) > 0:
		action, value = actions[0].ActionID, actions[0].Value
	default:
		return nil
	}
	id, mark, _ := strings.Cut(value, ":")
	contact, unlinked := a.Notices.WhoseInSlack(ctx, press.User.ID)
	notice, unknown := a.Notices.Pressed(ctx, notify.NoticeID(id))
	err := cmp.Or(unlinked, unknown)
	if err == nil {
		err = a.act(ctx, api, press, action, contact, notice, mark)
	}
	if err == nil { // its message changes, which is answer enough
		return nil
	}
	why := problem.Shown(ctx, err).Message
	if err = nil; unknown == nil { // or a stranger could fill the log
		err = a.Notices.NoteTurnedDown(ctx, contact.Actor(), notice, action, why)
	}
	return cmp.Or(say(ctx, api, press.User.ID, why), err)
}

func (a App) act(ctx context.Context, api *slack.Client, press slack.InteractionCallback, action string, by notify.Contact, notice notify.Notice, mark string) error {
	gate := a.Notices.Gate
	switch {
	case action == showNext:
		return a.Notices.ShowNext(ctx, by, notice)
	case notice.Gathers:
	case press.Type == slack.InteractionTypeViewSubmission:
		_, err := gate.Refuse(ctx, by.Actor(), notice.Requests[0], reasonIn(press.View))
		return err
	case action == askReason:
		card, err := a.Notices.Refusable(ctx, by.Actor(), notice)
		if err != nil {
			return err
		}
		if _, err := api.OpenViewContext(ctx, press.TriggerID, reasonDialog(views.Wish(card), notice.ID)); err != nil {
			return domain.Errorf(domain.CodeUpstreamFailed, "The dialog did not open: %v. Press again, or refuse on the card.", failure(err))
		}
		return nil
	case action == sign:
		card, err := a.Notices.Shown(ctx, by.Actor(), notice, mark)
		if err == nil {
			_, err = gate.Sign(ctx, by.Actor(), card.ID, card.Digest)
		}
		return err
	}
	return domain.Errorf(domain.CodeInvalid, "This button does nothing.")
}

// linkCode finds a code however it was pasted: Slack keeps the look of copied text as `…` or *…*.
var linkCode = regexp.MustCompile(`(?:^|[^a-z0-9])([a-z2-7]{26})(?:$|[^a-z0-9])`)

// written answers a direct message, which is only ever for linking an account.
func (a App) written(ctx context.Context, api *slack.Client, account, text string) error {
	code := linkCode.FindStringSubmatch(strings.ToLower(text))
	if code == nil {
		return say(ctx, api, account, "Nothing was done. To decide, press a button under a request. To link this account, send the code from "+a.Notices.PublicURL+"/notifications")
	}
	name := account
	if user, err := api.GetUserInfoContext(ctx, account); err == nil {
		name = "@" + user.Name
	}
	contact, err := a.Notices.UseSlackCode(ctx, code[1], account, name)
	if err != nil {
		return say(ctx, api, account, problem.Shown(ctx, err).Message)
	}
	return say(ctx, api, account, "This account is now linked to "+string(contact.Person)+". Requests that you may decide arrive here.")
}

// say writes to an account's own conversation with the app.
func say(ctx context.Context, api *slack.Client, account, words string) error {
	_, _, err := api.PostMessageContext(ctx, account, saying(words)...)
	return failure(err)
}
