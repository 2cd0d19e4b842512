package agents

import (
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/insight"
	"github.com/countersign/countersign/handlers/page"
	views "github.com/countersign/countersign/views/agents"
	"github.com/countersign/countersign/views/ui"
)

// AgentWatch is the Watch tab, whose form starts or ends a watch.
func (p Pages) AgentWatch(v page.Visit) error {
	agent, err := page.Named(v, domain.NounAgent, v.Workspace.Agents)
	if err != nil {
		return err
	}
	watch, err := p.Insight.Watch(v.Ctx(), v.Actor(), agent.Name)
	if err != nil {
		return err
	}
	until := agent.WatchUntil
	if !agent.WatchedAt(time.Now()) {
		until = time.Now().AddDate(0, 0, 7).Truncate(time.Hour)
	}
	return v.Edit(page.Editor{
		Values: page.FormValues("watch_until", until.In(v.Zone()).Format(page.TimeField), "open", v.QueryParam("open")),
		View:   func(f ui.Form) templ.Component { return views.AgentWatch(agent, watch, f) },
		Save: func(in *page.Input) error {
			var until time.Time
			if !in.On("end") {
				until = in.FutureTime("watch_until")
			}
			if in.Err != nil {
				return in.Err
			}
			if err := p.Workspace.Watch(v.Ctx(), v.Actor(), agent.Name, until); err != nil {
				return err
			}
			return v.GoToDone(ui.Saved, ui.About("/agent/watch", agent.Name))
		},
	})
}

// MarkSamples notes which watched calls were fine.
func (p Pages) MarkSamples(v page.Visit) error {
	name := domain.AgentName(v.QueryParam("name"))
	fine := map[domain.RequestID]bool{}
	for field := range v.Request().PostForm {
		id, isMark := strings.CutPrefix(field, views.MarkField)
		if fate := insight.Fate(v.FormValue(field)); isMark && (fate == insight.Fine || fate == insight.NotFine) {
			fine[domain.RequestID(id)] = fate == insight.Fine
		}
	}
	if err := p.Insight.Mark(v.Ctx(), v.Actor(), name, fine); err != nil {
		return err
	}
	open := url.QueryEscape(v.FormValue("open"))
	return v.GoTo(ui.About("/agent/watch", name) + "&open=" + open + "&done=" + string(ui.Marked) + "#kind-" + open)
}
