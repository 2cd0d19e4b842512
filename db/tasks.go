package db

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/hosted"
)

// taskStatus follows from the task's run, so that a run which ends need not lock its task.
const taskStatus = `CASE WHEN done THEN 'done' ELSE coalesce((
	SELECT CASE status WHEN 'running' THEN 'working' WHEN 'waiting' THEN 'waiting'
		WHEN 'done' THEN CASE WHEN reported THEN 'done' ELSE 'unreported' END ELSE 'blocked' END
	FROM runs WHERE runs.id = tasks.run), 'open') END`

// fieldValues stores a task's custom fields.
type fieldValues struct{ values *map[string]string }

func (f fieldValues) Value() (driver.Value, error) {
	text, err := json.Marshal(*f.values)
	return string(text), err
}

func (f fieldValues) Scan(stored any) error {
	return json.Unmarshal(fmt.Appendf(nil, "%s", stored), f.values)
}

func taskColumns(t *hosted.Task) columns {
	return columns{
		{"id", &t.ID},
		{"title", &t.Title},
		{"notes", &t.Notes},
		{"fields", fieldValues{&t.Values}},
		{"person", &t.Person},
		{"agent", &t.Agent},
		{"done", &t.Done},
		{"acts_for", &t.ActsFor},
		{"tainted_by", &t.TaintedBy},
		{"run", &t.Run},
		{"updated_at", optionalTime{&t.UpdatedAt}},
	}
}

func listedTaskColumns(t *hosted.Task) columns {
	listed := append(taskColumns(t), column{taskStatus, &t.Status})
	// One that its agent has finished is as done as one that was ticked, and is reopened the same way.
	listed[slices.IndexFunc(listed, func(c column) bool { return c.name == "done" })].name = taskStatus + " = 'done'"
	return listed
}

// Tasks lists one page of tasks.
func (db *DB) Tasks(ctx context.Context, filter hosted.TaskFilter) ([]hosted.Task, error) {
	var p parameters
	conditions := p.allOf(equality{"person", string(filter.Person)}, equality{"agent", string(filter.Agent)})
	if filter.ID != 0 {
		conditions = append(conditions, "id = "+p.add(filter.ID))
	}
	if filter.Before != 0 {
		conditions = append(conditions, "id < "+p.add(filter.Before))
	}
	if len(filter.Statuses) > 0 {
		conditions = append(conditions, taskStatus+" = ANY("+p.add(arrayOf(&filter.Statuses))+")")
	}
	rest := fmt.Sprintf(
		`FROM tasks WHERE %s ORDER BY id DESC LIMIT %s`,
		strings.Join(conditions, " AND "),
		p.add(filter.Limit),
	)
	return selectAll(ctx, db.queries, listedTaskColumns, rest, p...)
}

// LockTask gives a task that no other transaction can change. For number 0 it gives a blank one with the next number.
func (t tx) LockTask(ctx context.Context, id hosted.TaskID) (task hosted.Task, err error) {
	if id == 0 {
		err = t.get(ctx, &task.ID, `SELECT nextval(pg_get_serial_sequence('tasks', 'id'))`)
		return task, err
	}
	return selectOne(ctx, t.queries, listedTaskColumns, `FROM tasks WHERE id = $1 FOR UPDATE`, id)
}

// SaveTask stores a task.
func (t tx) SaveTask(ctx context.Context, task hosted.Task) error {
	return t.upsert(ctx, "tasks", taskColumns(&task))
}

// DeleteTask deletes one.
func (t tx) DeleteTask(ctx context.Context, id hosted.TaskID) error {
	return t.exec(ctx, `DELETE FROM tasks WHERE id = $1`, id)
}

func fieldColumns(f *hosted.Field) columns {
	return columns{{"name", &f.Name}, {"type", &f.Type}, {"tainted_by", &f.TaintedBy}}
}

// Fields lists the custom fields, in the order in which they were added.
func (q queries) Fields(ctx context.Context) ([]hosted.Field, error) {
	return selectAll(ctx, q, fieldColumns, `FROM task_fields ORDER BY seq`)
}

// LockFields lists them, and keeps them as they are.
func (t tx) LockFields(ctx context.Context) ([]hosted.Field, error) {
	if err := t.takeTurn(ctx, "task fields"); err != nil {
		return nil, err
	}
	return t.Fields(ctx)
}

// AddField adds one.
func (t tx) AddField(ctx context.Context, field hosted.Field) error {
	return t.insert(ctx, "task_fields", fieldColumns(&field))
}

// DeleteField deletes one, with its values.
func (t tx) DeleteField(ctx context.Context, name string) error {
	return t.exec(
		ctx,
		`WITH gone AS (DELETE FROM task_fields WHERE name = $1) UPDATE tasks SET fields = fields - $1
			WHERE fields ? $1`,
		domain.Storable(name),
	)
}
