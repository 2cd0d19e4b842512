package views

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
)

// A preview is a second look at some arguments, found by their names. It never stands in for them.

// named gives the arguments that have one of these names, in any spelling.
func named(args exact.Value, names ...string) []exact.Field {
	return slices.DeleteFunc(slices.Clone(args.Fields), func(field exact.Field) bool {
		return !slices.Contains(names, strings.Join(policy.Words(field.Name), "_"))
	})
}

// textNamed finds one text. Where several would do, a preview of one could mislead, so there is none.
func textNamed(args exact.Value, names ...string) (string, bool) {
	if found := named(args, names...); len(found) == 1 && found[0].Value.Kind == exact.String {
		return found[0].Value.Text, true
	}
	return "", false
}

type amount struct {
	name, number, currency string
}

func amountIn(args exact.Value) (amount, bool) {
	found := named(args, "amount", "amount_cents", "amount_minor", "total", "price")
	currency, hasCurrency := textNamed(args, "currency", "currency_code")
	if len(found) != 1 || !hasCurrency || found[0].Value.Kind != exact.Number && found[0].Value.Kind != exact.String {
		return amount{}, false
	}
	return amount{found[0].Name, found[0].Value.Text, strings.ToUpper(currency)}, true
}

// textChanges gives a unified diff for each pair of old and new text, here or in a list of edits.
func textChanges(args exact.Value) (diffs []string) {
	before, hasOld := textNamed(args, "old_string", "old_text", "old_str", "old")
	after, hasNew := textNamed(args, "new_string", "new_text", "new_str", "new")
	if hasOld && hasNew && before != after {
		diffs = append(diffs, udiff.Unified("old", "new", before+"\n", after+"\n"))
	}
	for _, edit := range args.At("edits").Items {
		diffs = append(diffs, textChanges(edit)...)
	}
	return diffs
}

// diffLines leaves out the two lines that name files, and the first that gives line numbers.
func diffLines(unified string) []string {
	lines := strings.Split(strings.TrimSuffix(unified, "\n"), "\n")
	return lines[min(3, len(lines)):]
}

type mail struct {
	headers []exact.Field
	body    string
}

func mailIn(args exact.Value) (mail, bool) {
	body, hasBody := textNamed(args, "body", "text", "message")
	headers := named(args, "from", "to", "cc", "bcc", "reply_to", "subject")
	return mail{headers, body}, hasBody && len(named(args, "to")) > 0 && len(named(args, "subject")) > 0
}

// inALine gives a text, or a list of them, without JSON's punctuation.
func inALine(value exact.Value) string {
	switch value.Kind {
	case exact.String:
		return value.Text
	case exact.List:
		items := make([]string, len(value.Items))
		for i, item := range value.Items {
			items[i] = inALine(item)
		}
		return strings.Join(items, ", ")
	default:
		return value.String()
	}
}
