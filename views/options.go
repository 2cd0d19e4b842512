package views

import (
	"context"
	"slices"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
)

// What the workspace offers to forms.

func moduleOptions(ctx context.Context) []option {
	return optionsOf(namesOf(workspaceOf(ctx).Modules))
}

func personOptions(ctx context.Context) (options []option) {
	for _, person := range byName(workspaceOf(ctx).People) {
		label := string(person.Email)
		if person.Name != "" {
			label = person.Name + " (" + label + ")"
		}
		options = append(options, option{value: string(person.Email), label: label})
	}
	return options
}

func toolOptions(ctx context.Context) (options []option) {
	for _, tool := range byName(workspaceOf(ctx).Tools) {
		if tool.Base == "" && !policy.Resolve(workspaceOf(ctx).Workspace, tool.Name).BySwitch() {
			options = append(options, option{value: string(tool.Name), label: tool.Name.Short(), hint: string(tool.Class), group: string(tool.Name.Module())})
		}
	}
	return options
}

func classOptions() (options []option) {
	for _, class := range domain.Classes() {
		options = append(options, option{value: string(class), label: string(class) + ": " + class.Does()})
	}
	return options
}

// callerOptions lists the agents and the calling keys, as subjects.
func callerOptions(ctx context.Context) (options []option) {
	for _, agent := range byName(workspaceOf(ctx).Agents) {
		options = append(options, subjectOption(domain.ForAgent, string(agent.Name), "Agents"))
	}
	for _, key := range byName(workspaceOf(ctx).Keys) {
		if key.Kind == domain.KeyCalls && !key.Revoked {
			options = append(options, subjectOption(domain.ForKey, string(key.Name), "Keys"))
		}
	}
	return options
}

func subjectOptions(ctx context.Context) []option {
	options := append([]option{{value: string(domain.ForEveryone), label: "Everyone"}}, callerOptions(ctx)...)
	for _, person := range byName(workspaceOf(ctx).People) {
		options = append(options, subjectOption(domain.ForPerson, string(person.Email), "People"))
	}
	return options
}

func subjectOption(kind domain.SubjectKind, name, group string) option {
	return option{value: domain.Subject{Kind: kind, Name: name}.String(), label: capitalised(string(kind)) + " " + name, group: group}
}

// agentOptions lists the agents that are such.
func agentOptions(ctx context.Context, such func(domain.Agent) bool) (options []option) {
	for _, agent := range byName(workspaceOf(ctx).Agents) {
		if such(agent) {
			options = append(options, option{value: string(agent.Name), label: string(agent.Name), hint: string(agent.Level)})
		}
	}
	return options
}

func inGroup(group string, options []option) []option {
	for i := range options {
		options[i].group = group
	}
	return options
}

// whoOptions lists the groups, and the people who may sign.
func whoOptions(ctx context.Context) (options []option) {
	for _, group := range byName(workspaceOf(ctx).Groups) {
		options = append(options, option{value: string(group.Name.Who()), label: string(group.Name), hint: plural(len(group.Members), "member", "members"), group: "Groups"})
	}
	for _, person := range byName(workspaceOf(ctx).People) {
		if person.Decides() {
			options = append(options, option{value: string(person.Email.Who()), label: person.Label(), hint: aboutPerson(person), group: "People"})
		}
	}
	return options
}

// AsAgent, with an agent's name behind it, is a use of a key. The other uses are the kinds of key.
const AsAgent = "agent:"

func useOption(ctx context.Context, key domain.Key, value, hint string) option {
	o := option{value: value, label: keyUse(key), hint: hint}
	if err := workspace.MayMakeKey(workspaceOf(ctx).Workspace, reader(ctx), key); err != nil {
		o.hint, o.off = err.Error(), true
	}
	return o
}

func agentUses(ctx context.Context) (options []option) {
	for _, agent := range byName(workspaceOf(ctx).Agents) {
		hint := "With that agent’s tools, rules and level (" + string(agent.Level) + ")."
		options = append(options, useOption(ctx, domain.Key{Kind: domain.KeyCalls, Agent: agent.Name}, AsAgent+string(agent.Name), hint))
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

func aboutPerson(person domain.Person) string {
	return textIf(person.Name != "", string(person.Email)+" · ") + string(person.Role) + textIf(!person.Active, ", deactivated") +
		textIf(len(person.LinkMakers) > 0, ". Their password link was made by "+listed(person.LinkMakers, ""))
}

func keyUse(key domain.Key) string {
	if key.Disconnected {
		return "Disconnected app (" + key.App + "). Connect it again from the app, and it keeps its rules. It called tools as " + string(key.Agent)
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
	domain.KeyCalls: "Calls tools", domain.KeyDecides: "Decides requests", domain.KeyDecidesMoney: "Decides requests, money too",
}

// personalConnectors are those that want the reader's own sign-in.
func personalConnectors(ctx context.Context) []domain.Module {
	return slices.DeleteFunc(byName(workspaceOf(ctx).Modules), func(m domain.Module) bool { return workspace.MaySignIn(reader(ctx), m) != nil })
}
