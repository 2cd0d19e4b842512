package workspace

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/secret"
)

// SaveSchedule adds a schedule that has no ID, or replaces the one that was seen. From then on it acts for the actor.
func (s *Service) SaveSchedule(ctx context.Context, actor domain.Actor, seen ETag, schedule domain.Schedule) error {
	schedule.ID = cmp.Or(schedule.ID, domain.ScheduleID(secret.NewToken()))
	schedule.Person = actor.Person
	schedule.SetAt = time.Now().UTC().Truncate(time.Second)
	return s.changeAs(ctx, actor, domain.RightToAgents, func(draft *domain.Workspace, _ domain.Person) error {
		_, err := Find(domain.NounAgent, draft.Agents, schedule.Agent)
		if err != nil {
			return err
		}
		return put(domain.NounSchedule, draft.Schedules, schedule.ID, seen, schedule)
	})
}

// ScheduleRemoval removes a schedule.
func ScheduleRemoval(id domain.ScheduleID) Removal {
	return Removal{domain.RightToAgents, func(draft *domain.Workspace) error {
		_, err := Find(domain.NounSchedule, draft.Schedules, id)
		delete(draft.Schedules, id)
		return err
	}}
}

// SavePipeline adds a pipeline, or replaces the one that was seen. Those that have been started keep their steps.
func (s *Service) SavePipeline(ctx context.Context, actor domain.Actor, seen ETag, pipeline domain.Pipeline) error {
	return s.changeAs(ctx, actor, domain.RightToAgents, func(draft *domain.Workspace, _ domain.Person) error {
		if err := CheckSteps(draft, pipeline.Steps); err != nil {
			return err
		}
		return put(domain.NounPipeline, draft.Pipelines, pipeline.Name, seen, pipeline)
	})
}

// CheckSteps refuses steps that a pipeline could not get through.
func CheckSteps(w *domain.Workspace, steps []domain.PipelineStep) error {
	const most = 20
	if len(steps) == 0 || len(steps) > most {
		return domain.Errorf(domain.CodeInvalid, "A pipeline has 1 to %d steps.", most)
	}
	for i, step := range steps {
		canPass := slices.ContainsFunc(
			step.Passers, func(email domain.Email) bool { return w.People[email].Has(domain.RightToWork) },
		)
		switch {
		case step.IsGate() && !canPass:
			return domain.Errorf(domain.CodeInvalid, "Step %d is a gate, and names nobody who can pass it.", i+1)
		case step.IsGate():
		case !w.Agents[step.Agent].HasModel():
			return domain.Errorf(
				domain.CodeInvalid,
				"Step %d names the agent %s, which is gone or has no model.",
				i+1,
				step.Agent,
			)
		}
	}
	return nil
}

// PipelineRemoval removes a pipeline. Those that have been started carry on.
func PipelineRemoval(name domain.PipelineName) Removal {
	return Removal{domain.RightToAgents, func(draft *domain.Workspace) error {
		_, err := Find(domain.NounPipeline, draft.Pipelines, name)
		delete(draft.Pipelines, name)
		return err
	}}
}
