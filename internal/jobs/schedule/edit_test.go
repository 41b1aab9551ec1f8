package schedule_test

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestAChangeHoldsFromTheVeryNextFiring(t *testing.T) {
	r := oneRig(t)
	r.Do("PUT /schedules/s", `{"executor": "job", "cron": "*/10 * * * * ?", "params": "old"}`).Is(201)
	r.atSeconds(10, 19)
	r.Do("PUT /schedules/s", `{"executor": "job", "cron": "*/25 * * * * ?"}`).Is(200)
	require.Equal(t, []instant.Time{apptest.T(25 * sec), apptest.T(50 * sec), apptest.T(60 * sec)}, r.get().NextFirings[:3])
	r.atSeconds(20, 25, 26)
	r.put(`"fixed_rate_seconds": 4`)
	r.At(28 * sec)
	r.put(`"fixed_rate_seconds": 4, "params": "new"`) // the same timing keeps its step
	r.atSeconds(29, 30, 31)
	r.requireRuns("10s SUCCEEDED", "25s SUCCEEDED", "30s SUCCEEDED")

	var params []string
	for _, task := range apptest.All[events.Task](r.Client, "/tasks?executor=job") {
		params = append(params, string(task.Params))
	}
	require.Equal(t, []string{`"old"`, "null", `"new"`}, params)
}

func TestAnEditOnASlowerClockRepeatsNoFiring(t *testing.T) {
	r := oneRig(t)
	r.put(`"cron": "*/10 * * * * ?"`)
	r.At(10 * sec)
	r.Jump(8 * sec)
	require.Equal(t, apptest.T(15*sec), r.put(`"cron": "*/5 * * * * ?"`).NextAt)
}

func TestAPausedScheduleRunsOnlyByHandAndMakesNothingUp(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.put(`"cron": "*/10 * * * * ?"`)
		require.True(t, apptest.Read[schedule.Schedule](r.Do("POST /schedules/s/pause")).Paused)
		require.Zero(t, r.put(`"cron": "*/20 * * * * ?"`).NextAt, "an edit resumed it")
		r.At(45 * sec)
		require.Equal(t, "ops key", apptest.Read[schedule.Run](r.As(auth.Ops).Do("POST /schedules/s/run")).RequestedBy)
		r.At(65 * sec)
		r.Do("POST /schedules/s/resume").Is(200)
		r.atSeconds(65, 70, 80)
		r.requireRuns("45s SUCCEEDED", "1m20s SUCCEEDED")
	})
}

func TestARunByHandKeepsToTheOverlapPolicyAndMovesNoFiring(t *testing.T) {
	r := oneRig(t)
	r.put(`"fixed_delay_seconds": 10`)
	r.Jump(3 * sec)
	for _, want := range []schedule.Outcome{schedule.Running, schedule.Skipped} {
		require.Equal(t, want, apptest.Read[schedule.Run](r.Do("POST /schedules/s/run")).Outcome)
	}
	r.atSeconds(3, 10)
	r.requireRuns("3s SUCCEEDED", "3s SKIPPED overlap", "10s SUCCEEDED")
	newest := apptest.Read[apptest.Page[schedule.Run]](r.Do("GET /schedules/s/runs?newest=true&limit=1"))
	require.Equal(t, apptest.T(10*sec), newest.Items[0].ScheduledAt)
}

func TestPausingDropsTheQueuedRunAndDeletingCancelsTheRest(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.put(`"fixed_rate_seconds": 10, "overlap": "queue"`)
		r.stall()
		r.atSeconds(10, 20)
		r.Do("POST /schedules/s/pause").Is(200)
		r.requireRuns("10s RUNNING", "20s CANCELLED")
		r.Do("POST /schedules/s/resume").Is(200)
		r.Do("DELETE /schedules/s").Is(204)
		r.Do("GET /schedules/s").Refused(404, "not_found")
		require.Empty(t, apptest.All[events.Task](r.Client, "/tasks?state=SCHEDULED"))

		r.restart()
		r.put(`"fixed_rate_seconds": 10`)
		r.At(30 * sec)
		r.requireRuns("30s SUCCEEDED")
		require.Equal(t, 1, r.calls)
	})
}

func TestCancellingARunsTaskLetsTheScheduleGoOn(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.Do("PUT /executors/away", `{}`).Is(201)
		r.Do("PUT /schedules/s", `{"executor": "away", "fixed_delay_seconds": 10}`).Is(201)
		r.At(10 * sec)
		r.Do("DELETE /tasks/away/" + r.runs()[0].Key).Is(204)
		r.requireRuns("10s CANCELLED")
		require.Equal(t, apptest.T(20*sec), r.get().NextAt)
		r.Do("DELETE /executors/away").Refused(409, "executor_in_use")
	})
}

func TestAScheduleThatLostItsTasksIsRepaired(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.put(`"fixed_rate_seconds": 100`)
		r.stall()
		r.At(100 * sec)
		r.Jump(290 * sec)
		require.NoError(t, r.Schedules.Repair(t.Context()))
		r.requireRuns("1m40s RUNNING") // it was only behind

		require.NoError(t, r.DB.Exec("DELETE FROM trigger_tasks").Error)
		r.restart()
		require.NoError(t, r.Schedules.Repair(t.Context()))
		r.At(290 * sec)
		r.requireRuns("1m40s CANCELLED", "3m20s SUCCEEDED")
	})
}

func TestEditsThatRaceFiringsLeaveOneScheduleWithOneTask(t *testing.T) {
	testenv.Slow(t)
	eachRig(t, func(t *testing.T, r *rig) {
		for round := range 10 {
			r.Clock.Advance(2 * sec)
			failures := make([]error, 4)
			r.Race(round, func() { failures[3] = r.Engine.RunDue(t.Context()) }, func() {
				var wg sync.WaitGroup
				for i := range 3 {
					spec := schedule.Spec{Executor: "job", Timing: schedule.Timing{FixedDelaySeconds: int64(1 + (round+i)%2)}}
					wg.Go(func() { _, _, failures[i] = r.Schedules.Put(t.Context(), "s", spec) })
				}
				wg.Wait()
			})
			require.NoError(t, errors.Join(failures...))
			waiting := apptest.All[events.Task](r.Client, "/tasks?state=SCHEDULED")
			require.Len(t, waiting, 1)
			require.Equal(t, r.get().NextAt, waiting[0].RunAt)
		}
	})
}

func TestNamesCompareExactly(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		names := []string{"a", "A", "a ", "a/b:7", "拼团🎉"}
		for _, name := range names {
			r.Do("PUT /schedules/"+url.PathEscape(name), `{"executor": "job", "fixed_delay_seconds": 1}`).Is(201)
		}
		r.atSeconds(1, 2)
		require.Equal(t, 2*len(names), r.calls)
		require.True(t, slices.EqualFunc(names, apptest.All[schedule.Schedule](r.Client, "/schedules"),
			func(name string, sch schedule.Schedule) bool { return name == sch.Name }))
	})
}

func TestABadScheduleIsRefusedByItsFieldAndChangesNothing(t *testing.T) {
	r := oneRig(t)
	before := r.put(`"fixed_rate_seconds": 10`)
	const job, rate = `"executor": "job", `, `"fixed_rate_seconds": 1`
	for body, want := range map[string]string{
		rate:                                    "executor is required",
		`"executor": "nobody", ` + rate:         "executor must be a remote executor",
		`"executor": "promotion.open", ` + rate: "executor must be a remote executor",
		job + `"overlap": "skip"`:               "cron is required",
		job + `"cron": "* * * * *", ` + rate:    "fixed_rate_seconds cannot go with cron",
		job + `"time_zone": "UTC", ` + rate:     "time_zone goes only with cron",
		job + `"overlap": "never", ` + rate:     "overlap is wrong",
		job + `"fixed_rate_seconds": 0`:         "fixed_rate_seconds is wrong",
		job + `"fixed_delay_seconds": 1e18`:     "fixed_delay_seconds is wrong",
		job + `"cron": "0 0 24 * * ?"`:          `cron is wrong: hour field "24"`,
		job + `"cron": "0 0 9 * * 1"`:           `cron is wrong: weekday field "1"`,
		job + `"cron": "0 0 9 * * ? 2039"`:      "cron is wrong: its year field",

		job + `"cron": "* * * * *", "time_zone": "Local"`:                               "time_zone must be an IANA name",
		job + rate + `, "params": "` + strings.Repeat("x", 64<<10) + `"`:                "params must have at most",
		job + rate + `, "params": ` + strings.Repeat("[", 33) + strings.Repeat("]", 33): "params must be nested at most",
	} {
		for _, name := range []string{"s", "new"} {
			cause := r.Do("PUT /schedules/"+name, "{"+body+"}").Refused(422, "invalid")[0]
			require.Contains(t, cause.Message, want)
			require.Equal(t, strings.Fields(want)[0], cause.Field)
		}
	}
	require.Equal(t, []schedule.Schedule{before}, apptest.All[schedule.Schedule](r.Client, "/schedules"))
}

func TestAnyRoleMayPreviewCron(t *testing.T) {
	t.Parallel()
	merchant := apptest.New(t, testenv.SQLite(t)).As(auth.Merchant, "m")
	preview := func(expression, more string) apptest.Reply {
		return merchant.Do(fmt.Sprint("GET /cron/preview?expression=", url.QueryEscape(expression), more))
	}
	require.JSONEq(t, `{"times": ["2027-03-14T10:00:00.000Z", "2027-03-15T09:30:00.000Z"]}`,
		preview("0 30 2 * * ?", "&time_zone=America/Los_Angeles&after=2027-03-13T20:00:00Z&count=2").Body.String())
	require.JSONEq(t, `{"times": []}`, preview("0 0 0 1 1 ? 2030", "").Body.String())
	times := apptest.Read[struct{ Times []instant.Time }](preview("0 * * * *", "")).Times
	require.Equal(t, []any{5, apptest.T(time.Hour)}, []any{len(times), times[0]})

	require.Contains(t, preview("0 0 9 30 2 ?", "").Refused(422, "invalid")[0].Message, `expression is wrong: day field "30"`)
	require.Equal(t, "time_zone", preview("* * * * *", "&time_zone=Mars/Olympus").Refused(422, "invalid")[0].Field)
	require.Equal(t, "count", preview("* * * * *", "&count=1001").Refused(422, "invalid")[0].Field)
}
