// Package policy gives a call its verdict. It is a pure function of the workspace,
// the call and the time: it reads no clock, database or network.
package policy

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/countersign/countersign/domain"
)

// Snapshot is a workspace, indexed so that a verdict looks only at the rules that could apply.
// It never changes, and is safe to share.
type Snapshot struct {
	*domain.Workspace
	rulesFor      map[domain.Subject]map[topic]ruleSet
	keysByHash    map[string]domain.KeyName
	schemas       map[domain.ToolName]func() inputSchema
	commandArgs   map[domain.ToolName]string // the argument that a tool's rules read as a shell line
	parsed        *parsed
	caps          []domain.Cap                     // by name
	coverFor      map[domain.Email][]domain.Person // those who have named each person as their cover
	team          bool
	beyondMembers []domain.Person // those who decide, and are more than members
	toolsOf       func() map[domain.ModuleName]map[domain.ToolName]domain.Tool
}

// topic is what a rule is about: a tool or a class.
type topic struct {
	tool  domain.ToolName
	class domain.Class
}

// rulesLike lists the rules with the same subject and topic.
func (s *Snapshot) rulesLike(rule domain.Rule) []*domain.Rule {
	return s.rulesFor[rule.For][topic{rule.Tool, rule.Class}].all
}

// NewSnapshot indexes a workspace, which must not be changed afterwards.
func NewSnapshot(workspace *domain.Workspace) *Snapshot {
	s := &Snapshot{
		Workspace:   workspace,
		rulesFor:    map[domain.Subject]map[topic]ruleSet{},
		keysByHash:  map[string]domain.KeyName{},
		schemas:     map[domain.ToolName]func() inputSchema{},
		commandArgs: map[domain.ToolName]string{},
		parsed:      new(parsed),
	}
	for _, rule := range workspace.Rules {
		for _, condition := range rule.When {
			if condition.Op == domain.OpCommand {
				s.commandArgs[rule.Tool] = max(s.commandArgs[rule.Tool], condition.Arg)
			}
		}
		if s.rulesFor[rule.For] == nil {
			s.rulesFor[rule.For] = map[topic]ruleSet{}
		}
		s.rulesFor[rule.For][topic{rule.Tool, rule.Class}] = ruleSet{all: append(s.rulesLike(rule), &rule)}
	}
	for _, byTopic := range s.rulesFor {
		for about, rules := range byTopic {
			rules.index()
			byTopic[about] = rules
		}
	}
	s.indexTeam()
	for _, key := range workspace.Keys {
		s.keysByHash[key.Hash] = key.Name
	}
	for _, tool := range workspace.Tools {
		s.schemas[tool.Name] = sync.OnceValue(func() inputSchema { return compileSchema(tool.Pinned) })
	}
	s.toolsOf = sync.OnceValue(func() map[domain.ModuleName]map[domain.ToolName]domain.Tool {
		byModule := map[domain.ModuleName]map[domain.ToolName]domain.Tool{}
		for name, tool := range workspace.Tools {
			if byModule[name.Module()] == nil {
				byModule[name.Module()] = map[domain.ToolName]domain.Tool{}
			}
			byModule[name.Module()][name] = tool
		}
		return byModule
	})
	return s
}

// ToolsOf gives a module's tools. The map must not be changed.
func (s *Snapshot) ToolsOf(module domain.ModuleName) map[domain.ToolName]domain.Tool {
	return s.toolsOf()[module]
}

// KeyByHash finds the key, revoked or not, whose token has this hash.
func (s *Snapshot) KeyByHash(hash string) (domain.Key, bool) {
	key, found := s.Keys[s.keysByHash[hash]]
	return key, found
}

// Target is a tool together with its module, which is zero for a tool in no module.
type Target struct {
	domain.Tool
	Module domain.Module
	Alias  domain.Tool // the tool that was called, if an agent defined that as this one

	removed domain.Noun // the tool or its module, if that was removed and has not been added again
}

// Called is the tool as its caller knows it.
func (t Target) Called() domain.Tool {
	if t.Alias.Name != "" {
		return t.Alias
	}
	return t.Tool
}

// Resolve finds what a name stands for. A tool that nobody listed gets a guessed class.
func Resolve(workspace *domain.Workspace, name domain.ToolName) Target {
	if alias := workspace.Tools[name]; alias.Base != "" {
		target := Resolve(workspace, alias.Base)
		target.Alias = alias
		return target
	}
	module, placed := workspace.Modules[name.Module()]
	if tool, listed := workspace.Tools[name]; listed {
		return Target{Tool: tool, Module: module}
	}
	spoken := string(name)
	if placed {
		spoken = name.Short()
	} else if alike := workspace.ModuleLike(name.Module()); alike.Name != "" && !alike.Answers() {
		if tool := workspace.Tools[alike.Name.Tool(name.Short())]; tool.SentAs == name.Module() {
			return Target{Tool: tool, Module: alike}
		}
	}
	// This is how Claude Code names the tools of other MCP servers, whose answers nobody has vouched for.
	outside := strings.HasPrefix(name.Short(), "mcp__")
	had := workspace.RestrictionsOf(name)
	class := Guess(spoken, domain.Hints{}, module.Sensitivity).OrGraver(had.Class)
	target := Target{
		Tool:   domain.Tool{Name: name, Enabled: !had.Off, Outside: outside || had.Outside, Class: class},
		Module: module,
	}
	// A guess could be looser than what the name stood for,
	// and would tell a connector's callers to go ahead though nothing ran.
	if !placed && workspace.WasRemoved(domain.RefTo(domain.NounModule, name.Module())) {
		target.removed = domain.NounModule
	} else if workspace.WasRemoved(domain.RefTo(domain.NounTool, name)) {
		target.removed = domain.NounTool
	}
	return target
}

// Placed reports whether the tool is in a module.
func (t Target) Placed() bool { return t.Module.Name != "" }

// Money reports whether the tool's calls are money calls.
func (t Target) Money() bool {
	return t.Class == domain.ClassSpend || t.acts() && t.Module.Sensitivity == domain.SensitiveMoney
}

// Relayed reports whether Countersign runs the tool. The caller runs all others.
func (t Target) Relayed() bool { return t.Module.IsConnector() || t.Module.BuiltIn }

// Served reports whether the tool's server offered it when last asked.
func (t Target) Served() bool { return t.Relayed() && t.Pinned != "" && !t.Gone }

// Taints reports whether the tool returns outside content.
func (t Target) Taints() bool { return t.Outside || t.Relayed() && !t.Module.Trusted }

// Available reports whether the tool and its module are switched on.
func (t Target) Available() bool { return t.whyUnavailable() == "" }

func (t Target) acts() bool { return t.Class != domain.ClassRead }

// Offered lists, by name, the listed tools that the caller can reach.
func (s *Snapshot) Offered(caller domain.Caller, run Run) []Target {
	var offered []Target
	for _, name := range slices.Sorted(maps.Keys(s.Tools)) {
		trial := s.try(Call{Caller: caller, Tool: name, Run: run})
		if _, barred := trial.reach(); !barred {
			offered = append(offered, trial.tool)
		}
	}
	return offered
}

// CheckRule refuses a rule that cannot hold: one that would let money move without a person.
func CheckRule(workspace *domain.Workspace, rule domain.Rule) error {
	if rule.Effect != domain.Allow {
		return nil
	}
	if rule.Class == domain.ClassSpend || rule.Tool != "" && Resolve(workspace, rule.Tool).Money() {
		return domain.Errorf(
			domain.CodeCannotHold,
			"the rule to %s cannot hold: those are money calls, and spending always asks",
			rule.Sentence(),
		)
	}
	return nil
}

// Callable reports whether agents are told of it as a tool.
// A server's resources and prompts are asked for in their own ways.
func (t Target) Callable() bool {
	_, isFeature := t.Name.Feature()
	return t.Served() && !isFeature
}
