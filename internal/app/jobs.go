package app

import (
	"context"
	"errors"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pintuan/pintuan/executors"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/web/idempotency"
	"github.com/pintuan/pintuan/trigger"
)

// The built-in schedules, and their executors.
const (
	pruneJob     = "prune"
	reconcileJob = "reconcile"
)

// registerJobs registers jobs that can fail only by the database, which uses no attempt.
func (a *App) registerJobs() {
	a.Schedules.Register(pruneJob, schedule.Job{Workers: 1, Run: func(ctx context.Context) (schedule.Counts, error) {
		counts, err := a.prune(ctx)
		return counts, trigger.Postpone(err)
	}})

	repairs := prometheus.NewCounter(prometheus.CounterOpts{
		Name: "pintuan_reconciler_repairs_total", Help: "Campaigns, platform sales, teams, unpaid orders and deliveries that had no task to finish them in time.",
	})
	a.Metrics.MustRegister(repairs)
	a.Schedules.Register(reconcileJob, schedule.Job{Workers: 1, Run: func(ctx context.Context) (schedule.Counts, error) {
		objects, objectsErr := executors.Reconcile(ctx, a.DB, a.Engine)
		deliveries, deliveriesErr := a.Webhooks.Repair(ctx)
		repairs.Add(float64(objects + deliveries))
		return schedule.Counts{"repaired": objects + deliveries}, trigger.Postpone(errors.Join(objectsErr, deliveriesErr))
	}})
}

// Prepare is what [App.Run] does first: it creates the built-in schedules that
// are missing, and learns of the remote executors.
func (a *App) Prepare(ctx context.Context) error {
	for _, job := range []string{pruneJob, reconcileJob} {
		if err := a.Schedules.Install(ctx, job, schedule.Timing{FixedDelaySeconds: 300}); err != nil {
			return err
		}
	}
	return a.Executors.Sync(ctx)
}

// prune goes on after a failure, so that one table cannot make the others grow.
func (a *App) prune(ctx context.Context) (schedule.Counts, error) {
	now := a.Engine.Now()
	before := now.Add(-a.Settings.Retention)
	tasks, tasksErr := a.Engine.Prune(ctx, before)
	runs, runsErr := a.Schedules.Prune(ctx, before)
	counts := schedule.Counts{"tasks": tasks, "runs": runs}
	var eventsErr error
	if a.Settings.EventRetention != 0 {
		counts["events"], eventsErr = a.Webhooks.PruneEvents(ctx, now.Add(-a.Settings.EventRetention))
	}
	return counts, errors.Join(
		tasksErr, runsErr, eventsErr, a.Executors.Prune(ctx), a.Webhooks.Prune(ctx, before), idempotency.Prune(ctx, a.DB, instant.Of(now)))
}
