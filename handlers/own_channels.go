package handlers

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/problem"
	"github.com/countersign/countersign/views"
)

const ownChannelsPath = "/notifications/channels"

func (p NoticesPages) ownChannels(v Visit) (own views.OwnChannels, values url.Values, err error) {
	own.PushKey = p.Push.PublicKey()
	if own.Contacts, err = p.Notices.ContactsOf(v.ctx(), v.actor()); err != nil {
		return own, nil, err
	}
	if own.Health, err = p.Notices.Health(v.ctx(), v.actor()); err != nil {
		return own, nil, err
	}

	chosen, err := p.Notices.PreferencesOf(v.ctx(), v.actor())
	values = formValues("quiet_from", string(chosen.QuietFrom), "quiet_to", string(chosen.QuietTo), "zone", cmp.Or(chosen.Zone, v.zone().String()), "digest", checkbox(chosen.Digest))
	values["channels"] = texts(allChannelsBut(texts(chosen.Muted)))
	return own, values, err
}

func allChannelsBut(some []string) []domain.Channel {
	return slices.DeleteFunc(domain.PersonalChannels(), func(channel domain.Channel) bool { return slices.Contains(some, string(channel)) })
}

// OwnChannels is where the visitor says where and when they hear of things.
func (p NoticesPages) OwnChannels(v Visit) error {
	own, values, err := p.ownChannels(v)
	if err != nil {
		return err
	}
	return v.edit(editor{values: values, view: own.Page, save: func(in *Input) error {
		chosen := notify.Preferences{
			Muted: allChannelsBut(in.Values["channels"]), Digest: in.on("digest"), Zone: readIfGiven(in, "zone", workspace.ParseZoneName),
			QuietFrom: readIfGiven(in, "quiet_from", notify.ParseTimeOfDay), QuietTo: readIfGiven(in, "quiet_to", notify.ParseTimeOfDay),
		}
		if in.err != nil {
			return in.err
		}
		if err := p.Notices.SavePreferences(v.ctx(), v.actor(), chosen); err != nil {
			return err
		}
		return v.goToDone(views.Saved, ownChannelsPath)
	}})
}

// afterChannelAction goes back to the visitor's channels, which say what was done or why not.
func (p NoticesPages) afterChannelAction(v Visit, what views.Done, failed error) error {
	if failed == nil {
		return v.goToDone(what, ownChannelsPath)
	}
	own, values, err := p.ownChannels(v)
	if err != nil {
		return err
	}
	return v.show(problem.Of(v, failed).Status, own.Page(views.Form{Values: values, Failed: *domain.Coded(failed)}))
}

// LinkChat shows a code to send to a chat's program.
func (p NoticesPages) LinkChat(v Visit) error {
	invitation, err := p.Notices.Invite(v.ctx(), v.actor(), domain.Channel(v.FormValue("channel")))
	if err != nil {
		return p.afterChannelAction(v, "", err)
	}
	own, values, err := p.ownChannels(v)
	if err != nil {
		return err
	}
	own.Invitation = invitation
	return v.show(http.StatusOK, own.Page(views.Form{Values: values}))
}

// AddDevice has push notices sent to the visitor's browser.
func (p NoticesPages) AddDevice(v Visit) error {
	device, err := p.Push.Device(v.ctx(), v.FormValue("subscription"))
	if err == nil {
		label, _ := workspace.ParseName[string](v.FormValue("label")) // any will do
		device.Label = cmp.Or(label, "A browser")
		err = p.Notices.AddDevice(v.ctx(), v.actor(), device)
	}
	return p.afterChannelAction(v, views.Saved, err)
}

// RemoveContact ends one of the visitor's devices, or their link to a chat.
func (p NoticesPages) RemoveContact(v Visit) error {
	channel, err := domain.ParseChoice("channel", v.FormValue("channel"), domain.PersonalChannels()...)
	if err == nil {
		err = p.Notices.RemoveContact(v.ctx(), v.actor(), channel, v.FormValue("address"))
	}
	return p.afterChannelAction(v, views.Removed, err)
}

// SendTest sends the visitor a message on one channel.
func (p NoticesPages) SendTest(v Visit) error {
	return p.afterChannelAction(v, views.Tested, p.Notices.SendTest(v.ctx(), v.actor(), domain.Channel(v.FormValue("channel"))))
}
