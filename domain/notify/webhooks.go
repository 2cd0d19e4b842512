package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// Delivery is one event on its way to one webhook. Every try has the same ID and body.
type Delivery struct {
	ID      string
	Webhook domain.WebhookName
	Event   domain.WebhookEvent
	Request domain.RequestID
	Body    json.RawMessage
	At      time.Time
	Attempts
}

// payload leaves out all that only some people may read. A receiver that needs more asks the API, with a key.
type payload struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      struct {
		ID        domain.RequestID `json:"id"`
		Status    domain.Status    `json:"status"`
		Tool      domain.ToolName  `json:"tool"`
		Class     domain.Class     `json:"class"`
		Money     bool             `json:"money"`
		Person    domain.Email     `json:"person"`
		Agent     domain.AgentName `json:"agent,omitempty"`
		DecidedBy domain.Email     `json:"decided_by,omitempty"`
		URL       string           `json:"url"`
	} `json:"data"`
}

func (t teller) queueDeliveries(ctx context.Context, r domain.Request, status domain.Status) error {
	p := payload{Type: "request." + string(status.Event()), Timestamp: r.Outcome.At}
	d := &p.Data
	d.ID, d.Status, d.Tool, d.Class, d.Money, d.Person, d.Agent = r.ID, status, r.Tool, r.Class, r.Money, r.Person, r.Agent
	d.DecidedBy, d.URL = r.Decision.By, t.publicURL+r.ID.Path()
	if status == domain.StatusPending {
		p.Timestamp, d.DecidedBy = r.CreatedAt, ""
	} else if status.Event() == domain.EventDecided {
		p.Timestamp = r.Decision.At
	}
	body, err := json.Marshal(p)
	for _, hook := range t.snapshot.Webhooks {
		if slices.Contains(hook.Events, status.Event()) {
			err = cmp.Or(err, t.AddDelivery(ctx, Delivery{
				ID: "msg_" + secret.NewToken(), Webhook: hook.Name, Event: status.Event(), Request: r.ID, Body: body, At: t.now, Attempts: Attempts{DueAt: t.now},
			}))
		}
	}
	return err
}

// hookSender works on each webhook by itself, so that one which hangs holds up no other.
type hookSender struct {
	*Service
	sending sync.WaitGroup
	busy    sync.Map
}

func (h *hookSender) send(ctx context.Context) (more bool, err error) {
	for _, hook := range h.Workspace.Cached().Webhooks {
		if _, busy := h.busy.LoadOrStore(hook.Name, true); !busy {
			h.sending.Go(func() {
				defer h.busy.Delete(hook.Name)
				if err := h.sendDue(ctx, hook); err != nil && ctx.Err() == nil {
					slog.WarnContext(ctx, "a webhook is held up", "webhook", hook.Name, "error", err)
				}
			})
		}
	}
	return false, nil
}

func (h *hookSender) sendDue(ctx context.Context, hook domain.Webhook) error {
	due, err := h.Store.DueDeliveries(ctx, hook.Name, h.Now(), 500)
	for _, delivery := range due {
		delivery.Attempts = delivery.after(h.Webhooks.Post(ctx, hook, delivery), h.Now())
		if err := h.Store.NoteDelivery(ctx, delivery); err != nil || delivery.Trouble != "" {
			return err // the rest would fare no better just now
		}
	}
	return err
}

// Deliveries lists a webhook's latest.
func (s *Service) Deliveries(ctx context.Context, actor domain.Actor, webhook domain.WebhookName) ([]Delivery, error) {
	if _, err := s.Workspace.For(ctx, actor, domain.RightToSettings); err != nil {
		return nil, err
	}
	return s.Store.DeliveriesOf(ctx, webhook, 100)
}

// Retry has a webhook's failed deliveries tried again now.
func (s *Service) Retry(ctx context.Context, actor domain.Actor, webhook domain.WebhookName) error {
	if _, err := s.Workspace.For(ctx, actor, domain.RightToSettings); err != nil {
		return err
	}
	return s.Store.RetryDeliveries(ctx, webhook, s.Now())
}
