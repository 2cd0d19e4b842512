package hosted

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/secret"
)

// Store keeps runs, tasks and memories. What it does not find is zero.
type Store interface {
	ChangeRuns(ctx context.Context, work func(Tx) error) error

	Run(ctx context.Context, id domain.RunID) (Run, error)
	Runs(ctx context.Context, filter Filter) ([]Run, error)
	Turns(ctx context.Context, id domain.RunID) ([]Turn, error)
	Secrets(ctx context.Context, holder domain.Topic) ([]secret.Sealed, error)
	// Renew extends a lease and stores the draft, unless the lease has been lost.
	Renew(ctx context.Context, id domain.RunID, lease, draft string, until time.Time) (held bool, err error)
	// WakeOverdue takes away the leases that have run out, and wakes every run that is due.
	WakeOverdue(ctx context.Context, now, dueAgain time.Time) error
	Ticks(ctx context.Context) (map[domain.ScheduleID]Tick, error)

	Tasks(ctx context.Context, filter TaskFilter) ([]Task, error)
	Fields(ctx context.Context) ([]Field, error)

	Memories(ctx context.Context, person domain.Email) ([]Memory, error)
	AddMemory(ctx context.Context, memory Memory) error
	DeleteMemories(ctx context.Context, person domain.Email, ids []int64) error

	PrefersAuto(ctx context.Context, person domain.Email) (bool, error)
	SetPrefersAuto(ctx context.Context, person domain.Email, auto bool) error
	// DeleteRun deletes a run that has ended, with its turns and the runs that worked for it, and logs that.
	DeleteRun(ctx context.Context, id domain.RunID, entry domain.Entry) (deleted bool, err error)
}

// Tx is one transaction. It locks a task or a tick before a run, and a run before those that it waits for.
type Tx interface {
	Append(ctx context.Context, entry domain.Entry) error

	// Raise stores events with what causes them, so that nothing is told that was not committed, and nothing is missed.
	Raise(ctx context.Context, events ...domain.Event) error
	LockRun(ctx context.Context, id domain.RunID) (Run, error)
	Runs(ctx context.Context, filter Filter) ([]Run, error)
	CountOpenRuns(ctx context.Context, person domain.Email) (int, error)
	InsertRun(ctx context.Context, run Run) error
	UpdateRun(ctx context.Context, run Run) error
	// WakeRun has a job call Advance, once the transaction has been committed.
	WakeRun(ctx context.Context, id domain.RunID) error
	AddTurn(ctx context.Context, run domain.RunID, turn Turn) error
	// AnswerCall does nothing to a call that has its result.
	AnswerCall(ctx context.Context, id domain.RequestID, result gate.Result, at time.Time) error
	// AnswerUnjudged answers the run's calls that have had no verdict, so that they never get one.
	AnswerUnjudged(ctx context.Context, run domain.RunID, result gate.Result, at time.Time) error

	Secrets(ctx context.Context, holder domain.Topic) ([]secret.Sealed, error)
	KeepSecrets(ctx context.Context, holder domain.Topic, secrets secret.Sealed) error
	DropSecrets(ctx context.Context, holder domain.Topic) error

	LockTick(ctx context.Context, schedule domain.ScheduleID) (Tick, error)
	SaveTick(ctx context.Context, tick Tick) error

	// LockTask gives a new task its number, if it is asked for number 0.
	LockTask(ctx context.Context, id TaskID) (Task, error)
	SaveTask(ctx context.Context, task Task) error
	DeleteTask(ctx context.Context, id TaskID) error
	// LockFields makes changes to the custom fields take turns.
	LockFields(ctx context.Context) ([]Field, error)
	AddField(ctx context.Context, field Field) error
	DeleteField(ctx context.Context, name string) error
}

// Filter picks runs, newest first. Each part that is set must hold.
type Filter struct {
	Agent        domain.AgentName
	Via          domain.Via
	Source       string
	Parent       domain.RunID
	Topmost      bool  // only those with no parent
	SinceVersion int64 // only those begun at this version of the workspace, or later
	Before       int64
	Limit        int

	KnownTo domain.Email // their own, and those that they started,
	Shared  bool         // and everyone's that are no part of a conversation
}

// AdvanceJob asks for Advance to be called.
type AdvanceJob struct {
	Run domain.RunID `json:"run"`
}

// Kind is the name that queued jobs are stored under.
func (AdvanceJob) Kind() string { return "advance_run" }

// Queue keeps slow models from holding up the jobs that run signed calls.
const Queue = "runs"

// Models are the providers' APIs.
type Models interface {
	// Answer asks for the next turn, and passes on its text as that is written. The text of its error is fit to show.
	Answer(
		ctx context.Context, connection domain.Model, setup Setup, turns []Turn, written func(more string),
	) (Reply, error)
}

// Reply is a model's turn.
type Reply struct {
	Text   string
	Raw    json.RawMessage
	Calls  []Asked
	Tokens int // read and written; they count even if there is an error
}

// Asked is a tool call as a model makes it.
type Asked struct{ ID, Name, Args string }

// ErrContextFull says that a model can read no more of this run.
var ErrContextFull = errors.New("the model's context is full")

// Overloaded is the error of a server that gave up in the midst of an answer, and may do better in a moment.
type Overloaded string

func (o Overloaded) Error() string { return string(o) }
