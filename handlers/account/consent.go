package account

import (
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/account"
	"github.com/countersign/countersign/views/ui"
)

// Consent is where an app sends a person, to pick the agent that it acts as.
func (p Pages) Consent(v page.Visit) error {
	request, err := p.Apps.ReadAuthorizationRequest(v.Ctx(), v.QueryParams())
	if err != nil {
		return err
	}
	// Browsers hold the redirects that follow a form to this too, and those lead to the app.
	header := v.Response().Header()
	header.Set(
		"Content-Security-Policy",
		strings.Replace(header.Get("Content-Security-Policy"), "form-action 'self'; ", "", 1),
	)
	return v.Edit(page.Editor{
		View: func(f ui.Form) templ.Component { return views.Consent(request, f) },
		Save: func(in *page.Input) error {
			if in.On("refuse") {
				return v.GoTo(p.Apps.Refuse(request))
			}
			var back string
			if key, again := strings.CutPrefix(in.Get("use"), views.AsBefore); again {
				back, err = p.Apps.Reconnect(v.Ctx(), v.Actor(), request, domain.KeyName(key))
			} else {
				back, err = p.Apps.Consent(
					v.Ctx(),
					v.Actor(),
					request,
					domain.AgentName(strings.TrimPrefix(in.Get("use"), ui.AsAgent)),
				)
			}
			if err != nil {
				return err
			}
			return v.GoTo(back)
		},
	})
}
