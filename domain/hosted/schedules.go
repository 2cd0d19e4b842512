package hosted

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/policy"
)

// Tick is what has become of a schedule's times.
type Tick struct {
	Schedule domain.ScheduleID
	At       time.Time    // when it was last due
	Run      domain.RunID // the last that it started
	Skipped  string       // why it started none that time
}

// Ticks gives every schedule's last tick.
func (e *Engine) Ticks(ctx context.Context) (map[domain.ScheduleID]Tick, error) {
	return e.store.Ticks(ctx)
}

// due treats all the times that were missed while no server ran as one.
func due(schedule domain.Schedule, last Tick, now time.Time) bool {
	next := schedule.Next(slices.MaxFunc([]time.Time{schedule.SetAt, last.At}, time.Time.Compare))
	return !schedule.Paused && !next.IsZero() && !next.After(now)
}

func (e *Engine) startSchedules(ctx context.Context) error {
	snapshot, err := e.workspace.Fresh(ctx)
	if err != nil || len(snapshot.Schedules) == 0 {
		return err
	}
	ticks, err := e.store.Ticks(ctx)
	if err != nil {
		return err
	}
	for id, schedule := range snapshot.Schedules {
		if due(schedule, ticks[id], e.now()) {
			err = errors.Join(
				err,
				e.store.ChangeRuns(ctx, func(tx Tx) error { return e.tick(ctx, tx, snapshot, schedule) }),
			)
		}
	}
	return err
}

// tick looks again under the lock, so that each time is taken by one replica.
func (e *Engine) tick(ctx context.Context, tx Tx, snapshot *policy.Snapshot, schedule domain.Schedule) error {
	tick, err := tx.LockTick(ctx, schedule.ID)
	if err != nil || !due(schedule, tick, e.now()) {
		return err
	}
	last, err := tx.LockRun(ctx, tick.Run)
	if err != nil {
		return err
	}
	run := Run{
		Agent:  schedule.Agent,
		Person: schedule.Person,
		Plan:   schedule.Plan,
		Origin: Origin{Via: domain.ViaSchedule, Source: string(schedule.ID)},
	}
	err = CanWork(snapshot.Workspace, schedule.Agent)
	switch {
	case last.Status.Open():
		err = domain.Errorf(domain.CodeTooManyWaiting, "The last run had not ended.")
	case !snapshot.People[schedule.Person].Active:
		err = domain.Errorf(domain.CodeForbidden, "%s, who set it, is deactivated.", schedule.Person)
	case err == nil:
		err = e.begin(ctx, tx, snapshot, &run, schedule.Prompt)
	}
	tick.At = e.now()
	tick.Run = cmp.Or(run.ID, tick.Run)
	tick.Skipped = ""
	if why, skipped := errors.AsType[*domain.Error](err); skipped {
		tick.Skipped = why.Message
	} else if err != nil {
		return err
	}
	return tx.SaveTick(ctx, tick)
}
