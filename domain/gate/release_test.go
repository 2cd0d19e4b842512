package gate

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

const heldAtVersion = 5

// shopWorkspace has a tool that Countersign runs and one that its caller runs, which are alike in all else.
func shopWorkspace() *domain.Workspace {
	w := domain.NewWorkspace()
	w.People["p"] = domain.Person{Email: "p", Role: domain.RoleOwner, Active: true}
	w.Agents["clerk"] = domain.NewAgent("clerk")
	w.Keys["k"] = domain.Key{Name: "k", Person: "p", Agent: "clerk", Kind: domain.KeyCalls}
	shop := domain.NewModule("shop")
	shop.URL = "https://shop.example"
	w.Modules["shop"], w.Modules["own"] = shop, domain.NewModule("own")
	w.Tools["shop.send"] = domain.Tool{
		Name:      "shop.send",
		Class:     domain.ClassExternal,
		Confirmed: true,
		Enabled:   true,
		Pinned:    `{"name":"send"}`,
	}
	w.Tools["own.send"] = domain.Tool{Name: "own.send", Class: domain.ClassExternal, Confirmed: true, Enabled: true}
	return w
}

func heldFor(t require.TestingT, w *domain.Workspace, caller domain.Caller, tool domain.ToolName) domain.Request {
	target := policy.Resolve(w, tool)
	r := domain.Request{
		ID:               "r",
		Kind:             domain.KindCall,
		Status:           domain.StatusPending,
		Caller:           caller,
		Tool:             tool,
		Module:           target.Module.Name,
		Class:            target.Class,
		Money:            target.Money(),
		CallerRun:        !target.Relayed(),
		Args:             json.RawMessage(`{"n":1}`),
		WorkspaceVersion: w.Version,
		Grounds:          []domain.Ground{{}},
		ExpiresAt:        never,
	}
	var err error
	r.Digest, err = DigestOf(r)
	require.NoError(t, err)
	return r
}

func TestWhetherASignatureMayBeGivenOrUsed(t *testing.T) {
	type change func(*domain.Workspace, *domain.Request)
	retire := func(noun domain.Noun, cause domain.RetirementCause, version int64) change {
		return func(w *domain.Workspace, r *domain.Request) {
			names := map[domain.Noun]string{
				domain.NounAgent:  string(r.Agent),
				domain.NounModule: string(r.Module),
				domain.NounTool:   string(r.Tool),
			}
			ref := domain.RefTo(noun, names[noun])
			w.Retired[ref] = domain.Retirement{Ref: ref, Cause: cause, Version: version}
		}
	}
	tool := func(edit func(*domain.Tool)) change {
		return func(w *domain.Workspace, r *domain.Request) {
			tool := w.Tools[r.Tool]
			edit(&tool)
			w.Tools[r.Tool] = tool
		}
	}
	rule := func(rule domain.Rule) change {
		return func(w *domain.Workspace, r *domain.Request) {
			rule.For.Kind, rule.Tool = domain.ForEveryone, r.Tool
			w.Rules["rule"] = rule
		}
	}
	const proceed, wait, cancel = releaseGo, releaseWait, releaseCancel

	for name, c := range map[string]struct {
		change          change
		pending, signed releaseAction
		why             string
	}{
		"nothing has changed":         {func(*domain.Workspace, *domain.Request) {}, proceed, proceed, ""},
		"a rule now allows it":        {rule(domain.Rule{Effect: domain.Allow}), proceed, proceed, ""},
		"a rule now denies it":        {rule(domain.Rule{Effect: domain.Deny}), cancel, cancel, "no longer allowed"},
		"that rule has expired":       {rule(domain.Rule{Effect: domain.Deny, Expires: noon}), proceed, proceed, ""},
		"its module points elsewhere": {retire(domain.NounModule, domain.CauseRepointed, heldAtVersion+1), cancel, cancel, "pointed at another server"},
		"its module is another now":   {retire(domain.NounModule, domain.CauseRemoved, heldAtVersion+1), cancel, cancel, "was removed"},
		"its tool is redefined":       {retire(domain.NounTool, domain.CauseRedefined, heldAtVersion+1), cancel, cancel, "new definition"},
		"its agent is another now":    {retire(domain.NounAgent, domain.CauseRemoved, heldAtVersion+1), cancel, cancel, "agent clerk was removed"},
		"it was held after all that":  {retire(domain.NounModule, domain.CauseRepointed, heldAtVersion), proceed, proceed, ""},
		"it is from release 1":        {func(_ *domain.Workspace, r *domain.Request) { r.WorkspaceVersion = 0 }, proceed, proceed, ""},
		"its tool is off":             {tool(func(t *domain.Tool) { t.Enabled = false }), cancel, cancel, "switched off"},
		"a change is not accepted":    {tool(func(t *domain.Tool) { t.Changed = "{}" }), wait, cancel, "definition has changed"},
		"it has become money":         {tool(func(t *domain.Tool) { t.Class = domain.ClassSpend }), proceed, cancel, "money calls now"},
		"its arguments were amended":  {func(_ *domain.Workspace, r *domain.Request) { r.Args = json.RawMessage(`{"n":2}`) }, wait, cancel, "digest"},
		"its key is revoked":          {func(w *domain.Workspace, _ *domain.Request) { w.Keys["k"] = domain.Key{Revoked: true} }, cancel, cancel, "revoked"},
		"its person has left":         {func(w *domain.Workspace, _ *domain.Request) { w.People["p"] = domain.Person{} }, cancel, cancel, "deactivated"},
		"the emergency stop is on":    {func(w *domain.Workspace, _ *domain.Request) { w.Settings.EmergencyStop = true }, wait, wait, "emergency stop"},
		"its agent is paused": {func(w *domain.Workspace, _ *domain.Request) {
			w.Agents["clerk"] = domain.Agent{Name: "clerk", Paused: true}
		},
			wait, wait, "paused"},
	} {
		// A request is checked while it waits, when it is claimed or its grant is used,
		// and when its go-ahead is replayed.
		for status, want := range map[domain.Status]releaseAction{domain.StatusPending: c.pending, domain.StatusSigned: c.signed, domain.StatusDone: c.signed} {
			for _, called := range []domain.ToolName{"shop.send", "own.send"} {
				w := shopWorkspace()
				w.Version = heldAtVersion
				r := heldFor(t, w, domain.Caller{Person: "p", Agent: "clerk", Key: "k"}, called)
				r.Status = status
				c.change(w, &r)
				got := checkRelease(policy.NewSnapshot(w), r, noon)
				if assert.Equal(t, want, got.action, "%s: %s, %s", name, called, status) && want != proceed {
					assert.Contains(t, got.why.Message, c.why, name)
				}
			}
		}
	}
}
