package handlers

import (
	"regexp"
	"slices"
	"strings"
)

var (
	searchTerm = regexp.MustCompile(`["“„]([^"“”]*)["”“]|(?:^|\s)['‘]([^'‘’]*)['’](?:\s|$)|[^\s"“”„:·]+`)
	// A card's sentence has these, and the request does not.
	fillers = strings.Fields(`asked wants to use in for by and signed refused`)
)

// searchTerms reads a search as people paste it from a card: "order: 77" is two words, and words in quotes are one.
func searchTerms(search string) (terms []string) {
	var bare []string
	for _, found := range searchTerm.FindAllStringSubmatch(search, -1) {
		word := strings.Trim(found[0], ",{}[]…")
		switch phrase := strings.TrimSpace(found[1] + found[2]); {
		case phrase != "":
			terms = append(terms, phrase)
		case slices.Contains(fillers, strings.ToLower(word)):
			bare = append(bare, word)
		case strings.Trim(word, ` "“”„'‘’`) != "":
			terms = append(terms, word)
		}
	}
	switch {
	case len(terms) > 0:
		return terms
	case len(bare) > 0:
		return bare
	default:
		return strings.Fields(search)
	}
}
