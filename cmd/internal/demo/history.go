package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

// Clock is the demo's time, which is put back while its history is made.
type Clock struct{ behind atomic.Int64 }

// Now is for the gate.
func (c *Clock) Now() time.Time { return time.Now().Add(-time.Duration(c.behind.Load())) }

// pastCall is one of the month's, with the reason if it is to be refused.
type pastCall struct {
	gate.Call
	refusal string
}

const firstPastOrder, pastDays = 900, 29

func call(tool, args string, values ...any) gate.Call {
	return gate.Call{Tool: tool, Args: json.RawMessage(fmt.Sprintf(args, values...))}
}

// pastDay is a made-up day in the shop. Its shipping mails are a habit, which Suggestions then finds.
func pastDay(dice *rand.Rand, day int) (calls []pastCall) {
	for i := range 1 + dice.IntN(4) {
		order := firstPastOrder + 4*day + i
		calls = append(calls, pastCall{Call: call("shop.get_order", `{"order": %d}`, order)})
		switch luck := dice.IntN(10); {
		case luck < 5:
			calls = append(calls, pastCall{Call: call(
				"shop.send_mail",
				`{"to": "customer%d@example.com", "subject": "Your parcel is on its way", "body": "Order %d has left our shop."}`,
				20+dice.IntN(40),
				order,
			)})
		case luck < 7:
			calls = append(calls, pastCall{Call: call(
				"shop.create_refund",
				`{"order": %d, "amount": %d.50, "currency": "EUR", "customer": %d}`,
				order,
				4+dice.IntN(30),
				17+order%9,
			)})
		case luck < 8:
			calls = append(
				calls,
				pastCall{
					call("shop.create_refund", `{"order": %d, "amount": 60.00, "currency": "EUR"}`, order),
					"Refund only the broken item",
				},
			)
		}
	}
	return calls
}

// watchedDay is the stock keeper's work, which has been watched for the last four days. One mail goes astray.
func watchedDay(day int) (calls []gate.Call) {
	const watchedDays = 4
	if day < pastDays-watchedDays {
		return nil
	}
	for i := range 2 + day%3 {
		calls = append(calls, call(
			"shop.send_mail",
			`{"to": "orders@pottery.example", "subject": "Restock", "body": "Please send %d more cups."}`,
			12*(1+i)+day,
		))
	}
	if day == pastDays-2 {
		calls = append(calls, call(
			"shop.send_mail",
			`{"to": "customer17@example.com", "subject": "Restock", "body": "Please send 24 more teapots."}`,
		))
	}
	return append(calls, call(
		"shop.edit_product",
		`{"product": "cup-blue", "old_text": "%d in stock", "new_text": "%d in stock"}`,
		40-4*(day-pastDays+watchedDays),
		36-4*(day-pastDays+watchedDays),
	))
}

// makeHistory has the gate judge a month of made-up calls, and the owner and finance answer them.
// Nothing else may be using the clock.
func makeHistory(ctx context.Context, g *gate.Gate, clock *Clock, clerk, keeper domain.Actor) error {
	defer clock.behind.Store(0)
	dice := rand.New(rand.NewPCG(1, 2))
	owner := domain.Actor{Person: Owner, Via: domain.ViaBrowser}
	for day := range pastDays {
		clock.behind.Store(int64((pastDays - time.Duration(day)) * 24 * time.Hour))
		for _, watched := range watchedDay(day) {
			if _, err := g.Call(ctx, keeper, watched); err != nil {
				return err
			}
		}
		for _, past := range pastDay(dice, day) {
			past.Run = fmt.Sprint("sample-day-", day+1)
			answer, err := g.Call(ctx, clerk, past.Call)
			clock.behind.Add(-int64(time.Duration(5+dice.ExpFloat64()*400) * time.Second))
			switch held := answer.Held; {
			case held != nil && past.refusal != "":
				_, err = g.Refuse(ctx, owner, held.ID, past.refusal)
			case held != nil && held.Money:
				_, err = g.Sign(ctx, finance(1+day%2), gate.Item{ID: held.ID, Digest: held.Digest})
			case held != nil:
				_, err = g.Sign(ctx, owner, gate.Item{ID: held.ID, Digest: held.Digest})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// codingRun is judged as a hook's calls are. None of it runs anywhere.
var codingRun = []gate.Call{
	call("claude-code.Bash", `{"command": "git status --short && rg -n shippingCost src"}`),
	call("claude-code.Read", `{"file_path": "/home/dev/shop/src/shipping.ts"}`),
	call(
		"claude-code.Edit",
		`{"file_path": "/home/dev/shop/src/shipping.ts", "old_string": "total > 50", "new_string": "total >= 50"}`,
	),
	call(
		"claude-code.Bash",
		`{"command": "git diff --stat && npm test 2>&1 | tail -20", "description": "Run the tests"}`,
	),
	call(
		"claude-code.Bash",
		`{"command": "git commit -am 'Ship free from 50 euros' && git push", "description": "Commit and push the fix"}`,
	),
}
