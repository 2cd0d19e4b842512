package policy

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
)

// The seed is fixed so that a run can be repeated. Pass -rapid.seed to try another.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "20270301", "rapid.checks": "1500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var (
	noon      = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	toolNames = []domain.ToolName{"a.one", "a.two", "b.one", "a.pay_bill", "get_weather"}
)

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

// rarely keeps most calls within reach, so that the rules and guards get their turn.
func rarely(t *rapid.T) bool { return rapid.IntRange(0, 15).Draw(t, "rarely") == 7 }

func rarelyOne[T any](t *rapid.T, choices ...T) []T {
	if rarely(t) {
		return []T{pick(t, choices...)}
	}
	return nil
}

func drawWorkspace(t *rapid.T) *domain.Workspace {
	w := domain.NewWorkspace()
	w.Settings.EmergencyStop = rarely(t)
	w.People["p"] = domain.Person{Email: "p", Active: !rarely(t), Modules: rarelyOne[domain.ModuleName](t, "a", "b"),
		Role: pick(t, domain.RoleOwner, domain.RoleEditor, domain.RoleMember, domain.RoleViewer)}
	for _, name := range []domain.ModuleName{"a", "b"} {
		module := domain.NewModule(name)
		module.Sensitivity = pick(t, "", "", domain.SensitiveMoney, domain.SensitiveAuth)
		w.Modules[name] = module
	}
	for _, name := range toolNames[:3] {
		w.Tools[name] = domain.Tool{
			Name:        name,
			Class:       pick(t, domain.Classes()...),
			Confirmed:   !rarely(t),
			Enabled:     !rarely(t),
			SelfWritten: rarely(t),
		}
	}
	w.Skills["s"] = domain.Skill{Name: "s", Tools: []domain.ToolName{pick(t, toolNames...)}}
	w.Agents["g"] = domain.Agent{
		Name:            "g",
		Level:           pick(t, domain.LevelAssist, domain.LevelSemi, domain.LevelAutonomous),
		Modules:         rarelyOne[domain.ModuleName](t, "a", "b"),
		Forbidden:       rarelyOne(t, toolNames...),
		Paused:          rarely(t),
		LimitedToSkills: rarely(t),
		Skills:          []domain.SkillName{"s"},
	}
	return w
}

func drawRules(t *rapid.T, call Call, class domain.Class) []domain.Rule {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) domain.Rule {
		rule := domain.Rule{
			Effect:  pick(t, domain.Allow, domain.Allow, domain.Ask, domain.Deny),
			Expires: pick(t, time.Time{}, time.Time{}, noon, noon.Add(time.Second)),
			For: pick(t, domain.Subject{Kind: domain.ForEveryone}, domain.Subject{Kind: domain.ForAgent, Name: "g"},
				domain.Subject{Kind: domain.ForKey, Name: "k"}, domain.Subject{Kind: domain.ForPerson, Name: "p"}),
		}
		if pick(t, true, false, false) {
			rule.Class = class
			return rule
		}
		rule.Tool = call.Tool
		if pick(t, true, false) {
			rule.When = []domain.Condition{
				{Arg: "n", Op: pick(t, domain.OpEq, domain.OpGt), Value: exact.Value{Kind: exact.Number, Text: "5"}},
			}
		}
		return rule
	}), 0, 6).Draw(t, "rules")
}

func snapshotWith(w *domain.Workspace, rules []domain.Rule) *Snapshot {
	w = w.Clone()
	for i, rule := range rules {
		rule.ID = domain.RuleID(fmt.Sprint(i))
		w.Rules[rule.ID] = rule
	}
	return NewSnapshot(w)
}

// forAll checks a property over random workspaces, rules and calls.
func forAll(t *testing.T, property func(t *rapid.T, w *domain.Workspace, rules []domain.Rule, call Call)) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorkspace(t)
		call := Call{
			Caller: domain.Caller{
				Person: "p",
				Agent:  pick[domain.AgentName](t, "g", "g", ""),
				Key:    pick[domain.KeyName](t, "k", ""),
			},
			Tool: pick(t, toolNames...),
			Args: parse(t, pick(t, `{}`, `{"n":5}`, `{"n":6}`, `{"n":"6"}`, `{"N":5}`)),
			Run: Run{
				Plan:   rarely(t),
				Signed: pick(t, false, false, true),
				Level:  pick(t, "", domain.LevelAutonomous),
			},
			At: noon,
		}
		property(t, w, drawRules(t, call, Resolve(w, call.Tool).Class), call)
	})
}

func TestMoneyIsNeverAllowed(t *testing.T) {
	forAll(t, func(t *rapid.T, w *domain.Workspace, rules []domain.Rule, call Call) {
		ruling := snapshotWith(w, rules).Judge(call)
		inMoneyModule := w.Modules[call.Tool.Module()].Sensitivity == domain.SensitiveMoney
		if ruling.Class == domain.ClassSpend || inMoneyModule && ruling.Class != domain.ClassRead {
			require.NotEqual(t, domain.Allow, ruling.Effect)
		}
	})
}

func TestTaintNeverLoosensAVerdict(t *testing.T) {
	forAll(t, func(t *rapid.T, w *domain.Workspace, rules []domain.Rule, call Call) {
		snapshot := snapshotWith(w, rules)
		clean := snapshot.Judge(call)
		call.Run.Taint = &domain.Taint{Tool: "b.one", At: noon}
		require.LessOrEqual(t, snapshot.Judge(call).Effect, clean.Effect)
	})
}

func TestTheOrderOfRulesNeverMatters(t *testing.T) {
	forAll(t, func(t *rapid.T, w *domain.Workspace, rules []domain.Rule, call Call) {
		first := snapshotWith(w, rules).Judge(call)
		second := snapshotWith(w, rapid.Permutation(rules).Draw(t, "order")).Judge(call)
		require.Equal(t, first.Effect, second.Effect)
		require.Equal(t, first.Reason, second.Reason)
	})
}

func TestAnAgentNeverReachesMoreThanItsPerson(t *testing.T) {
	forAll(t, func(t *rapid.T, w *domain.Workspace, rules []domain.Rule, call Call) {
		snapshot := snapshotWith(w, rules)
		call.Agent = "g"
		alone := call
		alone.Caller = domain.Caller{Person: call.Person}
		if snapshot.Judge(alone).Steps[0].Effect == domain.Deny {
			require.Equal(t, domain.Deny, snapshot.Judge(call).Effect)
		}
		require.Subset(t, snapshot.Offered(alone.Caller, call.Run), snapshot.Offered(call.Caller, call.Run))
	})
}

func TestOfferedToolsAreThoseWithinReach(t *testing.T) {
	forAll(t, func(t *rapid.T, w *domain.Workspace, _ []domain.Rule, call Call) {
		snapshot := snapshotWith(w, nil)
		_, listed := w.Tools[call.Tool]
		offered := slices.ContainsFunc(
			snapshot.Offered(call.Caller, call.Run),
			func(tool Target) bool { return tool.Name == call.Tool },
		)
		require.Equal(t, listed && snapshot.Judge(call).Effect != domain.Deny, offered)
	})
}
