package insight

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
)

const maxExamples = 20

// Replay is what a change would have done to past calls, set against what the workspace as it is would do to them.
type Replay struct {
	Calls   int
	Sampled bool
	Shifts  []Shift
}

// Shift is the calls with one fate that would get another verdict.
type Shift struct {
	To       domain.Effect
	Fate     Fate
	Count    int
	Examples []PastCall
}

// ReplayRules is Replay for rules that are new, or take the place of those with their IDs.
func (s *Service) ReplayRules(ctx context.Context, actor domain.Actor, rules ...domain.Rule) (Replay, error) {
	snapshot, err := s.Workspace.For(ctx, actor, domain.RightToRules)
	if err != nil || len(rules) == 0 {
		return Replay{}, err
	}
	after := snapshot.Clone()
	scope := scopeOf(rules[0])
	for i, rule := range rules {
		if before, replaced := after.Rules[rule.ID]; replaced && scopeOf(before) != scope || scopeOf(rule) != scope {
			scope = Scope{}
		}
		after.Rules[cmp.Or(rule.ID, domain.RuleID(strconv.Itoa(i)))] = rule
	}
	return s.Replay(ctx, actor, after, scope)
}

func scopeOf(rule domain.Rule) Scope {
	scope := Scope{Tool: rule.Tool, Class: rule.Class}
	switch rule.For.Kind {
	case domain.ForAgent:
		scope.Agent = domain.AgentName(rule.For.Name)
	case domain.ForKey:
		scope.Key = domain.KeyName(rule.For.Name)
	case domain.ForPerson:
		scope.Person = domain.Email(rule.For.Name)
	}
	return scope
}

// ReplayRevision is Replay for a change, among the calls that it can bear on, so that a sample is not spent on others.
func (s *Service) ReplayRevision(ctx context.Context, actor domain.Actor, revision workspace.Revision) (Replay, error) {
	var scopes []Scope
	for _, change := range revision.Changes {
		switch change.Noun {
		case domain.NounRule:
			for _, w := range []*domain.Workspace{s.Workspace.Cached().Workspace, revision.Workspace} {
				if rule, found := w.Rules[domain.RuleID(change.ID)]; found {
					scopes = append(scopes, scopeOf(rule))
				}
			}
		case domain.NounAgent:
			scopes = append(scopes, Scope{Caller: domain.Caller{Agent: domain.AgentName(change.ID)}})
		case domain.NounTool:
			scopes = append(scopes, Scope{Tool: domain.ToolName(change.ID)})
		default:
			scopes = append(scopes, Scope{})
		}
	}
	scopes = slices.Compact(scopes)
	if len(scopes) != 1 {
		scopes = []Scope{{}}
	}
	return s.Replay(ctx, actor, revision.Workspace, scopes[0])
}

// Replay judges the last 30 days' calls again. Its examples are only those that the actor may read.
func (s *Service) Replay(
	ctx context.Context, actor domain.Actor, after *domain.Workspace, scope Scope,
) (Replay, error) {
	before, err := s.Workspace.For(ctx, actor, domain.RightToAgents)
	if err != nil {
		return Replay{}, err
	}
	calls, all, err := s.Store.PastCalls(ctx, scope, s.since(), maxSample, maxArgsBytes)
	replay := Replay{Calls: len(calls), Sampled: !all}
	reader := before.Acting(actor)
	// A pause would deny everything either way, and hide what happens once it ends.
	was := before.WithoutPauses()
	would := policy.NewSnapshot(after).WithoutPauses()
	for _, past := range calls {
		call := past.again(s.Now())
		// A watch that is under way hides what happens once it ends. A new one is the change itself.
		call.Unwatched = before.Agents[past.Agent].WatchedAt(s.Now())
		if to := would.Judge(call).Effect; to != was.Judge(call).Effect {
			replay.add(past, to, reader.Uses(past.Tool.Module()) && (past.WasHeld() || reader.Has(domain.RightToLog)))
		}
	}
	slices.SortFunc(replay.Shifts, func(a, b Shift) int {
		return cmp.Or(cmp.Compare(b.To, a.To), slices.Index(fates, a.Fate)-slices.Index(fates, b.Fate))
	})
	return replay, err
}

func (r *Replay) add(call PastCall, to domain.Effect, readable bool) {
	at := slices.IndexFunc(r.Shifts, func(s Shift) bool { return s.To == to && s.Fate == call.Fate })
	if at < 0 {
		at = len(r.Shifts)
		r.Shifts = append(r.Shifts, Shift{To: to, Fate: call.Fate})
	}
	shift := &r.Shifts[at]
	shift.Count++
	if readable && len(shift.Examples) < maxExamples {
		shift.Examples = append(shift.Examples, call)
	}
}

var (
	shiftVerbs = map[domain.Effect]string{domain.Allow: "let through", domain.Ask: "held", domain.Deny: "denied"}
	fateWords  = map[Fate]string{
		Refused:   "refused",
		Signed:    "signed",
		Undecided: "not decided",
		Allowed:   "allowed",
		Denied:    "denied",
		Watched:   "watched",
		Fine:      "marked as fine",
		NotFine:   "marked as not fine",
	}
)

// Label is "signed, now let through".
func (s Shift) Label() string { return fateWords[s.Fate] + ", now " + shiftVerbs[s.To] }

// Alarming reports whether calls that a person refused would run.
func (s Shift) Alarming() bool { return s.To == domain.Allow && s.Fate.Unwanted() }

// Sentence is "… would have let through 1 call that was refused, and 212 that were signed."
func (r Replay) Sentence() string {
	var parts []string
	for i, shift := range r.Shifts {
		noun := " calls"
		verb := "were"
		if shift.Count == 1 {
			noun = " call"
			verb = "was"
		}
		part := fmt.Sprintf("%s %d%s", shiftVerbs[shift.To], shift.Count, noun)
		if i > 0 && r.Shifts[i-1].To == shift.To {
			part = strconv.Itoa(shift.Count)
		}
		parts = append(parts, fmt.Sprintf("%s that %s %s", part, verb, fateWords[shift.Fate]))
	}
	if last := len(parts) - 1; last > 0 {
		parts[last] = "and " + parts[last]
	}
	sentence := fmt.Sprintf(
		"In the last %d days, this would have %s.",
		Days,
		cmp.Or(strings.Join(parts, ", "), "changed no verdict"),
	)
	if r.Sampled {
		sentence += fmt.Sprintf(
			" That is from a sample of %d calls: the latest and the refused ones, with up to %d KiB of arguments.",
			r.Calls,
			maxArgsBytes>>10,
		)
	}
	return sentence
}

// Lines words it for a terminal, with so many calls of each kind. Their arguments do not belong in a CI's log.
func (r Replay) Lines(examples int) []string {
	if len(r.Shifts) == 0 {
		return nil
	}
	lines := []string{r.Sentence()}
	for _, shift := range r.Shifts {
		lines = append(lines, fmt.Sprintf("%d %s", shift.Count, shift.Label()))
		for _, call := range shift.Examples[:min(examples, len(shift.Examples))] {
			lines = append(
				lines,
				fmt.Sprintf("  %s %s", call.ID, domain.Cut(fmt.Sprintf("%s %s", call.Tool, call.Args), 100, "…")),
			)
		}
	}
	return lines
}
