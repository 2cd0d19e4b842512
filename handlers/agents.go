package handlers

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

const maxInstructions = 50_000

// Agents lists them.
func (p AgentsPages) Agents(v Visit) error { return v.show(http.StatusOK, views.Agents()) }

// blankAgent has no tools until it is given skills.
func blankAgent(name domain.AgentName) domain.Agent {
	agent := domain.NewAgent(name)
	agent.LimitedToSkills = true
	return agent
}

// NewAgent makes one.
func (p AgentsPages) NewAgent(v Visit) error {
	return v.edit(editor{values: formValues("level", string(domain.LevelAssist)), view: views.NewAgent, save: func(in *Input) error {
		agent := blankAgent(readField(in, "name", workspace.ParseName[domain.AgentName]))
		agent.Description, agent.Level = in.text("description", 500), readField(in, "level", domain.ParseLevel)
		return p.saveAgent(v, in, agent, "/agent/skills")
	}})
}

func (p AgentsPages) saveAgent(v Visit, in *Input, agent domain.Agent, tab string) error {
	if in.err != nil {
		return in.err
	}
	if err := p.Workspace.SaveAgent(v.ctx(), v.actor(), in.seen(), agent); err != nil {
		return err
	}
	return v.goToDone(views.Saved, views.About(tab, agent.Name))
}

func openedAgent(v Visit) (domain.Agent, workspace.ETag, error) {
	name := domain.AgentName(v.QueryParam("name"))
	return opened(v, domain.NounAgent, v.Workspace.Agents, name, blankAgent(name))
}

// Agent is the Configure tab.
func (p AgentsPages) Agent(v Visit) error {
	agent, etag, err := openedAgent(v)
	if err != nil {
		return err
	}
	view := func(f views.Form) templ.Component { return views.Agent(agent, f) }
	return v.edit(editor{values: agentFields(agent), etag: etag, view: view, save: func(in *Input) error {
		return p.saveAgent(v, in, readAgent(in, agent), "/agent")
	}})
}

func agentFields(a domain.Agent) url.Values {
	values := formValues("description", a.Description, "emoji", a.Emoji, "colour", string(cmp.Or(a.Colour, domain.Colours()[0])), "level", string(a.Level),
		"paused", checkbox(a.Paused), "open_to_keys", checkbox(a.OpenToKeys), "asks_in_terminal", checkbox(a.AsksInTerminal),
		"connection", string(a.Connection), "model", a.Model, "instructions", a.Instructions,
		"chat", checkbox(a.InChat), "memory", checkbox(a.Memory), "task_work", checkbox(a.TaskWork), "carries_on", cmp.Or(checkbox(a.CarriesOn), "no"),
		"max_steps", strconv.Itoa(a.MaxSteps), "max_tokens", strconv.Itoa(a.MaxTokens))
	if a.MaxOutputTokens > 0 {
		values.Set("max_output_tokens", strconv.Itoa(a.MaxOutputTokens))
	}
	values["modules"], values["forbidden"], values["hands_to"] = texts(a.Modules), texts(a.Forbidden), texts(a.HandsTo)
	return values
}

func readAgent(in *Input, a domain.Agent) domain.Agent {
	a.Description, a.Level = in.text("description", 500), readField(in, "level", domain.ParseLevel)
	a.Emoji, a.Colour = readIfGiven(in, "emoji", workspace.ParseEmoji), readField(in, "colour", domain.ParseColour)
	a.Modules, a.Forbidden = readAll(in, "modules", workspace.ParseModuleName), readAll(in, "forbidden", domain.ParseToolName)
	a.Paused, a.OpenToKeys, a.AsksInTerminal = in.on("paused"), in.on("open_to_keys"), in.on("asks_in_terminal")
	a.Connection, a.Model = domain.ModelName(in.Get("connection")), readIfGiven(in, "model", workspace.ParseName[string])
	if a.Connection != "" && a.Model == "" {
		in.fail("model", errors.New("say which of the connection's models it uses"))
	}
	a.Instructions, a.HandsTo = in.text("instructions", maxInstructions), readAll(in, "hands_to", workspace.ParseName[domain.AgentName])
	a.InChat, a.Memory, a.TaskWork, a.CarriesOn = in.on("chat"), in.on("memory"), in.on("task_work"), in.on("carries_on")
	a.MaxSteps, a.MaxTokens = readField(in, "max_steps", workspace.ParseSteps), readField(in, "max_tokens", workspace.ParseTokens)
	a.MaxOutputTokens = readIfGiven(in, "max_output_tokens", workspace.ParseTokens)
	return a
}

// AgentSkills is the Skills tab.
func (p AgentsPages) AgentSkills(v Visit) error {
	agent, etag, err := openedAgent(v)
	if err != nil {
		return err
	}
	values := url.Values{"limit": {"none"}, "skills": texts(agent.Skills)}
	if agent.LimitedToSkills {
		values.Set("limit", "skills")
	}
	return v.edit(editor{
		values: values, etag: etag, view: func(f views.Form) templ.Component { return views.AgentSkills(agent, f) },
		save: func(in *Input) error {
			next := agent
			next.LimitedToSkills, next.Skills = in.Get("limit") != "none", readAll(in, "skills", workspace.ParseName[domain.SkillName])
			return p.saveAgent(v, in, next, "/agent/tools")
		},
	})
}

// AgentTools is the Tools tab.
func (p AgentsPages) AgentTools(v Visit) error {
	agent, _, err := openedAgent(v)
	if err != nil {
		return err
	}
	prospects, err := p.Gate.Prospects(v.ctx(), v.Workspace, agent)
	if err != nil {
		return err
	}
	health := views.Connectors{}
	for name := range v.Workspace.Modules {
		health[name] = p.HealthOf(v.Workspace.Workspace, name)
	}
	return v.show(http.StatusOK, health.AgentTools(agent, prospects))
}

// RemoveAgent says what that affects, and then does it.
func (p AgentsPages) RemoveAgent(v Visit) error {
	name := domain.AgentName(v.QueryParam("name"))
	asked := views.Removal{What: "agent " + string(name), Section: "/agents", Back: views.About("/agent", name)}
	return p.Removals.remove(v, workspace.AgentRemoval(name), asked, &gate.Match{Agent: name})
}
