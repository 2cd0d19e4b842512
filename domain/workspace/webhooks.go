package workspace

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// AddWebhook saves a webhook, and gives its signing secret, which cannot be had again.
func (s *Service) AddWebhook(
	ctx context.Context, actor domain.Actor, hook domain.Webhook, url string,
) (signingSecret string, err error) {
	if len(hook.Events) == 0 {
		return "", domain.InField("events", domain.Errorf(domain.CodeInvalid, "Tick at least one event."))
	}
	signingSecret = NewSigningSecret()
	hook.Sealed = s.secrets.Seal(map[string]string{domain.WebhookURL: url, domain.WebhookSecret: signingSecret})
	return signingSecret, s.changeAs(
		ctx,
		actor,
		domain.RightToSettings,
		func(draft *domain.Workspace, _ domain.Person) error {
			return put(domain.NounWebhook, draft.Webhooks, hook.Name, AsNew, hook)
		},
	)
}

// WebhookRemoval removes a webhook with its deliveries.
func WebhookRemoval(name domain.WebhookName) Removal {
	return Removal{domain.RightToSettings, func(draft *domain.Workspace) error {
		_, err := Find(domain.NounWebhook, draft.Webhooks, name)
		delete(draft.Webhooks, name)
		return err
	}}
}

// ParseCallbackHost reads a host, or the start of the URLs on one. A bare name means HTTPS.
func ParseCallbackHost(text string) (string, error) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	text, _, _ = strings.Cut(text, "?")
	text, _, _ = strings.Cut(text, "#")
	text = strings.TrimRight(strings.TrimSuffix(text, "/*"), "/")
	if strings.Contains(text, "*") {
		return "", errors.New("list each host by its whole name, with no *")
	}
	return ParseURL(text)
}

// NewSigningSecret makes one as Standard Webhooks writes them.
func NewSigningSecret() string { return "whsec_" + secret.GenerateKey() }

// OriginOf is a URL's scheme and host, in lower case.
func OriginOf(link string) string {
	parsed, err := url.Parse(link)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Scheme + "://" + parsed.Host)
}
