package handlers

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/runs"
	"github.com/countersign/countersign/views"
)

// levelCookie has the browser remember the Assistant's switch.
const levelCookie = "assistant_level"

// Chat starts a conversation, and lists the visitor's earlier ones.
func (p Pages) Chat(v Visit) error {
	past, err := p.runList(v, runs.Filter{Via: domain.ViaChat, Topmost: true})
	if err != nil {
		return err
	}
	values := fields("agent", cmp.Or(v.QueryParam("name"), string(domain.Assistant)), "level", views.Approval)
	if runs.CanChat(v.Workspace.Workspace, domain.AgentName(values.Get("agent"))) != nil {
		values.Del("agent")
	}
	if remembered, err := v.Cookie(levelCookie); err == nil && remembered.Value == views.Auto {
		values.Set("level", views.Auto)
	}
	return p.edit(v, editor{values: values, view: func(f views.Form) templ.Component { return views.Chat(past, f) }, save: func(in *typed) error {
		run, err := p.Runs.Start(v.ctx(), v.actor(), domain.AgentName(in.Get("agent")), v.message(in))
		if err != nil {
			return err
		}
		return v.goTo(run.ID.Path())
	}})
}

func (v Visit) message(in *typed) runs.Message {
	if level := in.Get("level"); level == views.Auto || level == views.Approval {
		v.SetCookie(&http.Cookie{Name: levelCookie, Value: level, Path: "/", MaxAge: 365 * 24 * 3600, HttpOnly: true, SameSite: http.SameSiteLaxMode})
	}
	return runs.Message{Text: in.Get("prompt"), Plan: in.on("plan"), Auto: in.Get("level") == views.Auto}
}

func (p Pages) runList(v Visit, filter runs.Filter) (list views.RunList, err error) {
	const perPage = 30
	filter.Limit = perPage + 1
	filter.Before, _ = strconv.ParseInt(v.QueryParam("before"), 10, 64) // with no place to go on from, it starts at the top
	list.Path = views.About(v.Request().URL.Path, v.QueryParam("name"))
	if list.Runs, err = p.Runs.Runs(v.ctx(), v.actor(), filter); len(list.Runs) > perPage {
		list.Runs, list.Next = list.Runs[:perPage], list.Runs[perPage-1].Seq
	}
	return list, err
}

func (v Visit) runID() domain.RunID { return domain.RunID(v.Param("id")) }

// Run shows a run, and takes the next message of a conversation.
func (p Pages) Run(v Visit) error {
	story, err := p.Runs.Story(v.ctx(), v.actor(), v.runID())
	if err != nil {
		return err
	}
	level := views.Approval
	if story.Level == domain.LevelAutonomous {
		level = views.Auto
	}
	return p.edit(v, editor{values: fields("level", level), view: func(f views.Form) templ.Component { return views.Run(story, f) }, save: func(in *typed) error {
		if err := p.Runs.Say(v.ctx(), v.actor(), story.ID, v.message(in)); err != nil {
			return err
		}
		return v.goTo(story.ID.Path())
	}})
}

// Stop ends a run.
func (p Pages) Stop(v Visit) error {
	if err := p.Runs.Stop(v.ctx(), v.actor(), v.runID()); err != nil {
		return err
	}
	return v.goTo(v.runID().Path())
}

// Retry has one go on.
func (p Pages) Retry(v Visit) error {
	run, err := p.Runs.Retry(v.ctx(), v.actor(), v.runID())
	if err != nil {
		return err
	}
	return v.goTo(run.Path())
}

// Memory lists what agents keep for the visitor.
func (p Pages) Memory(v Visit) error {
	memories, err := p.Runs.Memories(v.ctx(), v.actor())
	if err != nil {
		return err
	}
	return p.show(v, http.StatusOK, views.Memory(memories))
}

// Forget deletes some of it.
func (p Pages) Forget(v Visit) error {
	in := &typed{Values: v.Request().PostForm}
	ids := readAll(in, "id", func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) })
	if err := cmp.Or(in.err, p.Runs.Forget(v.ctx(), v.actor(), ids)); err != nil {
		return err
	}
	return v.done(views.Removed, "/memory")
}
