package workspace

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/secret"
)

// MoneySetup is the answers to a few questions about one money tool. They stand for its takes, a rule, a cap and some money signers.
type MoneySetup struct {
	Takes   domain.Takes
	Context domain.Lookup

	Signers    []domain.Who  // the rule's approvers, who also become money signers
	UpTo       domain.Limits // for those of them who are not money signers yet
	Signatures int
	NotOwn     bool

	Max domain.Limits
	Per domain.Period
}

// MoneySetupOf reads the answers off the workspace.
func MoneySetupOf(w *domain.Workspace, name domain.ToolName) MoneySetup {
	tool, rule, c := w.Tools[name], MainRuleOf(w, name), mainCapOf(w, name)
	return MoneySetup{
		Takes: domain.Takes{}.WithMoney(tool.Takes), Context: tool.Context,
		Signers: rule.Approvers, Signatures: rule.SignaturesNeeded(), NotOwn: rule.NotOwn, Max: c.Max, Per: c.Per,
	}
}

// MainRuleOf is the rule that routes all of a tool's calls, or a new one.
func MainRuleOf(w *domain.Workspace, tool domain.ToolName) domain.Rule {
	rules := SheetRules(w, tool)
	if at := slices.IndexFunc(rules, domain.Rule.Routes); at >= 0 {
		return rules[at]
	}
	return domain.Rule{ID: domain.RuleID(secret.NewToken()), Effect: domain.Ask, For: domain.Subject{Kind: domain.ForEveryone}, Tool: tool}
}

// mainCapOf is the cap on all of a tool's calls, or a new one.
func mainCapOf(w *domain.Workspace, tool domain.ToolName) domain.Cap {
	for _, name := range slices.Sorted(maps.Keys(w.Caps)) {
		if c := w.Caps[name]; c.Tool == tool && c.For.Kind == domain.ForEveryone && c.Each == "" {
			return c
		}
	}
	name := domain.CapName(tool)
	for w.Caps[name].Name != "" {
		name += " (all)"
	}
	return domain.Cap{Name: name, Tool: tool, For: domain.Subject{Kind: domain.ForEveryone}, Per: domain.PerDay}
}

// SetUpMoney saves the answers, all or nothing.
func (s *Service) SetUpMoney(ctx context.Context, actor domain.Actor, name domain.ToolName, seen Mark, setup MoneySetup) error {
	return s.changeAs(ctx, actor, domain.RightToOpenMoney, func(draft *domain.Workspace, _ domain.Person) error {
		tool, err := Find(domain.NounTool, draft.Tools, name)
		if err := cmp.Or(err, checkUnchanged(seen, MoneySetupOf(draft, name), setup)); err != nil {
			return err
		}
		tool.Takes, tool.Context = tool.Takes.WithMoney(setup.Takes), setup.Context
		draft.Tools[name] = tool
		return cmp.Or(checkTakes(tool.Takes), checkLookup(draft, tool), setup.route(draft, name), setup.capIn(draft, name))
	})
}

func (setup MoneySetup) route(draft *domain.Workspace, tool domain.ToolName) error {
	if err := checkNamed(draft, "signers", setup.Signers...); err != nil {
		return err
	}
	if len(setup.UpTo) > 0 && setup.Takes.Amount == "" {
		return invalidAt("amount", "a limit needs the argument that holds the amount")
	}
	rule := MainRuleOf(draft, tool).WithSignatures(setup.Signatures)
	delete(draft.Rules, rule.ID)
	if err := setup.replaceSigners(draft, rule.Approvers); err != nil {
		return err
	}
	if rule.Approvers, rule.NotOwn = setup.Signers, setup.NotOwn; !rule.Routes() {
		return nil
	}
	draft.Rules[rule.ID] = rule
	return domain.InField("signatures", policy.NewSnapshot(draft).OutlookOf(rule).WhyUnsatisfied())
}

// replaceSigners opens money to those who are ticked, and closes it to those who no longer are, unless another rule sends them some.
func (setup MoneySetup) replaceSigners(draft *domain.Workspace, before []domain.Who) error {
	for _, who := range before {
		if !slices.Contains(setup.Signers, who) && !approvesMoney(draft, who) {
			delete(draft.MoneySigners, who)
		}
	}
	limited := len(setup.UpTo) == 0
	for _, who := range setup.Signers {
		if email, _ := who.Person(); draft.MoneySigners[who].Who == "" && draft.People[email].Role != domain.RoleOwner {
			draft.MoneySigners[who] = domain.MoneySigner{Who: who, UpTo: setup.UpTo}
		}
		limited = limited || maps.Equal(draft.MoneySigners[who].UpTo, setup.UpTo)
	}
	if !limited {
		return invalidAt("up_to", "this limit would hold for nobody: those who sign for money already keep theirs, which you can change under Money")
	}
	return nil
}

func approvesMoney(w *domain.Workspace, who domain.Who) bool {
	for _, rule := range w.Rules {
		if slices.Contains(rule.Named(), who) && (rule.Class == domain.ClassSpend || rule.Tool != "" && policy.Resolve(w, rule.Tool).Money()) {
			return true
		}
	}
	return false
}

func (setup MoneySetup) capIn(draft *domain.Workspace, tool domain.ToolName) error {
	c := mainCapOf(draft, tool)
	if delete(draft.Caps, c.Name); len(setup.Max) == 0 {
		return nil
	}
	c.Max, c.Per = setup.Max, setup.Per
	draft.Caps[c.Name] = c
	return domain.InField("max", checkCap(draft, c))
}
