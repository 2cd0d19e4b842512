package slack

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/slack-go/slack"

	"github.com/countersign/countersign/domain/notify"
	"github.com/countersign/countersign/views/messages"
	"github.com/countersign/countersign/views/queue"
)

// Slack refuses blocks of about 13,000 characters in all.
// This leaves room for the buttons, and for what a receipt adds.
const maxBlockBytes = 10_000

// The parts of the dialog that asks for a reason.
const (
	presetReason = "preset"
	ownReason    = "own"
)

func label(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}

// richText is the one kind of block in which Slack reads nothing as markup, a mention or an emoji.
func richText(text messages.ChatText) *slack.RichTextBlock {
	block := slack.NewRichTextBlock("")
	var section []slack.RichTextSectionElement
	endSection := func() {
		if len(section) > 0 {
			block.Elements = append(block.Elements, slack.NewRichTextSection(section...))
			section = nil
		}
	}
	for _, span := range text {
		if len(section) == 0 && span.Style == messages.Plain { // a block ends its line by itself
			span.Text = strings.TrimPrefix(span.Text, "\n")
		}
		switch {
		case span.Text == "": // which Slack refuses
		case span.Style == messages.Block:
			endSection()
			block.Elements = append(block.Elements, &slack.RichTextPreformatted{
				Type:     slack.RTEPreformatted,
				Elements: []slack.RichTextSectionElement{slack.NewRichTextSectionTextElement(span.Text, nil)},
			})
		case span.Style == messages.Link:
			section = append(section, slack.NewRichTextSectionLinkElement(span.Text, span.Text, nil))
		case span.Style == messages.Plain:
			section = append(section, slack.NewRichTextSectionTextElement(span.Text, nil))
		default:
			section = append(
				section,
				slack.NewRichTextSectionTextElement(
					span.Text,
					&slack.RichTextSectionTextStyle{
						Bold: span.Style == messages.Bold,
						Code: span.Style == messages.Code,
					},
				),
			)
		}
	}
	endSection()
	return block
}

func fits(text messages.ChatText) bool {
	encoded, err := json.Marshal(richText(text))
	return err == nil && len(encoded) <= maxBlockBytes
}

func messageFor(letter notify.Letter, publicURL string) []slack.MsgOption {
	text := messages.ChatHeadline(letter, publicURL)
	var buttons []slack.BlockElement
	button := func(action notify.Action, words, digest string) *slack.ButtonBlockElement {
		return slack.NewButtonBlockElement(string(action), string(letter.ID)+":"+digest, label(words))
	}
	switch _, toGroup := letter.Group(); {
	case toGroup:
	case letter.Gathers && len(letter.Waiting()) > 0:
		buttons = append(buttons, button(notify.ActionShowNext, "Show the next", ""))
	case !letter.Gathers && len(letter.Cards) > 0:
		var whole bool
		card := letter.Cards[0]
		text, whole = messages.ChatCard(letter, publicURL, fits)
		if notify.OffersSign(card, whole) {
			sign := button(notify.ActionSign, queue.SignLabel(card), notify.ShortDigest(card))
			buttons = append(buttons, sign.WithStyle(slack.StylePrimary))
		}
		if card.WhyCannotRefuse == nil {
			buttons = append(buttons, button(notify.ActionAskReason, "Refuse…", ""))
		}
	}
	blocks := []slack.Block{richText(text)}
	if len(buttons) > 0 {
		blocks = append(blocks, slack.NewActionBlock("", buttons...))
	}
	return append(saying(messages.Headline(letter)), slack.MsgOptionBlocks(blocks...))
}

// saying is a message of plain words. Beside blocks, they are what a phone's notification shows.
// Unfurling would have Slack fetch whatever URL an agent wrote.
func saying(words string) []slack.MsgOption {
	return []slack.MsgOption{
		slack.MsgOptionText(words, true), slack.MsgOptionDisableMarkdown(), slack.MsgOptionParse(false),
		slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(),
	}
}

func reasonDialog(about string, notice notify.NoticeID) slack.ModalViewRequest {
	var presets []*slack.OptionBlockObject
	for i, reason := range queue.PresetReasons {
		presets = append(presets, slack.NewOptionBlockObject(strconv.Itoa(i), label(reason), nil))
	}
	choice := slack.NewRadioButtonsBlockElement(presetReason, presets...)
	box := slack.NewPlainTextInputBlockElement(nil, ownReason).WithMultiline(true).WithMaxLength(1000)
	return slack.ModalViewRequest{
		Type:            slack.VTModal,
		Title:           label("Why do you refuse?"),
		Submit:          label("Refuse"),
		Close:           label("Cancel"),
		PrivateMetadata: string(notice),
		Blocks: slack.Blocks{BlockSet: []slack.Block{
			richText(messages.ChatText{{Text: about}}),
			slack.NewInputBlock(presetReason, label("Pick a reason"), nil, choice).WithOptional(true),
			slack.NewInputBlock(ownReason, label("Or write your own"), label("The agent reads it."), box).
				WithOptional(true),
		}},
	}
}

// reasonIn is empty if the dialog was left empty.
func reasonIn(view slack.View) string {
	if view.State == nil {
		return ""
	}
	if own := strings.TrimSpace(view.State.Values[ownReason][ownReason].Value); own != "" {
		return own
	}
	picked, err := strconv.ParseUint(view.State.Values[presetReason][presetReason].SelectedOption.Value, 10, 8)
	if err == nil {
		return queue.PresetReasons[int(picked)%len(queue.PresetReasons)]
	}
	return ""
}
