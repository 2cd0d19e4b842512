package agents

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
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/agents"
	"github.com/countersign/countersign/views/confirm"
	"github.com/countersign/countersign/views/ui"
)

const maxInstructions = 50_000

// Agents lists them.
func (p Pages) Agents(v page.Visit) error { return v.Show(http.StatusOK, views.Agents()) }

// blankAgent has no tools until it is given skills.
func blankAgent(name domain.AgentName) domain.Agent {
	agent := domain.NewAgent(name)
	agent.LimitedToSkills = true
	return agent
}

// NewAgent makes one.
func (p Pages) NewAgent(v page.Visit) error {
	return v.Edit(page.Editor{
		Values: page.FormValues("level", string(domain.LevelAssist)),
		View:   views.NewAgent,
		Save: func(in *page.Input) error {
			agent := blankAgent(page.ReadField(in, "name", workspace.ParseName[domain.AgentName]))
			agent.Description = in.Text("description", 500)
			agent.Level = page.ReadField(in, "level", domain.ParseLevel)
			return p.saveAgent(v, in, agent, "/agent/skills")
		},
	})
}

func (p Pages) saveAgent(v page.Visit, in *page.Input, agent domain.Agent, tab string) error {
	if in.Err != nil {
		return in.Err
	}
	if err := p.Workspace.SaveAgent(v.Ctx(), v.Actor(), in.Seen(), agent); err != nil {
		return err
	}
	return v.GoToDone(ui.Saved, ui.About(tab, agent.Name))
}

func openedAgent(v page.Visit) (domain.Agent, workspace.ETag, error) {
	name := domain.AgentName(v.QueryParam("name"))
	return page.Opened(v, domain.NounAgent, v.Workspace.Agents, name, blankAgent(name))
}

// Agent is the Configure tab.
func (p Pages) Agent(v page.Visit) error {
	agent, etag, err := openedAgent(v)
	if err != nil {
		return err
	}
	view := func(f ui.Form) templ.Component { return views.Agent(agent, f) }
	return v.Edit(page.Editor{
		Values: agentFields(agent),
		ETag:   etag,
		View:   view,
		Save: func(in *page.Input) error {
			return p.saveAgent(v, in, readAgent(in, agent), "/agent")
		},
	})
}

func agentFields(a domain.Agent) url.Values {
	values := page.FormValues(
		"description",
		a.Description,
		"emoji",
		a.Emoji,
		"colour",
		string(cmp.Or(a.Colour, domain.Colours()[0])),
		"level",
		string(a.Level),
		"paused",
		page.Checkbox(a.Paused),
		"open_to_keys",
		page.Checkbox(a.OpenToKeys),
		"asks_in_terminal",
		page.Checkbox(a.AsksInTerminal),
		"distrusts_sandbox",
		page.Checkbox(bool(a.DistrustsSandbox)),
		"connection",
		string(a.Connection),
		"model",
		a.Model,
		"instructions",
		a.Instructions,
		"chat",
		page.Checkbox(a.InChat),
		"memory",
		page.Checkbox(a.Memory),
		"task_work",
		page.Checkbox(a.TaskWork),
		"carries_on",
		cmp.Or(page.Checkbox(a.CarriesOn), "no"),
		"max_steps",
		strconv.Itoa(a.MaxSteps),
		"max_tokens",
		strconv.Itoa(a.MaxTokens),
	)
	values.Set("max_output_tokens", page.UnlessZero(a.MaxOutputTokens))
	values.Set("spot_check", page.UnlessZero(a.SpotCheck))
	values.Set("max_repeats", page.UnlessZero(a.MaxRepeats))
	values.Set("max_waiting", page.UnlessZero(a.MaxWaiting))
	values["modules"] = page.Texts(a.Modules)
	values["forbidden"] = page.Texts(a.Forbidden)
	values["hands_to"] = page.Texts(a.HandsTo)
	return values
}

func readAgent(in *page.Input, a domain.Agent) domain.Agent {
	a.Description = in.Text("description", 500)
	a.Level = page.ReadField(in, "level", domain.ParseLevel)
	a.Emoji = page.ReadIfGiven(in, "emoji", workspace.ParseEmoji)
	a.Colour = page.ReadField(in, "colour", domain.ParseColour)
	a.Modules = page.ReadAll(in, "modules", workspace.ParseModuleName)
	a.Forbidden = page.ReadAll(in, "forbidden", domain.ParseToolName)
	a.Paused = in.On("paused")
	a.OpenToKeys = in.On("open_to_keys")
	a.AsksInTerminal = in.On("asks_in_terminal")
	a.DistrustsSandbox = domain.Distrust(in.On("distrusts_sandbox"))
	a.SpotCheck = page.ReadIfGiven(in, "spot_check", domain.ParseShare)
	a.MaxRepeats = page.ReadIfGiven(in, "max_repeats", workspace.ParseCalls)
	a.MaxWaiting = page.ReadIfGiven(in, "max_waiting", workspace.ParseCalls)
	a.Connection = domain.ModelName(in.Get("connection"))
	a.Model = page.ReadIfGiven(in, "model", workspace.ParseName[string])
	if a.Connection != "" && a.Model == "" {
		in.Fail("model", errors.New("say which of the connection's models it uses"))
	}
	a.Instructions = in.Text("instructions", maxInstructions)
	a.HandsTo = page.ReadAll(in, "hands_to", workspace.ParseName[domain.AgentName])
	a.InChat = in.On("chat")
	a.Memory = in.On("memory")
	a.TaskWork = in.On("task_work")
	a.CarriesOn = in.On("carries_on")
	a.MaxSteps = page.ReadField(in, "max_steps", workspace.ParseSteps)
	a.MaxTokens = page.ReadField(in, "max_tokens", workspace.ParseTokens)
	a.MaxOutputTokens = page.ReadIfGiven(in, "max_output_tokens", workspace.ParseTokens)
	return a
}

// AgentSkills is the Skills tab.
func (p Pages) AgentSkills(v page.Visit) error {
	agent, etag, err := openedAgent(v)
	if err != nil {
		return err
	}
	values := url.Values{"limit": {"none"}, "skills": page.Texts(agent.Skills)}
	if agent.LimitedToSkills {
		values.Set("limit", "skills")
	}
	return v.Edit(page.Editor{
		Values: values,
		ETag:   etag,
		View:   func(f ui.Form) templ.Component { return views.AgentSkills(agent, f) },
		Save: func(in *page.Input) error {
			next := agent
			next.LimitedToSkills = in.Get("limit") != "none"
			next.Skills = page.ReadAll(in, "skills", workspace.ParseName[domain.SkillName])
			return p.saveAgent(v, in, next, "/agent/tools")
		},
	})
}

// AgentTools is the Tools tab.
func (p Pages) AgentTools(v page.Visit) error {
	agent, _, err := openedAgent(v)
	if err != nil {
		return err
	}
	prospects, err := p.Gate.Prospects(v.Ctx(), v.Workspace, agent)
	if err != nil {
		return err
	}
	health := views.Connectors{}
	for name := range v.Workspace.Modules {
		health[name] = p.HealthOf(v.Workspace.Workspace, name)
	}
	return v.Show(http.StatusOK, health.AgentTools(agent, prospects))
}

// RemoveAgent says what that affects, and then does it.
func (p Pages) RemoveAgent(v page.Visit) error {
	name := domain.AgentName(v.QueryParam("name"))
	asked := confirm.Removal{What: "agent " + string(name), Section: "/agents", Back: ui.About("/agent", name)}
	return p.Removals.Remove(v, workspace.AgentRemoval(name), asked, &gate.Match{Agent: name})
}
