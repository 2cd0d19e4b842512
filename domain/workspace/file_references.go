package workspace

import (
	"fmt"

	"github.com/countersign/countersign/domain"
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
	return e.lineOf(key), fmt.Sprintf("%s %s", r.noun, r.id)
}

func refer[ID ~string, T any](from referrer, key string, noun domain.Noun, all map[ID]T, ids ...ID) {
	line, who := from.at(key)
	for _, id := range ids {
		if _, found := all[id]; !found {
			from.add(line, "%s names the %s %q, and there is none", who, noun, id)
		}
	}
}

// referToTools only warns of an unlisted tool: a server may yet offer it, or a caller run it.
func (r referrer) referToTools(key string, tools []domain.ToolName) {
	line, who := r.at(key)
	for _, tool := range tools {
		_, placed := r.draft.Modules[tool.Module()]
		if _, listed := r.draft.Tools[tool]; !placed && tool.Module() != "" {
			r.add(line, "%s names the tool %s, and there is no module %q", who, tool, tool.Module())
		} else if !listed && line > 0 {
			r.warn(line, "%s names the tool %s, which is not known yet", who, tool)
		}
	}
}
