// Package mask puts a short mask in the place of each secret in a call or an answer, and takes it off again.
package mask

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/secret"
)

// A mask is three bullets and the secret's keyed fingerprint. A shell, a URL and SQL all take it for plain text.
const (
	bullets = "•••"
	digits  = 16
)

var anyMask = regexp.MustCompile(bullets + `[0-9a-f]{` + strconv.Itoa(digits) + `}`)

// In reports whether a text has a mask.
func In(text string) bool { return strings.Contains(text, bullets) && anyMask.MatchString(text) }

// All lists a text's masks in order, each once.
func All(text string) (masks []string) {
	seen := map[string]bool{}
	for _, m := range anyMask.FindAllString(text, -1) {
		if !seen[m] {
			masks = append(masks, m)
		}
		seen[m] = true
	}
	return masks
}

// Set is the secrets that have been masked in one call, answer or run. It is not safe to share.
type Set struct {
	key    secret.Key
	values map[string]tagged // by mask
	finder

	fingerprints hash.Hash
	known        *strings.Replacer // of values by masks, unless a value has been added since
}

// tagged is a value behind a letter for its kind, so that 1234 and "1234" have different masks.
type tagged string

const asText, asNumber = "s", "n"

func (t tagged) text() string { return string(t[1:]) }

// NewSet starts with none.
func NewSet(key secret.Key) *Set { return &Set{key: key} }

// IsEmpty reports whether it has masked nothing.
func (s *Set) IsEmpty() bool { return len(s.values) == 0 }

// Len is how many secrets it has.
func (s *Set) Len() int { return len(s.values) }

// Of gives the mask that a text has, wherever it is masked.
func (s *Set) Of(text string) string { return s.maskOf(asText + tagged(text)) }

func (s *Set) maskOf(value tagged) string {
	if s.fingerprints == nil {
		s.fingerprints = hmac.New(sha256.New, s.key.Lasting().Derive("masks"))
	}
	s.fingerprints.Reset()
	_, _ = io.WriteString(s.fingerprints, string(value)) // a hash never fails
	return bullets + hex.EncodeToString(s.fingerprints.Sum(nil)[:digits/2])
}

// Hide masks the whole of a text.
func (s *Set) Hide(text string) string { return s.hide(asText + tagged(text)) }

func (s *Set) hide(value tagged) string {
	m := s.maskOf(value)
	if s.values == nil {
		s.values = map[string]tagged{}
	}
	if _, has := s.values[m]; !has {
		s.values[m] = value
		s.known = nil
	}
	return m
}

func (s *Set) hideSpans(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	var masked strings.Builder
	var at int
	for _, secret := range spans {
		masked.WriteString(text[at:secret.from])
		masked.WriteString(s.Hide(text[secret.from:secret.to]))
		at = secret.to
	}
	return masked.String() + text[at:]
}

// Text masks the credentials in free text, and the set's other secrets wherever it repeats them.
func (s *Set) Text(text string) string { return s.Known(s.credentialsMasked("", text)) }

// credentialsMasked leaves the masks that a text has, although they stand where a credential would.
func (s *Set) credentialsMasked(name, text string) string {
	found := slices.DeleteFunc(
		s.credentials(name, text),
		func(secret span) bool { return In(text[secret.from:secret.to]) },
	)
	return s.hideSpans(
		text,
		slices.DeleteFunc(found, func(secret span) bool { return strings.HasSuffix(text[:secret.from], bullets) }),
	)
}

// Shorter values are in too many other words.
const shortestKnown = 4

// Known masks only the secrets that the set has already.
func (s *Set) Known(text string) string {
	if s.IsEmpty() {
		return text
	}
	if s.known == nil {
		s.known = s.replacer(func(value string) bool { return len(value) >= shortestKnown }, true)
	}
	return betweenMasks(text, s.known.Replace)
}

// replacer masks some of the values, the longest first. With escaped, it also finds them as JSON and URLs spell them.
func (s *Set) replacer(wanted func(string) bool, escaped bool) *strings.Replacer {
	spellings := map[string]string{}
	for m, value := range s.values {
		if !wanted(value.text()) {
			continue
		}
		spellings[value.text()] = m
		if quoted := exact.Text(value.text()).String(); escaped {
			spellings[quoted[1:len(quoted)-1]] = m
			twice := exact.Text(quoted[1 : len(quoted)-1]).String()
			spellings[twice[1:len(twice)-1]] = m
			inQuery := url.QueryEscape(value.text())
			spellings[inQuery] = m
			spellings[strings.ReplaceAll(inQuery, "+", "%20")] = m
			spellings[url.PathEscape(value.text())] = m
		}
	}
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) }
	for _, spelling := range slices.SortedFunc(maps.Keys(spellings), longestFirst) {
		pairs = append(pairs, spelling, spellings[spelling])
	}
	return strings.NewReplacer(pairs...)
}

func betweenMasks(text string, change func(string) string) string {
	if !strings.Contains(text, bullets) {
		return change(text)
	}
	var changed strings.Builder
	var at int
	for _, m := range anyMask.FindAllStringIndex(text, -1) {
		changed.WriteString(change(text[at:m[0]]) + text[m[0]:m[1]])
		at = m[1]
	}
	return changed.String() + change(text[at:])
}

// Value gives the secret behind a mask, if the set has it.
func (s *Set) Value(mask string) (value string, has bool) {
	if value, has := s.values[mask]; has {
		return value.text(), true
	}
	return "", false
}

// Unmasked takes off the masks whose secrets the set has.
func (s *Set) Unmasked(text string) string {
	if s.IsEmpty() || !strings.Contains(text, bullets) {
		return text
	}
	return anyMask.ReplaceAllStringFunc(text, func(m string) string {
		if value, has := s.Value(m); has {
			return value
		}
		return m
	})
}

// Seal encrypts the set.
func (s *Set) Seal() secret.Sealed {
	plain := map[string]string{}
	for m, value := range s.values {
		plain[m] = string(value)
	}
	return s.key.Seal(plain)
}

// Open decrypts sets into one. Each value gets the mask that it must have, so none can be stored behind another's.
func Open(key secret.Key, sealed ...secret.Sealed) (*Set, error) {
	s := NewSet(key)
	for _, one := range sealed {
		plain, err := key.Open(one)
		if err != nil {
			return s, err
		}
		for _, value := range plain {
			s.hide(tagged(cmp.Or(value, asText)))
		}
	}
	return s, nil
}
