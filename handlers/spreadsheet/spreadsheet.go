// Package spreadsheet writes the CSV exports, so that no text in them is worked out or converted.
package spreadsheet

import (
	"regexp"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
)

func stamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.RFC3339)
}

var (
	// A spreadsheet would work this out.
	formula = regexp.MustCompile(`^[\s"]*[-=+@＝＋－＠]`)
	// So would one that is set to semicolons, and so starts a cell in the middle of ours.
	// A mere sign, as in "; -1", calls nothing.
	innerFormula = regexp.MustCompile(`([;\n][\s"\\]*)([=＝]|[-+@＋－＠][^;\n]*[(|])`)
	// It would round a long ID, drop a leading zero, or make a date of 3/4.
	figures = regexp.MustCompile(`^\s*[(.]?\d[\d\s.,:/%)eE+-]*$`)
)

// asCell keeps someone else's text from being worked out or converted by a spreadsheet.
func asCell(text string) string {
	const most = 32_000 // Excel's cells hold 32,767 characters
	text = domain.Visible(strings.ReplaceAll(text, "\r\n", "\n"))
	if formula.MatchString(text) || figures.MatchString(text) {
		text = "'" + text
	}
	const noBreakSpace = "\u00a0" // no spreadsheet trims it, and no formula starts with it
	return domain.Cut(
		innerFormula.ReplaceAllString(text, "$1"+noBreakSpace+"$2"),
		most,
		" [cut: the request's page has the rest]",
	)
}

// Line quotes every cell, which encoding/csv cannot.
// LibreOffice then starts no cell in the middle of ours, even if it is set to semicolons.
func Line(cells []string) []byte {
	quoted := make([]string, len(cells))
	for i, cell := range cells {
		quoted[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	return []byte(strings.Join(quoted, ",") + "\r\n")
}
