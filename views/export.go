package views

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
)

// ExportHeader names the columns of ExportRow.
func ExportHeader() []string {
	return []string{
		"id", "status", "asked_at", "decided_at", "ended_at", "tool", "class", "money", "agent", "key", "person", "run",
		"arguments", "note", "why", "decided_by", "decided_via", "refusal", "outcome", "answer", "finding", "digest",
		"first_signed_by", "first_signed_at", "cwd", "signed_by", "amount", "currency", "payee",
	}
}

// ExportRow is a request as a line of a spreadsheet.
func ExportRow(c gate.Card) []string {
	args := string(c.Args)
	if parsed, err := exact.Parse(c.Args); err == nil {
		// An escape leaves JSON the same, and a spreadsheet nothing to work out.
		args = innerFormula.ReplaceAllStringFunc(parsed.String(), func(found string) string { return `\u003b` + found[1:] })
	}
	row := []string{string(c.ID), string(c.Status), stamp(c.CreatedAt), stamp(c.Decision.At), stamp(c.Outcome.At)}
	row = append(row, asCell(string(c.Tool)), string(c.Class), strconv.FormatBool(c.Money))
	for _, text := range []string{
		string(c.Agent), string(c.Key), string(c.Person), c.Run, args, c.Note, c.Grounds[0].Message, string(c.Decision.By),
		string(c.Decision.Via), c.Decision.Reason, c.Outcome.Message, c.Outcome.Excerpt, c.Finding.Text,
	} {
		row = append(row, asCell(text))
	}
	var signers []string
	for _, signature := range c.Signatures() {
		signers = append(signers, string(signature.By)+unless(signature.For == "", " for "+string(signature.For)))
	}
	return append(row, c.Digest, asCell(string(c.FirstOfSeveral().By)), stamp(c.FirstOfSeveral().At), asCell(c.Cwd),
		asCell(listed(signers, "")), unless(!c.Payment.Readable(), c.Payment.Plain()), string(c.Payment.Currency), asCell(c.Payment.Payee))
}

func stamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.RFC3339)
}

var (
	// A spreadsheet would work this out.
	formula = regexp.MustCompile(`^[\s"]*[-=+@＝＋－＠]`)
	// So would one that is set to semicolons, and so starts a cell in the middle of ours. A mere sign, as in "; -1", calls nothing.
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
	return domain.Cut(innerFormula.ReplaceAllString(text, "$1"+noBreakSpace+"$2"), most, " [cut: the request's page has the rest]")
}
