package policy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

func TestTheIndexLeavesOutNoRuleThatCouldMatch(t *testing.T) {
	dice := rand.New(rand.NewPCG(7, 7))
	pick := func(choices ...string) string { return choices[dice.IntN(len(choices))] }
	value := func() string {
		return pick(
			`1`,
			`1.0`,
			`10e-1`,
			`0`,
			`-0`,
			`2`,
			`"1"`,
			`"a"`,
			`null`,
			`true`,
			`[1]`,
			`[1,2]`,
			`[]`,
			`{"b":1}`,
			`{"B":1}`,
			`[{"b":2}]`,
		)
	}
	var leftOut int
	for range 2000 {
		var set ruleSet
		for range 12 {
			wanted, err := exact.Parse([]byte(value()))
			require.NoError(t, err)
			set.all = append(
				set.all,
				&domain.Rule{When: []domain.Condition{{Arg: pick("a", "a.b", "c"), Op: domain.OpEq, Value: wanted}}},
			)
		}
		set.index()
		args, err := exact.Parse(
			fmt.Appendf(nil, `{%q:%s,%q:%s}`, pick("a", "a", "A"), value(), pick("c", "d", "a.b"), value()),
		)
		require.NoError(t, err)
		kept := set.forArgs(args)
		for _, rule := range set.all {
			if !slices.Contains(kept, rule) {
				leftOut++
				require.Equal(t, no, anywhere.allHold(rule.When, args), "%s for %s", rule.When[0].Sentence(), args)
			}
		}
	}
	require.Greater(t, leftOut, 2000)
}
