package file

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/workspace"
)

// entry is one mapping of the file. Reading a key that is left out leaves its target as it is.
type entry struct {
	*problems
	node
}

// entryOf checks that n is a mapping with none but the known keys.
func (p *problems) entryOf(n node, what string, known ...string) entry {
	if n.kind != exact.Object {
		if n.kind != exact.Null {
			p.add(n.line, "%s must be a mapping, with keys such as %s", what, known[0])
		}
		return entry{p, node{line: n.line}}
	}
	for _, member := range n.items {
		if !slices.Contains(known, member.key) {
			p.add(member.line, "unknown key %q in %s: it takes %s", member.key, what, strings.Join(known, ", "))
		}
	}
	return entry{p, n}
}

// entry reads the mapping under a key.
func (e entry) entry(key string, known ...string) entry {
	n, _ := e.child(key)
	return e.entryOf(n, key, known...)
}

// entries reads the list of mappings under a key.
func (e entry) entries(key, what string, known ...string) []entry {
	var entries []entry
	items, _ := e.list(key)
	for _, item := range items {
		entries = append(entries, e.entryOf(item, what, known...))
	}
	return entries
}

func (e entry) has(key string) bool {
	_, given := e.child(key)
	return given
}

func (e entry) lineOf(key string) int {
	if n, given := e.child(key); given {
		return n.line
	}
	return e.line
}

func (e entry) list(key string) (items []node, given bool) {
	n, given := e.child(key)
	if n.kind != exact.List && n.kind != exact.Null {
		e.add(n.line, "%s must be a list, in [square brackets] or on lines that start with a dash", key)
		return nil, false
	}
	return n.items, given
}

// read sets target from the single value under a key, and reports whether it did.
func read[T any](e entry, key string, target *T, parse func(string) (T, error)) bool {
	n, given := e.child(key)
	return given && readNode(e.problems, key, n, target, parse)
}

// need is read for a key that cannot be left out.
func need[T any](e entry, key string, target *T, parse func(string) (T, error)) bool {
	if !e.has(key) {
		e.add(e.line, "%s is missing", key)
	}
	return read(e, key, target, parse)
}

// readOrClear is read for a key whose null takes the value away.
func readOrClear[T any](e entry, key string, target *T, parse func(string) (T, error)) {
	if n, given := e.child(key); given && n.kind == exact.Null {
		*target = *new(T)
		return
	}
	read(e, key, target, parse)
}

// readList replaces target with the list under a key.
func readList[T any](e entry, key string, target *[]T, parse func(string) (T, error)) {
	items, given := e.list(key)
	if !given {
		return
	}
	*target = nil
	for _, item := range items {
		var value T
		if readNode(e.problems, key, item, &value, parse) {
			*target = append(*target, value)
		}
	}
}

// readOneOrMany reads a text, or a list of them, neither of which may be blank.
func readOneOrMany(e entry, key string) (texts []string) {
	parse := func(text string) (string, error) {
		text = strings.TrimSpace(text)
		if text == "" || strings.ContainsAny(text, "\r\n") {
			return "", errors.New("it must be one line of text")
		}
		return text, nil
	}
	if n, _ := e.child(key); n.kind == exact.List && len(n.items) > 0 {
		readList(e, key, &texts, parse)
		return texts
	}
	var text string
	if read(e, key, &text, parse) {
		return []string{text}
	}
	return nil
}

func readNode[T any](p *problems, key string, n node, target *T, parse func(string) (T, error)) bool {
	switch {
	case n.kind == exact.Null:
		p.add(n.line, "%s has no value", key)
		return false
	case n.kind == exact.List || n.kind == exact.Object:
		p.add(n.line, "%s must be a single value", key)
		return false
	case domain.Storable(n.text) != n.text:
		p.add(n.line, "%s has a NUL character", key)
		return false
	}
	value, err := parse(n.text)
	if err != nil {
		p.add(n.line, "%s: %v", key, err)
		return false
	}
	*target = value
	return true
}

// json reads the value under a key as the JSON that it stands for, digit for digit.
func (e entry) json(key string) exact.Value {
	n, _ := e.child(key)
	return e.jsonOf(n)
}

func (p *problems) jsonOf(n node) exact.Value {
	value := exact.Value{Kind: n.kind}
	switch n.kind {
	case exact.List:
		for _, item := range n.items {
			value.Items = append(value.Items, p.jsonOf(item))
		}
	case exact.Object:
		for _, item := range n.items {
			value.Fields = append(value.Fields, exact.Field{Name: item.key, Value: p.jsonOf(item)})
		}
	case exact.Number:
		if !jsonNumber.MatchString(n.text) {
			p.add(
				n.line,
				"%s could be a number or text: write it as a plain decimal number, or put it in quotes",
				n.text,
			)
			return exact.Value{Kind: exact.Number, Text: "0"}
		}
		number, err := exact.Parse([]byte(n.text))
		p.check(n.line, err)
		return number
	case exact.Bool:
		value.Text = strings.ToLower(n.text)
	case exact.String:
		value.Text = n.text
	case exact.Null:
	}
	return value
}

// readHalt lets a file stop and pause, and never the reverse: it may be older than the trouble.
func readHalt(e entry, key string, halted *bool, howToLift string) {
	var wanted bool
	if read(e, key, &wanted, workspace.ParseSwitch) && *halted && !wanted {
		e.warn(e.lineOf(key), "%s stays true, since a file never lifts it. To do that, run “%s”", key, howToLift)
	}
	*halted = *halted || wanted
}

func parseHint(text string) (*bool, error) {
	hint, err := workspace.ParseSwitch(text)
	return &hint, err
}

func parseText(text string) (string, error) { return text, nil }

// parseTime takes a time with no zone as UTC, as YAML does.
func parseTime(text string) (time.Time, error) { return domain.ParseTime(text, time.UTC) }
