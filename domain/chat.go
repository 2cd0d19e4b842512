package domain

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain/secret"
)

// Chat is a channel in which people link an account of their own, and sign.
type Chat struct {
	Channel Channel
	Name    string
	Program string // what the chat calls a program such as ours
	FileKey string // under settings in the workspace file. It holds the one token, or each by its name
	Tokens  []ChatToken
}

// ChatToken is one of the secrets that a chat gives its program.
type ChatToken struct {
	Name    string // in its sealed set, its form and the workspace file
	Label   string
	Pattern *regexp.Regexp // its first group is the token
	Misfit  string         // what to say of anything else
}

// The chats' channels.
const (
	ChannelSlack    Channel = "slack"
	ChannelTelegram Channel = "telegram"
)

// Chats lists them all. Each has a folder in web/channels.
func Chats() []Chat { return chats }

var chats = []Chat{
	{
		Channel: ChannelSlack,
		Name:    "Slack",
		Program: "app",
		FileKey: "slack",
		Tokens: []ChatToken{
			{
				Name:    "bot_token",
				Label:   "The bot’s token",
				Pattern: regexp.MustCompile(`^(xoxb-\S*)$`),
				Misfit:  "this token starts with xoxb-. The app's starts with xapp-",
			},
			{
				Name:    "app_token",
				Label:   "The app’s token",
				Pattern: regexp.MustCompile(`^(xapp-\S*)$`),
				Misfit:  "this token starts with xapp-. The bot's starts with xoxb-",
			},
		},
	},
	{
		Channel: ChannelTelegram,
		Name:    "Telegram",
		Program: "bot",
		FileKey: "telegram_token",
		Tokens: []ChatToken{
			{
				Name:    "token",
				Label:   "The bot’s token",
				Pattern: regexp.MustCompile(`^(?:bot)?(\d+:[\w-]+)$`),
				Misfit:  "this is no bot token: one is a number, a colon and a run of letters",
			},
		},
	},
}

// Chat gives the chat that the channel is, if it is one.
func (c Channel) Chat() (chat Chat, isChat bool) {
	at := slices.IndexFunc(chats, func(chat Chat) bool { return chat.Channel == c })
	if at < 0 {
		return Chat{}, false
	}
	return chats[at], true
}

// Chat gives the chat that something came from, if it did.
func (v Via) Chat() (chat Chat, isChat bool) { return Channel(v).Chat() }

// ProgramLabel is what to call the workspace's program in a sentence: "the Slack app".
func (c Chat) ProgramLabel() string { return "the " + c.Name + " " + c.Program }

// Parse reads the token as it was pasted. It never quotes what it refuses.
func (t ChatToken) Parse(text string) (string, error) {
	match := t.Pattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return "", errors.New(t.Misfit)
	}
	return match[1], nil
}

// ChatTokens holds the sealed set of tokens of each chat that has been set up. Snapshots share it, so it never changes.
type ChatTokens map[Channel]secret.Sealed

// With gives the same with other tokens for one chat. None take the chat away.
func (t ChatTokens) With(channel Channel, tokens secret.Sealed) ChatTokens {
	changed := ChatTokens{}
	maps.Copy(changed, t)
	changed[channel] = tokens
	if tokens == "" {
		delete(changed, channel)
	}
	return changed
}
