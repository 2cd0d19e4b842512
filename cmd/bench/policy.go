package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
)

// policySpeed times one verdict in memory, with the rules spread over many tools, and piled on one.
func policySpeed(*rig) {
	const verdicts = 200_000
	for _, layout := range []struct {
		name  string
		tools func(rules int) int
	}{{"ten to a tool", func(rules int) int { return rules / 10 }}, {"all on one tool", func(int) int { return 1 }}} {
		var judges [2]func()
		for size, rules := range []int{100, 100_000} {
			w := domain.NewWorkspace()
			tools := layout.tools(rules)
			w.People["a"] = domain.Person{Role: domain.RoleOwner, Active: true}
			w.Agents["a"] = domain.NewAgent("a")
			w.Modules["own"] = domain.NewModule("own")
			calls := make([]policy.Call, 100)
			for i := range rules {
				id := domain.RuleID(strconv.Itoa(i))
				tool := domain.ToolName(fmt.Sprintf("own.t%d", i%tools))
				value := exact.Text(fmt.Sprintf("%06d", i))
				w.Tools[tool] = domain.Tool{Name: tool, Class: domain.ClassWrite, Confirmed: true, Enabled: true}
				w.Rules[id] = domain.Rule{
					ID:     id,
					Effect: domain.Allow,
					For:    domain.Subject{Kind: domain.ForAgent, Name: "a"},
					Tool:   tool,
					When:   []domain.Condition{{Arg: "id", Op: domain.OpEq, Value: value}},
				}
				calls[i%len(calls)] = policy.Call{
					Caller: domain.Caller{Person: "a", Agent: "a"},
					Tool:   tool,
					Args:   exact.Value{}.With("id", value),
				}
			}
			snapshot := policy.NewSnapshot(w)
			judges[size] = func() {
				for i := range verdicts {
					if snapshot.Judge(calls[i%len(calls)]).Effect != domain.Allow {
						check(errors.New("a rule was missed"))
					}
				}
			}
		}
		few, many := alternate(rounds, judges[0], judges[1])
		fmt.Printf(
			"%-16s %v with 100 rules, %v with 100,000: %.2f×\n",
			layout.name,
			quantile(few, .5)/verdicts,
			quantile(many, .5)/verdicts,
			ratio(many, few),
		)
	}
}
