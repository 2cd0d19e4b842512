package settings

import (
	"net/http"
	"net/url"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/views/confirm"
	views "github.com/countersign/countersign/views/settings"
	"github.com/countersign/countersign/views/ui"
)

// NewWebhook adds one, and shows its secret once.
func (p Pages) NewWebhook(v page.Visit) error {
	all := url.Values{
		"events": page.Texts(
			[]domain.WebhookEvent{domain.EventAsked, domain.EventDecided, domain.EventExpired, domain.EventFinished},
		),
	}
	return v.Edit(page.Editor{
		Values: all,
		View:   views.NewWebhook,
		Save: func(in *page.Input) error {
			name := page.ReadField(in, "name", workspace.ParseName[domain.WebhookName])
			address := page.ReadField(in, "url", workspace.ParseURL)
			hook := domain.Webhook{
				Name:   name,
				Origin: workspace.OriginOf(address),
				Events: page.ReadAll(in, "events", domain.ParseWebhookEvent),
			}
			return p.addWebhook(v, in, hook, address)
		},
	})
}

// NewCallbackHost lists a host, or a place on one, that calls may name a callback at.
func (p Pages) NewCallbackHost(v page.Visit) error {
	return v.Edit(page.Editor{
		View: views.NewCallbackHost,
		Save: func(in *page.Input) error {
			hook := domain.Webhook{
				Name:   page.ReadField(in, "name", workspace.ParseName[domain.WebhookName]),
				Origin: page.ReadField(in, "url", workspace.ParseCallbackHost),
				Events: []domain.WebhookEvent{domain.EventCallback},
			}
			return p.addWebhook(v, in, hook, hook.Origin)
		},
	})
}

func (p Pages) addWebhook(v page.Visit, in *page.Input, hook domain.Webhook, address string) error {
	if in.Err == nil {
		in.Fail("url", p.Webhooks.Check(v.Ctx(), workspace.OriginOf(address)))
	}
	if in.Err != nil {
		return in.Err
	}
	secret, err := p.Workspace.AddWebhook(v.Ctx(), v.Actor(), hook, address)
	if err != nil {
		return err
	}
	return v.Show(http.StatusOK, views.Webhook(hook, secret, nil))
}

// Webhook lists its deliveries.
func (p Pages) Webhook(v page.Visit) error {
	hook, err := page.Named(v, domain.NounWebhook, v.Workspace.Webhooks)
	if err != nil {
		return err
	}
	deliveries, err := p.Notices.Deliveries(v.Ctx(), v.Actor(), hook.Name)
	if err != nil {
		return err
	}
	return v.Show(http.StatusOK, views.Webhook(hook, "", deliveries))
}

// RetryWebhook has its failed deliveries tried again now.
func (p Pages) RetryWebhook(v page.Visit) error {
	hook, err := page.Named(v, domain.NounWebhook, v.Workspace.Webhooks)
	if err != nil {
		return err
	}
	if err := p.Notices.Retry(v.Ctx(), v.Actor(), hook.Name); err != nil {
		return err
	}
	return v.GoTo(ui.About("/webhook", hook.Name))
}

// RemoveWebhook asks, and then does it.
func (p Pages) RemoveWebhook(v page.Visit) error {
	name := domain.WebhookName(v.QueryParam("name"))
	return p.Removals.Remove(
		v,
		workspace.WebhookRemoval(name),
		confirm.Removal{What: "the webhook " + string(name), Section: "/settings", Back: ui.About("/webhook", name)},
		nil,
	)
}
