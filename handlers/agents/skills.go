package agents

import (
	"net/http"
	"net/url"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/agents"
	"github.com/countersign/countersign/views/confirm"
	"github.com/countersign/countersign/views/ui"
)

// Skills lists them.
func (p Pages) Skills(v page.Visit) error { return v.Show(http.StatusOK, views.Skills()) }

// NewSkill makes one, and gives it to the agent that the address names, if it names one.
func (p Pages) NewSkill(v page.Visit) error {
	agent := v.Workspace.Agents[domain.AgentName(v.QueryParam("name"))]
	return v.Edit(page.Editor{
		View: func(f ui.Form) templ.Component { return views.NewSkill(agent.Name, f) },
		Save: func(in *page.Input) error {
			name := page.ReadField(in, "name", workspace.ParseName[domain.SkillName])
			if err := p.saveSkill(v, in, name, agent.Name); err != nil {
				return err
			}
			if agent.Name != "" {
				return v.GoToDone(ui.Saved, ui.About("/agent/tools", agent.Name))
			}
			return v.GoToDone(ui.Saved, "/skills")
		},
	})
}

func (p Pages) saveSkill(v page.Visit, in *page.Input, name domain.SkillName, giveTo domain.AgentName) error {
	skill := domain.Skill{
		Name:         name,
		Tools:        page.ReadAll(in, "tools", domain.ParseToolName),
		Instructions: in.Text("instructions", maxInstructions),
	}
	if in.Err != nil {
		return in.Err
	}
	return p.Workspace.SaveSkill(v.Ctx(), v.Actor(), in.Seen(), skill, giveTo)
}

// Skill shows one, and changes it.
func (p Pages) Skill(v page.Visit) error {
	name := domain.SkillName(v.QueryParam("name"))
	skill, etag, err := page.Opened(v, domain.NounSkill, v.Workspace.Skills, name, domain.Skill{})
	if err != nil {
		return err
	}
	return v.Edit(page.Editor{
		Values: url.Values{"tools": page.Texts(skill.Tools), "instructions": {skill.Instructions}},
		ETag:   etag,
		View:   func(f ui.Form) templ.Component { return views.Skill(name, f) },
		Save: func(in *page.Input) error {
			if err := p.saveSkill(v, in, name, ""); err != nil {
				return err
			}
			return v.GoToDone(ui.Saved, "/skills")
		},
	})
}

// RemoveSkill says what that affects, and then does it.
func (p Pages) RemoveSkill(v page.Visit) error {
	name := domain.SkillName(v.QueryParam("name"))
	return p.Removals.Remove(
		v,
		workspace.SkillRemoval(name),
		confirm.Removal{What: "skill " + string(name), Section: "/skills", Back: ui.About("/skill", name)},
		nil,
	)
}
