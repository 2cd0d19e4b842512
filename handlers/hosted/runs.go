package hosted

import (
	"cmp"
	"strconv"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/handlers/page"
	"github.com/countersign/countersign/views/confirm"
	views "github.com/countersign/countersign/views/hosted"
	"github.com/countersign/countersign/views/ui"
)

// Chat starts a conversation, and lists the visitor's earlier ones.
func (p Pages) Chat(v page.Visit) error {
	past, err := p.runList(v, hosted.Filter{Via: domain.ViaChat, Topmost: true})
	if err != nil {
		return err
	}
	values := page.FormValues("agent", cmp.Or(v.QueryParam("name"), string(domain.Assistant)), "level", views.Approval)
	if hosted.CanChat(v.Workspace.Workspace, domain.AgentName(values.Get("agent"))) != nil {
		values.Del("agent")
	}
	if auto, err := p.Runs.PrefersAuto(v.Ctx(), v.Actor()); err != nil {
		return err
	} else if auto {
		values.Set("level", views.Auto)
	}
	return v.Edit(page.Editor{
		Values: values,
		View:   func(f ui.Form) templ.Component { return views.Chat(past, f) },
		Save: func(in *page.Input) error {
			message, err := p.message(v, in)
			if err != nil {
				return err
			}
			run, err := p.Runs.Start(v.Ctx(), v.Actor(), domain.AgentName(in.Get("agent")), message)
			if err != nil {
				return err
			}
			return v.GoTo(run.ID.Path())
		},
	})
}

// message also keeps the Assistant's switch as the visitor has left it.
func (p Pages) message(v page.Visit, in *page.Input) (message hosted.Message, err error) {
	message = hosted.Message{Text: in.Get("prompt"), Plan: in.On("plan"), Auto: in.Get("level") == views.Auto}
	if in.Has("level") {
		err = p.Runs.SetPrefersAuto(v.Ctx(), v.Actor(), message.Auto)
	}
	return message, err
}

func (p Pages) runList(v page.Visit, filter hosted.Filter) (list views.RunList, err error) {
	const perPage = 30
	filter.Limit = perPage + 1
	// with no place to go on from, it starts at the top
	filter.Before, _ = strconv.ParseInt(v.QueryParam("before"), 10, 64)
	list.Path = ui.About(v.Request().URL.Path, v.QueryParam("name"))
	list.Runs, err = p.Runs.Runs(v.Ctx(), v.Actor(), filter)
	if len(list.Runs) > perPage {
		list.Next = list.Runs[perPage-1].Seq
		list.Runs = list.Runs[:perPage]
	}
	return list, err
}

func runID(v page.Visit) domain.RunID { return domain.RunID(v.Param("id")) }

// Run shows a run, and takes the next message of a conversation.
func (p Pages) Run(v page.Visit) error {
	story, err := p.Runs.Story(v.Ctx(), v.Actor(), runID(v))
	if err != nil {
		return err
	}
	level := views.Approval
	if story.Level == domain.LevelAutonomous {
		level = views.Auto
	}
	return v.Edit(page.Editor{
		Values: page.FormValues("level", level),
		View:   func(f ui.Form) templ.Component { return views.Run(story, f) },
		Save: func(in *page.Input) error {
			message, err := p.message(v, in)
			if err == nil {
				err = p.Runs.Say(v.Ctx(), v.Actor(), story.ID, message)
			}
			if err != nil {
				return err
			}
			return v.GoTo(story.ID.Path())
		},
	})
}

// Stop ends a run.
func (p Pages) Stop(v page.Visit) error {
	if err := p.Runs.Stop(v.Ctx(), v.Actor(), runID(v)); err != nil {
		return err
	}
	return v.GoTo(runID(v).Path())
}

// Retry has one go on.
func (p Pages) Retry(v page.Visit) error {
	run, err := p.Runs.Retry(v.Ctx(), v.Actor(), runID(v))
	if err != nil {
		return err
	}
	return v.GoTo(run.Path())
}

// RemoveConversation asks, and then deletes one.
func (p Pages) RemoveConversation(v page.Visit) error {
	run, err := p.Runs.Run(v.Ctx(), v.Actor(), runID(v))
	if err != nil {
		return err
	}
	question := confirm.Question{
		Title:   "Delete this conversation?",
		Button:  "Delete it for good",
		Section: "/chat",
		Back:    run.ID.Path(),
		Text: "All that was said in it goes. If it is still going it is stopped, and its waiting requests are " +
			"cancelled. The log and the archive keep its calls, and agents keep their memories.",
	}
	return v.Confirm(question, func() error { return p.Runs.DeleteConversation(v.Ctx(), v.Actor(), run.ID) })
}

// RunUpdates brings a run's page up to date.
func (p Pages) RunUpdates(v page.Visit, shown ui.Shown) (templ.Component, error) {
	story, err := p.Runs.Story(v.Ctx(), v.Actor(), domain.RunID(v.QueryParam("run")))
	return views.RunUpdates(story, shown), err
}
