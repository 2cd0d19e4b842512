package hosted

import (
	"net/http"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/hosted"
)

// AgentWork is the Work tab.
func (p Pages) AgentWork(v page.Visit) error {
	agent, err := page.Named(v, domain.NounAgent, v.Workspace.Agents)
	if err != nil {
		return err
	}
	var work views.Work
	work.Tasks, err = p.Runs.Tasks(
		v.Ctx(), hosted.TaskFilter{Agent: agent.Name, Statuses: hosted.Unfinished(), Limit: page.ListLength},
	)
	if err != nil {
		return err
	}
	work.Ticks, err = p.Runs.Ticks(v.Ctx())
	if err != nil {
		return err
	}
	work.Runs, err = p.runList(
		v,
		hosted.Filter{
			Agent:        agent.Name,
			SinceVersion: v.Workspace.Retired[domain.RefTo(domain.NounAgent, agent.Name)].Version,
		},
	)
	if err != nil {
		return err
	}
	work.Activity, err = p.Insight.Activity(v.Ctx(), v.Person, agent.Name)
	if err != nil {
		return err
	}
	if v.Person.Has(domain.RightToRecords) {
		work.Record, err = p.Insight.TrackRecord(v.Ctx(), v.Actor(), agent.Name)
		if err != nil {
			return err
		}
	}
	return v.Show(http.StatusOK, views.AgentWork(agent, work))
}
