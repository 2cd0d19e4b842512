package ui

import (
	"context"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
)

// What the workspace offers to forms.

// ModuleOptions offers the modules.
func ModuleOptions(ctx context.Context) []Option {
	return OptionsOf(NamesOf(WorkspaceOf(ctx).Modules))
}

// PersonOptions offers the people.
func PersonOptions(ctx context.Context) (options []Option) {
	for _, person := range ByName(WorkspaceOf(ctx).People) {
		label := string(person.Email)
		if person.Name != "" {
			label = person.Name + " (" + label + ")"
		}
		options = append(options, Option{Value: string(person.Email), Label: label})
	}
	return options
}

// ToolOptions offers the tools.
func ToolOptions(ctx context.Context) (options []Option) {
	for _, tool := range ByName(WorkspaceOf(ctx).Tools) {
		if tool.Base == "" && !policy.Resolve(WorkspaceOf(ctx).Workspace, tool.Name).BySwitch() {
			options = append(
				options,
				Option{
					Value: string(tool.Name),
					Label: tool.Name.Short(),
					Hint:  string(tool.Class),
					Group: string(tool.Name.Module()),
				},
			)
		}
	}
	return options
}

// ClassOptions offers the classes.
func ClassOptions() (options []Option) {
	for _, class := range domain.Classes() {
		options = append(options, Option{Value: string(class), Label: string(class) + ": " + class.Does()})
	}
	return options
}

// CallerOptions lists the agents and the calling keys, as subjects.
func CallerOptions(ctx context.Context) (options []Option) {
	for _, agent := range ByName(WorkspaceOf(ctx).Agents) {
		options = append(options, subjectOption(domain.ForAgent, string(agent.Name), "Agents"))
	}
	for _, key := range ByName(WorkspaceOf(ctx).Keys) {
		if key.Kind == domain.KeyCalls && !key.EndedBy(time.Now()) {
			options = append(options, subjectOption(domain.ForKey, string(key.Name), "Keys"))
		}
	}
	return options
}

// SubjectOptions offers whom a rule or a cap can be for.
func SubjectOptions(ctx context.Context) []Option {
	options := append([]Option{{Value: string(domain.ForEveryone), Label: "Everyone"}}, CallerOptions(ctx)...)
	for _, person := range ByName(WorkspaceOf(ctx).People) {
		options = append(options, subjectOption(domain.ForPerson, string(person.Email), "People"))
	}
	return options
}

// GroupSubjectOptions offers the groups, which only a rule can be for.
func GroupSubjectOptions(ctx context.Context) (options []Option) {
	for _, group := range ByName(WorkspaceOf(ctx).Groups) {
		options = append(options, subjectOption(domain.ForGroup, string(group.Name), "Groups"))
	}
	return options
}

func subjectOption(kind domain.SubjectKind, name, group string) Option {
	return Option{
		Value: domain.Subject{Kind: kind, Name: name}.String(),
		Label: Capitalised(string(kind)) + " " + name,
		Group: group,
	}
}

// AgentOptions lists the agents that are such.
func AgentOptions(ctx context.Context, such func(domain.Agent) bool) (options []Option) {
	for _, agent := range ByName(WorkspaceOf(ctx).Agents) {
		if such(agent) {
			options = append(
				options,
				Option{Value: string(agent.Name), Label: string(agent.Name), Hint: string(agent.Level)},
			)
		}
	}
	return options
}

// InGroup puts options under a heading.
func InGroup(group string, options []Option) []Option {
	for i := range options {
		options[i].Group = group
	}
	return options
}

// WhoOptions lists the groups, and the people who may sign.
func WhoOptions(ctx context.Context) (options []Option) {
	for _, group := range ByName(WorkspaceOf(ctx).Groups) {
		options = append(
			options,
			Option{
				Value: string(group.Name.Who()),
				Label: string(group.Name),
				Hint:  Plural(len(group.Members), "member", "members"),
				Group: "Groups",
			},
		)
	}
	for _, person := range ByName(WorkspaceOf(ctx).People) {
		if person.Decides() {
			options = append(
				options,
				Option{
					Value: string(person.Email.Who()),
					Label: person.Label(),
					Hint:  AboutPerson(person),
					Group: "People",
				},
			)
		}
	}
	return options
}

// AsAgent with an agent's name behind it is a use of a key. The other uses are the kinds of key.
const AsAgent = "agent:"

// UseOption offers one use of a key.
func UseOption(ctx context.Context, key domain.Key, value, hint string) Option {
	o := Option{Value: value, Label: KeyUse(key), Hint: hint}
	if err := workspace.MayMakeKey(WorkspaceOf(ctx).Workspace, Reader(ctx), key); err != nil {
		o.Hint = err.Error()
		o.Off = true
	}
	return o
}

// AgentUses offers the agents that a key can act as.
func AgentUses(ctx context.Context) (options []Option) {
	for _, agent := range ByName(WorkspaceOf(ctx).Agents) {
		hint := "With that agent’s tools, rules and level (" + string(agent.Level) + ")."
		options = append(
			options,
			UseOption(ctx, domain.Key{Kind: domain.KeyCalls, Agent: agent.Name}, AsAgent+string(agent.Name), hint),
		)
	}
	return options
}

// The values of a rule's “about” field are a class or a tool behind one of these, or one of the other two.
const (
	AboutClass   = "class:"
	AboutTool    = "tool:"
	AboutAnother = "another"
	AboutParts   = "parts"
)

// AboutPerson is the small print beside a person's name.
func AboutPerson(person domain.Person) string {
	return TextIf(person.Name != "", string(person.Email)+" · ") +
		string(person.Role) +
		TextIf(!person.Active, ", deactivated") +
		TextIf(len(person.LinkMakers) > 0, ". Their password link was made by "+Listed(person.LinkMakers, ""))
}

// KeyUse says what a key is for.
func KeyUse(key domain.Key) string {
	if key.Disconnected {
		return "Disconnected app (" + key.App + "). Connect it again from the app, and it keeps its rules. " +
			"It called tools as " + string(key.Agent)
	}
	if key.App != "" {
		return "Connected app (" + key.App + "). Calls tools as " + string(key.Agent)
	}
	if key.Agent != "" {
		return "Calls tools as " + string(key.Agent)
	}
	return keyKindWords[key.Kind]
}

var keyKindWords = map[domain.KeyKind]string{
	domain.KeyCalls:        "Calls tools",
	domain.KeyDecides:      "Decides requests",
	domain.KeyDecidesMoney: "Decides requests, money too",
	domain.KeyReadsLog:     "Reads the log",
	domain.KeyApplies:      "Applies workspace files",
}

// PersonalConnectors are those that want the reader's own sign-in.
func PersonalConnectors(ctx context.Context) []domain.Module {
	return slices.DeleteFunc(
		ByName(WorkspaceOf(ctx).Modules),
		func(m domain.Module) bool { return workspace.MaySignIn(Reader(ctx), m) != nil },
	)
}
