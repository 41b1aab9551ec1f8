package schedule_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

// lastResult is that of a schedule's latest run, which must have succeeded.
func (r *rig) lastResult(name string) string {
	r.t.Helper()
	run := apptest.Read[apptest.Page[schedule.Run]](r.Do("GET /schedules/" + name + "/runs?newest=true")).Items[0]
	require.Equal(r.t, schedule.Succeeded, run.Outcome, run.Error)
	return string(run.Result)
}

func TestBuiltInSchedulesAreMadeOnceAndKeepTheirEdits(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		var wg sync.WaitGroup
		failures := make([]error, 3)
		for i, n := range []*apptest.Node{r.Node, r.Peer(), r.Peer()} {
			wg.Go(func() { failures[i] = n.Prepare(t.Context()) })
		}
		wg.Wait()
		require.NoError(t, errors.Join(failures...))

		r.Do("PUT /schedules/prune", `{"executor": "prune", "cron": "0 4 * * *"}`).Is(200)
		r.Do("PUT /schedules/prune", `{"executor": "job", "cron": "0 5 * * *"}`).Refused(409, "built_in")
		r.Do("DELETE /schedules/prune").Refused(409, "built_in")
		r.restart()
		require.NoError(t, r.Prepare(t.Context()))
		prune := apptest.Read[schedule.Schedule](r.Do("GET /schedules/prune"))
		require.True(t, prune.BuiltIn)
		require.Equal(t, apptest.T(4*time.Hour), prune.NextAt)
	})
}

func TestPruningTakesWhatFinishedBeforeTheRetention(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		const retention = 720 * time.Hour
		r.put(`"cron": "0 0 0 1 1 ? 2100", "overlap": "allow"`)
		for _, d := range []time.Duration{0, time.Hour} {
			r.Jump(d)
			r.Do("POST /schedules/s/run").Is(200)
			r.At(d)
		}
		r.stall()
		r.Jump(0)
		r.Do("POST /schedules/s/run").Is(200)
		require.NoError(t, r.DB.Exec("INSERT INTO idempotent_replies VALUES ('a', 'b', 'c', ?)", apptest.T(0)).Error)

		r.Jump(retention)
		require.NoError(t, r.Prepare(t.Context()))
		r.At(retention + 5*time.Minute)
		require.JSONEq(t, `{"runs": 1, "tasks": 1}`, r.lastResult("prune"))
		r.requireRuns("1h0m0s SUCCEEDED", "0s RUNNING")
		var replies int64
		require.NoError(t, r.DB.Table("idempotent_replies").Count(&replies).Error)
		require.Zero(t, replies)
	})
}

func TestTheReconcilerRunsByItselfAndCountsItsRepairs(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		p := r.Create(apptest.Campaign(apptest.T(time.Minute), apptest.T(time.Hour)))
		require.NoError(t, r.DB.Exec("DELETE FROM trigger_tasks").Error)
		require.NoError(t, r.Prepare(t.Context()))

		r.At(5 * time.Minute)
		require.JSONEq(t, `{"repaired": 1}`, r.lastResult("reconcile"))
		require.Equal(t, apptest.T(5*time.Minute), r.Promotion(p.ID).OpenedAt)
		r.At(10 * time.Minute)
		require.JSONEq(t, `{"repaired": 0}`, r.lastResult("reconcile"))
		require.Contains(t, r.Do("GET //metrics").Body.String(), "pintuan_reconciler_repairs_total 1\n")
	})
}
