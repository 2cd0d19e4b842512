// Package builtin runs the built-in tools. Only the gate calls it, once a call has its verdict and fits its schema.
package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/exact"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/hosted"
	"github.com/countersign/countersign/domain/policy"
	"github.com/countersign/countersign/domain/workspace"
)

// Tools holds what the built-in tools work on.
type Tools struct {
	Gate      *gate.Gate
	Runs      *hosted.Engine
	Workspace *workspace.Service
	Database  Database
}

// call is one call of a tool.
type call struct {
	*Tools
	gate.Invocation
	snapshot *policy.Snapshot
}

// answer is what a tool gives back.
type answer struct {
	text    string
	taint   domain.ToolName // where it came from, if it is outside content
	isError bool
}

type tool func(ctx context.Context, c call) (answer, error)

// taking gives a tool its arguments.
func taking[Args any](run func(context.Context, call, Args) (answer, error)) tool {
	return func(ctx context.Context, c call) (answer, error) {
		var args Args
		if err := json.Unmarshal(c.Args, &args); err != nil {
			return answer{}, domain.Errorf(
				domain.CodeInvalid, "The arguments cannot be read: write whole numbers with digits alone.",
			)
		}
		return run(ctx, c, args)
	}
}

var tools = map[domain.ToolName]tool{
	"tasks.list":          taking(listTasks),
	domain.ToolCreateTask: taking(saveTask),
	"tasks.update":        taking(saveTask),
	"tasks.add_field":     taking(addField),
	"tasks.delete":        taking(deleteTask),
	"data.query":          taking(query),
	domain.ToolChange:     taking(change),
	domain.ToolEstimate:   taking(estimate),
	domain.ToolDraft:      taking(draft),
	"memory.recall":       taking(recall),
	"memory.remember":     taking(remember),
	domain.ToolDelegate:   taking(delegate),
	domain.ToolDefine:     taking(define),
}

// Run runs one call.
func (t *Tools) Run(ctx context.Context, snapshot *policy.Snapshot, invocation gate.Invocation) gate.Reply {
	ctx, cancel := context.WithTimeout(
		ctx, time.Duration(snapshot.Modules[invocation.Tool.Module()].Timeout)+time.Second,
	)
	defer cancel()
	if module := invocation.Tool.Module(); module != domain.ModuleData && invocation.Tool != domain.ToolDelegate {
		invocation.Args = invocation.MaskedArgs // the others store what they are given
	}
	got, err := tools[invocation.Tool](ctx, call{t, invocation, snapshot})
	if why, turnedDown := errors.AsType[*domain.Error](err); turnedDown && why.Code == domain.CodeOutcomeUnknown {
		return gate.Reply{Status: domain.StatusUnknown, Message: why.Message}
	} else if turnedDown {
		got = answer{text: why.Message, isError: true}
	} else if err != nil {
		slog.ErrorContext(ctx, "a built-in tool failed", "tool", invocation.Tool, "error", err)
		return gate.Reply{Status: domain.StatusUnknown, Message: "Countersign's database failed during the call."}
	}
	block := exact.Value{}.With("type", exact.Text("text")).With("text", exact.Text(got.text))
	reply := gate.Reply{
		Status: domain.StatusDone,
		Taint:  got.taint,
		Result: fmt.Appendf(nil, `{"content":[%s],"isError":%t}`, block, got.isError),
	}
	if got.isError {
		reply.Status = domain.StatusFailed
	}
	return reply
}

func asJSON[T any](value T, taint domain.ToolName) (answer, error) {
	text, err := json.Marshal(value)
	return answer{text: string(text), taint: taint}, err
}

func draft(ctx context.Context, c call, _ struct{}) (answer, error) {
	id, err := c.Gate.FileDraft(ctx, c.Invocation)
	return answer{text: fmt.Sprintf("The draft is filed as %s, for a person to read. No mail was sent.", id)}, err
}

func recall(ctx context.Context, c call, args struct{ Query string }) (answer, error) {
	const most = 50
	memories, err := c.Runs.Recall(ctx, c.Caller, args.Query)
	if err != nil {
		return answer{}, err
	}
	facts := []string{}
	taint := domain.ToolName("")
	for _, memory := range memories[:min(most, len(memories))] {
		facts = append(facts, memory.Fact)
		taint = cmp.Or(taint, memory.TaintedBy)
	}
	return asJSON(facts, taint)
}

func remember(ctx context.Context, c call, args struct{ Fact string }) (answer, error) {
	return answer{text: "It is kept."}, c.Runs.Remember(ctx, c.Invocation, args.Fact)
}

// delegate only starts the other run. The engine gives the model that run's answer as the call's result.
func delegate(ctx context.Context, c call, args struct {
	Agent domain.AgentName
	Task  string
}) (answer, error) {
	return answer{
			text: fmt.Sprintf("The work is handed to %s.", args.Agent),
		}, c.Runs.HandOver(
			ctx, c.snapshot, c.Invocation, args.Agent, args.Task,
		)
}
