package views

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/countersign/countersign/domain/exact"
)

// maxIndent is as many levels as fit a phone. Deeper ones are shown as JSON.
const maxIndent = 4

// members gives an object's fields, or a list's items numbered from 1.
func members(value exact.Value) []exact.Field {
	fields := value.Fields
	for i, item := range value.Items {
		fields = append(fields, exact.Field{Name: strconv.Itoa(i+1) + ".", Value: item})
	}
	return fields
}

func nests(value exact.Value, depth int) bool {
	return depth < maxIndent && len(value.Fields)+len(value.Items) > 0
}

// isPlainText reports whether a value can stand without quotes, and still not be taken for anything else.
func isPlainText(value exact.Value) bool {
	text := value.Text
	return value.Kind == exact.String && text != "" && !json.Valid([]byte(text)) && strings.Trim(text, " \t") == text
}

var kindWords = map[exact.Kind]string{exact.Number: "number", exact.String: "text", exact.List: "list", exact.Object: "object"}

func fitsALine(text string) bool { return len(text) <= 60 && !strings.Contains(text, "\n") }

func isLong(value exact.Value) bool { return len(value.Text) > 28 }
