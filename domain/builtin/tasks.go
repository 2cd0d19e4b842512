package builtin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/hosted"
)

const tasksInAPage = 30

type listedTask struct {
	ID     hosted.TaskID     `json:"id"`
	Status hosted.TaskStatus `json:"status"`
	hosted.Brief
}

func listTasks(ctx context.Context, c call, args struct {
	Status hosted.TaskStatus
	Before hosted.TaskID
}) (answer, error) {
	filter := hosted.TaskFilter{Before: args.Before, Limit: tasksInAPage + 1}
	if args.Status != "" {
		filter.Statuses = []hosted.TaskStatus{args.Status}
	}
	tasks, err := c.Runs.Tasks(ctx, filter)
	if err != nil {
		return answer{}, err
	}
	list := struct {
		More   bool           `json:"more"`
		Fields []hosted.Field `json:"fields,omitempty"`
		Tasks  []listedTask   `json:"tasks"`
	}{More: len(tasks) > tasksInAPage, Tasks: []listedTask{}}
	list.Fields, err = c.Runs.Fields(ctx)
	if err != nil {
		return answer{}, err
	}
	var taint domain.ToolName
	for _, field := range list.Fields {
		taint = cmp.Or(taint, field.TaintedBy)
	}
	for _, task := range tasks[:min(tasksInAPage, len(tasks))] {
		list.Tasks = append(list.Tasks, listedTask{task.ID, task.Status, task.Brief})
		taint = cmp.Or(taint, task.TaintedBy)
	}
	return asJSON(list, taint)
}

// saveTask creates a task if it is given no ID. It answers with none of what the task says, and so taints nothing.
func saveTask(ctx context.Context, c call, args struct {
	ID                     hosted.TaskID
	Title, Notes, Assignee *string
	Done                   *bool
	Fields                 exact.Value
}) (answer, error) {
	task, err := c.Runs.ChangeTask(ctx, hosted.HandOf(c.Invocation), args.ID, func(brief *hosted.Brief) error {
		brief.Title = *cmp.Or(args.Title, &brief.Title)
		brief.Notes = *cmp.Or(args.Notes, &brief.Notes)
		brief.Done = *cmp.Or(args.Done, &brief.Done)
		for _, field := range args.Fields.Fields {
			maps.DeleteFunc(brief.Values, func(name, _ string) bool { return strings.EqualFold(name, field.Name) })
			brief.Values[field.Name] = field.Value.Text
		}
		if args.Assignee == nil {
			return nil
		}
		return brief.Assign(c.snapshot.Workspace, *args.Assignee)
	})
	return answer{text: fmt.Sprintf("Task %d is saved.", task.ID)}, err
}

func addField(ctx context.Context, c call, field hosted.Field) (answer, error) {
	return answer{text: "The field is added."}, c.Runs.AddField(ctx, hosted.HandOf(c.Invocation), field)
}

func deleteTask(ctx context.Context, c call, args struct{ ID hosted.TaskID }) (answer, error) {
	return answer{
			text: fmt.Sprintf("Task %d is deleted.", args.ID),
		}, c.Runs.DeleteTask(
			ctx, hosted.HandOf(c.Invocation), args.ID,
		)
}
