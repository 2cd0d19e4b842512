// Package merge joins two people's edits of one form. Each change of either survives, or is reported as a clash.
//
// A field is a list of items: the lines of a text, the ticks of a list,
// or rows whose fields are named as arg-0 and value-0.
// The form carries only a hash of each item that it started with, which is enough to tell what each side has changed.
package merge

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/domain/secret"
)

// Clash is a field that both have changed, in ways that cannot both hold.
type Clash struct{ Field, Theirs, Mine string }

// Lists names the fields whose items have no order.
type Lists struct {
	Ticks []string // with a value for each item
	Lines []string // with one text, that has an item on each line
}

// rowsField stands for all the fields of a form's rows.
const rowsField = "rows"

var inARow = regexp.MustCompile(`^([a-z]+)-(\d{1,3})$`)

// form has each field's items.
type form map[string][]string

// read takes a text as its handler will: with plain line ends, and no blank space around it.
// It has each field of a row both alone and in its row.
func read(values url.Values) form {
	f := form{}
	rows := map[int]url.Values{}
	for name, given := range values {
		text := strings.TrimSpace(
			strings.ReplaceAll(strings.Join(slices.Sorted(slices.Values(given)), "\n"), "\r\n", "\n"),
		)
		if parts := inARow.FindStringSubmatch(name); parts != nil && len(given) > 0 {
			number, _ := strconv.Atoi(parts[2]) // it is digits
			if rows[number] == nil {
				rows[number] = url.Values{}
			}
			for _, value := range slices.Sorted(slices.Values(given)) {
				rows[number].Add(parts[1], strings.TrimSpace(strings.ReplaceAll(value, "\r\n", "\n")))
			}
		}
		if text != "" {
			f[name] = strings.Split(text, "\n")
		}
	}
	for _, number := range slices.Sorted(maps.Keys(rows)) {
		f[rowsField] = append(f[rowsField], rows[number].Encode())
	}
	return f
}

var emptyInARow = regexp.MustCompile(`(^|&)[a-z]+=(&|$)`)

// hashOf takes a row's field that is empty for one that is left out, as a browser sends fields that nothing stores.
func hashOf(item string) string {
	for emptyInARow.MatchString(item) {
		item = strings.Trim(emptyInARow.ReplaceAllString(item, "&"), "&")
	}
	return secret.Hash(item)[:8]
}

func hashesOf(items []string) (hashes []string) {
	for _, item := range items {
		hashes = append(hashes, hashOf(item))
	}
	return hashes
}

// Remember gives what a form must carry of the values that it is filled in with.
func Remember(values url.Values) string {
	was := url.Values{}
	for name, items := range read(values) {
		was.Set(name, strings.Join(hashesOf(items), " "))
	}
	return "&" + was.Encode() // never empty, even for a blank thing
}

// Forms brings their changes into mine, where it can.
func Forms(remembered string, theirs, mine url.Values, lists Lists) (clashes []Clash) {
	was, _ := url.ParseQuery(remembered) // what cannot be read counts as changed by both
	their := read(theirs)
	my := read(mine)
	names := maps.Clone(their)
	maps.Copy(names, was)
	// Rows are merged whole, as they may have moved.
	// Where both have changed one and there are as many as before, it is merged field by field.
	baseRows := strings.Fields(was.Get(rowsField))
	_, wholeRows := inOrder(baseRows, their[rowsField], my[rowsField])
	wholeRows = wholeRows || len(baseRows) != len(their[rowsField]) || len(baseRows) != len(my[rowsField]) ||
		!onlyFieldsDiffer(was, their, my, names)
	maps.DeleteFunc(names, func(name string, _ []string) bool {
		return wholeRows && inARow.MatchString(name) || !wholeRows && name == rowsField
	})
	for _, name := range slices.Sorted(maps.Keys(names)) {
		base := strings.Fields(was.Get(name))
		join := inOrder
		if slices.Contains(lists.Ticks, name) || slices.Contains(lists.Lines, name) {
			join = byItem
		}
		switch merged, agreed := join(base, their[name], my[name]); {
		case !agreed:
			clashes = append(clashes, Clash{label(name, theirs), inWords(name, their[name]), inWords(name, my[name])})
		case slices.Equal(merged, my[name]):
		case name == rowsField:
			setRows(mine, merged)
		case slices.Equal(merged, their[name]):
			mine[name] = theirs[name]
		case slices.Contains(lists.Ticks, name):
			mine[name] = merged
		default:
			mine.Set(name, strings.Join(merged, "\n"))
		}
	}
	maps.DeleteFunc(mine, func(_ string, given []string) bool { return len(given) == 0 })
	return clashes
}

// onlyFieldsDiffer reports whether both have changed the rows only in fields that the other has left alone.
func onlyFieldsDiffer(was url.Values, their, my, names form) bool {
	for name := range names {
		base := strings.Fields(was.Get(name))
		if inARow.MatchString(name) && !slices.Equal(hashesOf(their[name]), base) &&
			!slices.Equal(hashesOf(my[name]), base) {
			return false
		}
	}
	return true
}

func label(name string, values url.Values) string {
	switch {
	case name != rowsField:
		return name
	case values.Has("kind-0"):
		return "steps"
	default:
		return "conditions"
	}
}

// byItem keeps what either has added, and drops what either has removed.
func byItem(base, theirs, mine []string) (merged []string, agreed bool) {
	for _, item := range slices.Concat(mine, theirs) {
		added := !slices.Contains(base, hashOf(item))
		keptByBoth := slices.Contains(theirs, item) && slices.Contains(mine, item)
		if (added || keptByBoth) && !slices.Contains(merged, item) {
			merged = append(merged, item)
		}
	}
	// An empty list often means all of them.
	// So clearing one is a choice of its own, and no merge may come to one that neither chose.
	if len(theirs) == 0 || len(mine) == 0 {
		other := slices.Concat(theirs, mine)
		untouched := len(other) == len(base) && len(merged) == 0
		return merged, len(base) == 0 || len(other) == 0 || untouched
	}
	return merged, len(merged) > 0
}

// edit replaces a stretch of the base with some items.
type edit struct {
	from, to int
	with     []string
}

func editOf(base, items []string) edit {
	e := edit{0, len(base), items}
	hashes := hashesOf(items)
	for e.from < e.to && len(e.with) > 0 && base[e.from] == hashes[len(items)-len(e.with)] {
		e.from++
		e.with = e.with[1:]
	}
	for end := len(items); e.from < e.to && len(e.with) > 0 && base[e.to-1] == hashes[end-1]; end-- {
		e.to--
		e.with = e.with[:len(e.with)-1]
	}
	return e
}

// inOrder joins edits of different stretches.
func inOrder(base, theirs, mine []string) (merged []string, agreed bool) {
	their := editOf(base, theirs)
	my := editOf(base, mine)
	switch {
	case slices.Equal(hashesOf(theirs), base), slices.Equal(hashesOf(theirs), hashesOf(mine)):
		return mine, true
	case slices.Equal(hashesOf(mine), base):
		return theirs, true
	case their.to <= my.from && their.from < my.from:
		return slices.Concat(theirs[:their.from], their.with, mine[their.to:]), true
	case my.to <= their.from && my.from < their.from:
		return slices.Concat(mine[:my.from], my.with, theirs[my.to:]), true
	}
	return nil, false
}

func setRows(values url.Values, rows []string) {
	maps.DeleteFunc(values, func(name string, _ []string) bool { return inARow.MatchString(name) })
	for i, row := range rows {
		fields, _ := url.ParseQuery(row) // it was encoded here
		for name, given := range fields {
			values[fmt.Sprintf("%s-%d", name, i)] = given
		}
	}
}

func inWords(name string, items []string) string {
	if name != rowsField {
		return strings.Join(items, "\n")
	}
	var lines []string
	for i, row := range items {
		fields, _ := url.ParseQuery(row) // it was encoded here
		line := []string{fmt.Sprintf("%d.", i+1)}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			line = append(line, fields[name]...)
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(line, " ")), " "))
	}
	return strings.Join(lines, "\n")
}
