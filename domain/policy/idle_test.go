package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/countersign/countersign/domain"
)

func TestRulesThatWouldMatchNothing(t *testing.T) {
	w := domain.NewWorkspace()
	w.Tools["shop.edit"] = domain.Tool{
		Name:   "shop.edit",
		Class:  domain.ClassWrite,
		Pinned: `{"inputSchema":{"type":"object","properties":{"price":{}}}}`,
	}
	w.Tools["local.sh"] = domain.Tool{
		Name:  "local.sh",
		Class: domain.ClassIrreversible,
		Takes: domain.Takes{Shell: "line"},
	}
	about := func(arg string) []domain.Condition { return []domain.Condition{{Arg: arg}} }
	for _, c := range []struct {
		rule domain.Rule
		why  string
	}{
		{domain.Rule{Tool: "shop.edit", When: about("price")}, ""},
		{domain.Rule{Tool: "shop.edit", When: about("amount")}, `no argument "amount"`},
		{domain.Rule{Tool: "shop.edit", Commands: []string{"rm"}}, "takes no shell line"},
		{domain.Rule{Tool: "shop.edit", Paths: []string{"*.pem"}}, "names no files"},
		{domain.Rule{Tool: "shop.edit", UpTo: domain.ClassRead}, "of class write"},
		{domain.Rule{Tool: "local.sh", Commands: []string{"rm"}, Paths: []string{"*.pem"}, UpTo: domain.ClassRead, When: about("any")}, ""},
	} {
		if err := WhyMatchesNothing(w, c.rule); c.why == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.why)
		}
	}
}
