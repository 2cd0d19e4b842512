package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
)

func TestConditionsAsPeopleTypeThem(t *testing.T) {
	for _, c := range []struct {
		kind        exact.Kind
		op          domain.Op
		typed, want string
	}{
		{exact.Number, domain.OpGt, " 10.50 ", "10.50"},
		{exact.Number, domain.OpGt, "+.5", "0.5"},
		{exact.Number, domain.OpEq, "007", "7"},
		{exact.Number, domain.OpIn, "1, 2", "[1,2]"},
		{exact.String, domain.OpEq, "007", `"007"`},
		{exact.String, domain.OpEq, "10,5", `"10,5"`},
		{exact.String, domain.OpIn, "EUR,USD, ", `["EUR","USD"]`},
		{exact.String, domain.OpDomain, "@Example.COM", `"example.com"`},
		{exact.Bool, domain.OpEq, "No", "false"},
		{exact.Bool, domain.OpEq, "True", "true"},
		{exact.Null, domain.OpEq, "7", "7"},
		{exact.Null, domain.OpEq, `"7"`, `"7"`},
	} {
		argument := policy.Argument{Path: "a", Kind: c.kind}
		condition, err := argument.ReadCondition(c.op, c.typed)
		require.NoError(t, err, c.typed)
		assert.Equal(t, c.want, condition.Value.String())
		again, err := argument.ReadCondition(c.op, argument.AsTyped(condition))
		require.NoError(t, err, c.typed)
		assert.Equal(t, c.want, again.Value.String(), "it reads back from the form")
	}
}

func TestANumberThatCanBeReadTwoWaysIsRefused(t *testing.T) {
	for _, typed := range []string{"10,5", "1,000", "1.000,50", "1 000", "1.000", "1'000"} {
		for _, kind := range []exact.Kind{exact.Number, exact.Null} {
			_, err := policy.Argument{Path: "a", Kind: kind}.ReadCondition(domain.OpEq, typed)
			require.ErrorContains(t, err, "with a point", typed)
		}
	}
}
