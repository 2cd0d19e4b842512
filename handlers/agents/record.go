package agents

import (
	"net/http"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/agents"
	"github.com/countersign/countersign/views/ui"
)

// AgentRecord is the Record tab.
func (p Pages) AgentRecord(v page.Visit) error {
	agent, err := page.Named(v, domain.NounAgent, v.Workspace.Agents)
	if err != nil {
		return err
	}
	record := views.Record{Used: p.Gate.CallsUnder}
	record.TrackRecord, err = p.Insight.TrackRecord(v.Ctx(), v.Actor(), agent.Name)
	if err == nil && v.Person.Has(domain.RightToAgents) {
		record.Advice, err = p.Insight.Advice(v.Ctx(), v.Actor(), record.TrackRecord)
	}
	if err != nil {
		return err
	}
	for _, c := range v.Workspace.CallCapsByName() {
		if c.For.Includes(domain.Caller{Agent: agent.Name}) {
			record.Caps = append(record.Caps, c)
		}
	}
	return v.Show(http.StatusOK, views.AgentRecord(agent, record))
}

// SetLevel follows the record's advice.
func (p Pages) SetLevel(v page.Visit) error {
	name := domain.AgentName(v.QueryParam("name"))
	level, err := domain.ParseLevel(v.FormValue("level"))
	if err != nil {
		return err
	}
	if err := p.Workspace.SetLevel(v.Ctx(), v.Actor(), name, level); err != nil {
		return err
	}
	return v.GoToDone(ui.Saved, ui.About("/agent/record", name))
}
