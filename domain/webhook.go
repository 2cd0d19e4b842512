package domain

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain/secret"
)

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

	// EventCallback is a webhook's only one if its URL is just where calls' own callbacks must start.
	EventCallback WebhookEvent = "callback"
)

// ParseWebhookEvent reads an event's name.
func ParseWebhookEvent(text string) (WebhookEvent, error) {
	return ParseChoice("event", text, WebhookEvents()...)
}

// WebhookEvents lists the steps.
func WebhookEvents() []WebhookEvent {
	return []WebhookEvent{EventAsked, EventDecided, EventExpired, EventFinished}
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

// TakesCallbacks reports whether it stands for the URLs that start with its Origin, which may then have a path.
func (w Webhook) TakesCallbacks() bool { return slices.Contains(w.Events, EventCallback) }

// Callback is where a caller is told that its request has ended.
type Callback struct {
	Webhook WebhookName // that allows it, and signs it
	Hash    string
	URL     secret.Sealed
}

// WebhookFor finds the one that allows a call's callback. Of several, it is the one that says most of its URL.
func (w *Workspace) WebhookFor(callback string) (WebhookName, error) {
	given, err := url.Parse(callback)
	if err != nil || given.Host == "" || given.User != nil || len(callback) > 2000 {
		return "", Errorf(CodeInvalid, "A callback is a URL of at most 2,000 characters, with no user name.")
	}
	var best Webhook
	for _, hook := range w.Webhooks {
		listed, err := url.Parse(hook.Origin)
		if err == nil && hook.TakesCallbacks() && isBelow(given, listed) &&
			cmp.Or(len(hook.Origin)-len(best.Origin), cmp.Compare(best.Name, hook.Name)) > 0 {
			best = hook
		}
	}
	if best.Name == "" {
		return "", Errorf(
			CodeInvalid,
			"The callback is not at a host that an admin has listed, so the call was not made. "+
				"They can list %s://%.200s under Settings, beside the webhooks.",
			given.Scheme, given.Host,
		)
	}
	return best.Name, nil
}

func isBelow(given, listed *url.URL) bool {
	hostOf := func(u *url.URL) string {
		return strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	}
	climbs := strings.Contains(given.Path, "..") && listed.Path != ""
	return given.Scheme == listed.Scheme && hostOf(given) == hostOf(listed) && !climbs &&
		strings.HasPrefix(given.Path+"/", listed.Path+"/")
}

// IsOverForCaller reports whether a request with a status needs no more waiting: it has ended, or is its caller's to run.
func (r Request) IsOverForCaller(status Status) bool {
	return !status.Open() || status == StatusSigned && r.CallerRun
}
