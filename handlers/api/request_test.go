package api

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
)

var noon = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func waitingCard() gate.Card {
	return gate.Card{Request: domain.Request{
		ID:        "r1",
		Kind:      domain.KindCall,
		Status:    domain.StatusPending,
		Caller:    domain.Caller{Person: "ada@example.com", Agent: "clerk", Key: "k"},
		Via:       domain.ViaAPI,
		Tool:      "shop.edit",
		Class:     domain.ClassWrite,
		Args:      json.RawMessage(`{"z":1.10,"a":9007199254740993}`),
		Grounds:   []domain.Ground{{Reason: "rule", Message: "First."}, {Reason: "tainted", Message: "Second."}},
		Digest:    "d",
		CreatedAt: noon,
		ExpiresAt: noon.Add(time.Hour),
	}}
}

func asJSON(t *testing.T, card gate.Card) []byte {
	t.Helper()
	text, err := json.Marshal(API{PublicURL: "https://gate.example"}.requestOf(card))
	require.NoError(t, err)
	return text
}

func TestAWaitingRequestKeepsItsShape(t *testing.T) {
	t.Parallel()
	assert.Equal(t, `{"id":"r1","status":"pending","tool":"shop.edit","class":"write",`+
		`"args":{"z":1.10,"a":9007199254740993},"args_bytes":31,"reason":"rule","message":"First.","digest":"d",`+
		`"url":"https://gate.example/requests/r1",`+
		`"created_at":"2027-03-01T12:00:00Z","expires_at":"2027-03-01T13:00:00Z",`+
		`"kind":"call","person":"ada@example.com","agent":"clerk","key":"k","via":"api","money":false,`+
		`"caller_run":false,"reasons":[{"reason":"rule","message":"First."},{"reason":"tainted","message":"Second."}]}`,
		string(asJSON(t, waitingCard())))
}

func TestARequestShowsWhatAppliesToIt(t *testing.T) {
	t.Parallel()
	const at = `"at":"2027-03-01T12:00:00Z"`
	const byAda, byBo = `{"by":"ada","via":"api",` + at + `}`, `{"by":"bo","via":"api",` + at + `}`
	ada := domain.Decision{By: "ada", Via: domain.ViaAPI, At: noon}
	bo := domain.Decision{By: "bo", Via: domain.ViaAPI, At: noon}
	no := domain.Errorf(domain.CodeForbidden, "No.")
	euros := func(amount domain.Decimal) domain.Money { return domain.Money{Amount: amount, Currency: "EUR"} }
	type fields = map[string]string // one that is empty must be left out
	for name, row := range map[string]struct {
		change func(*gate.Card)
		want   fields
	}{
		"a brief one has its size and its lead": {
			func(c *gate.Card) {
				c.Args = nil
				c.Size = 9000
				c.Lead = json.RawMessage(`{"n":1}`)
			},
			fields{"args": "", "args_bytes": "9000", "leading_args": `{"n":1}`},
		},
		"two signatures come in order": {
			func(c *gate.Card) {
				c.Demands = domain.Demands{{Routing: domain.Routing{Signatures: 2}}}
				c.Earlier = []domain.Decision{ada}
				c.Decision = bo
			},
			fields{
				"two_signatures":  "true",
				"first_signature": byAda,
				"decision":        byBo,
				"signatures":      "[" + byAda + "," + byBo + "]",
			},
		},
		"a refusal is no signature": {
			func(c *gate.Card) {
				c.Status = domain.StatusRefused
				c.Decision = bo
			},
			fields{"decision": byBo, "signatures": ""},
		},
		"a passkey is named, and its proof is not sent": {
			func(c *gate.Card) {
				c.Decision = bo
				c.Decision.Proof = json.RawMessage(`"proof"`)
			},
			fields{"decision": `{"by":"bo","via":"api",` + at + `,"passkey":true}`},
		},
		"a call names its rules": {
			func(c *gate.Card) { c.Demands = domain.Demands{{Rule: "x"}} },
			fields{"rules": `[{"rule_id":"x"}]`},
		},
		"a pipeline's gate has no rules": {
			func(c *gate.Card) {
				c.Kind = domain.KindGate
				c.Demands = domain.Demands{{Rule: "x"}}
			},
			fields{"rules": ""},
		},
		"someone who may only refuse is told why": {
			func(c *gate.Card) { c.WhyCannotSign = no },
			fields{"why_you_cannot_sign": `"No."`},
		},
		"someone who decides nothing is not": {
			func(c *gate.Card) {
				c.WhyCannotSign = no
				c.WhyCannotRefuse = no
			},
			fields{"why_you_cannot_sign": ""},
		},
		"nor is anyone once it is decided": {
			func(c *gate.Card) {
				c.WhyCannotSign = no
				c.Status = domain.StatusDone
			},
			fields{"why_you_cannot_sign": ""},
		},
		"an amount is text, in both of its readings": {
			func(c *gate.Card) {
				c.Payment = domain.Payment{Money: euros("1250"), Payee: "p"}
				c.LowerReading = euros("12.5")
			},
			fields{"payment": `{"amount":"1250.00","or_amount":"12.50","currency":"EUR","payee":"p"}`},
		},
		"an amount that cannot be read is not zero": {
			func(c *gate.Card) { c.Payment = domain.Payment{Money: euros(""), Payee: "p", Trouble: "None."} },
			fields{"payment": `{"payee":"p","trouble":"None."}`},
		},
		"a like payment whose outcome is unknown counts as paid": {
			func(c *gate.Card) {
				c.Spending.AlikeUnknown.Latest = "r2"
				c.Spending.AlikeFailed.Latest = "r3"
			},
			fields{"same_payment_as": `"r2"`, "same_payment_failed_as": `"r3"`},
		},
		"only a cap over a period resets": {
			func(c *gate.Card) {
				for _, per := range []domain.Period{"day", domain.PerCall} {
					limit := domain.Cap{Name: "c", Per: per, Max: domain.Limits{"EUR": "9"}}
					use := gate.CapUse{Cap: limit, Currency: "EUR", Used: "2", Resets: noon}
					c.Spending.Caps = append(c.Spending.Caps, use)
				}
			},
			fields{"caps": `[{"name":"c","per":"day","currency":"EUR","max":"9.00","used":"2.00","left":"7.00",` +
				`"resets_at":"2027-03-01T12:00:00Z"},` +
				`{"name":"c","per":"call","currency":"EUR","max":"9.00","used":"2.00","left":"7.00"}]`},
		},
		"a question counts from one, and leaves out its server's state": {
			func(c *gate.Card) {
				c.Questions = []domain.Question{{Asks: exact.Text("?"), State: "private", AskedAt: noon, Until: noon}}
			},
			fields{
				"questions": `[{"number":1,"asks":"?",` +
					`"asked_at":"2027-03-01T12:00:00Z","until":"2027-03-01T12:00:00Z"}]`,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			card := waitingCard()
			row.change(&card)
			var got map[string]json.RawMessage
			require.NoError(t, json.Unmarshal(asJSON(t, card), &got))
			for field, want := range row.want {
				assert.Equal(t, want, string(got[field]), field)
			}
		})
	}
}
