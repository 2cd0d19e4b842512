package page

import (
	"io"
	"log/slog"
	"net/http"

	"golang.org/x/text/encoding/unicode"
)

// Download takes only a name of our own making.
func (v Visit) Download(name string) {
	v.Response().Header().Set("Content-Disposition", `attachment; filename="countersign-`+name+`"`)
}

// BreakOff has a download fail, so that it does not pass for whole.
func BreakOff(v Visit, cause error) {
	slog.WarnContext(v.Ctx(), "an export was broken off", "error", cause)
	panic(http.ErrAbortHandler)
}

// DownloadCSV starts the download of a spreadsheet.
func (v Visit) DownloadCSV(name string) io.Writer {
	v.Response().Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.Download(name)
	// Without a byte-order mark, Excel reads UTF-8 as the local code page.
	return unicode.UTF8BOM.NewEncoder().Writer(v.Response())
}
