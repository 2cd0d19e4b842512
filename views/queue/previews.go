package queue

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
)

// Some arguments have a better form than text, and are found by their names.

// named gives the arguments that have one of these names, in any spelling.
func named(args exact.Value, names ...string) []exact.Field {
	const most = 200 // among more, none stands out, and reading the names takes long
	if len(args.Fields) > most {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(args.Fields), func(field exact.Field) bool {
		return !slices.Contains(names, strings.Join(policy.Words(field.Name), "_"))
	})
}

// textNamed finds one text. Where several would do, singling one out could mislead, so there is none.
func textNamed(args exact.Value, names ...string) (exact.Field, bool) {
	if found := named(args, names...); len(found) == 1 && found[0].Value.Kind == exact.String {
		return found[0], true
	}
	return exact.Field{}, false
}

var amountNames = []string{"amount", "amount_cents", "amount_minor", "total", "price"}

func amountIn(args exact.Value) (amount, currency exact.Field, found bool) {
	amounts := named(args, amountNames...)
	currency, found = textNamed(args, "currency", "currency_code")
	if len(amounts) != 1 || !found || !isPlainText(currency.Value) ||
		amounts[0].Value.Kind != exact.Number && amounts[0].Value.Kind != exact.String {
		return amount, currency, false
	}
	return amounts[0], currency, true
}

func textChangeIn(args exact.Value) (before, after exact.Field, found bool) {
	before, hasOld := textNamed(args, "old_string", "old_text", "old_str", "old")
	after, hasNew := textNamed(args, "new_string", "new_text", "new_str", "new")
	return before, after, hasOld && hasNew && before.Value.Text != after.Value.Text
}

// TextChanges gives a unified diff for each pair of old and new text, here or in a list of edits.
func TextChanges(args exact.Value) (diffs []string) {
	if before, after, found := textChangeIn(args); found {
		diffs = append(diffs, udiff.Unified("old", "new", before.Value.Text+"\n", after.Value.Text+"\n"))
	}
	for _, edit := range args.At("edits").Items {
		diffs = append(diffs, TextChanges(edit)...)
	}
	return diffs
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
