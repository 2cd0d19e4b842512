package handlers

import (
	"io"
	"log/slog"
	"net/http"

	"golang.org/x/text/encoding/unicode"
)

// download takes only a name of our own making.
func (v Visit) download(name string) {
	v.Response().Header().Set("Content-Disposition", `attachment; filename="countersign-`+name+`"`)
}

// breakOff has a download fail, so that it does not pass for whole.
func breakOff(v Visit, cause error) {
	slog.WarnContext(v.ctx(), "an export was broken off", "error", cause)
	panic(http.ErrAbortHandler)
}

func (v Visit) downloadCSV(name string) io.Writer {
	v.Response().Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.download(name)
	// Without a byte-order mark, Excel reads UTF-8 as the local code page.
	return unicode.UTF8BOM.NewEncoder().Writer(v.Response())
}
