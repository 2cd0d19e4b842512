package handlers

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/a-h/templ"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/workspace"
	"github.com/countersign/countersign/views"
)

// taskNumber is 0, which no task has, for what is no number.
func taskNumber(text string) hosted.TaskID {
	number, _ := strconv.ParseInt(text, 10, 64)
	return hosted.TaskID(number)
}

// Tasks shows one list of them.
func (p HostedPages) Tasks(v Visit) error {
	list, filter := v.QueryParam("list"), hosted.TaskFilter{Statuses: hosted.Unfinished(), Before: taskNumber(v.QueryParam("before")), Limit: listLength + 1}
	switch list {
	case "mine":
		filter.Person = v.Person.Email
	case "blocked", "done":
		filter.Statuses = []hosted.TaskStatus{hosted.TaskStatus(list)}
	default:
		list = "open"
	}
	tasks, err := p.Runs.Tasks(v.ctx(), filter)
	if err != nil {
		return err
	}
	var next hosted.TaskID
	if len(tasks) > listLength {
		tasks, next = tasks[:listLength], tasks[listLength-1].ID
	}
	return v.show(http.StatusOK, views.Tasks(tasks, list, next))
}

// NewTask adds one, for the agent that the address names, if it names one.
func (p HostedPages) NewTask(v Visit) error {
	return p.editTask(v, hosted.Task{Brief: hosted.Brief{Agent: domain.AgentName(v.QueryParam("name"))}}, workspace.AsNew)
}

// Task shows one, and changes it.
func (p HostedPages) Task(v Visit) error {
	task, err := p.Runs.Task(v.ctx(), taskNumber(v.Param("id")))
	if err != nil {
		return err
	}
	return p.editTask(v, task, workspace.ETagOf(task.Brief))
}

func (p HostedPages) editTask(v Visit, task hosted.Task, etag workspace.ETag) error {
	custom, err := p.Runs.Fields(v.ctx())
	if err != nil {
		return err
	}
	state, err := p.stateOf(v, task)
	if err != nil {
		return err
	}
	values := formValues("title", task.Title, "notes", task.Notes, "assignee", task.Assignee(), "done", checkbox(task.Done))
	for _, field := range custom {
		values.Set(field.FormField(), task.Values[field.Name])
	}
	view := func(f views.Form) templ.Component { return state.Page(custom, f) }
	return v.edit(editor{values: values, etag: etag, view: view, save: func(in *Input) error {
		saved, err := p.Runs.ChangeTask(v.ctx(), hosted.Author{Actor: v.actor()}, task.ID, func(brief *hosted.Brief) error {
			if task.ID != 0 && workspace.ETagOf(*brief) != in.seen() {
				return workspace.ErrChanged
			}
			brief.Title, brief.Notes, brief.Done = in.Get("title"), in.text("notes", 10_000), in.on("done")
			for _, field := range custom {
				brief.Values[field.Name] = in.Get(field.FormField())
			}
			return cmp.Or(in.err, brief.Assign(v.Workspace.Workspace, in.Get("assignee")))
		})
		if err != nil {
			return err
		}
		return v.goToDone(views.Saved, saved.ID.Path())
	}})
}

func (p HostedPages) stateOf(v Visit, task hosted.Task) (state views.TaskState, err error) {
	state.Task = task
	if state.Run, err = p.Runs.Run(v.ctx(), v.actor(), task.Run); err != nil && !domain.HasCode(err, domain.CodeNotFound) {
		return state, err
	}
	if task.ID != 0 {
		if state.Runs, err = p.Runs.Runs(v.ctx(), v.actor(), hosted.Filter{Via: domain.ViaTask, Source: task.ID.String(), Topmost: true, Limit: listLength}); err != nil {
			return state, err
		}
	}
	state.Ran, err = p.Runs.AlreadyRan(v.ctx(), v.actor(), task.Run)
	return state, err
}

// taskUpdates brings a task's page up to date, if an agent has worked on it.
func (p HostedPages) taskUpdates(v Visit) (templ.Component, error) {
	if v.QueryParam("run") == "" {
		return templ.NopComponent, nil
	}
	task, err := p.Runs.Task(v.ctx(), taskNumber(v.QueryParam("task")))
	if err != nil {
		return nil, err
	}
	state, err := p.stateOf(v, task)
	return state.Updates(views.Shown{States: v.QueryParams()["piece"]}), err
}

// RetryTask puts a blocked task's agent to work again.
func (p HostedPages) RetryTask(v Visit) error {
	id := taskNumber(v.Param("id"))
	if err := p.Runs.RetryTask(v.ctx(), v.actor(), id, workspace.ETag(v.FormValue(views.SeenField))); err != nil {
		return err
	}
	return v.redirect(id.Path())
}

// RemoveTask asks, and then deletes one.
func (p HostedPages) RemoveTask(v Visit) error {
	id := taskNumber(v.Param("id"))
	question := views.Question{Title: "Remove task " + id.String() + "?", Text: "An agent that is working on it stops.", Button: "Remove it for good", Section: "/tasks", Back: id.Path()}
	return v.confirm(question, func() error { return p.Runs.DeleteTask(v.ctx(), hosted.Author{Actor: v.actor()}, id) })
}

// Fields lists the custom fields, and adds one.
func (p HostedPages) Fields(v Visit) error {
	custom, err := p.Runs.Fields(v.ctx())
	if err != nil {
		return err
	}
	return v.edit(editor{view: func(f views.Form) templ.Component { return views.Fields(custom, f) }, save: func(in *Input) error {
		field := hosted.Field{Name: in.Get("name"), Type: readField(in, "type", hosted.ParseFieldType)}
		if in.err != nil {
			return in.err
		}
		if err := p.Runs.AddField(v.ctx(), hosted.Author{Actor: v.actor()}, field); err != nil {
			return err
		}
		return v.goToDone(views.Saved, "/tasks/fields")
	}})
}

// RemoveField asks, and then removes one.
func (p HostedPages) RemoveField(v Visit) error {
	name := v.QueryParam("name")
	question := views.Question{Title: "Remove the field " + name + "?", Text: "Every task loses its value for it.", Button: "Remove it for good", Section: "/tasks", Back: "/tasks/fields"}
	return v.confirm(question, func() error { return p.Runs.RemoveField(v.ctx(), v.actor(), name) })
}
