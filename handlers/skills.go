package handlers

import (
	"net/http"
	"net/url"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// Skills lists them.
func (p AgentsPages) Skills(v Visit) error { return v.show(http.StatusOK, views.Skills()) }

// NewSkill makes one, and gives it to the agent that the address names, if it names one.
func (p AgentsPages) NewSkill(v Visit) error {
	agent := v.Workspace.Agents[domain.AgentName(v.QueryParam("name"))]
	return v.edit(editor{
		view: func(f views.Form) templ.Component { return views.NewSkill(agent.Name, f) },
		save: func(in *Input) error {
			name := readField(in, "name", workspace.ParseName[domain.SkillName])
			if err := p.saveSkill(v, in, name, agent.Name); err != nil {
				return err
			}
			if agent.Name != "" {
				return v.goToDone(views.Saved, views.About("/agent/tools", agent.Name))
			}
			return v.goToDone(views.Saved, "/skills")
		},
	})
}

func (p AgentsPages) saveSkill(v Visit, in *Input, name domain.SkillName, giveTo domain.AgentName) error {
	skill := domain.Skill{Name: name, Tools: readAll(in, "tools", domain.ParseToolName), Instructions: in.text("instructions", maxInstructions)}
	if in.err != nil {
		return in.err
	}
	return p.Workspace.SaveSkill(v.ctx(), v.actor(), in.seen(), skill, giveTo)
}

// Skill shows one, and changes it.
func (p AgentsPages) Skill(v Visit) error {
	name := domain.SkillName(v.QueryParam("name"))
	skill, etag, err := opened(v, domain.NounSkill, v.Workspace.Skills, name, domain.Skill{})
	if err != nil {
		return err
	}
	return v.edit(editor{
		values: url.Values{"tools": texts(skill.Tools), "instructions": {skill.Instructions}}, etag: etag,
		view: func(f views.Form) templ.Component { return views.Skill(name, f) },
		save: func(in *Input) error {
			if err := p.saveSkill(v, in, name, ""); err != nil {
				return err
			}
			return v.goToDone(views.Saved, "/skills")
		},
	})
}

// RemoveSkill says what that affects, and then does it.
func (p AgentsPages) RemoveSkill(v Visit) error {
	name := domain.SkillName(v.QueryParam("name"))
	return p.Removals.remove(v, workspace.SkillRemoval(name), views.Removal{What: "skill " + string(name), Section: "/skills", Back: views.About("/skill", name)}, nil)
}
