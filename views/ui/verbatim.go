package ui

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
)

// Verbatim shows text that someone else wrote, with every character that would
// be invisible, or would change the direction of the rest, written out.
func Verbatim(text string) templ.Component {
	var out strings.Builder
	out.WriteString(`<span class="verbatim">`)
	for _, r := range html.EscapeString(text) {
		if domain.IsHidden(r) {
			fmt.Fprintf(&out, `<mark class="hidden-character">%U</mark>`, r)
		} else {
			out.WriteRune(r)
		}
	}
	out.WriteString(`</span>`)
	return templ.Raw(out.String())
}

// Windows line ends and the joiners inside an emoji are everyday text. They are written out, and raise no alarm.
var everyday = regexp.MustCompile(`\r\n|[\p{So}\p{Sk}]\x{FE0F}?\x{200D}?`)

// HidesSomething reports whether a text has characters that a reader would not see.
func HidesSomething(text string) bool {
	return strings.ContainsFunc(everyday.ReplaceAllString(text, ""), domain.IsHidden)
}

// Prose is verbatim for text that nobody signs, which keeps its emoji whole.
func Prose(text string) templ.Component {
	if HidesSomething(text) {
		return Verbatim(text)
	}
	return templ.Raw(`<span class="verbatim">` + html.EscapeString(text) + `</span>`)
}

var blanks = regexp.MustCompile(`\t+| +$`)

// changedLine marks tabs, and spaces at the end, which may be all that a diff changes.
func changedLine(text string) templ.Component {
	var pieces []templ.Component
	from := 0
	for _, span := range blanks.FindAllStringIndex(text, -1) {
		pieces = append(
			pieces,
			Verbatim(text[from:span[0]]),
			templ.Raw(`<span class="verbatim blank">`+text[span[0]:span[1]]+`</span>`),
		)
		from = span[1]
	}
	return templ.Join(append(pieces, Verbatim(text[from:]))...)
}
