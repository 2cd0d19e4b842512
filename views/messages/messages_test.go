package messages

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/facts"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/views/queue"
)

const publicURL = "https://sign.example"

func asked(changes ...func(*gate.Card)) notify.Letter {
	card := gate.Card{PersonName: "Ada", Request: domain.Request{
		ID:     "r1",
		Kind:   domain.KindCall,
		Status: domain.StatusPending,
		Caller: domain.Caller{Agent: "clerk"},
		Tool:   "shop.send_mail",
		Class:  domain.ClassExternal,
		Args:   json.RawMessage(`{"to":"confidential"}`),
	}}
	for _, change := range changes {
		change(&card)
	}
	return notify.Letter{Notice: notify.Notice{Kind: notify.Asked}, Cards: []gate.Card{card}}
}

func withArgs(args string) func(*gate.Card) {
	return func(c *gate.Card) { c.Args = json.RawMessage(args) }
}

func forMoney(c *gate.Card) { c.Money = true }

func refused(c *gate.Card) {
	c.Status = domain.StatusRefused
	c.Decision = domain.Decision{By: "bo@example.com", Reason: "Wrong address"}
	c.DeciderName = "Bo"
}

// written marks each block, since only there does a chat make no links or commands of a text.
func written(text ChatText) string {
	var all strings.Builder
	for _, span := range text {
		if span.Style == Block {
			span.Text = "«" + span.Text + "»"
		}
		all.WriteString(span.Text)
	}
	return all.String()
}

func TestWhatACardSaysInAChat(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 2000)
	for name, c := range map[string]struct {
		change    func(*gate.Card)
		says, not string
		partial   bool
	}{
		"numbers as they came":   {change: withArgs(`{"a":1.10,"b":1e3}`), says: "«\"a\": 1.10\n\"b\": 1e3»"},
		"no arguments":           {change: withArgs(`{}`), says: "«No arguments»"},
		"a value is no argument": {change: withArgs(`{"a":"\n\"b\": 2"}`), says: `«"a": "\n\"b\": 2"»`},
		"what is hidden is shown": {
			change: withArgs(`{"a":"\u202e"}`),
			says:   queue.InvisibleWords + "\n«\"a\": \"<U+202E>\"»",
		},
		"a note is only a claim": {change: func(c *gate.Card) { c.Note = "/stop" }, says: "not checked:\n«/stop»"},
		"money":                  {change: forMoney, says: "💰 Money"},
		"who refused, and why":   {change: refused, says: "Refused by Bo. Wrong address", not: "Signing"},
		"a doubt whether it ran": {change: func(c *gate.Card) { c.InDoubt = true }, says: queue.InDoubtWords},
		"a change of text":       {change: withArgs(`{"old":"a","new":"b"}`), says: "As a diff"},
		"a diff gives way": {
			change: withArgs(`{"old":"a","new":"` + long[:900] + `"}`),
			says:   long[:900],
			not:    "As a diff",
		},
		"a server's word is cut": {
			change: func(c *gate.Card) { c.Facts.Records = []facts.Record{{At: time.Unix(1, 0), Value: exact.Text(long)}} },
			says:   "server’s word:\n«xxx",
		},
		"a comment is cut": {
			change: func(c *gate.Card) { c.Comments = []domain.Comment{{By: "bo", Text: long}} },
			says:   "bo commented:\n«xxx",
		},
		"too long a call": {
			change:  withArgs(`{"a":"` + long + ` harm"}`),
			says:    "too long to show",
			not:     "harm",
			partial: true,
		},
		"too long a note": {
			change:  func(c *gate.Card) { c.Note = long },
			says:    "too long to show",
			partial: true,
		},
		"one that was erased": {
			change:  func(c *gate.Card) { c.Erased = true },
			says:    "have been erased",
			not:     "too long",
			partial: true,
		},
		"one that may not be read": {
			change:  func(c *gate.Card) { c.Hidden = true },
			says:    "send mail",
			not:     "confidential",
			partial: true,
		},
		"why it cannot be signed": {
			change: func(c *gate.Card) { c.WhyCannotSign = domain.Errorf(domain.CodeForbidden, "It needs a passkey.") },
			says:   "It needs a passkey.",
			not:    "Signing runs",
		},
		"what is left under a cap": {
			change: func(c *gate.Card) {
				limit := domain.Cap{Name: "daily", Max: domain.Limits{"EUR": "1000"}, Per: domain.PerDay}
				c.Spending = gate.Spending{Known: true, Caps: []gate.CapUse{{Cap: limit, Currency: "EUR", Used: "600"}}}
			},
			says: "400.00 of 1,000.00 EUR left today",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fits := func(text ChatText) bool { return ChatLength(written(text)) <= 1500 }
			text, whole := ChatCard(asked(c.change), publicURL, fits)
			assert.Equal(t, !c.partial, whole)
			assert.Contains(t, written(text), c.says)
			if c.not != "" {
				assert.NotContains(t, written(text), c.not)
			}
			assert.True(t, fits(text))
			assert.Equal(t, Span{Link, publicURL + domain.RequestID("r1").Path()}, text[len(text)-1])
		})
	}
}

func TestALetterOnOneLineAndWhereItLeads(t *testing.T) {
	t.Parallel()
	const summary = "clerk asked to send mail, for Ada"
	card := domain.RequestID("r1").Path()
	one := asked().Cards
	decided := asked(refused).Cards
	for name, c := range map[string]struct {
		notice     notify.Notice
		cards      []gate.Card
		want, path string
	}{
		"a request":          {notify.Notice{Kind: notify.Asked}, one, summary, card},
		"a reminder":         {notify.Notice{Kind: notify.Reminder}, one, "Expires soon: " + summary, card},
		"an unknown outcome": {notify.Notice{Kind: notify.Unknown}, one, "The outcome is unknown: " + summary, card},
		"a name of two lines": {
			notify.Notice{}, asked(func(c *gate.Card) { c.PersonName = "Ada\nBcc: x" }).Cards,
			summary + " Bcc: x", card,
		},
		"a burst": {
			notify.Notice{Gathers: true, Requests: []domain.RequestID{"r1", "r2"}}, slices.Concat(one, decided),
			"2 more requests from clerk, 1 still waiting", "/approvals?agent=clerk",
		},
		"a burst that is over": {
			notify.Notice{Gathers: true, Requests: []domain.RequestID{"r1"}}, decided,
			"1 more request from clerk, no longer waiting", "/approvals?agent=clerk",
		},
		"a loop": {
			notify.Notice{Gathers: true, Requests: []domain.RequestID{"r1"}},
			asked(func(c *gate.Card) { c.Grounds = []domain.Ground{{Reason: domain.ReasonRepeating}} }).Cards,
			"clerk seems to be in a loop, repeating shop.send_mail: 1 call held, 1 still waiting", "/approvals?agent=clerk",
		},
		"a refused spot check": {
			notify.Notice{Kind: notify.FailedCheck}, decided,
			"A spot check was refused, and calls like it still run unasked: " + summary, card + "/take-back",
		},
		"a request that is out of sight": {notify.Notice{}, nil, "A request that you may no longer see.", "/approvals"},
		"a changed tool": {
			notify.Notice{Kind: notify.Changed, Subject: "shop.pay"}, nil,
			"The definition of shop.pay has changed. It is off until you accept the difference.", "/module?name=shop",
		},
	} {
		letter := notify.Letter{Notice: c.notice, Cards: c.cards}
		assert.Equal(t, c.want, Headline(letter), name)
		assert.Equal(t, c.path, PathOfLetter(letter), name)
	}
}

func TestALockScreenShowsNoArguments(t *testing.T) {
	t.Parallel()
	for want, letter := range map[string]notify.Letter{
		"Waiting for a signature":        asked(),
		"Money: Waiting for a signature": asked(forMoney),
		"Countersign":                    asked(forMoney, refused),
	} {
		title, body, _ := PushNotice(letter)
		assert.Equal(t, want, title)
		assert.Equal(t, "clerk asked to send mail, for Ada", body, want)
	}
}

func TestWhatAMailSays(t *testing.T) {
	t.Parallel()
	const link = publicURL + "/welcome/token"
	card := publicURL + domain.RequestID("r1").Path()
	toGetIn := func(kind notify.Kind, link string) notify.Letter {
		return notify.Letter{Notice: notify.Notice{Kind: kind}, Link: link}
	}
	digest := func(count int) notify.Letter {
		return notify.Letter{Notice: notify.Notice{Kind: notify.Digest}, Cards: slices.Repeat(asked().Cards, count)}
	}
	for name, c := range map[string]struct {
		letter        notify.Letter
		subject, says string
	}{
		"a request":     {asked(), "clerk asked to send mail, for Ada", card},
		"money":         {asked(forMoney), "Money: clerk asked to send mail, for Ada", card},
		"an invitation": {toGetIn(notify.Invited, link), "You have been invited to Countersign", link},
		"one for single sign-on": {
			toGetIn(notify.Invited, ""),
			"You have been invited to Countersign",
			"/sign-in",
		},
		"a reset":                      {toGetIn(notify.Reset, link), "Your Countersign password", link},
		"one that cannot come by mail": {toGetIn(notify.Reset, ""), "Your Countersign password", "nothing has changed"},
		"a digest":                     {digest(1), "1 request waits for your signature", card},
		"a full digest": {
			digest(notify.MaxInDigest),
			"At least 50 requests wait for your signature",
			card,
		},
	} {
		subject, body := Mail(c.letter, publicURL)
		assert.Equal(t, c.subject, subject, name)
		assert.Contains(t, body, c.says, name)
		assert.NotContains(t, body, "confidential", name)
	}
}

func TestATextIsCutByWhatItTakesUp(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ text, start string }{
		"letters":                  {strings.Repeat("x", 21), "xxx"},
		"emoji, which count twice": {strings.Repeat("😀", 11), "😀"},
		"hidden characters":        {strings.Repeat("\u200b", 3), "<U+200B>"},
	} {
		cut := Shortened(c.text, 20)
		assert.Regexp(t, "^"+strings.ReplaceAll(c.start, "+", `\+`)+".*…$", cut, name)
		assert.LessOrEqual(t, ChatLength(cut), 20, name)
	}
	assert.Equal(t, "exactly", Shortened("exactly", len("exactly")))
}
