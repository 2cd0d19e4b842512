package views

import (
	"fmt"
	"html"
	"strings"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
)

// verbatim shows text that someone else wrote, with every character that would
// be invisible, or would change the direction of the rest, written out.
func verbatim(text string) templ.Component {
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
