package erasure

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Pattern is a regular expression that Go and PostgreSQL read alike.
type Pattern string

// Fewer bytes would be in too much else.
const shortest, longest = 4, 200

// spellings finds a text in any letter case, and as JSON or a URL would escape it, however often.
func spellings(text string) Pattern {
	var forms []string
	for _, form := range slices.Compact([]string{norm.NFC.String(text), norm.NFD.String(text)}) {
		var pattern strings.Builder
		for _, r := range form {
			pattern.WriteString("(?:" + strings.Join(spellingsOf(r), "|") + ")")
		}
		forms = append(forms, pattern.String())
	}
	return Pattern("(?:" + strings.Join(forms, "|") + ")")
}

func spellingsOf(r rune) (all []string) {
	alike := []rune{r}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if other < utf8.RuneSelf || r >= utf8.RuneSelf { // the Kelvin sign is in nobody's name
			alike = append(alike, other)
		}
	}
	switch r {
	case ' ':
		return []string{`(?:[ \t\r\n+` + "\u00a0\u3000" + `]|%20|\\+[nrt]|\\+u00[aA]0|\\+u3000)+`}
	case '\'', '’':
		alike = []rune{'\'', '’'}
		all = []string{"''"} // as SQL has it
	case '"', '/', '\\':
		all = []string{`\\+` + regexp.QuoteMeta(string(r))}
	}
	for _, r := range alike {
		all = append(all, regexp.QuoteMeta(string(r)))
		if r < utf8.RuneSelf && isWordy(r) {
			continue
		}
		var inJSON, inURL string
		for _, unit := range utf16.Encode([]rune{r}) {
			inJSON += `\\+u` + inEitherCase(fmt.Sprintf("%04x", unit))
		}
		for _, b := range []byte(string(r)) {
			inURL += `%(?:25)?` + inEitherCase(fmt.Sprintf("%02x", b))
		}
		all = append(all, inJSON, inURL)
	}
	return all
}

var hexLetters = strings.NewReplacer("a", "[aA]", "b", "[bB]", "c", "[cC]", "d", "[dD]", "e", "[eE]", "f", "[fF]")

func inEitherCase(hex string) string { return hexLetters.Replace(hex) }

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// asWholeWords keeps ann@example.com from finding joann@example.com, and 4711 from finding 47110.
// Other scripts do not all have spaces, so only a Latin letter or a digit continues a word.
func asWholeWords(text string) Pattern {
	pattern := spellings(text)
	if first := rune(text[0]); first < utf8.RuneSelf && isWordy(first) {
		pattern = `(?:^|[^A-Za-z0-9]|\\[nrt]|\\u[0-9a-fA-F]{4}|%[0-9a-fA-F]{2})` + pattern
	}
	if last := rune(text[len(text)-1]); last < utf8.RuneSelf && isWordy(last) {
		pattern += `(?:$|[^A-Za-z0-9])`
	}
	return pattern
}

var wordStart = regexp.MustCompile(`(?:^|[\s._'-])\pL`)

// usualCases gives a text as it is, and as people often write a name or an address.
func usualCases(text string) []string {
	lower := strings.ToLower(text)
	name, _, _ := strings.Cut(lower, "@")
	_, size := utf8.DecodeRuneInString(lower)
	return []string{
		text,
		lower,
		strings.ToUpper(text),
		strings.ToUpper(lower[:size]) + lower[size:],
		wordStart.ReplaceAllStringFunc(name, strings.ToUpper) + lower[len(name):],
	}
}
