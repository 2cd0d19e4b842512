package mask

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
)

// This file finds the credentials in a text, and keeps each mask from covering more than one.

type span struct{ from, to int }

const (
	nameBefore   = 100      // a pattern looks no further back from a token
	aroundAnchor = 300      // or to either side of a URL's or a command's password
	longestToken = 16 << 10 // a longer word is a file
	// Past this many tries of a pattern, about a tenth of a second, whatever looks random beside a keyword is masked.
	mostTries = 10_000
)

// finder has the budget of one call or answer.
type finder struct{ tries int }

// credentials lists them in order. The name, unless empty, is that of the field which holds the text.
func (f *finder) credentials(name, text string) []span {
	var found []span
	for window, token := range windows(text) {
		prefix := ""
		if window.from == 0 && isAboutASecret(name) {
			prefix = name + "="
		}
		around := prefix + text[window.from:window.to]
		for _, p := range known().named(around) {
			f.tries++
			if f.tries > mostTries {
				found = append(found, randomPieces(text, token)...)
				break
			}
			for _, secret := range p.find(around) {
				shift := window.from - len(prefix)
				at := span{max(window.from, secret.from+shift), max(window.from, secret.to+shift)}
				if p.Quoted && !telling.MatchString(text[at.from:at.to]) {
					found = append(found, at)
				} else {
					found = append(found, narrowed(text, at)...)
				}
			}
		}
	}
	return joined(found)
}

// windows yields the parts of a text that could hold a credential, each with the word that it is around.
// Most text has none, and so meets no pattern.
func windows(text string) iter.Seq2[span, span] {
	return func(yield func(window, token span) bool) {
		for from := 0; from < len(text); from++ {
			to := from
			var hasDigit, hasLetter bool
			for ; to < len(text) && isInToken[text[to]]; to++ {
				hasDigit = hasDigit || '0' <= text[to] && text[to] <= '9'
				hasLetter = hasLetter || text[to] >= 'A'
			}
			word := span{from, from + len(strings.TrimRight(text[from:to], ".:"))}
			from = to
			window := span{max(0, word.from-nameBefore), word.to}
			switch length, rest := word.to-word.from, text[word.to:]; {
			case length == 0 || length > longestToken:
				continue
			case strings.HasPrefix(text[word.from:], "-----BEGIN") || strings.HasSuffix(text[word.from:word.to], "-----BEGIN"):
				window.to = min(len(text), word.to+longestToken)
			case isAnchor(text[word.from:word.to], rest):
				window = span{max(0, word.from-aroundAnchor), endOfWord(text, word.to+aroundAnchor)}
			case length < 8, length < 20 && (!hasDigit || !hasLetter):
				continue
			}
			if !yield(window, word) {
				return
			}
		}
	}
}

var isInToken = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+/=~%:-" {
		table[c] = true
	}
	return table
}()

// isAnchor reports whether a word may be followed by a password, which can be short or have any character.
func isAnchor(word, rest string) bool {
	if strings.Contains(word, "://") {
		authority, _, _ := strings.Cut(rest[:min(len(rest), aroundAnchor)], "/")
		return strings.Contains(authority, "@")
	}
	return word == "-u" || strings.HasPrefix(word, "--user") ||
		len(word) >= 5 &&
			slices.ContainsFunc(anchors, func(anchor string) bool { return strings.Contains(word, anchor) })
}

var anchors = []string{
	"assw",
	"ASSW",
	"assphrase",
	"_PASS",
	"ecret",
	"SECRET",
	"sshpass",
	"_PWD",
	"redis-cli",
	"Cookie",
	"cookie:",
	"Bearer",
	"Basic",
}

func endOfWord(text string, at int) int {
	limit := min(len(text), at+aroundAnchor)
	for at < limit && isInToken[text[at]] {
		at++
	}
	return min(len(text), at)
}

var (
	// The head of a URL says where a call goes.
	urlHead = regexp.MustCompile(`^(?:[a-zA-Z][\w+.-]*://)?[\w-]+(?:\.[\w-]+)*\.[a-zA-Z]{2,13}(?::\d+)?/`)
	// A shell or a database would act on these, so what has them is more than a value.
	active = regexp.MustCompile(`[\s"'\x60;|&<>()]|\$[{(]|\$[A-Z_]{2}`)
	// A host, a file, an amount, and an account on a chain are what a call is about.
	telling = regexp.MustCompile(
		`^(?:[\w-]+(?:\.[\w-]+)*\.[a-zA-Z]{2,13}(?::\d+)?|[\d.,:-]{1,21}|0x[0-9a-fA-F]{40}|(?:~|\.{1,2})/.*|(?:/[a-z._-]+){2,}\w*)$`,
	)
	word = regexp.MustCompile(`[\w+/=~%-]{8,}`)
	// The lines of a key in PEM, however they are broken and indented. The last may be short.
	keyLines = regexp.MustCompile(
		`[A-Za-z0-9+/]{40,}(?:(?:\s|\\[rn])+[A-Za-z0-9+/]{40,})*(?:=+|(?:\s|\\[rn])+(?:[A-Za-z0-9+/]+=+|[a-z0-9+/]*[A-Z][A-Za-z0-9+/]{3,}))?`,
	)
)

// narrowed gives what may be masked of a pattern's secret. Its caller could have put anything in there.
func narrowed(text string, s span) (parts []span) {
	s.to = s.from + len(strings.TrimRight(text[s.from:s.to], `"'`))
	s.from = s.to - len(strings.TrimLeft(text[s.from:s.to], `"'=`))
	s.from += len(urlHead.FindString(text[s.from:s.to]))
	switch secret := text[s.from:s.to]; {
	case strings.HasPrefix(secret, "-----"):
		for _, at := range keyLines.FindAllStringIndex(secret, -1) {
			if entropy(secret[at[0]:at[1]]) > 4 {
				parts = append(parts, span{s.from + at[0], s.from + at[1]})
			}
		}
		return parts
	case active.MatchString(secret):
		return randomPieces(text, s)
	case secret == "" || telling.MatchString(secret):
		return nil
	}
	return []span{s}
}

// randomPieces gives the words that no person would have for a name.
func randomPieces(text string, s span) (pieces []span) {
	for _, at := range word.FindAllStringIndex(text[s.from:s.to], -1) {
		piece := span{s.from + at[0], s.from + at[1]}
		w := text[piece.from:piece.to]
		isInAName := strings.HasPrefix(text[piece.to:], ".") || strings.HasSuffix(text[:piece.from], "$")
		if strings.ContainsAny(w, "0123456789") && (w != strings.ToLower(w) || len(w) >= 24) && !isInAName &&
			!telling.MatchString(w) {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// joined puts spans in order, and makes one of those that overlap.
func joined(spans []span) (all []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for _, s := range spans {
		if last := len(all) - 1; last >= 0 && s.from < all[last].to {
			all[last].to = max(all[last].to, s.to)
		} else {
			all = append(all, s)
		}
	}
	return all
}
