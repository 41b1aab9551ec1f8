package remote_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// schedule puts a schedule on the executor "x", with more fields.
func (r rig) schedule(name, fields string) {
	r.t.Helper()
	apptest.Read[schedule.Schedule](r.Do("PUT /schedules/"+name, `{"executor": "x", `+fields+`}`))
}

// start runs a schedule by hand, and makes the call.
func (r rig) start(name string) int64 {
	r.t.Helper()
	run := apptest.Read[schedule.Run](r.Do("POST /schedules/" + name + "/run"))
	require.NoError(r.t, r.Engine.RunDue(r.t.Context()))
	return run.ID
}

func (r rig) run(name string, id int64) schedule.Run {
	r.t.Helper()
	return apptest.Read[schedule.Run](r.Do(fmt.Sprintf("GET /schedules/%s/runs/%d", name, id)))
}

// requireRun compares a run with a line such as "FAILED: INTERRUPTED FAILED", which has its calls' outcomes after its own.
func (r rig) requireRun(name string, id int64, want string) schedule.Run {
	r.t.Helper()
	run := r.run(name, id)
	got := string(run.Outcome) + ":"
	for _, call := range run.Calls {
		got += " " + string(call.Outcome)
	}
	require.Equal(r.t, want, got, run.Error)
	r.Sound()
	return run
}

func TestARunShowsEachDeliveryWithItsInstanceAndReply(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a := newInstance(t)
		r.put(remote.Settings{MaxAttempts: 1, Routing: remote.First, URLs: []string{"http://" + testenv.Refusing(t)}}, a)
		r.schedule("s", `"manual": true`)
		id := apptest.Read[schedule.Run](r.Do("POST /schedules/s/run")).ID
		r.stopDuring(func(stop func()) { a.answers(func(http.ResponseWriter, *http.Request) { stop() }) })
		a.answers(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "12 rows") })
		r.At(7 * sec)
		r.requireRun("s", id, "SUCCEEDED: FAILED INTERRUPTED SUCCEEDED")
		listed := apptest.All[schedule.Run](r.Client, "/schedules/s/runs")[0]
		require.Equal(t, remote.Summary{CallCount: 3, Instance: strings.TrimPrefix(a.URL, "http://"), Reply: "12 rows"}, listed.Summary)

		r.Do(fmt.Sprintf("GET /schedules/s/runs/%d/log", id)).Refused(409, "no_log")
		_, err := r.Engine.Prune(t.Context(), apptest.Epoch.Add(time.Hour))
		require.NoError(t, err)
		require.NoError(t, r.Executors.Prune(t.Context()))
		require.Empty(t, r.DB.Find(new([]remote.Call)).RowsAffected)
	})
}

func TestACallWhoseEndWasNotRecordedEndsWithItsTask(t *testing.T) {
	r := oneRig(t)
	a := newInstance(t)
	r.put(remote.Settings{}, a)
	r.schedule("s", `"manual": true`)
	var lost atomic.Bool
	require.NoError(t, r.DB.Callback().Raw().Before("gorm:raw").Register("lose", func(db *gorm.DB) {
		if strings.HasPrefix(db.Statement.SQL.String(), "UPDATE remote_calls") && lost.CompareAndSwap(false, true) {
			_ = db.AddError(io.ErrUnexpectedEOF)
		}
	}))
	r.requireRun("s", r.start("s"), "SUCCEEDED: SUCCEEDED")
	require.True(t, lost.Load())
	require.Len(t, a.received(), 1)
}

func TestARunKeepsItsSchedulesOwnOptionsThroughItsDeletion(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a, b := newInstance(t), newInstance(t)
		r.put(remote.Settings{Completion: remote.ByCallback, MaxAttempts: 1}, a, b)
		r.schedule("s", `"manual": true, "handler": "billing", "routing": "last", "timeout_seconds": 100, "max_attempts": 2`)
		id := r.start("s")
		r.Do("DELETE /schedules/s").Is(204)
		for _, at := range []time.Duration{99, 100, 102, 202, 300} {
			r.At(at * sec)
		}
		r.requireRun("s", id, "FAILED: FAILED FAILED")
		require.Empty(t, a.received())
		require.Equal(t, "billing", b.received()[1].Handler)
	})
}

func TestASchedulesFirstFailedAttemptAndItsRecoveryAreEvents(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		a := newInstance(t)
		a.answers(status(503))
		r.put(remote.Settings{}, a)
		r.schedule("s", `"fixed_rate_seconds": 100`)
		r.At(100 * sec)
		require.Contains(t, string(r.Events("type=schedule.failing")[0].Data), "HTTP 503")
		require.Equal(t, apptest.T(100*sec), apptest.Read[schedule.Schedule](r.Do("GET /schedules/s")).FailingSince)
		r.At(102 * sec)
		a.answers(status(200))
		r.At(110 * sec)
		r.At(200 * sec)

		var told []events.Type
		for _, e := range r.Events("") {
			told = append(told, e.Type)
		}
		require.Equal(t, []events.Type{events.ScheduleFailing, events.ScheduleRecovered}, told)
		require.Zero(t, apptest.Read[schedule.Schedule](r.Do("GET /schedules/s")).FailingSince)
	})
}

func TestWhatFollowsABroadcastRunsOnceAfterItsLastShard(t *testing.T) {
	r := oneRig(t)
	a, b := newInstance(t), newInstance(t)
	r.put(byCallback, a, b)
	r.schedule("next", `"manual": true, "routing": "first", "overlap": "allow"`)
	r.schedule("s", `"manual": true, "routing": "broadcast", "then": ["next"]`)
	r.start("s")
	r.report(a.received()[0], true, "")
	r.At(0)
	require.Empty(t, apptest.All[schedule.Run](r.Client, "/schedules/next/runs"))
	r.report(b.received()[0], true, "")
	r.report(b.received()[0], true, "")
	r.At(0)
	require.Len(t, apptest.All[schedule.Run](r.Client, "/schedules/next/runs"), 1)
}

func TestDeletingAnExecutorEndsTheCallOfARunThatAwaitsIt(t *testing.T) {
	eachRig(t, func(t *testing.T, r rig) {
		r.put(byCallback, newInstance(t))
		r.schedule("s", `"manual": true`)
		id := r.start("s")
		r.Do("PUT /executors/y", "{}").Is(201)
		r.Do("PUT /schedules/s", `{"executor": "y", "manual": true}`).Is(200)
		r.Do("DELETE /executors/x").Is(204)
		r.requireRun("s", id, "FAILED: CANCELLED")
	})
}
