package handlers

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

const channelSettingsPath = "/settings/notifications"

// NotificationSettings shows every channel's health.
func (p SettingsPages) NotificationSettings(v Visit) error {
	health, err := p.Notices.Health(v.ctx(), v.actor())
	if err != nil {
		return err
	}
	guides := map[domain.Channel]notify.Guide{}
	for channel, chat := range p.Notices.Chats {
		guides[channel] = chat.Guide()
	}
	return v.show(http.StatusOK, views.Channels(health, guides))
}

func (p SettingsPages) channelSaved(v Visit, channel domain.Channel, err error) error {
	if err == nil {
		err = p.Notices.StartAfresh(v.ctx(), v.actor(), channel)
	}
	if err != nil {
		return err
	}
	return v.goToDone(views.Saved, channelSettingsPath)
}

// RetryChannel has what failed on a channel tried again now.
func (p SettingsPages) RetryChannel(v Visit) error {
	channel, err := domain.ParseChoice("channel", v.QueryParam("name"), domain.PersonalChannels()...)
	if err == nil {
		err = p.Notices.StartAfresh(v.ctx(), v.actor(), channel)
	}
	if err != nil {
		return err
	}
	return v.redirect(channelSettingsPath)
}

// ChatSettings is the page that saves a chat's tokens, once they have been tested.
func (p SettingsPages) ChatSettings(chat domain.Chat) func(Visit) error {
	program := p.Notices.Chats[chat.Channel]
	view := func(f views.Form) templ.Component { return views.ChatSettings(chat, program.Guide(), f) }
	return func(v Visit) error {
		return v.edit(editor{view: view, save: func(in *Input) error {
			tokens := map[string]string{}
			for _, token := range chat.Tokens {
				tokens[token.Name] = readField(in, token.Name, token.Parse)
			}
			if in.err != nil {
				return in.err
			}
			if err := program.Test(v.ctx(), tokens); err != nil {
				return err
			}
			return p.channelSaved(v, chat.Channel, p.Workspace.SetChatTokens(v.ctx(), v.actor(), chat.Channel, tokens))
		}})
	}
}

// MailSettings saves the mail server once it has taken a mail to the visitor.
func (p SettingsPages) MailSettings(v Visit) error {
	stored := v.Workspace.Settings.Mail
	values := formValues("host", stored.Host, "tls", string(stored.TLS), "from", stored.From, "username", stored.Username)
	if stored.Port != 0 {
		values.Set("port", strconv.Itoa(stored.Port))
	}
	return v.edit(editor{values: values, etag: workspace.ETagOf(stored), view: views.MailSettings, save: func(in *Input) error {
		server := p.typedMailServer(in, stored)
		if in.err = cmp.Or(in.err, in.unchanged(workspace.ETagOf(stored))); in.err == nil {
			in.fail("host", p.Mail.Test(v.ctx(), server, v.Person.Email))
		}
		if in.err != nil {
			return in.err
		}
		return p.channelSaved(v, domain.ChannelMail, p.Workspace.SetMailServer(v.ctx(), v.actor(), server))
	}})
}

func (p SettingsPages) typedMailServer(in *Input, stored domain.MailServer) domain.MailServer {
	server := workspace.WithMailDefaults(domain.MailServer{
		Host: readField(in, "host", workspace.ParseMailHost), Port: readIfGiven(in, "port", workspace.ParsePort), TLS: readIfGiven(in, "tls", domain.ParseMailTLS),
		From: readField(in, "from", workspace.ParseSender), Username: readIfGiven(in, "username", workspace.ParseName[string]),
		Password: p.Workspace.SealSecret(in.Get("secret")),
	})
	server.Typed = stored.Typed || server.Host != stored.Host || server.Port != stored.Port
	if server.Password == "" && server.Username != "" && server.Host == stored.Host { // it never follows to another server
		server.Password = stored.Password
	}
	return server
}
