package client

import (
	"encoding/base64"
	"net/http"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/countersign/countersign/domain/exact"
)

var plainValue = regexp.MustCompile(`^([!-~]([ -~]*[!-~])?)?$`)

// HeaderValue encodes what a header could not carry as it is, as revision 2026-07-28 says.
func HeaderValue(text string) string {
	if plainValue.MatchString(text) && !strings.HasPrefix(text, "=?base64?") {
		return text
	}
	return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
}

// MirrorArguments repeats as headers the arguments that a schema marks with x-mcp-header,
// so that a server's proxy can route by them.
func MirrorArguments(into http.Header, schema, args exact.Value) {
	for _, property := range schema.At("properties").Fields {
		value := args.At(property.Name)
		name := property.Value.At("x-mcp-header").Text
		switch value.Kind {
		case exact.Object:
			MirrorArguments(into, property.Value, value)
		case exact.String, exact.Number, exact.Bool:
			if httpguts.ValidHeaderFieldName(name) {
				into.Set("Mcp-Param-"+name, HeaderValue(value.Text))
			}
		case exact.Null, exact.List:
		}
	}
}
