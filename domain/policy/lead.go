package policy

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

// leadingWords are in the names of the arguments that say most about a call, the most telling first.
var leadingWords = []wordSet{
	newWordSet(`amount total price`), newWordSet(`currency`), commandArgs, newWordSet(`sql query`),
	newWordSet(`to recipient recipients email channel`), fileArgs, newWordSet(`url subject title name`),
}

// Lead picks a few of a call's arguments for one line of a list. Long values are cut, and say so.
func Lead(args exact.Value) exact.Value {
	const few, longestName, longestValue = 4, 40, 160
	type ranked struct {
		rank int
		exact.Field
	}
	var best []ranked
	for _, field := range args.Fields {
		field.Name = domain.Cut(field.Name, longestName, "…")
		words := Words(field.Name)
		rank := slices.IndexFunc(leadingWords, func(set wordSet) bool { return slices.ContainsFunc(words, set.has) })
		if rank < 0 {
			rank = len(leadingWords)
		}
		best = append(best, ranked{rank, field})
		slices.SortStableFunc(best, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
		best = best[:min(few, len(best))]
	}
	lead := exact.Value{Kind: exact.Object}
	for _, chosen := range best {
		if text := chosen.Value.String(); len(text) > longestValue {
			chosen.Value = exact.Text(domain.Cut(cmp.Or(chosen.Value.Text, text), longestValue, "…"))
		}
		if _, taken := lead.Field(chosen.Name); !taken {
			lead.Fields = append(lead.Fields, chosen.Field)
		}
	}
	return lead
}
