package handlers

import (
	"cmp"
	"strconv"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/views"
)

// Chat starts a conversation, and lists the visitor's earlier ones.
func (p HostedPages) Chat(v Visit) error {
	past, err := p.runList(v, hosted.Filter{Via: domain.ViaChat, Topmost: true})
	if err != nil {
		return err
	}
	values := formValues("agent", cmp.Or(v.QueryParam("name"), string(domain.Assistant)), "level", views.Approval)
	if hosted.CanChat(v.Workspace.Workspace, domain.AgentName(values.Get("agent"))) != nil {
		values.Del("agent")
	}
	if auto, err := p.Runs.PrefersAuto(v.ctx(), v.actor()); err != nil {
		return err
	} else if auto {
		values.Set("level", views.Auto)
	}
	return v.edit(editor{values: values, view: func(f views.Form) templ.Component { return views.Chat(past, f) }, save: func(in *Input) error {
		message, err := p.message(v, in)
		if err != nil {
			return err
		}
		run, err := p.Runs.Start(v.ctx(), v.actor(), domain.AgentName(in.Get("agent")), message)
		if err != nil {
			return err
		}
		return v.redirect(run.ID.Path())
	}})
}

// message also keeps the Assistant's switch as the visitor has left it.
func (p HostedPages) message(v Visit, in *Input) (message hosted.Message, err error) {
	message = hosted.Message{Text: in.Get("prompt"), Plan: in.on("plan"), Auto: in.Get("level") == views.Auto}
	if in.Has("level") {
		err = p.Runs.SetPrefersAuto(v.ctx(), v.actor(), message.Auto)
	}
	return message, err
}

func (p HostedPages) runList(v Visit, filter hosted.Filter) (list views.RunList, err error) {
	const perPage = 30
	filter.Limit = perPage + 1
	filter.Before, _ = strconv.ParseInt(v.QueryParam("before"), 10, 64) // with no place to go on from, it starts at the top
	list.Path = views.About(v.Request().URL.Path, v.QueryParam("name"))
	if list.Runs, err = p.Runs.Runs(v.ctx(), v.actor(), filter); len(list.Runs) > perPage {
		list.Runs, list.Next = list.Runs[:perPage], list.Runs[perPage-1].Seq
	}
	return list, err
}

func runID(v Visit) domain.RunID { return domain.RunID(v.Param("id")) }

// Run shows a run, and takes the next message of a conversation.
func (p HostedPages) Run(v Visit) error {
	story, err := p.Runs.Story(v.ctx(), v.actor(), runID(v))
	if err != nil {
		return err
	}
	level := views.Approval
	if story.Level == domain.LevelAutonomous {
		level = views.Auto
	}
	return v.edit(editor{values: formValues("level", level), view: func(f views.Form) templ.Component { return views.Run(story, f) }, save: func(in *Input) error {
		message, err := p.message(v, in)
		if err == nil {
			err = p.Runs.Say(v.ctx(), v.actor(), story.ID, message)
		}
		if err != nil {
			return err
		}
		return v.redirect(story.ID.Path())
	}})
}

// Stop ends a run.
func (p HostedPages) Stop(v Visit) error {
	if err := p.Runs.Stop(v.ctx(), v.actor(), runID(v)); err != nil {
		return err
	}
	return v.redirect(runID(v).Path())
}

// Retry has one go on.
func (p HostedPages) Retry(v Visit) error {
	run, err := p.Runs.Retry(v.ctx(), v.actor(), runID(v))
	if err != nil {
		return err
	}
	return v.redirect(run.Path())
}

// RemoveConversation asks, and then deletes one.
func (p HostedPages) RemoveConversation(v Visit) error {
	run, err := p.Runs.Run(v.ctx(), v.actor(), runID(v))
	if err != nil {
		return err
	}
	question := views.Question{
		Title: "Delete this conversation?", Button: "Delete it for good", Section: "/chat", Back: run.ID.Path(),
		Text: "All that was said in it goes. If it is still going it is stopped, and its waiting requests are cancelled. The log and the archive keep its calls, and agents keep their memories.",
	}
	return v.confirm(question, func() error { return p.Runs.DeleteConversation(v.ctx(), v.actor(), run.ID) })
}

// RunUpdates brings a run's page up to date.
func (p HostedPages) RunUpdates(v Visit, shown views.Shown) (templ.Component, error) {
	story, err := p.Runs.Story(v.ctx(), v.actor(), domain.RunID(v.QueryParam("run")))
	return views.RunUpdates(story, shown), err
}
