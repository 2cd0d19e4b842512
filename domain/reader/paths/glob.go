package paths

import (
	"strings"
	"unicode"
)

// contains reports whether every path that name stands for is one that pattern does. Both are segments.
func contains(pattern, name []string) bool {
	return wildMatch(
		pattern,
		name,
		func(p string) bool { return p == Deep },
		func(p, n string) bool { return n != Deep && globMatches(p, n) },
	)
}

func globMatches(glob, text string) bool {
	return wildMatch(
		[]rune(glob),
		[]rune(text),
		isRun,
		func(p, c rune) bool { return p == c || string(p) == One && !isRun(c) },
	)
}

func isRun(r rune) bool { return strings.ContainsRune(Star+Any+Deep+Unknown, r) }

// wildMatch is glob matching over any items. It only ever goes back to the last star, so no input makes it slow.
func wildMatch[T any](pattern, items []T, isStar func(T) bool, same func(p, item T) bool) bool {
	p := 0
	i := 0
	star := -1
	resume := 0
	for i < len(items) {
		switch {
		case p < len(pattern) && isStar(pattern[p]):
			star = p
			resume = i
			p++
		case p < len(pattern) && same(pattern[p], items[i]):
			p++
			i++
		case star < 0:
			return false
		default:
			resume++
			p = star + 1
			i = resume
		}
	}
	for p < len(pattern) && isStar(pattern[p]) {
		p++
	}
	return p == len(pattern)
}

// enoughShared is how many letters two globs must both spell out before one counts as aiming at the other:
// *.p?m at *.pem, but not main.*.
const enoughShared = 2

// overlap is negative if no path matches both globs.
// Otherwise it is the most letters that both spell out in one that does.
func overlap(pattern, name []string) int {
	return align(pattern, name, func(segment string) bool { return segment == Deep }, segmentOverlap)
}

func segmentOverlap(pattern, name string) int {
	hidden := strings.HasPrefix(pattern, ".")
	if hidden && strings.ContainsAny(name[:1], Star+One) {
		return -1
	}
	shared := align([]rune(pattern), []rune(name), isRun, func(p, n rune) int {
		switch {
		case p == n && (unicode.IsLetter(p) || unicode.IsDigit(p)):
			return 1
		case p == n || string(p) == One || string(n) == One:
			return 0
		default:
			return -1
		}
	})
	if shared >= 0 && hidden && strings.HasPrefix(name, ".") {
		return shared + enoughShared
	}
	return shared
}

// align gives the best score of any way in which two globs match the same items, or -1.
// So does score, for one item of each.
func align[T any](a, b []T, isStar func(T) bool, score func(a, b T) int) int {
	row := make([]int, len(b)+1)
	next := make([]int, len(b)+1) // the best for a[i:] and a[i+1:], by where b starts
	for i := len(a); i >= 0; i-- {
		for j := len(b); j >= 0; j-- {
			hasA := i < len(a)
			hasB := j < len(b)
			row[j] = -1
			switch {
			case !hasA && !hasB:
				row[j] = 0
			case hasA && isStar(a[i]), hasB && isStar(b[j]): // the star ends, or takes in the other's item
				if hasA {
					row[j] = next[j]
				}
				if hasB {
					row[j] = max(row[j], row[j+1])
				}
			case hasA && hasB && next[j+1] >= 0:
				if own := score(a[i], b[j]); own >= 0 {
					row[j] = own + next[j+1]
				}
			}
		}
		row, next = next, row
	}
	return next[0]
}

// MayBe reports whether a name with wildcards could be this text.
func MayBe(name, text string) bool { return globMatches(name, text) }
