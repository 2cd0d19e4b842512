package notices

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/handlers/problem"
	views "github.com/countersign/countersign/views/notices"
	"github.com/countersign/countersign/views/ui"
)

const ownChannelsPath = "/notifications/channels"

func (p Pages) ownChannels(v page.Visit) (own views.OwnChannels, values url.Values, err error) {
	own.PushKey = p.Push.PublicKey()
	own.Contacts, err = p.Notices.ContactsOf(v.Ctx(), v.Actor())
	if err != nil {
		return own, nil, err
	}
	own.Health, err = p.Notices.Health(v.Ctx(), v.Actor())
	if err != nil {
		return own, nil, err
	}

	chosen, err := p.Notices.PreferencesOf(v.Ctx(), v.Actor())
	values = page.FormValues(
		"quiet_from",
		string(chosen.QuietFrom),
		"quiet_to",
		string(chosen.QuietTo),
		"zone",
		cmp.Or(chosen.Zone, v.Zone().String()),
		"digest",
		page.Checkbox(chosen.Digest),
	)
	values["channels"] = page.Texts(allChannelsBut(page.Texts(chosen.Muted)))
	return own, values, err
}

func allChannelsBut(some []string) []domain.Channel {
	return slices.DeleteFunc(
		domain.PersonalChannels(),
		func(channel domain.Channel) bool { return slices.Contains(some, string(channel)) },
	)
}

// OwnChannels is where the visitor says where and when they hear of things.
func (p Pages) OwnChannels(v page.Visit) error {
	own, values, err := p.ownChannels(v)
	if err != nil {
		return err
	}
	return v.Edit(page.Editor{
		Values: values,
		View:   own.Page,
		Save: func(in *page.Input) error {
			chosen := notify.Preferences{
				Muted:     allChannelsBut(in.Values["channels"]),
				Digest:    in.On("digest"),
				Zone:      page.ReadIfGiven(in, "zone", workspace.ParseZoneName),
				QuietFrom: page.ReadIfGiven(in, "quiet_from", notify.ParseTimeOfDay),
				QuietTo:   page.ReadIfGiven(in, "quiet_to", notify.ParseTimeOfDay),
			}
			if in.Err != nil {
				return in.Err
			}
			if err := p.Notices.SavePreferences(v.Ctx(), v.Actor(), chosen); err != nil {
				return err
			}
			return v.GoToDone(ui.Saved, ownChannelsPath)
		},
	})
}

// afterChannelAction goes back to the visitor's channels, which say what was done or why not.
func (p Pages) afterChannelAction(v page.Visit, what ui.Done, failed error) error {
	if failed == nil {
		return v.GoToDone(what, ownChannelsPath)
	}
	own, values, err := p.ownChannels(v)
	if err != nil {
		return err
	}
	return v.Show(problem.Of(v, failed).Status, own.Page(ui.Form{Values: values, Failed: *domain.Coded(failed)}))
}

// LinkChat shows a code to send to a chat's program.
func (p Pages) LinkChat(v page.Visit) error {
	invitation, err := p.Notices.Invite(v.Ctx(), v.Actor(), domain.Channel(v.FormValue("channel")))
	if err != nil {
		return p.afterChannelAction(v, "", err)
	}
	own, values, err := p.ownChannels(v)
	if err != nil {
		return err
	}
	own.Invitation = invitation
	return v.Show(http.StatusOK, own.Page(ui.Form{Values: values}))
}

// AddDevice has push notices sent to the visitor's browser.
func (p Pages) AddDevice(v page.Visit) error {
	device, err := p.Push.Device(v.Ctx(), v.FormValue("subscription"))
	if err == nil {
		label, _ := workspace.ParseName[string](v.FormValue("label")) // any will do
		device.Label = cmp.Or(label, "A browser")
		err = p.Notices.AddDevice(v.Ctx(), v.Actor(), device)
	}
	return p.afterChannelAction(v, ui.Saved, err)
}

// RemoveContact ends one of the visitor's devices, or their link to a chat.
func (p Pages) RemoveContact(v page.Visit) error {
	channel, err := domain.ParseChoice("channel", v.FormValue("channel"), domain.PersonalChannels()...)
	if err == nil {
		err = p.Notices.RemoveContact(v.Ctx(), v.Actor(), channel, v.FormValue("address"))
	}
	return p.afterChannelAction(v, ui.Removed, err)
}

// SendTest sends the visitor a message on one channel.
func (p Pages) SendTest(v page.Visit) error {
	return p.afterChannelAction(
		v, ui.Tested, p.Notices.SendTest(v.Ctx(), v.Actor(), domain.Channel(v.FormValue("channel"))),
	)
}
