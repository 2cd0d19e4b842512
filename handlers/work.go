package handlers

import (
	"net/http"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/views"
)

// AgentWork is the Work tab.
func (p HostedPages) AgentWork(v Visit) error {
	agent, err := named(v, domain.NounAgent, v.Workspace.Agents)
	if err != nil {
		return err
	}
	var work views.Work
	if work.Tasks, err = p.Runs.Tasks(v.ctx(), hosted.TaskFilter{Agent: agent.Name, Statuses: hosted.Unfinished(), Limit: listLength}); err != nil {
		return err
	}
	if work.Ticks, err = p.Runs.Ticks(v.ctx()); err != nil {
		return err
	}
	if work.Runs, err = p.runList(v, hosted.Filter{Agent: agent.Name, SinceVersion: v.Workspace.Retired[domain.RefTo(domain.NounAgent, agent.Name)].Version}); err != nil {
		return err
	}
	if work.Activity, err = p.Insight.Activity(v.ctx(), v.Person, agent.Name); err != nil {
		return err
	}
	return v.show(http.StatusOK, views.AgentWork(agent, work))
}
