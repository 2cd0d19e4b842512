package views

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/domain/notify"
)

// Telegram takes 4,096 characters, not counting markup. This leaves room for what a receipt adds.
const maxTelegramUnits = 3600

// plain keeps someone's text from being read as markup, and shows what is hidden in it.
func plain(text string) string { return html.EscapeString(domain.Visible(text)) }

// block also keeps Telegram from making links and commands of it.
func block(text string) string { return "<pre>" + plain(text) + "</pre>" }

func units(text string) int { return len(utf16.Encode([]rune(text))) }

// shortened cuts a text by what it takes up once its hidden characters are written out.
func shortened(text string, most int) string {
	visible := domain.Visible(domain.Cut(text, most, "…"))
	for units(visible) > most {
		visible = domain.Cut(visible, utf8.RuneCountInString(visible)*3/4, "…")
	}
	return visible
}

func wishInWords(c gate.Card) string {
	c.Status = domain.StatusDone // a message is read later, so it is in the past tense
	return fmt.Sprintf("%s %s %s, for %s", asker(c), verbOf(c), objectOf(c), c.PersonName)
}

var telegramTags = map[Style]string{Bold: "b", Code: "code", Block: "pre"}

func (t ChatText) html() string {
	var text strings.Builder
	for _, span := range t {
		tag := telegramTags[span.Style]
		text.WriteString(unless(tag == "", "<"+tag+">") + html.EscapeString(span.Text) + unless(tag == "", "</"+tag+">"))
	}
	return text.String()
}

func fitsTelegram(text ChatText) bool {
	var length int
	for _, span := range text {
		length += units(span.Text)
	}
	return length <= maxTelegramUnits
}

// TelegramCard words a letter about one request, and reports whether all of the call is in it.
func TelegramCard(letter notify.Letter, publicURL string) (text string, whole bool) {
	card, whole := ChatCard(letter, publicURL, fitsTelegram)
	return card.html(), whole
}

// TelegramHeadline words a letter that is not about one request.
func TelegramHeadline(letter notify.Letter, publicURL string) string {
	return ChatHeadline(letter, publicURL).html()
}

// TelegramWhyRefuse asks for a reason.
func TelegramWhyRefuse(c gate.Card) string {
	return "<b>Why do you refuse?</b>\n" + plain(Wish(c)) + "\n\nPick a reason, or reply to this message with your own. The agent reads it."
}

// TelegramAlways is TelegramRules for one rule.
func TelegramAlways(c gate.Card, rule domain.Rule, replay insight.Replay, publicURL string) string {
	return TelegramRules(c, []domain.Rule{rule}, replay, publicURL)
}

// TelegramRules shows the rules of an Always before they are added.
func TelegramRules(c gate.Card, rules []domain.Rule, replay insight.Replay, publicURL string) string {
	these, sentences := "this rule", make([]string, len(rules))
	if len(rules) > 1 {
		these = fmt.Sprintf("these %d rules", len(rules))
	}
	for i, rule := range rules {
		sentences[i] = rule.Sentence()
	}
	return "<b>Sign, and add " + these + "?</b>\n" + block(shortened(strings.Join(sentences, "\n"), 2500)) + "\n" +
		unless(rules[0].Conditional(), "<b>It allows any arguments.</b> ") + plain(replay.Sentence()) + "\n" + unless(!isTainted(c), "Tainted runs will still ask.\n") +
		"For other limits: " + publicURL + c.ID.Path() + "/always?when=" + On
}

// TelegramAnswer is how an agent's turn in a conversation ended.
func TelegramAnswer(run hosted.Run, publicURL string) string {
	said := run.Answer
	if run.Status != hosted.Done {
		said = run.Why
	}
	text := "<b>" + plain(string(run.Agent)) + "</b>\n<blockquote>" + html.EscapeString(shortened(cmp.Or(said, "…"), 3000)) + "</blockquote>"
	if run.Status != hosted.Done || units(domain.Visible(said)) > 3000 {
		text += "\n" + publicURL + run.ID.Path()
	}
	return text
}
