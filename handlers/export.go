package handlers

import (
	"io"
	"log/slog"
	"net/http"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/views"
)

// Export streams every request that the archive's filters let through, as CSV.
func (p Pages) Export(v Visit) error {
	query, _, err := v.filters(archive)
	if err != nil {
		return err
	}
	query.Brief = false
	page, err := p.Queue.Cards(v.ctx(), v.actor(), query)
	if err != nil {
		return err
	}
	if err := p.export(v, query, page); err != nil {
		breakOff(v, err)
	}
	return nil
}

// breakOff has a download fail, so that it does not pass for whole.
func breakOff(v Visit, cause error) {
	slog.WarnContext(v.ctx(), "an export was broken off", "error", cause)
	panic(http.ErrAbortHandler)
}

func (p Pages) export(v Visit, query gate.Query, page gate.Page) (err error) {
	out := v.downloadCSV("archive.csv")
	for lines := csvLine(views.ExportHeader()); ; lines = nil {
		for _, card := range page.Cards {
			lines = append(lines, csvLine(views.ExportRow(card))...)
		}
		if _, err := out.Write(lines); err != nil || page.Next == 0 {
			return err
		}
		query.After = page.Next
		if page, err = p.Queue.Cards(v.ctx(), v.actor(), query); err != nil {
			return err
		}
	}
}

func (v Visit) downloadCSV(name string) io.Writer {
	v.Response().Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.download(name)
	// Without a byte-order mark, Excel reads UTF-8 as the local code page.
	return unicode.UTF8BOM.NewEncoder().Writer(v.Response())
}

// csvLine quotes every cell, which encoding/csv cannot. LibreOffice then starts no cell in the middle of ours, even if it is set to semicolons.
func csvLine(cells []string) []byte {
	quoted := make([]string, len(cells))
	for i, cell := range cells {
		quoted[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	return []byte(strings.Join(quoted, ",") + "\r\n")
}
