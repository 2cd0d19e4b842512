package handlers

import (
	"net"
	"net/url"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// Settings shows the workspace's switches, and saves them.
func (p SettingsPages) Settings(v Visit) error {
	settings := v.Workspace.Settings
	return v.edit(editor{
		values: formValues("request_ttl", settings.RequestTTL.String(), "editors_sign_money", checkbox(settings.EditorsSignMoney),
			"money_needs_passkey", checkbox(settings.MoneyNeedsPasskey), "keep_arguments", unlessZero(settings.KeepArguments), "keep_log", unlessZero(settings.KeepLog),
			"time_zone", settings.TimeZone),
		etag: workspace.SettingsETag(settings),
		view: func(f views.Form) templ.Component { return views.Settings(f, isLocal(v.Site.PublicURL)) },
		save: func(in *Input) error {
			next := settings
			next.RequestTTL, next.EditorsSignMoney = readField(in, "request_ttl", workspace.ParseTTL), in.on("editors_sign_money")
			next.MoneyNeedsPasskey = in.on("money_needs_passkey")
			next.KeepArguments, next.KeepLog = readIfGiven(in, "keep_arguments", workspace.ParseRetention), readIfGiven(in, "keep_log", workspace.ParseRetention)
			if in.Has("time_zone") {
				next.TimeZone = readIfGiven(in, "time_zone", workspace.ParseZoneName)
			}
			if in.err != nil {
				return in.err
			}
			if err := p.Workspace.SaveSettings(v.ctx(), v.actor(), in.seen(), next); err != nil {
				return err
			}
			return v.goToDone(views.Saved, "/settings")
		},
	})
}

func isLocal(publicURL string) bool {
	public, err := url.Parse(publicURL)
	return err == nil && (public.Hostname() == "localhost" || net.ParseIP(public.Hostname()).IsLoopback())
}

// EmergencyStop turns the stop on or off.
func (p SettingsPages) EmergencyStop(v Visit) error {
	if err := p.Workspace.SetEmergencyStop(v.ctx(), v.actor(), v.FormValue("on") == views.On); err != nil {
		return err
	}
	return v.redirect("/settings")
}
