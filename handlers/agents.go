package handlers

import (
	"net/http"
	"net/url"
	"time"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

const maxInstructions = 50_000

// Agents lists them.
func (p Pages) Agents(v Visit) error { return p.show(v, http.StatusOK, views.Agents()) }

// blankAgent has no tools until it is given skills.
func blankAgent(name domain.AgentName) domain.Agent {
	return domain.Agent{Name: name, Level: domain.LevelAssist, LimitedToSkills: true}
}

// NewAgent makes one.
func (p Pages) NewAgent(v Visit) error {
	return p.edit(v, editor{values: fields("level", string(domain.LevelAssist)), view: views.NewAgent, save: func(in *typed) error {
		agent := blankAgent(read(in, "name", workspace.ParseName[domain.AgentName]))
		agent.Description, agent.Level = in.text("description", 500), read(in, "level", domain.ParseLevel)
		return p.saveAgent(v, in, agent, "/agent/skills")
	}})
}

func (p Pages) saveAgent(v Visit, in *typed, agent domain.Agent, tab string) error {
	if in.err != nil {
		return in.err
	}
	if err := p.Workspace.SaveAgent(v.ctx(), v.actor(), in.seen(), agent); err != nil {
		return err
	}
	return v.done(views.Saved, views.About(tab, agent.Name))
}

func (v Visit) agent() (domain.Agent, workspace.Mark, error) {
	name := domain.AgentName(v.QueryParam("name"))
	return opened(v, domain.NounAgent, v.Workspace.Agents, name, blankAgent(name))
}

// Agent is the Configure tab.
func (p Pages) Agent(v Visit) error {
	agent, mark, err := v.agent()
	if err != nil {
		return err
	}
	values := fields("description", agent.Description, "level", string(agent.Level), "paused", switched(agent.Paused), "open_to_keys", switched(agent.OpenToKeys))
	values["modules"], values["forbidden"] = texts(agent.Modules), texts(agent.Forbidden)
	return p.edit(v, editor{
		values: values, mark: mark, view: func(f views.Form) templ.Component { return views.Agent(agent, f) },
		save: func(in *typed) error {
			next := agent
			next.Description, next.Level = in.text("description", 500), read(in, "level", domain.ParseLevel)
			next.Modules, next.Forbidden = readAll(in, "modules", workspace.ParseModuleName), readAll(in, "forbidden", domain.ParseToolName)
			next.Paused, next.OpenToKeys = in.on("paused"), in.on("open_to_keys")
			return p.saveAgent(v, in, next, "/agent")
		},
	})
}

// AgentSkills is the Skills tab.
func (p Pages) AgentSkills(v Visit) error {
	agent, mark, err := v.agent()
	if err != nil {
		return err
	}
	values := url.Values{"limit": {"none"}, "skills": texts(agent.Skills)}
	if agent.LimitedToSkills {
		values.Set("limit", "skills")
	}
	return p.edit(v, editor{
		values: values, mark: mark, view: func(f views.Form) templ.Component { return views.AgentSkills(agent, f) },
		save: func(in *typed) error {
			next := agent
			next.LimitedToSkills, next.Skills = in.Get("limit") != "none", readAll(in, "skills", workspace.ParseName[domain.SkillName])
			return p.saveAgent(v, in, next, "/agent/tools")
		},
	})
}

// AgentTools is the Tools tab.
func (p Pages) AgentTools(v Visit) error {
	agent, _, err := v.agent()
	if err != nil {
		return err
	}
	return p.show(v, http.StatusOK, views.AgentTools(agent, v.Workspace.Prospects(agent, time.Now())))
}

// RemoveAgent says what that affects, and then does it.
func (p Pages) RemoveAgent(v Visit) error {
	name := domain.AgentName(v.QueryParam("name"))
	page := views.Removal{What: "agent " + string(name), Section: "/agents", Back: views.About("/agent", name)}
	return p.remove(v, workspace.AgentRemoval(name), page, &gate.Match{Agent: name})
}
