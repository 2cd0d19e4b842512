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
	rule     *domain.Rule
	demands  domain.Demands // of every ask rule that may match
	liftedBy *domain.Rule   // one that allows the call if only the level asks
	checked  *domain.Rule   // of those that allow it and are not outranked, the one with the most spot checks
}

// isNamedBy reports whether someone allowed this exact tool, command or operation, which satisfies some guards.
func (t *trial) isNamedBy(a answer) bool {
	if a.effect != domain.Allow || a.rule == nil {
		return false
	}
	// Whoever allowed a tool for everything may have had only its harmless calls in mind.
	isOneOfMany := t.part != nil && !t.part.ofLine && len(t.part.operations)+len(t.part.statements) > 0
	if isOneOfMany && t.tool.Class == domain.ClassDestructive && t.wholeClass != domain.ClassDestructive {
		return len(a.rule.Operations)+len(a.rule.Statements) > 0 || a.rule.UpTo != ""
	}
	return liftsGuards(*a.rule)
}

// match is a rule that applies to a call, or may.
type match struct {
	rule  *domain.Rule
	truth truth
}

// answer is what the rule makes of the call. Where a part could be anything, even a deny rule only has it ask.
func (m match) answer() answer {
	switch m.truth {
	case yes:
		return answer{
			effect: m.rule.Effect,
			Ground: domain.Ground{Reason: domain.ReasonRule, Message: cite(m.rule) + "."},
			rule:   m.rule,
		}
	case possibly:
		return answer{
			effect: domain.Ask,
			Ground: ground(
				domain.ReasonRule,
				"%s. Some word of this call is not known for sure and could match it, so it asks.",
				cite(m.rule),
			),
			rule: m.rule,
		}
	default:
		why := ground(
			domain.ReasonRule,
			"%s. These arguments leave it unclear whether that applies, so it is taken to.",
			cite(m.rule),
		)
		return answer{effect: m.rule.Effect, Ground: why, rule: m.rule}
	}
}

func (t *trial) ruleOrLevel() answer {
	var winner, yielding, lifting, checked *domain.Rule
	var tightening []match // the rules that may make the answer stricter, and never looser
	var demands domain.Demands
	for rule := range t.candidates(ruleSet.forArgs) {
		truth := t.matches(rule)
		if truth != no && rule.Routes() {
			demand := rule.Demand()
			demand.SignsOwn = demand.SignsOwn && truth == yes // doubt goes the strict way
			demands = append(demands, demand)
		}
		switch {
		case truth == no, truth != yes && rule.Effect == domain.Allow:
		case rule.LevelOnly:
			lifting = cmp.Or(lifting, rule)
			checked = moreChecked(checked, rule)
		case rule.Yields && rule.Effect == domain.Allow:
			yielding = cmp.Or(yielding, rule)
			checked = moreChecked(checked, rule)
		case rule.Yields || truth != yes:
			tightening = append(tightening, match{rule, truth})
		case winner == nil || beats(rule, winner):
			winner = rule
		}
	}

	var soFar answer
	switch {
	case yielding != nil && (winner == nil || winner.Effect == domain.Allow):
		soFar = match{yielding, yes}.answer()
	case winner != nil:
		soFar = match{winner, yes}.answer()
	default:
		soFar = t.level()
		if soFar.effect == domain.Ask {
			soFar.Message += t.endedByEdit()
		}
	}
	for _, m := range tightening {
		counts := winner == nil || compareRank(m.rule, winner) >= 0
		if counts && (m.answer().effect < soFar.effect || soFar.rule == nil) {
			soFar = m.answer()
		}
	}
	if soFar.effect == domain.Ask {
		soFar.demands = demands
		soFar.liftedBy = lifting
	}
	soFar.checked = moreChecked(checked, winner)
	return soFar
}

// candidates yields the rules that are for this caller, about this tool or its class, and in force.
func (t *trial) candidates(among func(ruleSet, exact.Value) []*domain.Rule) iter.Seq[*domain.Rule] {
	subjects := []domain.Subject{
		{Kind: domain.ForPerson, Name: string(t.Person)},
		{Kind: domain.ForAgent, Name: string(t.Agent)},
		{Kind: domain.ForKey, Name: string(t.Key)},
		{Kind: domain.ForEveryone},
	}
	subjects = append(subjects, t.groupsOf[t.Person]...)
	return func(yield func(*domain.Rule) bool) {
		topics := []topic{{tool: t.Tool}, {class: t.tool.Class}, {}} // the last is parts, in any tool
		if t.part == nil {
			topics = topics[:2]
		}
		for i := range t.proposed {
			if t.counts(&t.proposed[i]) && !yield(&t.proposed[i]) {
				return
			}
		}
		for _, subject := range subjects {
			byTopic := t.rulesFor[subject]
			for _, about := range topics {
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
	return honoured && !rule.ExpiredAt(t.At) && (!t.unconditional || !rule.Conditional())
}

// beats reports whether a wins over b: by rank, and then by being stricter.
func beats(a, b *domain.Rule) bool {
	return cmp.Or(compareRank(a, b), cmp.Compare(b.Effect, a.Effect), cmp.Compare(a.SpotCheck, b.SpotCheck)) > 0
}

func compareRank(a, b *domain.Rule) int {
	return cmp.Or(cmp.Compare(closeness(a), closeness(b)), cmp.Compare(precision(a), precision(b)))
}

func closeness(rule *domain.Rule) int {
	switch rule.For.Kind {
	case domain.ForPerson:
		return 2
	case domain.ForAgent, domain.ForKey, domain.ForGroup:
		return 1
	default:
		return 0
	}
}

func precision(rule *domain.Rule) int {
	switch {
	case rule.Conditional():
		return 2
	case rule.Tool != "":
		return 1
	default:
		return 0
	}
}

func cite(rule *domain.Rule) string {
	says := rule.EffectPhrase()                 // a card says who signs, as that is now
	if rule.Name != "" && len(rule.Paths) > 3 { // the whole list would bury the reason
		return fmt.Sprintf("The rule “%s” says to %s", rule.Name, rule.Effect)
	}
	if rule.Name != "" {
		return fmt.Sprintf("The rule “%s” says to %s", rule.Name, says)
	}
	return "A rule says to " + says
}

func (t *trial) level() answer {
	class := t.tool.Class
	if !t.byAgent() {
		if t.tool.acts() {
			return answer{
				effect: domain.Ask,
				Ground: ground(domain.ReasonDefault, "Unless a rule allows it, anything but a read needs a signature."),
			}
		}
		return answer{effect: domain.Allow, Ground: ground(domain.ReasonDefault, "Reads need no signature.")}
	}
	level := t.agent.Level.OrHigher(t.Run.Level)
	if level.Runs(class) {
		return answer{
			effect: domain.Allow,
			Ground: ground(domain.ReasonLevel, "At level %s, %s calls run unasked.", level, class),
		}
	}
	return answer{
		effect: domain.Ask,
		Ground: ground(domain.ReasonLevel, "At level %s, %s calls need a signature.", level, class),
	}
}

// ClassOfTool is the class, confirmed or guessed, of what a rule names of its tool. It is empty if that is none.
func ClassOfTool(w *domain.Workspace, rule domain.Rule) domain.Class {
	if rule.Tool == "" {
		return ""
	}
	return TargetOf(w, rule).Class
}
