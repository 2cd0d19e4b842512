package file

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain/exact"
)

// Several files are made into one before any of it is applied, so that nothing is ever set to a value that a later
// file replaces. Their lines are numbered straight through.

// layer is one of the files.
type layer struct {
	name        string
	linesBefore int
}

// Overlaid gives the file with a later one on top.
func (f *File) Overlaid(later *File) *File {
	before := strings.Count(f.text, "\n") + 1
	return &File{
		name:   f.name,
		text:   f.text + "\n" + later.text,
		root:   overlay(f.root, later.root.movedDown(before)),
		layers: append(slices.Clone(f.layers), layer{later.name, before}),
	}
}

// place gives the file that a line is in, and its number there.
func place(first string, later []layer, line int) (name string, inFile int) {
	for _, l := range slices.Backward(later) {
		if line > l.linesBefore {
			return l.name, line - l.linesBefore
		}
	}
	return first, line
}

func (n node) movedDown(lines int) node {
	n.line += lines
	n.items = slices.Clone(n.items)
	for i, item := range n.items {
		n.items[i] = item.movedDown(lines)
	}
	return n
}

var (
	// The entries of these lists are found by name. Any other list is replaced.
	namedLists = []string{
		"people", "groups", "modules", "tools", "operations", "models", "skills", "agents", "rules", "caps",
		"webhooks", "schedules", "pipelines",
	}
	// These mappings are replaced too, or a header for staging could go to production.
	wholes = []string{"headers", "env", "takes", "private", "away"}
	// A key takes the place of those that it cannot go with.
	rivals = map[string][]string{
		"url":     {"command", "env", "cwd"},
		"command": {"url", "headers", "oauth"},
		"mcp":     {"openapi"},
		"openapi": {"mcp"},
	}
)

func overlay(base, top node) node {
	isMapping := func(n node) bool { return n.kind == exact.Object }
	switch {

	case isMapping(base) && isMapping(top) && !slices.Contains(wholes, top.key):
		return overlayMapping(base, top)
	case base.kind == exact.List && top.kind == exact.List && slices.Contains(namedLists, top.key) &&
		(slices.ContainsFunc(base.items, isMapping) || slices.ContainsFunc(top.items, isMapping)):
		return overlayList(base, top)
	default:
		return top
	}
}

func overlayMapping(base, top node) node {
	members := slices.Clone(base.items)
	for _, member := range top.items {
		members = slices.DeleteFunc(members, func(other node) bool {
			return other.line < top.line && slices.Contains(rivals[member.key], other.key)
		})
		if at := slices.IndexFunc(members, func(other node) bool { return other.key == member.key }); at >= 0 {
			members[at] = overlay(members[at], member)
		} else {
			members = append(members, member)
		}
	}
	top.items = members
	return top
}

func overlayList(base, top node) node {
	items := slices.Clone(base.items)
	places := map[string]int{}
	for at, item := range items {
		places[identityOf(top.key, item)] = at
	}
	for _, item := range top.items {
		id := identityOf(top.key, item)
		at, found := places[id]
		delete(places, id) // to name a thing twice in one file is still a mistake
		switch {
		case !found || id == "":
			items = append(items, item)
		case top.key == "rules" || top.key == "caps": // each is always given whole
			items[at] = item
		default:
			items[at] = overlay(items[at], item)
		}
	}
	top.items = items
	return top
}

// identityOf is empty for a rule with no name, which takes the place of its like by itself.
func identityOf(list string, item node) string {
	if email, has := item.child("email"); has {
		return strings.ToLower(strings.TrimSpace(email.text))
	}
	if name, has := item.child("name"); has || list != "caps" {
		return strings.TrimSpace(name.text)
	}
	var counts []string
	for _, member := range item.items {
		if member.key != "max" && member.key != "max_calls" {
			counts = append(counts, member.key+"="+member.text)
		}
	}
	_, onCalls := item.child("max_calls")
	slices.Sort(counts)
	return fmt.Sprint(onCalls, counts)
}
