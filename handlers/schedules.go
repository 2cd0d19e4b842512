package handlers

import (
	"errors"
	"net/http"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// NewSchedule adds one to an agent.
func (p HostedPages) NewSchedule(v Visit) error {
	agent, err := named(v, domain.NounAgent, v.Workspace.Agents)
	if err != nil {
		return err
	}
	return p.editSchedule(v, domain.Schedule{Agent: agent.Name, Cron: "0 9 * * *", Zone: v.zone().String()}, workspace.AsNew)
}

// Schedule shows one, and changes it.
func (p HostedPages) Schedule(v Visit) error {
	schedule, err := named(v, domain.NounSchedule, v.Workspace.Schedules)
	if err != nil {
		return err
	}
	return p.editSchedule(v, schedule, workspace.ETagOf(schedule))
}

func (p HostedPages) editSchedule(v Visit, stored domain.Schedule, etag workspace.ETag) error {
	values := formValues("prompt", stored.Prompt, "preset", views.OwnCron, "cron", stored.Cron, "in_zone", stored.Zone,
		"plan", checkbox(stored.Plan), "paused", checkbox(stored.Paused))
	if views.IsPreset(stored.Cron) {
		values.Set("preset", stored.Cron)
	}
	view := func(f views.Form) templ.Component {
		in := &Input{Values: f.Values}
		times := readTimes(in, stored)
		return views.Schedule(stored, times, in.err, f)
	}
	return v.edit(editor{values: values, etag: etag, view: view, save: func(in *Input) error {
		if in.on(views.RedrawField) {
			return v.show(http.StatusOK, view(views.Form{Values: in.Values}))
		}
		schedule := readTimes(in, stored)
		schedule.Prompt, schedule.Plan, schedule.Paused = readPrompt(in, "prompt"), in.on("plan"), in.on("paused")
		if in.err != nil {
			return in.err
		}
		if err := p.Workspace.SaveSchedule(v.ctx(), v.actor(), in.seen(), schedule); err != nil {
			return err
		}
		return v.goToDone(views.Saved, views.About("/agent/work", schedule.Agent))
	}})
}

func readTimes(in *Input, schedule domain.Schedule) domain.Schedule {
	field := "preset"
	if in.Get(field) == views.OwnCron {
		field = "cron"
	}
	schedule.Cron, schedule.Zone = readField(in, field, domain.ParseCron), readField(in, "in_zone", domain.ParseZone).String()
	return schedule
}

func readPrompt(in *Input, field string) string {
	text := in.text(field, hosted.MaxPrompt)
	if text == "" {
		in.fail(field, errors.New("say what the agent is to do"))
	}
	return text
}

// RemoveSchedule asks, and then removes one.
func (p HostedPages) RemoveSchedule(v Visit) error {
	id := domain.ScheduleID(v.QueryParam("name"))
	return p.Removals.remove(v, workspace.ScheduleRemoval(id), views.Removal{What: "this schedule", Section: "/agents", Back: views.About("/schedule", id)}, nil)
}
