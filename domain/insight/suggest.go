package insight

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/policy"
)

const (
	// minSigned is how often calls must have been signed to count as a habit.
	minSigned = 5
	// An argument is a choice if it has few values, and each comes up again and again.
	maxChoices, minRepeats = 8, 4
)

// Suggestion is a rule that covers calls which were signed or marked as fine, and none that was unwanted.
type Suggestion struct {
	Rule   domain.Rule
	Signed int
	Open   []string // the arguments that it lets have any value
}

// Suggestions lists them, those that save the most cards first.
func (s *Service) Suggestions(ctx context.Context, actor domain.Actor) ([]Suggestion, error) {
	snapshot, err := s.Workspace.For(ctx, actor, domain.RightToRules)
	if err != nil {
		return nil, err
	}
	calls, err := s.evidence(ctx, snapshot.Acting(actor), "")
	return suggest(snapshot.WithoutPauses(), calls, s.Now()), err
}

// evidence lists the calls that people could answer, of one agent or of all callers.
// A yes from before an agent's latest stretch says little, and is left out. A no still counts.
func (s *Service) evidence(ctx context.Context, reader domain.Person, agent domain.AgentName) ([]PastCall, error) {
	stretches, err := s.Store.Stretches(ctx, s.since())
	if err != nil {
		return nil, err
	}
	starts := map[domain.AgentName]time.Time{}
	for _, stretch := range stretches {
		starts[stretch.Agent] = stretch.Since
	}
	scope := Scope{Caller: domain.Caller{Agent: agent}, OnlyAnswerable: true}
	calls, _, err := s.Store.PastCalls(ctx, scope, s.since(), maxSample, maxArgsBytes)
	return slices.DeleteFunc(calls, func(call PastCall) bool {
		// A rule quotes the arguments that it comes from.
		return !reader.Uses(call.Tool.Module()) || call.Fate.Wanted() && call.At.Before(starts[call.Agent])
	}), err
}

// Unused lists the allow rules that have let nothing through for 30 days.
func (s *Service) Unused(ctx context.Context, actor domain.Actor) ([]domain.Rule, error) {
	snapshot, err := s.Workspace.For(ctx, actor, domain.RightToRules)
	if err != nil {
		return nil, err
	}
	uses, err := s.Store.LastUses(ctx)
	return slices.DeleteFunc(snapshot.InWinningOrder(), func(rule domain.Rule) bool {
		return rule.Effect != domain.Allow || rule.ExpiredAt(s.Now()) || uses[rule.ID].After(s.since())
	}), err
}

// habit is one caller's calls of one tool that reach the same places: folders, domains and commands.
type habit struct {
	subject    domain.Subject
	tool       domain.ToolName
	reach      string
	repository string
}

func suggest(snapshot *policy.Snapshot, calls []PastCall, now time.Time) (suggestions []Suggestion) {
	signed := map[habit][]policy.Call{}
	refused := map[habit][]policy.Call{}
	for _, past := range calls {
		call := past.again(now)
		h := habit{subject: past.Subject(), tool: past.Tool}
		if past.Fate.Unwanted() {
			call.Run.Taint = nil // a rule must not cover it, whatever held it
			refused[h] = append(refused[h], call)
		} else if ruling := snapshot.Judge(call); past.Fate.Wanted() && !past.Tainted && mayBeAllowed(ruling) {
			if reach := policy.Reach(call.Args); !slices.ContainsFunc(reach, deletes) {
				h.reach = fmt.Sprint(reach, namesIn(snapshot, call), call.Sights().Scripts)
				h.repository = call.Repository
				signed[h] = append(signed[h], call)
			}
		}
	}
	for h, calls := range signed {
		suggestions = append(suggestions, cover(snapshot, calls, refused[habit{subject: h.subject, tool: h.tool}])...)
	}
	slices.SortFunc(suggestions, func(a, b Suggestion) int {
		return cmp.Or(cmp.Compare(b.Signed, a.Signed), cmp.Compare(a.Rule.Sentence(), b.Rule.Sentence()))
	})
	return suggestions
}

// namesIn gives the operations that Always would limit a call's rules to.
func namesIn(snapshot *policy.Snapshot, call policy.Call) (names []domain.Patterns) {
	rules, _ := snapshot.RulesLike(call, nil) // a call that no rule is like has none
	for _, rule := range rules {
		if len(rule.Operations) > 0 {
			names = append(names, rule.Operations)
		}
	}
	return names
}

func mayBeAllowed(ruling policy.Ruling) bool {
	return ruling.Effect == domain.Ask && !ruling.Target.Money() && ruling.Class != domain.ClassDestructive &&
		ruling.Reason != domain.ReasonRule &&
		!ruling.Demands.Narrow()
}

var deletingCommand = regexp.MustCompile(
	`\b(rm|rmdir|rmi|del|delete|remove|shred|unlink|dd|mkfs|truncate|drop|dropdb|destroy|prune|purge|clean|reset)\b`,
)

func deletes(c domain.Condition) bool {
	return c.Op == domain.OpCommand && deletingCommand.MatchString(c.Value.String())
}

// cover makes the narrowest rule for the calls.
// If there is none, or it would let a refused one through, it tries their kinds one by one.
func cover(snapshot *policy.Snapshot, signed, refused []policy.Call) (suggestions []Suggestion) {
	if len(signed) < minSigned {
		return nil
	}
	if suggestion, found := ruleFor(snapshot, signed, refused); found {
		return []Suggestion{suggestion}
	}
	for _, kind := range kindsOf(signed) {
		suggestions = append(suggestions, cover(snapshot, kind, refused)...)
	}
	return suggestions
}

func ruleFor(snapshot *policy.Snapshot, signed, refused []policy.Call) (suggestion Suggestion, found bool) {
	rule := domain.Rule{Effect: domain.Allow, For: signed[0].Subject(), Tool: signed[0].Tool}
	for _, choice := range policy.Choices(signed[0].Args) {
		conditions, bounded := narrowest(choice, splitBy(choice.Arg, signed), signed)
		rule.When = append(rule.When, conditions...)
		if !bounded {
			return suggestion, false
		}
	}
	rule = snapshot.InCheckoutOf(signed[0], policy.Narrowed(rule, signed[0].Args))
	if names := namesIn(snapshot, signed[0]); len(names) == 1 {
		rule.Operations = names[0]
	}
	if takes := snapshot.Tools[rule.Tool].Takes; takes.DecidesClass() || takes.NamesFiles() {
		rule.UpTo = snapshot.Judge(signed[0]).Class
	}
	allows := func(call policy.Call) bool {
		return snapshot.JudgeWith([]domain.Rule{rule}, call).Effect == domain.Allow
	}
	open := openIn(signed, rule)
	blanket := len(rule.When) == 0 && len(open) > 0
	if blanket || slices.ContainsFunc(refused, allows) || slices.ContainsFunc(open, isExecutable) {
		return suggestion, false
	}
	covered := slices.DeleteFunc(slices.Clone(signed), func(call policy.Call) bool { return !allows(call) })
	return Suggestion{rule, len(covered), open}, len(covered) >= minSigned
}

// kindsOf splits calls by which arguments they have, or if those are the same, by the one with the fewest values.
func kindsOf(calls []policy.Call) (kinds map[string][]policy.Call) {
	byShape := map[string][]policy.Call{}
	for _, call := range calls {
		var shape []string
		for _, choice := range policy.Choices(call.Args) {
			shape = append(shape, fmt.Sprintf("%q %d", choice.Arg, choice.Value.Kind))
		}
		slices.Sort(shape)
		byShape[fmt.Sprint(shape)] = append(byShape[fmt.Sprint(shape)], call)
	}
	if len(byShape) > 1 {
		return byShape
	}
	for _, choice := range policy.Choices(calls[0].Args) {
		if byValue := splitBy(choice.Arg, calls); len(byValue) > 1 && (kinds == nil || len(byValue) < len(kinds)) {
			kinds = byValue
		}
	}
	return kinds
}

func isExecutable(arg string) bool {
	return executable.MatchString(strings.Join(policy.Words(arg), " "))
}

func openIn(calls []policy.Call, rule domain.Rule) (open []string) {
	for _, call := range calls {
		for _, field := range call.Args.Fields {
			limited := slices.ContainsFunc(
				rule.When,
				func(c domain.Condition) bool { return strings.HasPrefix(c.Arg+".", field.Name+".") },
			)
			if !limited && !slices.Contains(open, field.Name) {
				open = append(open, field.Name)
			}
		}
	}
	return open
}

// splitBy is nil unless every call has the argument.
func splitBy(arg string, calls []policy.Call) map[string][]policy.Call {
	byValue := map[string][]policy.Call{}
	for _, call := range calls {
		exactly, found := policy.Exactly(call.Args, arg)
		if !found {
			return nil
		}
		byValue[exactly.Value.Canonical()] = append(byValue[exactly.Value.Canonical()], call)
	}
	return byValue
}

var (
	identifying = regexp.MustCompile(`\b(id|ids|number|no|order|ref|ticket|invoice)\b`)
	// Free text under these names is a program, so leaving it open would allow anything.
	executable = regexp.MustCompile(`\b(command|cmd|sql|query|statement|expression|script|code|program)\b`)
)

// narrowest gives the tightest conditions on one argument that all the calls meet. Free text and IDs get none.
func narrowest(
	first domain.Condition, byValue map[string][]policy.Call, calls []policy.Call,
) (conditions []domain.Condition, bounded bool) {
	values := exact.Value{Kind: exact.List}
	for _, text := range slices.Sorted(maps.Keys(byValue)) {
		value, _ := exact.Parse([]byte(text)) // it has just been written
		values.Items = append(values.Items, value)
	}
	words := strings.Join(policy.Words(first.Arg), " ")
	switch wider, hasWider := policy.Wider(calls[0].Args, first.Arg); {
	case len(byValue) == 1:
		return []domain.Condition{first}, true
	case byValue != nil && len(byValue) <= maxChoices && len(calls) >= minRepeats*len(byValue) && first.Value.Kind != exact.List:
		return []domain.Condition{{Arg: first.Arg, Op: domain.OpIn, Value: values}}, true
	case hasWider:
		return []domain.Condition{wider}, true
	case byValue == nil,
		identifying.MatchString(words),
		slices.ContainsFunc(values.Items, func(v exact.Value) bool { return v.Kind != exact.Number }):
		return nil, !isExecutable(first.Arg)
	default:
		return []domain.Condition{
			{Arg: first.Arg, Op: domain.OpGte, Value: slices.MinFunc(values.Items, exact.Compare)},
			{Arg: first.Arg, Op: domain.OpLte, Value: slices.MaxFunc(values.Items, exact.Compare)},
		}, true
	}
}
