package telegram

import (
	"cmp"
	"fmt"
	"html"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/views/messages"
	"github.com/countersign/countersign/views/queue"
	"github.com/countersign/countersign/views/ui"
)

// Telegram takes 4,096 characters, not counting markup. This leaves room for what a receipt adds.
const maxLength = 3600

// plain keeps someone's text from being read as markup, and shows what is hidden in it.
func plain(text string) string { return html.EscapeString(domain.Visible(text)) }

// block also keeps Telegram from making links and commands of it.
func block(text string) string { return "<pre>" + plain(text) + "</pre>" }

var tags = map[messages.Style]string{messages.Bold: "b", messages.Code: "code", messages.Block: "pre"}

func asHTML(t messages.ChatText) string {
	var text strings.Builder
	for _, span := range t {
		escaped := html.EscapeString(span.Text)
		if tag := tags[span.Style]; tag != "" {
			escaped = "<" + tag + ">" + escaped + "</" + tag + ">"
		}
		text.WriteString(escaped)
	}
	return text.String()
}

func fits(text messages.ChatText) bool {
	var length int
	for _, span := range text {
		length += messages.ChatLength(span.Text)
	}
	return length <= maxLength
}

// cardText words a letter about one request, and reports whether all of the call is in it.
func cardText(letter notify.Letter, publicURL string) (text string, whole bool) {
	card, whole := messages.ChatCard(letter, publicURL, fits)
	return asHTML(card), whole
}

// headlineText words a letter that is not about one request.
func headlineText(letter notify.Letter, publicURL string) string {
	return asHTML(messages.ChatHeadline(letter, publicURL))
}

// whyRefuseText asks for a reason.
func whyRefuseText(c gate.Card) string {
	return "<b>Why do you refuse?</b>\n" + plain(messages.Summary(c)) +
		"\n\nPick a reason, or reply to this message with your own. The agent reads it."
}

// rulesText shows the rules of an Always before they are added.
func rulesText(c gate.Card, rules []domain.Rule, replay insight.Replay, publicURL string) string {
	these := "this rule"
	sentences := make([]string, len(rules))
	if len(rules) > 1 {
		these = fmt.Sprintf("these %d rules", len(rules))
	}
	for i, rule := range rules {
		sentences[i] = rule.Sentence()
	}
	listed := messages.Shortened(strings.Join(sentences, "\n"), 2500)
	text := "<b>Sign, and add " + these + "?</b>\n" + block(listed) + "\n"
	if !rules[0].Conditional() {
		text += "<b>It allows any arguments.</b> "
	}
	text += plain(replay.Sentence()) + "\n"
	if queue.IsTainted(c) {
		text += "Tainted runs will still ask.\n"
	}
	return text + "For other limits: " + publicURL + c.ID.Path() + "/always?when=" + ui.On
}

// answerText is how an agent's turn in a conversation ended.
func answerText(run hosted.Run, publicURL string) string {
	said := run.Answer
	if run.Status != hosted.Done {
		said = run.Why
	}
	quoted := html.EscapeString(messages.Shortened(cmp.Or(said, "…"), 3000))
	text := "<b>" + plain(string(run.Agent)) + "</b>\n<blockquote>" + quoted + "</blockquote>"
	if run.Status != hosted.Done || messages.ChatLength(domain.Visible(said)) > 3000 {
		text += "\n" + publicURL + run.ID.Path()
	}
	return text
}
