package domain

import "github.com/countersign/countersign/domain/secret"

// WebhookName identifies a webhook.
type WebhookName string

// WebhookEvent is a step in a request's life.
type WebhookEvent string

// The events.
const (
	EventAsked    WebhookEvent = "asked"
	EventDecided  WebhookEvent = "decided"
	EventExpired  WebhookEvent = "expired"
	EventFinished WebhookEvent = "finished"
)

// ParseWebhookEvent reads an event's name.
func ParseWebhookEvent(text string) (WebhookEvent, error) {
	return ParseChoice("event", text, EventAsked, EventDecided, EventExpired, EventFinished)
}

// Event is what it is called when a request comes to have the status.
func (s Status) Event() WebhookEvent {
	switch s {
	case StatusPending:
		return EventAsked
	case StatusSigned, StatusRefused:
		return EventDecided
	case StatusExpired:
		return EventExpired
	default:
		return EventFinished
	}
}

// Webhook is a URL that is told of events.
// Many services put a secret in its path, so it is sealed with the signing secret.
type Webhook struct {
	Name   WebhookName    `json:"name"`
	Origin string         `json:"origin"`
	Events []WebhookEvent `json:"events"`
	Sealed secret.Sealed  `json:"secrets"`
}

// The names in a webhook's sealed set.
const (
	WebhookURL    = "url"
	WebhookSecret = "secret"
)
