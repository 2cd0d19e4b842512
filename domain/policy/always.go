package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/mask"
)

// JudgeWith gives the verdict that a call would get if the workspace had further rules about its tool and its caller.
func (s *Snapshot) JudgeWith(rules []domain.Rule, call Call) Ruling {
	call.Unwatched = true
	t := s.try(call)
	t.proposed = rules
	return t.judge()
}

// Has reports whether the workspace has a rule that says the same.
func (s *Snapshot) Has(rule domain.Rule) bool {
	return slices.ContainsFunc(s.rulesLike(rule), func(other *domain.Rule) bool {
		return other.SaysTheSame(rule)
	})
}

// Exactly gives the condition that an argument has the value which it has in args. No rule holds a secret.
func Exactly(args exact.Value, arg string) (condition domain.Condition, found bool) {
	value := args
	for step := range strings.SplitSeq(arg, ".") {
		value, found = value.Field(step)
		if !found {
			return condition, false
		}
	}
	condition = domain.Condition{Arg: arg, Op: domain.OpEq, Value: value}
	return condition, fits(condition, args) && !mask.In(value.AllText())
}

func fits(condition domain.Condition, args exact.Value) bool {
	return CheckCondition(condition) == nil && anywhere.holdsAt(condition, args, condition.Arg) == yes
}

// Choices gives Exactly for each argument that a person could sensibly tick.
func Choices(args exact.Value) (choices []domain.Condition) {
	const most, longest = 40, 1000
	var walk func(prefix string, object exact.Value)
	walk = func(prefix string, object exact.Value) {
		for _, field := range object.Fields[:min(most, len(object.Fields))] {
			arg := prefix + field.Name
			switch {
			case len(choices) == most || len(arg) > 200 || strings.ContainsFunc(arg, domain.IsHidden):
			case len(field.Value.Fields) > 0:
				walk(arg+".", field.Value)
			case len(field.Value.String()) <= longest:
				if condition, found := Exactly(args, arg); found {
					choices = append(choices, condition)
				}
			}
		}
	}
	walk("", args)
	return choices
}

var (
	commandArgs = newWordSet(`command cmd`)
	folderArgs  = newWordSet(`dir directory folder cwd root`)
	fileArgs    = newWordSet(`path paths file files filename source destination`)
)

// Wider gives the condition that fits an argument's value and its like: this folder, this domain or this command.
func Wider(args exact.Value, arg string) (wider domain.Condition, found bool) {
	exactly, found := Exactly(args, arg)
	first := append(oneOrMany(exactly.Value), exact.Value{})[0]
	if !found || first.Kind != exact.String {
		return wider, false
	}
	words := Words(arg)
	wider = domain.Condition{Arg: arg}
	switch hosts, _ := hostsIn(strings.TrimSpace(first.Text)); {
	case slices.ContainsFunc(words, commandArgs.has):
		wider.Op = domain.OpCommand
		wider.Value, _ = commandsIn(first.Text)
	case len(hosts) > 0:
		wider.Op = domain.OpDomain
		wider.Value = exact.Text(strings.ToLower(hosts[0]))
	case slices.ContainsFunc(words, folderArgs.has):
		wider.Op = domain.OpUnder
		wider.Value = exact.Text(path.Clean(first.Text))
	case slices.ContainsFunc(words, fileArgs.has) || path.IsAbs(first.Text):
		wider.Op = domain.OpUnder
		wider.Value = exact.Text(path.Dir(first.Text))
	default:
		return wider, false
	}
	if wider.Op == domain.OpUnder && strings.ContainsAny(wider.Value.Text, "*?") { // it would be read as a glob
		return wider, false
	}
	return wider, wider.Value.Text != "/" && fits(wider, args) // everything is under the root
}

// Reach gives Wider for every argument that has it: where the call reaches.
func Reach(args exact.Value) (reach []domain.Condition) {
	for _, choice := range Choices(args) {
		if wider, found := Wider(args, choice.Arg); found {
			reach = append(reach, wider)
		}
	}
	slices.SortFunc(reach, func(a, b domain.Condition) int { return cmp.Compare(a.Arg, b.Arg) })
	return reach
}
