package policy

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/countersign/countersign/domain"
)

// The wording, and what must not be listed, are tested with workspace files, in that package.

func TestNoVerdictGetsMilderUnlisted(t *testing.T) {
	forAll(t, func(t *rapid.T, w *domain.Workspace, rules []domain.Rule, call Call) {
		w.Keys["k"] = domain.Key{Name: "k", Person: "p", Agent: call.Agent}
		call.Run.Level = "" // only a chat with the assistant has one
		before := snapshotWith(w, rules)
		for range 8 {
			after := snapshotWith(drawChange(t, w, rules, call))
			if was, is := before.Judge(call), after.Judge(call); is.Effect > was.Effect {
				require.NotEmpty(
					t,
					Loosenings(before.Workspace, after.Workspace, noon),
					"%s became %s",
					was.Reason,
					is.Reason,
				)
			}
		}
		require.Empty(t, Loosenings(before.Workspace, before.Workspace, noon))
	})
}

// drawChange changes one thing, so that no line about another can stand in for the one that is missing.
func drawChange(t *rapid.T, w *domain.Workspace, rules []domain.Rule, call Call) (*domain.Workspace, []domain.Rule) {
	w, other, rules := w.Clone(), drawWorkspace(t), slices.Clone(rules)
	more := drawRules(t, call, Resolve(w, call.Tool).Class)
	at := rapid.IntRange(0, len(rules)).Draw(t, "rule")
	pick(t,
		func() { w.Settings = other.Settings },
		func() { w.People = other.People },
		func() { w.Modules = other.Modules },
		func() { w.Skills = other.Skills },
		func() { w.Agents = other.Agents },
		func() { name := pick(t, toolNames[:3]...); w.Tools[name] = other.Tools[name] },
		func() { rules = append(rules, more[:min(1, len(more))]...) },
		func() { rules = slices.Replace(rules, at, min(at+1, len(rules)), more[:min(1, len(more))]...) },
	)()
	return w, rules
}

func TestNobodySignsMoreUnlisted(t *testing.T) {
	t.Parallel()
	people := []domain.Email{"editor", "engineer", "fin1", "fin2", "lawyer"}
	teams := []domain.Who{"group:finance", "group:legal", "person:editor"}
	drawRule := rapid.Custom(func(t *rapid.T) domain.Rule {
		rule := domain.Rule{Effect: domain.Ask, For: domain.Subject{Kind: domain.ForEveryone}, Tool: "shop.do"}
		rule.Approvers = rapid.SliceOfNDistinct(rapid.SampledFrom(teams), 0, 2, rapid.ID).Draw(t, "approvers")
		rule.SetSignatures(pick(t, 1, 1, 2, 3))
		rule.NotOwn = pick(t, false, true)
		rule.SignsOwn = !rule.NotOwn && rule.Signatures < 2 && pick(t, false, true)
		return rule
	})
	rapid.Check(t, func(t *rapid.T) {
		w, rules := company(), rapid.SliceOfN(drawRule, 0, 2).Draw(t, "rules")
		w.Modules["shop"] = domain.NewModule("shop")
		w.Tools["shop.do"] = domain.Tool{
			Name:      "shop.do",
			Class:     pick(t, domain.ClassExternal, domain.ClassSpend),
			Confirmed: true,
			Enabled:   true,
		}
		before := snapshotWith(w, rules)
		at, person := rapid.IntRange(0, len(rules)).Draw(t, "rule"), w.People[pick(t, people...)]
		pick(t,
			func() {
				rules = slices.Replace(
					rules,
					at,
					min(at+1, len(rules)),
					rapid.SliceOfN(drawRule, 0, 1).Draw(t, "other")...)
			},
			func() { person.Role = pick(t, domain.RoleAdmin, domain.RoleMember); w.People[person.Email] = person },
			func() { w.Groups["legal"] = domain.Group{Name: "legal", Members: []domain.Email{person.Email}} },
			func() { w.MoneySigners[person.Email.Who()] = domain.MoneySigner{Who: person.Email.Who()} },
		)()
		after := snapshotWith(w, rules)
		if len(Loosenings(before.Workspace, after.Workspace, noon)) > 0 {
			return
		}
		asker, signers := pick(
			t,
			people...), rapid.SliceOfNDistinct(rapid.SampledFrom(people), 1, 2, rapid.ID).
			Draw(t, "signers")
		releases := func(s *Snapshot, signers ...domain.Email) bool {
			r := demanding()
			ruling := s.Judge(Call{Caller: domain.Caller{Person: asker}, Tool: r.Tool, Args: parse(t, `{}`), At: noon})
			r.Person, r.Demands, r.Money = asker, ruling.Demands, ruling.Class == domain.ClassSpend
			r.Payment = domain.Payment{Money: domain.Money{Amount: "1", Currency: "EUR"}}
			return strings.HasPrefix(release(s.Workspace, r, signers...), "released")
		}
		if releases(after, signers...) {
			require.True(t, releases(before, signers...) || releases(before, signers[len(signers)-1]))
		}
	})
}

func TestWhatAChangeToAPipelineLoosens(t *testing.T) {
	gate := func(passers ...domain.Email) domain.PipelineStep { return domain.PipelineStep{Passers: passers} }
	draft := domain.PipelineStep{Agent: "clerk", Prompt: "Draft it"}
	send := domain.PipelineStep{Agent: "clerk", Prompt: "Send it"}
	with := func(steps ...domain.PipelineStep) *domain.Workspace {
		w := company()
		w.Pipelines["p"] = domain.Pipeline{Name: "p", Steps: steps}
		return w
	}
	before := with(draft, gate("fin1", "fin2"), send, gate("lawyer"))
	for name, row := range map[string]struct {
		after *domain.Workspace
		want  string
	}{
		"a further passer": {
			with(draft, gate("fin1", "fin2"), send, gate("lawyer", "fin1")),
			"May pass a gate of the pipeline “p”: fin1.",
		},
		"a step moved ahead of its gate": {
			with(draft, send, gate("fin1", "fin2"), gate("lawyer")),
			"A step of the pipeline “p” no longer waits for a gate that it was behind.",
		},
		"a gate less":       {with(draft, gate("fin1", "fin2"), send), "The pipeline “p” has fewer gates."},
		"a passer less":     {with(draft, gate("fin1"), send, gate("lawyer")), ""},
		"a further step":    {with(draft, draft, gate("fin1", "fin2"), send, gate("lawyer")), ""},
		"a gate at the end": {with(draft, gate("fin1", "fin2"), send, gate("lawyer"), gate("admin")), ""},
		"no pipeline":       {company(), ""},
	} {
		t.Run(name, func(t *testing.T) {
			var listed string
			for _, loosening := range Loosenings(before, row.after, noon) {
				listed += loosening.String()
			}
			require.Equal(t, row.want, listed)
		})
	}
}
