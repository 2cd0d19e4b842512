package db

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/countersign/countersign/domain/secret"
)

const usualRowBytes = 400

// packed gives the parameters that carry rows as one text, however many there are. PostgreSQL splits that
// faster than it reads JSON or an array for each column. Nothing is escaped: no field holds the separators.
func packed(rows [][]string) []any {
	betweenRows := "\x1e"
	betweenFields := "\x1f"
	text := joined(rows, betweenRows, betweenFields)
	if bytes.Count(text, []byte(betweenRows)) != len(rows)-1 ||
		bytes.Count(text, []byte(betweenFields)) != len(rows)*(len(rows[0])-1) {
		betweenRows = secret.NewToken()
		betweenFields = secret.NewToken() // which whoever wrote the field cannot know
		text = joined(rows, betweenRows, betweenFields)
	}
	return []any{text, betweenRows, betweenFields}
}

func joined(rows [][]string, betweenRows, betweenFields string) []byte {
	text := make([]byte, 0, len(rows)*usualRowBytes)
	for i, row := range rows {
		if i > 0 {
			text = append(text, betweenRows...)
		}
		text = append(text, row[0]...)
		for _, field := range row[1:] {
			text = append(append(text, betweenFields...), field...)
		}
	}
	return text
}

// unpacked selects the rows of packed, each with its place, counted from 1.
// An empty text becomes NULL where the log allows that.
func unpacked(columns string) string {
	types := map[string]string{
		"at":           "timestamptz",
		"stamp":        "bigint",
		"tainted":      "boolean",
		"if_untainted": "boolean",
		"taints":       "boolean",
		"notes_key":    "boolean",
	}
	var values []string
	for i, name := range strings.Split(columns, ", ") {
		value := fmt.Sprintf("fields[%d]::%s", i+1, cmp.Or(types[name], "text"))
		if name == "event" {
			value = "coalesce(" + value + ", '')"
		}
		values = append(values, value+" AS "+name)
	}
	// A planner that could see the text would plan anew for each.
	// Without the OFFSET, a line would be split once for each column.
	return `SELECT place, ` + strings.Join(values, ", ") + ` FROM (
		SELECT place, string_to_array(line, $3, '') AS fields
		FROM unnest(string_to_array((SELECT $1::text), $2)) WITH ORDINALITY AS lines (line, place) OFFSET 0) split`
}
