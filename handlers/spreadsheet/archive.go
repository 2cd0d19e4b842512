package spreadsheet

import (
	"strconv"
	"strings"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
)

// ArchiveHeader names the columns of ArchiveRow.
func ArchiveHeader() []string {
	return []string{
		"id", "status", "asked_at", "decided_at", "ended_at", "tool", "class", "money", "agent", "key", "person", "run",
		"arguments", "note", "why", "decided_by", "decided_via", "refusal", "outcome", "answer", "finding", "digest",
		"first_signed_by", "first_signed_at", "cwd", "signed_by", "amount", "currency", "payee",
	}
}

// ArchiveRow is a request as a line of a spreadsheet.
func ArchiveRow(c gate.Card) []string {
	args := string(c.Args)
	if parsed, err := exact.Parse(c.Args); err == nil {
		// An escape leaves JSON the same, and a spreadsheet nothing to work out.
		args = innerFormula.ReplaceAllStringFunc(
			parsed.String(), func(found string) string { return `\u003b` + found[1:] },
		)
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
		signer := string(signature.By)
		if signature.For != "" {
			signer += " for " + string(signature.For)
		}
		signers = append(signers, signer)
	}
	var amount string
	if c.Payment.Readable() {
		amount = c.Payment.Plain()
	}
	return append(row, c.Digest, asCell(string(c.FirstOfSeveral().By)), stamp(c.FirstOfSeveral().At), asCell(c.Cwd),
		asCell(strings.Join(signers, ", ")), amount, string(c.Payment.Currency), asCell(c.Payment.Payee))
}
