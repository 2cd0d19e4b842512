package views

import (
	"context"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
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
