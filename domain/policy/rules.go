package policy

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

// answer is what the rules say, or the level where they are silent.
type answer struct {
	effect domain.Effect
	domain.Ground
	rule *domain.Rule
	two  bool // some rule that may match asks for two signatures
}

// named reports whether someone allowed this exact tool, which satisfies some guards.
func (a answer) named() bool { return a.effect == domain.Allow && a.rule != nil && a.rule.Tool != "" }

func (t *trial) ruleOrLevel() answer {
	var winner *domain.Rule
	var doubts []*domain.Rule
	var two bool
	for rule := range t.candidates(ruleSet.forArgs) {
		truth := allHold(rule.When, t.Args)
		two = two || rule.TwoSignatures && truth != no
		switch {
		case truth == yes && (winner == nil || beats(rule, winner)):
			winner = rule
		case truth == unclear && rule.Effect != domain.Allow:
			doubts = append(doubts, rule)
		}
	}

	var soFar answer
	if winner != nil {
		soFar = answer{effect: winner.Effect, Ground: domain.Ground{Reason: domain.ReasonRule, Message: cite(winner) + "."}, rule: winner}
	} else {
		soFar = t.level()
	}
	for _, rule := range doubts {
		counts := winner == nil || compareRank(rule, winner) >= 0
		if counts && (rule.Effect < soFar.effect || soFar.rule == nil) {
			why := ground(domain.ReasonRule, "%s. These arguments leave it unclear whether that applies, so it is taken to.", cite(rule))
			soFar = answer{effect: rule.Effect, Ground: why, rule: rule}
		}
	}
	soFar.two = two && soFar.effect == domain.Ask
	return soFar
}

// candidates yields the rules that are for this caller, about this tool or its class, and in force.
func (t *trial) candidates(among func(ruleSet, exact.Value) []*domain.Rule) iter.Seq[*domain.Rule] {
	subjects := [...]domain.Subject{
		{Kind: domain.ForPerson, Name: string(t.Person)},
		{Kind: domain.ForAgent, Name: string(t.Agent)},
		{Kind: domain.ForKey, Name: string(t.Key)},
		{Kind: domain.ForEveryone},
	}
	return func(yield func(*domain.Rule) bool) {
		if t.proposed != nil && t.counts(t.proposed) && !yield(t.proposed) {
			return
		}
		for _, subject := range subjects {
			byTopic := t.rulesFor[subject]
			for _, about := range [...]topic{{tool: t.Tool}, {class: t.tool.Class}} {
				for _, rule := range among(byTopic[about], t.Args) {
					if t.counts(rule) && !yield(rule) {
						return
					}
				}
			}
		}
	}
}

func (t *trial) counts(rule *domain.Rule) bool {
	honoured := rule.Effect != domain.Allow || !t.tool.Money() && !isStale(rule, t.tool.Tool)
	return honoured && !rule.ExpiredAt(t.At) && (len(rule.When) == 0 || !t.unconditional)
}

// beats reports whether a wins over b: by rank, and then by being stricter.
func beats(a, b *domain.Rule) bool {
	return cmp.Or(compareRank(a, b), cmp.Compare(b.Effect, a.Effect)) > 0
}

func compareRank(a, b *domain.Rule) int {
	return cmp.Or(cmp.Compare(closeness(a), closeness(b)), cmp.Compare(precision(a), precision(b)))
}

func closeness(rule *domain.Rule) int {
	switch rule.For.Kind {
	case domain.ForPerson:
		return 2
	case domain.ForAgent, domain.ForKey:
		return 1
	default:
		return 0
	}
}

func precision(rule *domain.Rule) int {
	switch {
	case len(rule.When) > 0:
		return 2
	case rule.Tool != "":
		return 1
	default:
		return 0
	}
}

func cite(rule *domain.Rule) string {
	if rule.Name != "" {
		return fmt.Sprintf("The rule “%s” says to %s", rule.Name, rule.Sentence())
	}
	return "A rule says to " + rule.Sentence()
}

func (t *trial) level() answer {
	class := t.tool.Class
	if !t.byAgent() {
		if t.tool.acts() {
			return answer{effect: domain.Ask, Ground: ground(domain.ReasonDefault, "Unless a rule allows it, anything but a read needs a signature.")}
		}
		return answer{effect: domain.Allow, Ground: ground(domain.ReasonDefault, "Reads need no signature.")}
	}
	level := t.agent.Level.OrHigher(t.Run.Level)
	if level.Runs(class) {
		return answer{effect: domain.Allow, Ground: ground(domain.ReasonLevel, "At level %s, %s calls run unasked.", level, class)}
	}
	return answer{effect: domain.Ask, Ground: ground(domain.ReasonLevel, "At level %s, %s calls need a signature.", level, class)}
}
