package handlers

import (
	"net/http"
	"net/url"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// NewWebhook adds one, and shows its secret once.
func (p SettingsPages) NewWebhook(v Visit) error {
	all := url.Values{"events": texts([]domain.WebhookEvent{domain.EventAsked, domain.EventDecided, domain.EventExpired, domain.EventFinished})}
	return v.edit(editor{values: all, view: views.NewWebhook, save: func(in *Input) error {
		name, address := readField(in, "name", workspace.ParseName[domain.WebhookName]), readField(in, "url", workspace.ParseURL)
		hook := domain.Webhook{Name: name, Origin: originOf(address), Events: readAll(in, "events", domain.ParseWebhookEvent)}
		if in.err == nil {
			in.fail("url", p.Webhooks.Check(v.ctx(), originOf(address)))
		}
		if in.err != nil {
			return in.err
		}
		secret, err := p.Workspace.AddWebhook(v.ctx(), v.actor(), hook, address)
		if err != nil {
			return err
		}
		return v.show(http.StatusOK, views.Webhook(hook, secret, nil))
	}})
}

// Webhook lists its deliveries.
func (p SettingsPages) Webhook(v Visit) error {
	hook, err := named(v, domain.NounWebhook, v.Workspace.Webhooks)
	if err != nil {
		return err
	}
	deliveries, err := p.Notices.Deliveries(v.ctx(), v.actor(), hook.Name)
	if err != nil {
		return err
	}
	return v.show(http.StatusOK, views.Webhook(hook, "", deliveries))
}

// RetryWebhook has its failed deliveries tried again now.
func (p SettingsPages) RetryWebhook(v Visit) error {
	hook, err := named(v, domain.NounWebhook, v.Workspace.Webhooks)
	if err != nil {
		return err
	}
	if err := p.Notices.Retry(v.ctx(), v.actor(), hook.Name); err != nil {
		return err
	}
	return v.redirect(views.About("/webhook", hook.Name))
}

// RemoveWebhook asks, and then does it.
func (p SettingsPages) RemoveWebhook(v Visit) error {
	name := domain.WebhookName(v.QueryParam("name"))
	return p.Removals.remove(v, workspace.WebhookRemoval(name), views.Removal{What: "the webhook " + string(name), Section: "/settings", Back: views.About("/webhook", name)}, nil)
}
