// Package housekeeping has the two built-in schedules: "prune" deletes old rows, and "reconcile" replaces lost tasks.
package housekeeping

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pintuan/pintuan/executors"
	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/erasure"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/live"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/web/idempotency"
	"github.com/pintuan/pintuan/trigger"
)

// Each of these names both a schedule and its executor.
const (
	pruneJob     = "prune"
	reconcileJob = "reconcile"
)

// failedSignInsKept is how many failed sign-ins the audit log keeps.
const failedSignInsKept = 100_000

// Jobs holds what the two jobs work on.
type Jobs struct {
	DB                        *database.DB
	Engine                    *trigger.TimeTrigger
	Schedules                 *schedule.Service
	Executors                 *remote.Service
	Webhooks                  *webhook.Service
	Links                     auth.Links
	Erasures                  erasure.Service
	Retention, EventRetention time.Duration
}

// Register adds the jobs' executors. Only the database can make a job fail, so a failure uses no attempt.
func (j Jobs) Register(meters prometheus.Registerer) {
	j.Schedules.Register(pruneJob, schedule.Job{Workers: 1, Run: j.prune})

	repairs := prometheus.NewCounter(prometheus.CounterOpts{
		Name: "pintuan_reconciler_repairs_total", Help: "Campaigns, platform sales, teams, unpaid orders and deliveries that had no task to finish them in time.",
	})
	meters.MustRegister(repairs)
	j.Schedules.Register(reconcileJob, schedule.Job{Workers: 1, Run: func(ctx context.Context) (schedule.Counts, error) {
		objects, objectsErr := executors.Reconcile(ctx, j.DB, j.Engine)
		deliveries, deliveriesErr := j.Webhooks.Repair(ctx)
		repairs.Add(float64(objects + deliveries))
		return schedule.Counts{"repaired": objects + deliveries}, trigger.Postpone(errors.Join(objectsErr, deliveriesErr))
	}})
}

// Install creates the schedules that do not exist yet.
func Install(ctx context.Context, schedules *schedule.Service) error {
	for _, job := range []string{pruneJob, reconcileJob} {
		if err := schedules.Install(ctx, job, schedule.Timing{FixedDelaySeconds: 300}); err != nil {
			return err
		}
	}
	return nil
}

// prune goes on after a failure, so that trouble with one table does not let the others grow.
func (j Jobs) prune(ctx context.Context) (schedule.Counts, error) {
	now := j.Engine.Now()
	before := now.Add(-j.Retention)
	tasks, tasksErr := j.Engine.Prune(ctx, before)
	runs, runsErr := j.Schedules.Prune(ctx, before)
	counts := schedule.Counts{"tasks": tasks, "runs": runs}
	var eventsErr error
	if j.EventRetention != 0 {
		counts["events"], eventsErr = j.Webhooks.PruneEvents(ctx, now.Add(-j.EventRetention))
	}
	return counts, trigger.Postpone(errors.Join(
		tasksErr, runsErr, eventsErr, j.Executors.Prune(ctx), j.Webhooks.Prune(ctx, before), idempotency.Prune(ctx, j.DB, instant.Of(now)),
		j.Links.Prune(ctx), auditlog.PruneFailedSignIns(ctx, j.DB, failedSignInsKept), j.Erasures.FinishAbandoned(ctx), live.PruneRefusals(ctx, j.DB, instant.Of(now))))
}
