package file

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/workspace"
)

// checkReferences finds dangling names, also in entries that the file leaves alone. Dropping a
// pruned module from a person's list would not do: an emptied list narrows nothing.
func (m *merger) checkReferences() {
	for email, person := range m.draft.People {
		from := referrer{m, domain.NounPerson, string(email)}
		refer(from, "modules", domain.NounModule, m.draft.Modules, person.Modules...)
	}
	for name, skill := range m.draft.Skills {
		referrer{m, domain.NounSkill, string(name)}.referToTools("tools", skill.Tools)
	}
	for name, agent := range m.draft.Agents {
		from := referrer{m, domain.NounAgent, string(name)}
		refer(from, "modules", domain.NounModule, m.draft.Modules, agent.Modules...)
		refer(from, "skills", domain.NounSkill, m.draft.Skills, agent.Skills...)
		refer(from, "hands_to", domain.NounAgent, m.draft.Agents, agent.HandsTo...)
		from.referToTools("forbidden", agent.Forbidden)
		if agent.Connection != "" {
			refer(from, "connection", domain.NounModel, m.draft.Models, agent.Connection)
		}
	}
}

// referrer is something in the draft that names other things.
type referrer struct {
	*merger
	noun domain.Noun
	id   string
}

func (r referrer) at(key string) (line int, who string) {
	e, _ := r.source(r.noun, r.id)
	if r.noun == domain.NounRule {
		return e.lineOf(key), "the rule " + workspace.RuleLabel(r.draft.Rules[domain.RuleID(r.id)])
	}
	return e.lineOf(key), fmt.Sprintf("%s %s", r.noun, r.id)
}

func refer[ID ~string, T any](from referrer, key string, noun domain.Noun, all map[ID]T, ids ...ID) {
	line, who := from.at(key)
	for _, id := range ids {
		if _, found := all[id]; !found {
			from.add(line, "%s names the %s %q, and %s", who, noun, id, whyMissing(from.merger, noun, all, id))
		}
	}
}

func whyMissing[ID ~string, T any](m *merger, noun domain.Noun, all map[ID]T, id ID) string {
	if m.pruned[named{noun, string(id)}] {
		return "--prune would remove that: name it in the file, or take it out of this list"
	}
	for other := range all {
		if strings.EqualFold(string(other), string(id)) {
			return fmt.Sprintf("there is none: there is %q", other)
		}
	}
	return "there is none"
}

// warnOfTwins points out entries that were most likely meant to change one that is there.
func (m *merger) warnOfTwins() {
	warnOfTwinsAmong(m, domain.NounModule, m.draft.Modules)
	warnOfTwinsAmong(m, domain.NounModel, m.draft.Models)
	warnOfTwinsAmong(m, domain.NounGroup, m.draft.Groups)
	warnOfTwinsAmong(m, domain.NounSkill, m.draft.Skills)
	warnOfTwinsAmong(m, domain.NounAgent, m.draft.Agents)
}

func warnOfTwinsAmong[ID ~string, T any](m *merger, noun domain.Noun, all map[ID]T) {
	spellings := map[string][]ID{}
	for _, id := range slices.Sorted(maps.Keys(all)) {
		folded := exact.Fold(string(id))
		for _, twin := range spellings[folded] {
			one, _ := m.source(noun, string(id))
			other, _ := m.source(noun, string(twin))
			if line := max(one.line, other.line); line > 0 {
				m.warn(line, "%q and %q are two %ss: letter case counts in names", twin, id, noun)
			}
		}
		spellings[folded] = append(spellings[folded], id)
	}
}

// referToTools only warns of an unlisted tool: a server may yet offer it, or a caller run it.
func (r referrer) referToTools(key string, tools []domain.ToolName) {
	line, who := r.at(key)
	for _, tool := range tools {
		_, placed := r.draft.Modules[tool.Module()]
		_, listed := r.draft.Tools[tool]
		// What an agent is forbidden outlives its module, so that attaching that again allows nothing.
		outlives := key == "forbidden" && r.mayBeRemoved(tool.Module())
		if !placed && tool.Module() != "" && !outlives {
			why := fmt.Sprintf("there is no module %q", tool.Module())
			if r.pruned[named{domain.NounModule, string(tool.Module())}] {
				why = "--prune would remove its module"
			}
			r.add(line, "%s names the tool %s, and %s", who, tool, why)
		} else if !listed && line > 0 {
			r.warn(line, "%s names the tool %s, which is not known yet", who, tool)
		}
	}
}

// mayBeRemoved takes in any module while an export is only being tested, as that knows of no removals.
func (m *merger) mayBeRemoved(module domain.ModuleName) bool {
	return m.exported || m.pruned[named{domain.NounModule, string(module)}] ||
		m.draft.WasRemoved(domain.RefTo(domain.NounModule, module))
}
