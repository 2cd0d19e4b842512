// Package jobs is the way in for work that no caller is waiting to do. River runs it, on whichever replica is alive.
package jobs

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"

	"github.com/countersign/countersign/domain"
	"github.com/countersign/countersign/domain/gate"
)

const (
	// Only the log and open pages wait for a sweep.
	sweepEvery = 5 * time.Second
	// A job that is cut off while its call is out turns a known outcome into an unknown one.
	jobTimeout = domain.MaxTimeout + 3*time.Minute
)

// New makes a client that works Countersign's jobs once it is started.
func New(driver riverdriver.Driver[*sql.Tx], g *gate.Gate, logger *slog.Logger) (*river.Client[*sql.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[gate.RunJob]) error {
		err := g.RunSigned(ctx, job.Args.Request)
		if domain.HasCode(err, domain.CodePaused) {
			return river.JobSnooze(15 * time.Second) // until the pause or the request ends
		}
		return err
	}))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, _ *river.Job[sweep]) error { return g.Sweep(ctx) }))

	return river.NewClient(driver, &river.Config{
		Workers: workers,
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 16}},
		PeriodicJobs: []*river.PeriodicJob{river.NewPeriodicJob(
			river.PeriodicInterval(sweepEvery),
			func() (river.JobArgs, *river.InsertOpts) { return sweep{}, &river.InsertOpts{MaxAttempts: 1} },
			&river.PeriodicJobOpts{RunOnStart: true},
		)},
		JobTimeout:                  jobTimeout,
		RescueStuckJobsAfter:        jobTimeout + time.Minute,
		CompletedJobRetentionPeriod: 10 * time.Minute,
		Logger:                      logger,
	})
}

type sweep struct{}

func (sweep) Kind() string { return "sweep" }
