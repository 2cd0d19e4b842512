package policy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

// Guess classes a tool that nobody has classed, from the words of its name and its server's hints.
// A wrong "read" runs unasked while any other mistake costs a card, so every doubt goes against reading.
func Guess(name string, hints domain.Hints, sensitivity domain.Sensitivity) domain.Class {
	words := inPlainWords(Words(name))
	destructive := isTrue(hints.Destructive)
	claimsToAct := destructive || hints.ReadOnly != nil && !*hints.ReadOnly
	switch {
	case !claimsToAct && onlyReads(words, isTrue(hints.ReadOnly), sensitivity != ""):
		return domain.ClassRead
	case speaksOfMoney(words):
		return domain.ClassSpend
	case destructive || slices.ContainsFunc(words, deletingVerbs.has):
		return domain.ClassDestructive
	default:
		return domain.ClassExternal
	}
}

func isTrue(hint *bool) bool { return hint != nil && *hint }

var (
	// The gaps in getX, s3Get and getURLText.
	caseGap = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	word    = regexp.MustCompile(`[\pL\d]+|[&+]`)
)

// Words splits a name in any spelling into lower-case words.
func Words(name string) []string {
	return word.FindAllString(strings.ToLower(caseGap.ReplaceAllString(name, "$1$3 $2$4")), -1)
}

// inPlainWords rewords the name of a browser's tool, in which some words have another sense: a snapshot is
// only a look at the page, to check is to tick a box, and to drop ends a drag.
func inPlainWords(words []string) []string {
	start := slices.IndexFunc(words, func(word string) bool { return !browsers.has(word) && word != "mcp" })
	if start < 1 || !browsers.has(words[start-1]) {
		return words
	}
	rest := words[start:]
	switch phrase := strings.Join(rest, "_"); {
	case browserLooks.has(phrase):
		rest = []string{"get"}
	case browserGestures.MatchString(phrase):
		rest = append([]string{"click"}, rest[1:]...)
	}
	return slices.Concat(words[:start], rest)
}

// savesAPage finds the calls in which a browser's tool, which otherwise only looks, is given a file to write.
func savesAPage(name string, args exact.Value) bool {
	given := func(arg string) bool { return args.At(arg).Kind == exact.String }
	if !slices.ContainsFunc([]string{"filename", "filePath", "downloadsDir"}, given) {
		return false
	}
	return slices.ContainsFunc(
		Words(name),
		func(word string) bool { return browsers.has(word) || word == "screenshot" || word == "snapshot" },
	)
}

// IsVerb reports whether the word is one that tools' names use as a verb.
func IsVerb(word string) bool { return surelyActs(word) || mayAct.has(word) || mayRead(word) }

func onlyReads(words []string, claimsReadOnly, sensitive bool) bool {
	if len(words) == 0 || slices.ContainsFunc(words, surelyActs) || joinsAnotherVerb(words) {
		return false
	}
	verb := slices.IndexFunc(words, mayRead)
	if verb < 0 {
		return claimsReadOnly && namesAReport(words) && !speaksOfMoney(words)
	}
	before := words[:verb]
	after := words[verb+1:]
	switch spoken := words[verb]; {
	case spoken == "check" && len(after) > 0 && checkParticles.has(after[0]):
		return false
	case slices.ContainsFunc(before, prepositions.has): // subscribe_to_list
		return false
	case sensitive && slices.ContainsFunc(words, draftingVerbs.has):
		return false
	case doubtfulReads.has(spoken):
		return claimsReadOnly
	case verb == 0:
		// In list_transfer or draft_post, the first word may be the noun.
		return claimsReadOnly || plainReads.has(spoken) || len(after) != 1 || !mayAct.has(after[0]) ||
			lookingVerbs.has(spoken) ||
			leadingReads.has(spoken)
	case plainReads.has(spoken) && len(after) == 0: // order_get
		return true
	case slices.ContainsFunc(before, mayAct.has): // order_list, or is it order_check?
		return claimsReadOnly
	default: // slack_list_channels and zones_list, but not frobnicate_draft
		return claimsReadOnly || len(after) > 0 || listingVerbs.has(spoken)
	}
}

// namesAReport finds names that leave out their "get": account_details, network_requests, take_screenshot.
func namesAReport(words []string) bool {
	last := len(words) - 1
	if last > 0 && reportPhrases.has(words[last-1]+"_"+words[last]) {
		return !slices.ContainsFunc(words[:last-1], mayAct.has)
	}
	return reports.has(words[last]) && !slices.ContainsFunc(words, mayAct.has)
}

// joinsAnotherVerb finds names such as get_or_frobnicate, where something but a read is done as well.
func joinsAnotherVerb(words []string) bool {
	for i, word := range words {
		if !conjunctions.has(word) {
			continue
		}
		if i+1 == len(words) || !mayRead(words[i+1]) || !slices.ContainsFunc(words[:i], mayRead) {
			return true
		}
	}
	return false
}

func mayRead(word string) bool {
	return plainReads.has(word) || listingVerbs.has(word) || lookingVerbs.has(word) || draftingVerbs.has(word) ||
		doubtfulReads.has(word)
}

func surelyActs(word string) bool {
	return actingVerbs.has(word) || deletingVerbs.has(word) || payingVerbs.has(word)
}

func speaksOfMoney(words []string) bool {
	if slices.Contains(words, "git") || slices.Contains(words, "branch") {
		words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "checkout" })
	}
	for i, word := range words {
		singular := strings.TrimSuffix(word, "s")
		if payingVerbs.has(word) || moneyWords.has(word) || moneyWords.has(singular) || moneyStems.MatchString(word) {
			return true
		}
		if i > 0 && moneyPhrases.has(words[i-1]+"_"+singular) {
			return true
		}
	}
	return false
}
