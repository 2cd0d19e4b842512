package handlers

import (
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/views"
)

// Consent is where an app sends a person, to pick the agent that it acts as.
func (p AccountPages) Consent(v Visit) error {
	request, err := p.Apps.ReadAuthorizationRequest(v.ctx(), v.QueryParams())
	if err != nil {
		return err
	}
	// Browsers hold the redirects that follow a form to this too, and those lead to the app.
	header := v.Response().Header()
	header.Set("Content-Security-Policy", strings.Replace(header.Get("Content-Security-Policy"), "form-action 'self'; ", "", 1))
	return v.edit(editor{view: func(f views.Form) templ.Component { return views.Consent(request, f) }, save: func(in *Input) error {
		if in.on("refuse") {
			return v.redirect(p.Apps.Refuse(request))
		}
		var back string
		if key, again := strings.CutPrefix(in.Get("use"), views.AsBefore); again {
			back, err = p.Apps.Reconnect(v.ctx(), v.actor(), request, domain.KeyName(key))
		} else {
			back, err = p.Apps.Consent(v.ctx(), v.actor(), request, domain.AgentName(strings.TrimPrefix(in.Get("use"), views.AsAgent)))
		}
		if err != nil {
			return err
		}
		return v.redirect(back)
	}})
}
