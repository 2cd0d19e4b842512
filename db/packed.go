package db

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/countersign/countersign/domain/secret"
)

// packed gives the parameters that carry rows as one text, however many there are. PostgreSQL splits that
// faster than it reads JSON or an array for each column. Nothing is escaped: no field holds the separators.
func packed(rows [][]string) []any {
	betweenRows, betweenFields := "\x1e", "\x1f"
	text := joined(rows, betweenRows, betweenFields)
	if strings.Count(text, betweenRows) != len(rows)-1 || strings.Count(text, betweenFields) != len(rows)*(len(rows[0])-1) {
		betweenRows, betweenFields = secret.NewToken(), secret.NewToken() // which whoever wrote the field cannot know
		text = joined(rows, betweenRows, betweenFields)
	}
	return []any{text, betweenRows, betweenFields}
}

func joined(rows [][]string, betweenRows, betweenFields string) string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.Join(row, betweenFields)
	}
	return strings.Join(lines, betweenRows)
}

// unpacked selects the rows of packed, each with its place, counted from 1. An empty text becomes NULL where the log allows that.
func unpacked(columns string) string {
	types := map[string]string{"at": "timestamptz", "version": "bigint", "tainted": "boolean", "if_untainted": "boolean", "taints": "boolean"}
	var values []string
	for i, name := range strings.Split(columns, ", ") {
		value := fmt.Sprintf("fields[%d]::%s", i+1, cmp.Or(types[name], "text"))
		if name == "event" {
			value = "coalesce(" + value + ", '')"
		}
		values = append(values, value+" AS "+name)
	}
	// A planner that could see the text would plan anew for each. Without the OFFSET, a line would be split once for each column.
	return `SELECT place, ` + strings.Join(values, ", ") + ` FROM (
		SELECT place, string_to_array(line, $3, '') AS fields
		FROM unnest(string_to_array((SELECT $1::text), $2)) WITH ORDINALITY AS lines (line, place) OFFSET 0) split`
}
