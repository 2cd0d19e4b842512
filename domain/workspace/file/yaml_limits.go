package file

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/token"
)

// The parser's time or memory grows with the square of each of these, so they are counted before it runs.
// No real file comes near any.
const (
	maxDepth       = 64
	maxKeys        = 1000      // of one mapping
	maxBlankValues = 10_000    // keys and dashes with nothing after them
	maxPathBytes   = 256 << 20 // it stores the whole path of every value
)

// The scanner cannot be stopped, and the library takes about a kilobyte for each value.
// So values are first counted roughly, by the punctuation that they need, wherever it stands.
// A rule with a name and a condition has about 17 marks.
const maxMarks = 2_000_000

func countMarks(text string) int {
	count := func(marks string) (sum int) {
		for _, mark := range marks {
			sum += strings.Count(text, string(mark))
		}
		return sum
	}
	return max(count(",:-?#[]{}&*!|>%"), count(`"'`)/2) // quotes are apart, so that JSON is not counted double
}

// level is a list or a mapping that is still open.
type level struct {
	column     int // of its entries, or 0 within brackets
	dashes     bool
	keys, path int
}

func whyTooCostly(tokens token.Tokens) (line int, why string) {
	open := []level{{}}
	brackets := 0
	blanks := 0
	paths := 0
	top := func() *level { return &open[len(open)-1] }
	// enter finds the level of an entry by its indentation.
	enter := func(column int, dash bool) {
		for top().column > column || top().column == column && top().dashes && !dash {
			open = open[:len(open)-1]
		}
		if top().column < column || top().dashes != dash {
			open = append(open, level{column: column, dashes: dash, path: top().path + 4})
		}
	}
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			open = append(open, level{path: top().path + 4})
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			if brackets > 0 {
				open = open[:len(open)-1]
				brackets--
			}
		case token.SequenceEntryType, token.MappingKeyType:
			if brackets == 0 {
				enter(max(1, t.Position.Column), true)
			}
		case token.MappingValueType:
			key := cmp.Or(t.Prev, t)
			if brackets == 0 {
				enter(max(1, key.Position.Column), false)
			}
			top().keys++
			top().path = open[max(0, len(open)-2)].path + len(key.Value) + 4
		default:
		}
		if isBlank(t) {
			blanks++
		}
		paths += top().path
		switch {
		case len(open) > maxDepth:
			why = fmt.Sprintf("this is nested deeper than the limit of %d levels", maxDepth)
		case top().keys > maxKeys:
			why = fmt.Sprintf("this mapping has more than the limit of %d keys", maxKeys)
		case blanks > maxBlankValues:
			why = fmt.Sprintf("more than the limit of %d values are left blank", maxBlankValues)
		case paths > maxPathBytes:
			why = fmt.Sprintf("the keys above each value add up to more than the limit of %d MiB", maxPathBytes>>20)
		default:
			continue
		}
		return t.Position.Line, why
	}
	return 0, ""
}

func isBlank(t *token.Token) bool {
	if t.Type != token.MappingValueType && t.Type != token.SequenceEntryType || t.Next == nil {
		return false
	}
	start := t.Position.Column
	if t.Type == token.MappingValueType && t.Prev != nil {
		start = t.Prev.Position.Column
		if t.Next.Type == token.SequenceEntryType { // a list may stand right under its key
			start--
		}
	}
	return t.Next.Type == token.CollectEntryType || t.Next.Type == token.MappingEndType ||
		t.Next.Position.Line > t.Position.Line && t.Next.Position.Column <= start
}
