package workspace

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// TelegramSecret is the name under which the bot's token is sealed.
const TelegramSecret = "token"

var botToken = regexp.MustCompile(`^\d+:[\w-]+$`)

// ParseBotToken never quotes what it refuses.
func ParseBotToken(text string) (string, error) {
	token := strings.TrimPrefix(strings.TrimSpace(text), "bot")
	if !botToken.MatchString(token) {
		return "", errors.New("this is no bot token: one is a number, a colon and a run of letters")
	}
	return token, nil
}

// SetTelegramToken gives the workspace its bot. An empty token takes it away.
func (s *Service) SetTelegramToken(ctx context.Context, actor domain.Actor, token string) error {
	return s.changeAs(ctx, actor, domain.RightToSettings, func(draft *domain.Workspace, _ domain.Person) error {
		if draft.Settings.TelegramToken = ""; token != "" {
			draft.Settings.TelegramToken = s.secrets.Seal(map[string]string{TelegramSecret: token})
		}
		return nil
	})
}

// AddWebhook saves a webhook, and gives its signing secret, which cannot be had again.
func (s *Service) AddWebhook(ctx context.Context, actor domain.Actor, hook domain.Webhook, url string) (signingSecret string, err error) {
	if len(hook.Events) == 0 {
		return "", domain.InField("events", domain.Errorf(domain.CodeInvalid, "Tick at least one event."))
	}
	signingSecret = "whsec_" + secret.GenerateKey()
	hook.Sealed = s.secrets.Seal(map[string]string{domain.WebhookURL: url, domain.WebhookSecret: signingSecret})
	return signingSecret, s.changeAs(ctx, actor, domain.RightToSettings, func(draft *domain.Workspace, _ domain.Person) error {
		return put(domain.NounWebhook, draft.Webhooks, hook.Name, AsNew, hook)
	})
}

// WebhookRemoval removes a webhook with its deliveries.
func WebhookRemoval(name domain.WebhookName) Removal {
	return Removal{domain.RightToSettings, func(draft *domain.Workspace) error {
		_, err := Find(domain.NounWebhook, draft.Webhooks, name)
		delete(draft.Webhooks, name)
		return err
	}}
}
