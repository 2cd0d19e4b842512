package hosted

import (
	"errors"
	"net/http"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/views/confirm"
	views "github.com/countersign/countersign/views/hosted"
	"github.com/countersign/countersign/views/ui"
)

// NewSchedule adds one to an agent.
func (p Pages) NewSchedule(v page.Visit) error {
	agent, err := page.Named(v, domain.NounAgent, v.Workspace.Agents)
	if err != nil {
		return err
	}
	return p.editSchedule(
		v, domain.Schedule{Agent: agent.Name, Cron: "0 9 * * *", Zone: v.Zone().String()}, workspace.AsNew,
	)
}

// Schedule shows one, and changes it.
func (p Pages) Schedule(v page.Visit) error {
	schedule, err := page.Named(v, domain.NounSchedule, v.Workspace.Schedules)
	if err != nil {
		return err
	}
	return p.editSchedule(v, schedule, workspace.ETagOf(schedule))
}

func (p Pages) editSchedule(v page.Visit, stored domain.Schedule, etag workspace.ETag) error {
	values := page.FormValues(
		"prompt",
		stored.Prompt,
		"preset",
		views.OwnCron,
		"cron",
		stored.Cron,
		"in_zone",
		stored.Zone,
		"plan",
		page.Checkbox(stored.Plan),
		"paused",
		page.Checkbox(stored.Paused),
	)
	if views.IsPreset(stored.Cron) {
		values.Set("preset", stored.Cron)
	}
	view := func(f ui.Form) templ.Component {
		in := &page.Input{Values: f.Values}
		times := readTimes(in, stored)
		return views.Schedule(stored, times, in.Err, f)
	}
	return v.Edit(page.Editor{
		Values: values,
		ETag:   etag,
		View:   view,
		Save: func(in *page.Input) error {
			if in.On(ui.RedrawField) {
				return v.Show(http.StatusOK, view(ui.Form{Values: in.Values}))
			}
			schedule := readTimes(in, stored)
			schedule.Prompt = readPrompt(in, "prompt")
			schedule.Plan = in.On("plan")
			schedule.Paused = in.On("paused")
			if in.Err != nil {
				return in.Err
			}
			if err := p.Workspace.SaveSchedule(v.Ctx(), v.Actor(), in.Seen(), schedule); err != nil {
				return err
			}
			return v.GoToDone(ui.Saved, ui.About("/agent/work", schedule.Agent))
		},
	})
}

func readTimes(in *page.Input, schedule domain.Schedule) domain.Schedule {
	field := "preset"
	if in.Get(field) == views.OwnCron {
		field = "cron"
	}
	schedule.Cron = page.ReadField(in, field, domain.ParseCron)
	schedule.Zone = page.ReadField(in, "in_zone", domain.ParseZone).String()
	return schedule
}

func readPrompt(in *page.Input, field string) string {
	text := in.Text(field, domain.MaxPrompt)
	if text == "" {
		in.Fail(field, errors.New("say what the agent is to do"))
	}
	return text
}

// RemoveSchedule asks, and then removes one.
func (p Pages) RemoveSchedule(v page.Visit) error {
	id := domain.ScheduleID(v.QueryParam("name"))
	return p.Removals.Remove(
		v,
		workspace.ScheduleRemoval(id),
		confirm.Removal{What: "this schedule", Section: "/agents", Back: ui.About("/schedule", id)},
		nil,
	)
}
