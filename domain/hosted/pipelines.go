package hosted

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
	"github.com/countersign/countersign/domain/secret"
	"github.com/countersign/countersign/domain/workspace"
)

// StartPipeline starts one for the actor, with a copy of its steps as they are now.
func (e *Engine) StartPipeline(
	ctx context.Context, actor domain.Actor, name domain.PipelineName, seen workspace.ETag, input string,
) (domain.RunID, error) {
	snapshot, err := e.workspace.For(ctx, actor, domain.RightToWork)
	if err != nil {
		return "", err
	}
	pipeline, err := workspace.Find(domain.NounPipeline, snapshot.Pipelines, name)
	err = cmp.Or(
		err,
		workspace.CheckSteps(snapshot.Workspace, pipeline.Steps),
		domain.CheckText("input", input, domain.MaxPrompt),
	)
	if err != nil {
		return "", err
	}
	if seen != workspace.ETagOf(pipeline) {
		return "", domain.Errorf(
			domain.CodeChanged,
			"Someone has changed this pipeline since you opened it, so it was not started. Read its steps again: "+
				"they run as you.",
		)
	}
	run := Run{
		Person: actor.Person,
		Title:  string(name),
		Origin: Origin{Via: domain.ViaPipeline, Source: string(name)},
		Steps:  pipeline.Steps,
		Input:  input,
	}
	err = e.store.ChangeRuns(ctx, func(tx Tx) error { return e.begin(ctx, tx, snapshot, &run, "") })
	return run.ID, err
}

// followPipeline starts the step that the pipeline is at, or looks at what has become of it.
func (w *worker) followPipeline(ctx context.Context) error {
	switch {
	case w.Position == len(w.Steps):
		return w.end(ctx, Done, "")
	case w.Awaiting == "":
		return w.startStep(ctx)
	case w.Steps[w.Position].IsGate():
		return w.followGate(ctx)
	}
	child, err := w.store.Run(ctx, domain.RunID(w.Awaiting))
	if err != nil {
		return err
	}
	return w.afterStep(ctx, child.asResult(), func(run *Run) { run.Answer = child.Answer })
}

func (w *worker) startStep(ctx context.Context) error {
	snapshot, err := w.workspace.Fresh(ctx)
	if err != nil {
		return err
	}
	return w.update(ctx, func(tx Tx, run *Run) error {
		step := run.Steps[run.Position]
		run.Awaiting = secret.NewToken()
		if step.IsGate() {
			return nil
		}
		child := run.child(domain.RunID(run.Awaiting), step.Agent)
		child.Plan = step.Plan
		child.Title = fmt.Sprintf("%s, step %d", run.Title, run.Position+1)
		prompt := step.Prompt
		v, err := w.openVault(ctx, tx, run.ID)
		if err != nil {
			return err
		}
		if run.Input != "" {
			prompt += "\n\nThe pipeline was started with:\n" + v.Unmasked(run.Input)
		}
		if run.Answer != "" {
			prompt += "\n\nThe step before gave:\n" + run.Answer
		}
		child.Redoes, err = earlierAttempts(ctx, tx, *run, child)
		if err != nil {
			return err
		}
		err = w.begin(ctx, tx, snapshot, &child, prompt)
		if why, refused := errors.AsType[*domain.Error](err); refused {
			return w.finish(ctx, tx, run, Failed, why.Message)
		}
		return err
	})
}

// passage is what a gate's card shows: all that the steps behind it will be told.
type passage struct {
	Pipeline string                `json:"pipeline"`
	Input    string                `json:"started with,omitempty"`
	SoFar    string                `json:"result so far,omitempty"`
	Steps    []domain.PipelineStep `json:"steps that will run as you"`
}

func (w *worker) followGate(ctx context.Context) error {
	behind := w.Steps[w.Position+1:]
	if next := slices.IndexFunc(behind, domain.PipelineStep.IsGate); next >= 0 {
		behind = behind[:next]
	}
	shown, err := json.Marshal(passage{w.Title, w.Input, w.Answer, behind})
	if err != nil {
		return err
	}
	request, result, err := w.gate.AskToPass(ctx, gate.Passage{
		ID:        domain.RequestID(w.Awaiting),
		Run:       w.ID,
		Person:    w.Person,
		Passers:   w.Steps[w.Position].Passers,
		Shown:     shown,
		TaintedBy: w.Taint.Tool,
	})
	if why, refused := errors.AsType[*domain.Error](err); refused {
		return w.end(ctx, Failed, why.Message)
	} else if err != nil {
		return err
	}
	return w.afterStep(ctx, result, func(run *Run) { run.Person = request.Decision.By })
}

var endsOfSteps = map[domain.Status]Status{
	domain.StatusRefused:   Stopped,
	domain.StatusExpired:   Cancelled,
	domain.StatusCancelled: Stopped,
	domain.StatusFailed:    Failed,
}

func (w *worker) afterStep(ctx context.Context, result gate.Result, succeeded func(*Run)) error {
	if result.Status == "" {
		return w.pause(ctx, time.Time{})
	}
	return w.update(ctx, func(tx Tx, run *Run) error {
		run.taint(result.Taint, w.now())
		if result.Status != domain.StatusDone {
			return w.finish(ctx, tx, run, endsOfSteps[result.Status], result.Text)
		}
		succeeded(run)
		run.Position++
		run.Awaiting = ""
		return nil
	})
}
