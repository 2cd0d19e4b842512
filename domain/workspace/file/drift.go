package file

import (
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/workspace"
)

// Difference is one way in which a workspace is not as its file says.
type Difference struct {
	Kind    domain.Noun `json:"kind"`
	Name    string      `json:"name"`
	Action  string      `json:"action"` // added, updated or removed by the file; or else unlisted
	Summary string      `json:"summary"`
}

// Report is what apply says, to a person or to a program. It has no secret, and no call's arguments.
type Report struct {
	InSync   bool         `json:"in_sync"` // as it was before
	Changes  []Difference `json:"changes"`
	Unlisted []Difference `json:"unlisted"`
	Loosens  []string     `json:"loosens"`
	Warnings []string     `json:"warnings"`
	Replay   []string     `json:"replay,omitempty"`
}

// Report words it.
func (a Applied) Report() Report {
	r := Report{
		InSync:   len(a.Changes)+len(a.Drift) == 0,
		Changes:  []Difference{},
		Unlisted: append([]Difference{}, a.Drift...),
		Loosens:  []string{},
		Warnings: append([]string{}, a.Warnings...),
	}
	for _, change := range a.Changes {
		r.Changes = append(r.Changes, Difference{change.Noun, change.ID, change.Event(), change.Summary})
	}
	for _, loosening := range a.Loosenings {
		r.Loosens = append(r.Loosens, loosening.String())
	}
	return r
}

// drift lists what applying the file would leave, although the file alone would not have made it so.
// Alone is the workspace that it does make by itself.
func (m *merger) drift(alone *domain.Workspace) []Difference {
	w := m.draft
	people := maps.Clone(w.People)
	maps.DeleteFunc(people, func(email domain.Email, p domain.Person) bool {
		_, inFile := alone.People[email]
		cameBySSO := w.Settings.SSO.On() && p.Role == w.Settings.SSO.Role
		cameBySCIM := p.Listing.Name != "" && domain.RoleMember.AtLeast(p.Role)
		setItUp := !m.root.has("people") && p.Role == domain.RoleOwner && len(w.Owners()) == 1
		return !inFile && (!p.Active || cameBySSO || cameBySCIM || setItUp)
	})
	groups := maps.Clone(w.Groups)
	maps.DeleteFunc(groups, func(name domain.GroupName, g domain.Group) bool {
		return g.Listing.Name != "" && alone.Groups[name].Name == ""
	})
	tools := maps.Clone(w.Tools)
	maps.DeleteFunc(tools, func(name domain.ToolName, t domain.Tool) bool {
		_, inFile := alone.Tools[name]
		isAsFound := !t.Confirmed && t.Enabled && t.Takes == domain.Takes{}
		return !inFile && (isAsFound || t.Base != "" || alone.Modules[name.Module()].Name == "")
	})
	return slices.Concat(
		unlisted(
			m,
			domain.NounSettings,
			map[string]domain.Settings{"": w.Settings},
			map[string]domain.Settings{"": alone.Settings},
			exportSettings,
		),
		unlisted(
			m,
			domain.NounPerson,
			people,
			alone.People,
			func(p domain.Person) exact.Value { return exportPerson(p).Only("role", "modules") },
		),
		unlisted(m, domain.NounGroup, groups, alone.Groups, exportGroup),
		unlisted(m, domain.NounMoneySigner, w.MoneySigners, alone.MoneySigners, jsonOf),
		unlisted(m, domain.NounModule, w.Modules, alone.Modules, func(module domain.Module) exact.Value {
			return jsonOf(
				module,
			).Only("trusted", "sensitivity", "trusted_domains", "private", "timeout", "keep", "guidance")
		}),
		unlisted(m, domain.NounTool, tools, alone.Tools, func(t domain.Tool) exact.Value {
			if !t.Confirmed {
				return jsonOf(t).Only("enabled")
			}
			return jsonOf(t).Only("class", "enabled")
		}),
		unlisted(
			m,
			domain.NounModel,
			w.Models,
			alone.Models,
			func(model domain.Model) exact.Value { return jsonOf(model).Only("url") },
		),
		unlisted(m, domain.NounSkill, w.Skills, alone.Skills, jsonOf),
		unlisted(m, domain.NounAgent, w.Agents, alone.Agents, exportAgent),
		unlisted(m, domain.NounSchedule, w.Schedules, alone.Schedules, exportSchedule),
		unlisted(m, domain.NounPipeline, w.Pipelines, alone.Pipelines, jsonOf),
		unlisted(m, domain.NounWebhook, w.Webhooks, nil, exportWebhook),
		unlisted(m, domain.NounCap, w.Caps, nil, jsonOf),
		unlisted(m, domain.NounCallCap, w.CallCaps, nil, jsonOf),
		unlisted(m, domain.NounRule, w.Rules, nil, jsonOf),
	)
}

// unlisted finds the things that the file does not name, and the fields that it does not account for.
func unlisted[ID ~string, T any](
	m *merger,
	noun domain.Noun,
	all, alone map[ID]T,
	fields func(T) exact.Value,
) (drift []Difference) {
	for _, id := range slices.Sorted(maps.Keys(all)) {
		is := fields(all[id])
		wanted, madeAlone := alone[id]
		_, inFile := m.source(noun, string(id))
		var summary string
		switch {
		case madeAlone:
			if names := differingFields(is, fields(wanted)); len(names) > 0 {
				summary = "has what the file does not say: " + domain.Listed(names, "and")
			}
		case !inFile:
			summary = "is not in the file"
		}
		if summary != "" {
			drift = append(
				drift,
				Difference{noun, string(id), "unlisted", strings.TrimSpace(m.label(noun, string(id))) + " " + summary},
			)
		}
	}
	return drift
}

func (m *merger) label(noun domain.Noun, id string) string {
	switch noun {
	case domain.NounRule:
		return "the rule " + workspace.RuleLabel(m.draft.Rules[domain.RuleID(id)])
	case domain.NounPerson:
		return string(m.draft.People[domain.Email(id)].Role) + " " + id
	default:
		return string(noun) + " " + id
	}
}

func differingFields(one, other exact.Value) (names []string) {
	for _, field := range slices.Concat(one.Fields, other.Fields) {
		if one.At(field.Name).Canonical() != other.At(field.Name).Canonical() && !slices.Contains(names, field.Name) {
			names = append(names, field.Name)
		}
	}
	return names
}
