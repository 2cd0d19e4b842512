package hosted

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/countersign/countersign/domain"
)

// TaskID is a task's number.
type TaskID int64

func (id TaskID) String() string { return strconv.FormatInt(int64(id), 10) }

// Path is where the task's page is.
func (id TaskID) Path() string { return "/tasks/" + id.String() }

// TaskStatus is where a task stands. While it is an agent's, that follows from its run.
type TaskStatus string

// The statuses of a task.
const (
	TaskOpen    TaskStatus = "open"
	TaskWorking TaskStatus = "working"
	TaskWaiting TaskStatus = "waiting"
	TaskBlocked TaskStatus = "blocked"
	// TaskUnreported needs a look: its agent stopped, and did not say whether it had succeeded.
	TaskUnreported TaskStatus = "unreported"
	TaskDone       TaskStatus = "done"
)

// taskStatuses lists them.
func taskStatuses() []TaskStatus {
	return []TaskStatus{TaskOpen, TaskWorking, TaskWaiting, TaskBlocked, TaskUnreported, TaskDone}
}

// NeedsAPerson reports whether a task's agent has stopped short of saying that it is done.
func (s TaskStatus) NeedsAPerson() bool { return s == TaskBlocked || s == TaskUnreported }

// Task is a piece of work for a person or an agent.
type Task struct {
	ID TaskID
	Brief
	Status    TaskStatus      // the store works it out
	ActsFor   domain.Email    // whoever assigned it, or last changed what it says
	TaintedBy domain.ToolName // a tainted run has written to it
	Run       domain.RunID    // its agent's latest
	UpdatedAt time.Time
}

// Brief is the part of a task that people and agents set.
type Brief struct {
	Title  string            `json:"title"`
	Notes  string            `json:"notes,omitempty"`
	Values map[string]string `json:"fields,omitempty"`
	Person domain.Email      `json:"person,omitempty"` // the assignee is a person,
	Agent  domain.AgentName  `json:"agent,omitempty"`  // or an agent, or nobody
	Done   bool              `json:"done,omitempty"`
}

// Assign reads an assignee: a mail address, an agent's name, or nothing.
func (b *Brief) Assign(w *domain.Workspace, typed string) error {
	typed = strings.TrimSpace(typed)
	email, _ := domain.ParseEmail(typed)
	b.Agent = w.Agents[domain.AgentName(typed)].Name
	b.Person = ""
	if b.Agent == "" {
		b.Person = w.People[email].Email
	}
	if typed != "" && b.Assignee() == "" {
		return domain.InField(
			"assignee", domain.Errorf(domain.CodeInvalid, "There is no person or agent %.200q.", typed),
		)
	}
	return nil
}

// Assignee is what Assign reads.
func (b Brief) Assignee() string { return string(b.Person) + string(b.Agent) }

// says is the task as its agent is told it.
func (t Task) says() string {
	text := fmt.Sprintf("Task %d: %s\n\n%s\n", t.ID, t.Title, t.Notes)
	for _, name := range slices.Sorted(maps.Keys(t.Values)) {
		text += fmt.Sprintf("\n%s: %s", name, t.Values[name])
	}
	return strings.TrimSpace(text)
}

// TaskFilter picks tasks, newest first. Each part that is set must hold.
type TaskFilter struct {
	ID       TaskID
	Statuses []TaskStatus
	Person   domain.Email
	Agent    domain.AgentName
	Before   TaskID
	Limit    int
}

// tidied checks a brief, and gives its values their fields' own names and one spelling each.
func (b Brief) tidied(fields []Field) (Brief, error) {
	b.Title = strings.Join(strings.Fields(b.Title), " ")
	if b.Title == "" {
		return b, domain.InField("title", domain.Errorf(domain.CodeInvalid, "A task needs a title."))
	}
	typed := b.Values
	b.Values = map[string]string{}
	for name, value := range typed {
		at := slices.IndexFunc(fields, func(field Field) bool { return strings.EqualFold(field.Name, name) })
		if at < 0 {
			return b, domain.Errorf(domain.CodeInvalid, "Tasks have no field %.80q.", name)
		}
		value = strings.TrimSpace(value)
		if value != "" {
			var err error
			b.Values[fields[at].Name], err = fields[at].read(value)
			if err != nil {
				return b, domain.InField(fields[at].FormField(), domain.Errorf(domain.CodeInvalid, "%v", err))
			}
		}
	}
	return b, cmp.Or(
		domain.InField("title", domain.CheckText("title", b.Title, 200)),
		domain.InField("notes", domain.CheckText("text", b.Notes, 10_000)),
	)
}

// Unfinished lists the statuses of the tasks that are not done.
func Unfinished() []TaskStatus {
	return slices.DeleteFunc(taskStatuses(), func(status TaskStatus) bool { return status == TaskDone })
}
