package schedule_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

// failingOn makes the schedule's first run fail one attempt on the executor "old". It calls during in the middle of that attempt.
func (r *rig) failingOn(timing string, during func()) {
	r.t.Helper()
	var calls atomic.Int64
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			during()
		}
		w.WriteHeader(http.StatusBadGateway)
	}))
	r.t.Cleanup(down.Close)
	r.Do("PUT /executors/old", remote.Settings{URLs: []string{down.URL}}).Is(201)
	r.Do("PUT /schedules/s", fmt.Sprintf(`{"executor": "old", %s}`, timing)).Is(201)
	r.At(10 * sec)
	r.requireRuns("10s RUNNING")
}

const (
	everyTen = `"fixed_rate_seconds": 10`
	tenAfter = `"fixed_delay_seconds": 10`
)

func TestDeletingAnExecutorFailsTheRunThatWaitsForIt(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.failingOn(everyTen, func() {})
		r.put(everyTen)
		r.Sound()
		r.Do("DELETE /executors/old").Is(204)
		r.requireRuns("10s FAILED")
		require.Equal(t, `the executor "old" has been deleted`, r.runs()[0].Error)
		require.Len(t, r.Events("type=task.dead"), 1)
		r.Sound()
		r.At(20 * sec)
		r.requireRuns("10s FAILED", "20s SUCCEEDED")
	})
}

func TestARunWhoseExecutorGoesDuringAnAttemptEndsAtTheNextFiring(t *testing.T) {
	r := oneRig(t)
	r.failingOn(everyTen, func() {
		r.put(everyTen)
		r.Do("DELETE /executors/old").Is(204)
	})
	r.At(20 * sec)
	r.requireRuns("10s FAILED", "20s SUCCEEDED")
}

func TestAStoredRunWithNoExecutorFailsTheCheckUntilItIsRepaired(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.failingOn(tenAfter, func() {})
		r.put(tenAfter)
		require.NoError(t, r.DB.Exec("DELETE FROM remote_executors").Error)
		r.restart()
		breaches, err := invariants.Check(t.Context(), r.DB, r.Engine.Now())
		require.NoError(t, err)
		require.Equal(t, []string{`run 1 holds the schedule "s", but has no task that can run`}, breaches)

		r.Jump(2 * time.Minute)
		require.NoError(t, r.Schedules.Repair(t.Context()))
		r.Sound()
		require.Equal(t, apptest.T(2*time.Minute+10*sec), r.get().NextAt)
	})
}
