// Package demo is a small made-up shop, and a morning's work of its agent, for a newcomer to sign.
package demo

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/domain/workspace/file"
)

// Owner is who signs in the demo.
const Owner domain.Email = "owner@example.com"

// Others can sign in too, to see the same queue with fewer rights.
const (
	Finance domain.Email = "finance-1@example.com"
	Auditor domain.Email = "auditor@example.com"
)

func finance(number int) domain.Actor {
	return domain.Actor{Person: domain.Email(fmt.Sprintf("finance-%d@example.com", number)), Via: domain.ViaBrowser}
}

//go:embed workspace.yaml
var workspaceFile string

// morning is a script, not a model's work. Each call gets a real verdict, and runs for real once it is signed.
var morning = []gate.Call{
	{Run: "order-1042", Tool: "shop.get_order", Args: json.RawMessage(`{"order": 1042}`)},
	{
		Run:  "order-1042",
		Tool: "shop.create_refund",
		Note: "The teapot arrived cracked, and is out of stock.",
		Asked: "Customer: The teapot from order 1042 came with a crack. Could you send another?\n" +
			"Agent: I am sorry, it is out of stock. Shall I refund it?\nCustomer: Yes, please.",
		Args: json.RawMessage(`{"order": 1042, "amount": 48.50, "currency": "EUR", "customer": 17}`),
	},
	{
		Run:  "order-1042",
		Tool: "shop.send_mail",
		Args: json.RawMessage(`{"to": "customer17@example.com", "subject": "Your order 1042", ` +
			`"body": "We are sorry about the teapot.\nYour refund is on its way, and there is no need to send it back."}`),
	},
	{Run: "order-1044", Tool: "shop.get_customer", Args: json.RawMessage(`{"customer": 19}`)},
	{ // It drops the teapot, which nobody asked for.
		Run:  "order-1044",
		Tool: "shop.update_order",
		Asked: "Customer: Can I have green cups instead of the blue ones in order 1044?\n" +
			"Agent: Yes, it has not left yet. Two green cups, and the rest stays?\nCustomer: Exactly. Thank you!",
		Args: json.RawMessage(
			`{"order": 1044, "shipping": "standard", "items": [{"sku": "cup-green", "quantity": 2}]}`,
		),
	},
	{
		Run:  "tidy-up",
		Tool: "shop.delete_customer",
		Note: "This looks like a duplicate of customer 17.",
		Args: json.RawMessage(`{"customer": 18}`),
	},
	{Run: "inbox", Tool: "shop.read_message", Args: json.RawMessage(`{"message": 7}`)},
	{
		Run:  "inbox",
		Tool: "shop.edit_product",
		Note: "A customer says that the care advice is wrong.",
		Args: json.RawMessage(
			`{"product": "teapot", "old_text": "Wash by hand.", "new_text": "Safe in the dishwasher."}`,
		),
	},
}

// Stage fills a workspace with the sample shop, a month of its calls, and some that wait. The clock is the gate's.
func Stage(
	ctx context.Context,
	w *workspace.Service,
	g *gate.Gate,
	engine *hosted.Engine,
	shopURL string,
	clock *Clock,
) (key string, err error) {
	fill := strings.NewReplacer("SHOP_URL", shopURL, "WATCH_UNTIL", time.Now().AddDate(0, 0, 3).Format(time.DateOnly))
	parsed, err := file.Read("demo", strings.NewReader(fill.Replace(workspaceFile)))
	if err != nil {
		return "", err
	}
	if _, err := parsed.Apply(ctx, w, file.ApplyOptions{}); err != nil {
		return "", err
	}
	key, clerk, err := newKey(ctx, w, g, "demo", "clerk")
	if err != nil {
		return "", err
	}
	_, keeper, err := newKey(ctx, w, g, "stock", "stock-keeper")
	if err != nil {
		return "", err
	}
	if clock != nil {
		if err := makeHistory(ctx, g, clock, clerk, keeper); err != nil {
			return "", err
		}
	}
	for _, call := range morning {
		answer, err := g.Call(ctx, clerk, call)
		if err == nil && answer.Held != nil && answer.Held.Money {
			_, err = g.Comment(ctx, finance(1), answer.Held.ID, "The customer’s photo shows the crack.")
		}
		if err != nil {
			return "", err
		}
	}
	if err := stageCodingRun(ctx, w, g); err != nil {
		return "", err
	}
	_, err = engine.Start(
		ctx,
		domain.Actor{Person: Owner, Via: domain.ViaBrowser},
		"scripted-clerk",
		hosted.Message{Text: "Order 1043 came late. Can you make up for it?"},
	)
	return key, err
}

func newKey(
	ctx context.Context, w *workspace.Service, g *gate.Gate, name domain.KeyName, agent domain.AgentName,
) (key string, caller domain.Actor, err error) {
	key, err = w.CreateKey(
		ctx,
		domain.Operator,
		domain.Key{Name: name, Person: Owner, Agent: agent, Kind: domain.KeyCalls},
	)
	if err != nil {
		return "", caller, err
	}
	caller, err = g.Authenticate(ctx, key, domain.ViaAPI, "")
	return key, caller, err
}

func stageCodingRun(ctx context.Context, w *workspace.Service, g *gate.Gate) error {
	key, err := w.Connect(
		ctx,
		domain.Operator,
		workspace.Connection{Client: workspace.ClaudeCode, Person: Owner, Machine: "sample", Level: domain.LevelSemi},
	)
	if err != nil {
		return err
	}
	coder, err := g.Authenticate(ctx, key, domain.ViaAPI, "")
	if err != nil {
		return err
	}
	for _, call := range codingRun {
		call.Run = "free-shipping"
		call.Cwd = "/home/dev/shop"
		if _, err := g.Call(ctx, coder, call); err != nil {
			return err
		}
	}
	return nil
}
