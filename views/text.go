package views

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/countersign/countersign/domain"
)

// listed joins names with commas.
func listed[Name ~string](names []Name, ifNone string) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return cmp.Or(strings.Join(texts, ", "), ifNone)
}

func plural(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}

func unless(condition bool, text string) string {
	if condition {
		return ""
	}
	return text
}

func labels(ctx context.Context, people []domain.Email) string {
	names := make([]string, len(people))
	for i, person := range people {
		names[i] = workspaceOf(ctx).Label(person)
	}
	return listed(names, "")
}

func whoLabels(ctx context.Context, named []domain.Who) string {
	names := make([]string, len(named))
	for i, who := range named {
		names[i] = workspaceOf(ctx).WhoLabel(who)
	}
	return domain.Listed(names, "and")
}

// asSentence dresses a message that was worded for the command line.
func asSentence(message string) string {
	if message == "" || strings.ContainsAny(message[len(message)-1:], ".?") {
		return message
	}
	return capitalised(message) + "."
}

func capitalised(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

func oneLine(text string) string {
	const enough = 200
	return domain.Cut(strings.Join(strings.Fields(text), " "), enough, "…")
}
