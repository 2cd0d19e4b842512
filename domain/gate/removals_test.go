package gate_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/domain/workspace/file"
	"github.com/countersign/countersign/domain/workspace/workspacetest"
)

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

var (
	someModules = []domain.ModuleName{"shop", "own", "mail"} // the last takes a built-in one's place
	someTools   = []domain.ToolName{
		"shop.get_order",
		"shop.send",
		"own.get_order",
		"own.send",
		"own.get_unlisted",
		"mail.draft",
		"tools.defined",
		"get_time",
	}
	someCallers = []domain.Caller{
		{Person: "p", Key: "plain"},
		{Person: "p", Agent: "clerk", Key: "k"},
		{Person: "p", Agent: "clerk"},
		{Person: "limited", Key: "plain"},
	}
)

func drawWorkspace(t *rapid.T) *domain.Workspace {
	w := gate.ShopWorkspace()
	w.People["member"] = domain.Person{Email: "member", Role: domain.RoleMember, Active: true}
	w.People["limited"] = domain.Person{
		Email:   "limited",
		Role:    domain.RoleEditor,
		Active:  true,
		Modules: oneOf(t, someModules[:1], someModules[1:], nil),
	}
	w.People["editor"] = domain.Person{Email: "editor", Role: domain.RoleEditor, Active: true}
	w.Modules["mail"] = domain.NewModule("mail")
	for _, name := range someModules {
		module := w.Modules[name]
		module.Sensitivity = oneOf(t, "", domain.SensitiveMoney, domain.SensitiveAuth)
		module.State = oneOf(t, domain.ModuleEnabled, domain.ModuleEnabled, domain.ModuleDisabled)
		w.Modules[name] = module
	}
	for _, name := range []domain.ToolName{"shop.get_order", "shop.send", "own.get_order", "own.send", "mail.draft"} {
		tool := domain.Tool{
			Name:      name,
			Class:     oneOf(t, domain.Classes()...),
			Confirmed: true,
			Enabled:   oneOf(t, true, true, false),
		}
		if name.Module() == "shop" {
			tool.Pinned, tool.Gone = "{}", oneOf(t, true, false)
		}
		w.Tools[name] = tool
	}
	w.Tools["tools.defined"] = domain.Tool{
		Name:      "tools.defined",
		Base:      "shop.send",
		DefinedBy: "clerk",
		Enabled:   true,
		Confirmed: true,
	}
	w.Skills["skill"] = domain.Skill{Name: "skill", Tools: []domain.ToolName{oneOf(t, someTools[:4]...)}}
	w.Agents["clerk"] = domain.Agent{
		Name:            "clerk",
		Level:           oneOf(t, domain.Levels()...),
		Modules:         oneOf(t, nil, nil, someModules[:2]),
		Forbidden:       oneOf(t, nil, someTools[:1], someTools[2:3]),
		LimitedToSkills: oneOf(t, false, false, true),
		Skills:          []domain.SkillName{"skill"},
	}
	for i := range rapid.IntRange(0, 4).Draw(t, "rules") {
		rule := domain.Rule{
			ID:     domain.RuleID(fmt.Sprint(i)),
			Effect: oneOf(t, domain.Allow, domain.Ask, domain.Deny),
			Tool:   oneOf(t, someTools[:5]...),
			For: oneOf(
				t,
				domain.Subject{Kind: domain.ForEveryone},
				domain.Subject{Kind: domain.ForAgent, Name: "clerk"},
			),
		}
		if rule.Effect == domain.Ask {
			rule.SetSignatures(oneOf(t, 1, 2))
		}
		w.Rules[rule.ID] = rule
	}
	return w
}

func TestNoRemovalLoosensAVerdictOrWhoMaySign(t *testing.T) {
	require.NoError(t, flag.Set("rapid.checks", "600"))
	rapid.Check(t, func(t *rapid.T) {
		drawn := drawWorkspace(t)
		var cards []domain.Request
		for _, tool := range someTools[:6] {
			cards = append(cards, gate.HeldFor(t, drawn, someCallers[1], tool))
			if unplaced := domain.NewWorkspace(); tool.Module() == "own" { // held before its tool was placed
				cards = append(cards, gate.HeldFor(t, unplaced, someCallers[0], tool))
			}
		}
		prune, removals := oneOf(t, false, false, false, true), rapid.IntRange(1, 3).Draw(t, "removals")
		if prune { // a file that leaves out a rule is a decision about that rule
			clear(drawn.Rules)
			removals = 1 // a second file would add things back
		}
		service, err := workspace.New(t.Context(), workspacetest.NewStore(drawn), secret.Key{})
		require.NoError(t, err)

		for range removals {
			before := service.Cached()
			if prune {
				parsed, err := file.Read("w.yaml", strings.NewReader(fmt.Sprintf("modules: [{name: %s}]\nagents: [%s]",
					oneOf(t, someModules...), oneOf(t, "", "{name: clerk}"))))
				require.NoError(t, err)
				// one that is refused changes nothing
				_, _ = parsed.Apply(t.Context(), service, file.ApplyOptions{Prune: true})
			} else {
				_ = service.Remove(t.Context(), domain.Operator, oneOf(t, // likewise
					workspace.ModuleRemoval(oneOf(t, someModules...)), workspace.ToolRemoval(oneOf(t, someTools...)),
					workspace.AgentRemoval("clerk"), workspace.SkillRemoval("skill")))
			}
			after, err := service.Fresh(t.Context())
			require.NoError(t, err)
			requireNoLooser(t, before, after, cards)
		}
	})
}

func requireNoLooser(t *rapid.T, before, after *policy.Snapshot, cards []domain.Request) {
	for _, tool := range someTools {
		for _, caller := range someCallers {
			call := policy.Call{Caller: caller, Tool: tool, At: gate.Noon}
			was, is := before.Judge(call), after.Judge(call)
			require.LessOrEqual(t, is.Effect, was.Effect, "%s by %v was told: %s", tool, caller, was.Message)
			require.False(
				t,
				is.Effect != domain.Deny && was.Target.Relayed() && !is.Target.Relayed(),
				"%s would get a go-ahead",
				tool,
			)
		}
	}
	for _, r := range cards {
		for person := range before.People {
			signer := domain.Actor{Person: person, Via: domain.ViaBrowser}
			was, is := gate.CardFor(before, signer, r), gate.CardFor(after, signer, r)
			if is.WhyCannotSign == nil {
				require.Nil(t, was.WhyCannotSign, "%s may now sign %s", person, r.Tool)
				require.Equal(t, was.Demands.Signatures(), is.Demands.Signatures(), r.Tool)
			}
		}
	}
}
