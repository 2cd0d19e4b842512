package views

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

func shown(t *testing.T, args, selector string) []string {
	t.Helper()
	var page bytes.Buffer
	request := domain.Request{ID: "r", Status: domain.StatusPending, Tool: "shop.do_it", Args: json.RawMessage(args)}
	require.NoError(t, card(Card{Card: gate.Card{Request: request}}).Render(Frame{}.Around(t.Context()), &page))
	document, err := goquery.NewDocumentFromReader(&page)
	require.NoError(t, err)
	return document.Find(selector).Map(func(_ int, node *goquery.Selection) string { return strings.TrimSpace(node.Text()) })
}

func TestArgumentsKeepTheirTypes(t *testing.T) {
	assert.Equal(t,
		[]string{`500 number`, `"500" text`, `true`, `"true" text`, `null`, `"" text`, `" padded" text`, `[] list`, `plain words`},
		shown(t, `{"a":500,"b":"500","c":true,"d":"true","e":null,"f":"","g":" padded","h":[],"i":"plain words"}`, ".arguments dd"))
	assert.Equal(t, []string{`{"e":{"f":1.10}}`}, shown(t, `{"a":{"b":[{"d":{"e":{"f":1.10}}}]}}`, ".literal"))
}

func TestHiddenCharactersAreShownInKeysAndValues(t *testing.T) {
	assert.Equal(t,
		[]string{"U+200D", "U+00A0", "U+00AD", "U+001B", "U+2028", "U+3164", "U+FE0F", "U+FEFF", "U+E0041"},
		shown(t, `{"t\u200do":"\u00a0\u00ad\u001b\u2028\u3164\ufe0f\ufeff\udb40\udc41 é 日本語 שלום\n\t."}`, ".arguments mark"))
}

func TestPreviews(t *testing.T) {
	for _, c := range []struct {
		args, selector string
		want           []string
	}{
		{`{"amount":4850,"currency":"eur"}`, ".amount .verbatim", []string{"4850", "EUR"}},
		{`{"amount":1,"total":900,"currency":"eur"}`, ".amount", nil},
		{`{"command":"rm -r <dir>"}`, ".command", []string{"rm -r <dir>"}},
		{`{"edits":[{"oldText":"a\n-- b","newText":"a\n++ c"}]}`, ".diff del, .diff ins", []string{"-- b", "++ c"}},
		{`{"to":["a@example.com","b@example.com"],"bcc":"c@example.com","subject":"Hi","body":"Text"}`, ".mail p > .verbatim",
			[]string{"a@example.com, b@example.com", "c@example.com", "Hi", "Text"}},
	} {
		assert.ElementsMatch(t, c.want, shown(t, c.args, c.selector), c.args)
	}
}

func TestEverydayTextRaisesNoAlarm(t *testing.T) {
	assert.Empty(t, shown(t, `{"a":"one\r\ntwo \u2764\ufe0f \ud83d\udc68\u200d\ud83d\udcbb"}`, ".callout.danger"))
	assert.Len(t, shown(t, `{"a":"pay\u200dpal"}`, ".callout.danger"), 1)
	assert.Len(t, shown(t, `{"a":"\u2764\ufe0f\ufe0f"}`, ".callout.danger"), 1)
}
