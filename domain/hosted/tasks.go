package hosted

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
)

// Author is the author of a change to a task: a person in the console, or an agent through one of the task tools.
type Author struct {
	domain.Actor
	Agent     domain.AgentName
	Run       domain.RunID // if that agent is hosted
	TaintedBy domain.ToolName
	vetted    bool // the gate has let it through, so no role is asked for
}

// HandOf is the hand behind a call.
func HandOf(call gate.Invocation) Author {
	author := Author{
		Actor:     domain.Actor{Person: call.Person, Key: call.Key, Via: call.Via},
		Agent:     call.Agent,
		TaintedBy: call.TaintedBy,
		vetted:    true,
	}
	if call.Key == "" {
		author.Run = domain.RunID(call.Run)
	}
	return author
}

func (e *Engine) admit(ctx context.Context, author Author, right domain.Right) (*policy.Snapshot, error) {
	if author.vetted {
		right = domain.RightToLook
	}
	return e.workspace.For(ctx, author.Actor, right)
}

var errNoTask = domain.Errorf(domain.CodeNotFound, "There is no such task.")

// Tasks lists them. Everyone may read them.
func (e *Engine) Tasks(ctx context.Context, filter TaskFilter) ([]Task, error) {
	return e.store.Tasks(ctx, filter)
}

// Task gives one.
func (e *Engine) Task(ctx context.Context, id TaskID) (Task, error) {
	tasks, err := e.store.Tasks(ctx, TaskFilter{ID: id, Limit: 1})
	if len(tasks) == 0 || id == 0 {
		return Task{}, cmp.Or[error](err, errNoTask)
	}
	return tasks[0], err
}

// ChangeTask edits a task, or adds one if the number is 0. An agent whose task is new to it, or now says
// something else, starts afresh for whoever made that change: nobody's words run with another's rights.
func (e *Engine) ChangeTask(
	ctx context.Context, author Author, id TaskID, edit func(*Brief) error,
) (task Task, err error) {
	snapshot, err := e.admit(ctx, author, domain.RightToWork)
	if err != nil {
		return task, err
	}
	from, err := e.store.Run(ctx, author.Run)
	if err != nil {
		return task, err
	}
	err = e.store.ChangeRuns(ctx, func(tx Tx) error {
		fields, err := tx.LockFields(ctx)
		if err != nil {
			return err
		}
		before, err := lockTask(ctx, tx, id)
		if err != nil {
			return err
		}
		task, err = before.edited(author, fields, edit)
		if err != nil {
			return err
		}
		task.UpdatedAt = e.now()
		if err := e.followChange(ctx, tx, snapshot, author, from, before, &task); err != nil {
			return err
		}
		did := "saved"
		if before.Done && !task.Done {
			did = "reopened"
		}
		if err := tx.SaveTask(ctx, task); err != nil {
			return err
		}
		return tx.Append(ctx, e.change(author, did+" task "+task.ID.String(), before.Brief, task.Brief))
	})
	return task, err
}

func lockTask(ctx context.Context, tx Tx, id TaskID) (Task, error) {
	task, err := tx.LockTask(ctx, id)
	if err == nil && task.ID == 0 {
		return task, errNoTask
	}
	return task, err
}

func (t Task) edited(author Author, fields []Field, edit func(*Brief) error) (task Task, err error) {
	task = t
	task.Values = map[string]string{}
	maps.Copy(task.Values, t.Values)
	if err := edit(&task.Brief); err != nil {
		return task, err
	}
	task.Brief, err = task.tidied(fields)
	if err != nil {
		return task, err
	}
	if t.Done && task.Agent != "" && task.Agent != t.Agent {
		// giving it to an agent can only mean that there is more to do
		task.Done = false
	}
	if task.says() != t.says() || task.Assignee() != t.Assignee() || t.Done && !task.Done {
		task.ActsFor = author.Person
		task.TaintedBy = cmp.Or(t.TaintedBy, author.TaintedBy)
	}
	for _, field := range fields {
		if task.Values[field.Name] != "" {
			task.TaintedBy = cmp.Or(task.TaintedBy, field.TaintedBy)
		}
	}
	return task, nil
}

// followChange stops and starts the task's agent as the change requires. A task's own run may write to it and carry on.
func (e *Engine) followChange(
	ctx context.Context, tx Tx, snapshot *policy.Snapshot, author Author, from Run, before Task, task *Task,
) error {
	ownRun := from.Via == domain.ViaTask && from.Source == task.ID.String()
	reassigned := task.Agent != before.Agent
	reopened := before.Done && !task.Done
	reworded := task.says() != before.says() && before.Status != TaskDone && !ownRun
	if !ownRun && (reassigned || reworded || task.Done) {
		if err := e.halt(ctx, tx, before.Run, snapshot.Label(author.Person)+" changed its task."); err != nil {
			return err
		}
	}
	if reassigned {
		task.Run = ""
	}
	if task.Agent == "" || task.Done || !reassigned && !reworded && !reopened {
		return nil
	}
	origin := Origin{HandedBy: author.Agent}
	if author.Agent != "" {
		// Otherwise a task would be a way round the list of those that an agent may hand work to, and round the limit.
		origin.Depth = from.Depth + 1
		if origin.Depth > maxDepth {
			return errTooDeep
		}
		if err := mayHandTo(snapshot.Agents[author.Agent], task.Agent); err != nil {
			return err
		}
	}
	return domain.InField("assignee", e.startTask(ctx, tx, snapshot, task, origin))
}

func (e *Engine) startTask(ctx context.Context, tx Tx, snapshot *policy.Snapshot, task *Task, origin Origin) error {
	if err := canDoTasks(snapshot, task.Agent); err != nil {
		return err
	}
	origin.Via = domain.ViaTask
	origin.Source = task.ID.String()
	run := Run{Agent: task.Agent, Person: task.ActsFor, Title: task.Title, Origin: origin}
	run.taint(task.TaintedBy, e.now())
	attempts, err := tx.Runs(ctx, Filter{Via: origin.Via, Source: origin.Source, Topmost: true, Limit: maxOpenRuns})
	if err != nil {
		return err
	}
	for _, attempt := range attempts {
		run.Redoes = append(run.Redoes, attempt.ID)
	}
	err = e.begin(ctx, tx, snapshot, &run, task.says())
	task.Run = run.ID
	return err
}

func canDoTasks(snapshot *policy.Snapshot, agent domain.AgentName) error {
	if err := CanWork(snapshot.Workspace, agent); err != nil || snapshot.Agents[agent].TaskWork {
		return err
	}
	return domain.Errorf(domain.CodeInvalid, "Task work is off for agent %s.", agent)
}

// RetryTask puts the agent of a blocked or finished task to work again, for the actor, who has read the task as it is.
// A blocked run of theirs goes on from where it was, so that nothing is done twice.
func (e *Engine) RetryTask(ctx context.Context, actor domain.Actor, id TaskID, seen workspace.ETag) error {
	snapshot, err := e.workspace.For(ctx, actor, domain.RightToWork)
	if err != nil {
		return err
	}
	read, err := e.Task(ctx, id)
	if err != nil {
		return err
	}
	turns, err := e.store.Turns(ctx, read.Run)
	if err != nil {
		return err
	}
	return e.store.ChangeRuns(ctx, func(tx Tx) error {
		task, err := lockTask(ctx, tx, id)
		if err != nil {
			return err
		}
		switch last, err := tx.LockRun(ctx, task.Run); {
		case err != nil:
			return err
		case !task.Status.NeedsAPerson() && !task.Done || last.Status.Open() || last.ID != read.Run || workspace.ETagOf(task.Brief) != seen:
			return domain.Errorf(
				domain.CodeChanged,
				"The task has changed since you opened it, so nothing was retried. Look at it again.",
			)
		case !task.Done && !last.Full && last.Person == actor.Person:
			if err := canDoTasks(snapshot, task.Agent); err != nil {
				return err
			}
			return e.resume(ctx, tx, snapshot, last, goOn(turns))
		}
		task.Done = false
		task.ActsFor = actor.Person
		task.UpdatedAt = e.now()
		if err := e.startTask(ctx, tx, snapshot, &task, Origin{}); err != nil {
			return err
		}
		return tx.SaveTask(ctx, task)
	})
}

// DeleteTask also stops its agent.
func (e *Engine) DeleteTask(ctx context.Context, author Author, id TaskID) error {
	snapshot, err := e.admit(ctx, author, domain.RightToWork)
	if err != nil || id == 0 {
		return cmp.Or[error](err, errNoTask)
	}
	return e.store.ChangeRuns(ctx, func(tx Tx) error {
		task, err := lockTask(ctx, tx, id)
		if err != nil {
			return err
		}
		if err := e.halt(ctx, tx, task.Run, snapshot.Label(author.Person)+" deleted its task."); err != nil {
			return err
		}
		if err := tx.DeleteTask(ctx, id); err != nil {
			return err
		}
		return tx.Append(ctx, e.change(author, "deleted task "+id.String(), task.Brief, Brief{}))
	})
}

func (e *Engine) change(author Author, message string, before, after Brief) domain.Entry {
	encode := func(brief Brief) (text json.RawMessage) {
		if brief.Title != "" {
			// A person's task stays as they typed it, and its copy in the log does not.
			brief.Title = e.masked(brief.Title)
			brief.Notes = e.masked(brief.Notes)
			brief.Values = maps.Clone(brief.Values)
			for name, value := range brief.Values {
				brief.Values[name] = e.masked(value)
			}
			text, _ = json.Marshal(brief) // it is plain data
		}
		return text
	}
	return domain.Entry{
		At:      e.now(),
		Kind:    domain.EntryChange,
		Event:   "updated",
		Actor:   author.Actor,
		Agent:   author.Agent,
		Run:     string(author.Run),
		Message: message,
		Before:  encode(before),
		After:   encode(after),
	}
}
