package settings

import (
	"net"
	"net/url"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/settings"
	"github.com/countersign/countersign/views/ui"
)

// Settings shows the workspace's switches, and saves them.
func (p Pages) Settings(v page.Visit) error {
	settings := v.Workspace.Settings
	values := page.FormValues(
		"request_ttl", settings.RequestTTL.String(),
		"editors_sign_money", page.Checkbox(settings.EditorsSignMoney),
		"money_needs_passkey", page.Checkbox(settings.MoneyNeedsPasskey),
		"keep_arguments", page.UnlessZero(settings.KeepArguments),
		"keep_log", page.UnlessZero(settings.KeepLog),
		"max_repeats", page.UnlessZero(settings.MaxRepeats),
		"time_zone", settings.TimeZone,
	)
	values["require_passkey"] = page.Texts(settings.RequirePasskey)
	return v.Edit(page.Editor{
		Values: values,
		ETag:   workspace.SettingsETag(settings),
		View:   func(f ui.Form) templ.Component { return views.Settings(f, isLocal(v.Site.PublicURL)) },
		Save: func(in *page.Input) error {
			next := settings
			next.RequestTTL = page.ReadField(in, "request_ttl", workspace.ParseTTL)
			next.EditorsSignMoney = in.On("editors_sign_money")
			next.MoneyNeedsPasskey = in.On("money_needs_passkey")
			next.RequirePasskey = domain.InOrderOfRank(page.ReadAll(in, "require_passkey", domain.ParseRole))
			next.KeepArguments = page.ReadIfGiven(in, "keep_arguments", workspace.ParseRetention)
			next.KeepLog = page.ReadIfGiven(in, "keep_log", workspace.ParseRetention)
			next.MaxRepeats = page.ReadIfGiven(in, "max_repeats", workspace.ParseCalls)
			if in.Has("time_zone") {
				next.TimeZone = page.ReadIfGiven(in, "time_zone", workspace.ParseZoneName)
			}
			if in.Err != nil {
				return in.Err
			}
			if err := p.Workspace.SaveSettings(v.Ctx(), v.Actor(), in.Seen(), next); err != nil {
				return err
			}
			return v.GoToDone(ui.Saved, "/settings")
		},
	})
}

func isLocal(publicURL string) bool {
	public, err := url.Parse(publicURL)
	return err == nil && (public.Hostname() == "localhost" || net.ParseIP(public.Hostname()).IsLoopback())
}

// EmergencyStop turns the stop on or off.
func (p Pages) EmergencyStop(v page.Visit) error {
	if err := p.Workspace.SetEmergencyStop(v.Ctx(), v.Actor(), v.FormValue("on") == ui.On); err != nil {
		return err
	}
	return v.GoTo("/settings")
}
