package queue

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"github.com/countersign/countersign/domain/exact"
)

// A call can be a megabyte, with tens of thousands of fields.
// Its card shows it a page at a time, and leaves nothing out.

const (
	pageWeight  = 64 << 10 // in bytes of text,
	valueWeight = 200      // to which each value adds this for its markup
	shortWeight = 4 << 10
	longestName = 200 // that is repeated before each value below it
)

// weightOf stops counting once a value is known to fill a page.
func weightOf(field exact.Field) int {
	weight := valueWeight + len(field.Name) + len(field.Value.Text)
	for _, member := range members(field.Value) {
		weight += weightOf(member)
		if weight > pageWeight {
			break
		}
	}
	return weight
}

func (c Card) pagesOf(rows []argument) [][]argument {
	if !c.Large() {
		return [][]argument{rows}
	}
	return paged(rows)
}

// paged spreads rows over pages. A row that is too large for one is taken apart.
func paged(rows []argument) [][]argument {
	pages := [][]argument{nil}
	room := pageWeight
	var add func(row argument, depth int)
	place := func(row argument, weight int) {
		if last := len(pages) - 1; weight > room && len(pages[last]) > 0 {
			pages = append(pages, nil)
			room = pageWeight
		}
		pages[len(pages)-1] = append(pages[len(pages)-1], row)
		room -= weight
	}
	add = func(row argument, depth int) {
		weight := weightOf(row.Field)
		second := cmp.Or(row.newText, row.currency)
		if second != nil {
			weight += weightOf(*second)
		}
		switch {
		case weight <= pageWeight:
			place(row, weight)
		case second != nil:
			add(argument{Field: row.Field}, depth)
			add(argument{Field: *second}, depth)
		case len(row.Name) <= longestName*maxIndent && nests(row.Value, depth):
			for _, member := range members(row.Value) {
				add(argument{Field: exact.Field{Name: row.Name + " › " + member.Name, Value: member.Value}}, depth+1)
			}
		default:
			for _, piece := range piecesOfText(row.Field) {
				place(piece, pageWeight)
			}
		}
	}
	// Short arguments go first, so that none of them hides behind a long one.
	for _, long := range []bool{false, true} {
		for _, row := range rows {
			if weightOf(row.Field) > shortWeight == long {
				add(row, 1)
			}
		}
	}
	return pages
}

func piecesOfText(field exact.Field) (pieces []argument) {
	name := field.Name
	text := field.Value.Text
	isJSON := !isPlainText(field.Value)
	if len(name) > longestName*maxIndent {
		name = "An argument with a long name"
		text = exact.Value{Kind: exact.Object, Fields: []exact.Field{field}}.String()
		isJSON = true
	} else if isJSON {
		text = field.Value.String()
	}
	for text != "" {
		end := min(pageWeight, len(text))
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		pieces = append(
			pieces,
			argument{Field: exact.Field{Value: exact.Text(text[:end])}, isPiece: true, isJSON: isJSON},
		)
		text = text[end:]
	}
	for i := range pieces {
		pieces[i].Name = fmt.Sprintf("%s (piece %d of %d)", name, i+1, len(pieces))
	}
	return pieces
}
