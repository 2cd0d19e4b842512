package telegram

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/handlers/problem"
)

const help = "Requests that you may decide arrive here. Anything else that you write goes to an agent.\n\n" +
	"/agent NAME picks the agent\n/new starts a new conversation\n/stop stops the one that is going\n/unlink ends the link"

// written answers a message in someone's own chat with the bot.
func (b Bot) written(ctx context.Context, update update) error {
	reply, err := b.read(ctx, update)
	if err != nil {
		reply = problem.Shown(ctx, err).Message
	}
	if reply == "" {
		return nil
	}
	_, err = b.api().Send(ctx, message{Chat: update.Account, HTML: html.EscapeString(reply)})
	return err
}

func (b Bot) read(ctx context.Context, update update) (reply string, err error) {
	command, rest, _ := strings.Cut(strings.TrimSpace(update.Text), " ")
	command = strings.ToLower(command)
	rest = strings.TrimSpace(rest)
	if command == "/start" && rest != "" {
		link, err := b.Notices.Link(
			ctx,
			notify.Contact{Channel: domain.ChannelTelegram, Address: update.Account, Label: update.Name},
			rest,
		)
		return fmt.Sprintf("This account is now linked to %s.\n\n%s", link.Person, help), err
	}
	link, err := b.Notices.Linked(ctx, domain.ChannelTelegram, update.Account)
	switch {
	case err != nil:
		return "", err
	case update.ReplyTo != "":
		return b.replied(ctx, link, update)
	case command == "/unlink":
		return "The link has ended.", b.Notices.RemoveContact(ctx, link.Actor(), link.Channel, link.Address)
	case command == "/stop":
		return "", b.Runs.Stop(ctx, link.Actor(), link.Run)
	case command == "/agent", command == "/new":
		return b.startOver(ctx, link, rest)
	case command == "" || strings.HasPrefix(command, "/"):
		return help, nil
	case !link.Reminded && b.Notices.AwaitsReason(ctx, link):
		link.Reminded = true
		const answer = "Nothing was done. If that was your reason to refuse, send it as a reply to the question. " +
			"If it was for the agent, send it again."
		return answer, b.Notices.KeepConversation(ctx, link)
	default:
		return "", b.say(ctx, link, update.Text)
	}
}

// replied takes a reason for refusing. Any other reply could be meant as a decision, so no agent gets it.
func (b Bot) replied(ctx context.Context, link notify.Contact, update update) (string, error) {
	if update.ReplyTo != link.Prompt {
		return "Nothing was done. To decide, press a button under the request. " +
			"To talk to an agent, write a new message instead of a reply.", nil
	}
	err := b.Notices.Press(
		ctx,
		notify.Press{
			Channel: link.Channel,
			Account: link.Address,
			Action:  notify.ActionRefuse,
			Notice:  link.PromptNotice,
			Reason:  update.Text,
		},
	)
	return "Refused. The agent reads your reason.", err
}

func (b Bot) startOver(ctx context.Context, link notify.Contact, typed string) (string, error) {
	snapshot, err := b.Notices.Workspace.For(ctx, link.Actor(), domain.RightToLook)
	if err != nil {
		return "", err
	}
	talking := slices.DeleteFunc(
		slices.Sorted(maps.Keys(snapshot.Agents)),
		func(name domain.AgentName) bool { return hosted.CanChat(snapshot.Workspace, name) != nil },
	)
	if len(talking) == 0 {
		return "No agent can chat yet.", nil
	}
	link.Agent, err = domain.ParseChoice(
		"agent that can chat",
		cmp.Or(typed, string(cmp.Or(link.Agent, talking[0]))),
		talking...)
	if err != nil {
		return "", err
	}
	link.Run = ""
	answer := fmt.Sprintf("Your next message starts a conversation with %s.", link.Agent)
	return answer, b.Notices.KeepConversation(ctx, link)
}

func (b Bot) say(ctx context.Context, link notify.Contact, text string) error {
	if link.Run != "" {
		return b.Runs.Say(ctx, link.Actor(), link.Run, hosted.Message{Text: text})
	}
	run, err := b.Runs.Start(ctx, link.Actor(), cmp.Or(link.Agent, domain.Assistant), hosted.Message{Text: text})
	if err != nil {
		return err
	}
	link.Run = run.ID
	return b.Notices.KeepConversation(ctx, link)
}
