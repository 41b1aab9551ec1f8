package schedule_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

// chain puts a manual schedule that others follow.
func (r *rig) chain(name string, then ...string) apptest.Reply {
	return r.Do("PUT /schedules/"+name, schedule.Spec{Executor: "job", Timing: schedule.Timing{Manual: true}, Then: then})
}

func (r *rig) kill(id int64) apptest.Reply {
	return r.Do(fmt.Sprintf("POST /schedules/s/runs/%d/kill", id))
}

func TestARunByHandHasItsOwnParamsEvenAfterItHasQueued(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		require.Empty(t, r.put(`"manual": true, "overlap": "queue", "params": "usual"`).NextFirings)
		r.Do("POST /schedules/s/run").Is(200)
		for range 2 {
			r.WithHeader("Idempotency-Key", "1").Do("POST /schedules/s/run", `{"params": "own"}`).Is(200)
		}
		r.At(time.Hour)
		r.Do("POST /schedules/s/run", `{"params": null}`).Is(200)
		var params []string
		for _, task := range apptest.All[events.Task](r.Client, "/tasks?executor=job") {
			params = append(params, string(task.Params))
		}
		require.Equal(t, []string{`"usual"`, `"own"`, `"usual"`}, params)
		require.Equal(t, json.RawMessage(`"own"`), r.runs()[1].Params)
		r.Do("PUT /schedules/s", `{"executor": "job", "manual": true, "fixed_rate_seconds": 1}`).Refused(422, "invalid")
	})
}

func TestAKilledRunMakesWayForWhatWaitsForIt(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.put(everyTen + `, "overlap": "queue"`)
		r.stall()
		r.atSeconds(10, 20)
		require.Equal(t, "killed by admin", apptest.Read[schedule.Run](r.kill(r.ID(1))).Error)
		r.At(30 * sec)
		r.kill(r.ID(3)).Is(200)
		r.requireRuns("10s CANCELLED", "20s RUNNING", "30s CANCELLED")
		r.kill(r.ID(1)).Refused(409, "run_finished")
		r.kill(r.ID(4)).Refused(404, "not_found")
		r.chain("other").Is(201)
		r.Do(fmt.Sprintf("POST /schedules/other/runs/%d/kill", r.ID(2))).Refused(404, "not_found")
		r.Sound()
	})
}

func TestAKillAndASuccessDoNotBothCount(t *testing.T) {
	testenv.Slow(t)
	eachRig(t, func(t *testing.T, r *rig) {
		r.chain("next").Is(201)
		r.chain("s", "next").Is(201)
		killed := map[bool]int{}
		for round := range 10 {
			id, ok := apptest.Read[schedule.Run](r.Do("POST /schedules/s/run")).ID, false
			r.Race(round, func() { ok = r.kill(id).OK() }, func() { r.At(0) })
			r.At(0)
			require.Equal(t, map[bool]schedule.Outcome{true: schedule.Cancelled, false: schedule.Succeeded}[ok], r.runs()[round].Outcome)
			killed[ok]++
		}
		require.Len(t, killed, 2)
		require.Len(t, apptest.All[schedule.Run](r.Client, "/schedules/next/runs"), killed[false])
	})
}

func TestAFiringReplacesTheRunThatIsGoing(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.put(everyTen + `, "overlap": "replace"`)
		r.stall()
		r.atSeconds(10, 20, 30)
		r.restart()
		r.At(31 * sec)
		r.requireRuns("10s CANCELLED", "20s CANCELLED", "30s SUCCEEDED")
		require.Equal(t, 1, r.calls)
		r.Sound()
	})
}

func TestARunThatReplacesAnotherHoldsAFixedDelayBack(t *testing.T) {
	r := oneRig(t)
	r.put(tenAfter + `, "overlap": "replace"`)
	r.stall()
	r.At(10 * sec)
	r.Do("POST /schedules/s/run").Is(200)
	r.At(30 * sec)
	r.requireRuns("10s CANCELLED", "10s RUNNING")
}

func TestWhatFollowsAScheduleRunsOnlyAfterASuccessPausedOrNot(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.put(everyTen + `, "paused": true, "overlap": "allow"`)
		r.chain("left", "s").Is(201)
		r.chain("right", "s").Is(201)
		r.chain("top", "left", "right").Is(201)
		r.job = func() error { return trigger.Abort(errors.New("no")) }
		r.Do("POST /schedules/top/run").Is(200)
		r.At(0)
		r.requireRuns()

		r.job = func() error { return nil }
		r.Do("POST /schedules/top/run").Is(200)
		r.At(time.Minute)
		r.requireRuns("1m0s SUCCEEDED", "1m0s SUCCEEDED")
		require.ElementsMatch(t, []string{"left", "right"}, []string{r.runs()[0].Follows, r.runs()[1].Follows})
		require.Len(t, r.Events("type=schedule.failing"), 1)
		require.Len(t, r.Events("type=schedule.recovered"), 1)
	})
}

func TestAChainHasNoCycleAndNoGap(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.chain("c").Is(201)
		r.chain("b", "c").Is(201)
		r.chain("a", "b").Is(201)
		require.Equal(t, "then[0] makes a cycle: c → a → b → c", r.chain("c", "a").Refused(422, "invalid")[0].Message)
		require.Len(t, r.chain("new", "new", "typo", "b", "b").Refused(422, "invalid"), 3)
		r.Do("DELETE /schedules/b").Refused(409, "schedule_in_use")

		won := map[bool]bool{}
		for round := range 10 {
			r.chain("x")
			r.chain("y")
			var first, second bool
			r.Race(round, func() { first = r.chain("x", "y").OK() }, func() { second = r.chain("y", "x").OK() })
			require.NotEqual(t, first, second)
			won[first] = true
		}
		require.Len(t, won, 2)
		r.Sound()
	})
}

func TestAPutPausesOrResumesOnlyIfItSaysSo(t *testing.T) {
	r := oneRig(t)
	require.Zero(t, r.put(everyTen+`, "paused": true`).NextAt)
	r.At(15 * sec)
	require.True(t, r.put(everyTen).Paused)
	require.Equal(t, apptest.T(25*sec), r.put(everyTen+`, "paused": false`).NextAt)
	r.At(20 * sec)
	require.Equal(t, apptest.T(25*sec), r.put(everyTen+`, "paused": false`).NextAt)
	r.requireRuns()
}

func TestAHistoryOutlastsItsScheduleUntilItIsPruned(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		for _, at := range []time.Duration{10 * sec, 20 * sec} {
			r.put(everyTen)
			r.At(at)
			r.Do("DELETE /schedules/s").Is(204)
		}
		r.requireRuns("10s SUCCEEDED", "20s SUCCEEDED")
		r.put(everyTen)
		r.requireRuns()
		require.Len(t, apptest.All[schedule.Run](r.Client, "/schedules/s/runs?deleted=true"), 2)
		r.Do("GET /schedules/s/runs/1").Is(200)
		_, err := r.Schedules.Prune(t.Context(), apptest.Epoch.Add(time.Hour))
		require.NoError(t, err)
		r.Do("GET /schedules/s/runs?deleted=true").Refused(404, "not_found")
	})
}

func TestTheDefaultZoneIsThatOfNewThingsOnly(t *testing.T) {
	r := oneRig(t)
	const nightly = `"cron": "0 0 2 * * ?"`
	require.Equal(t, "UTC", r.put(nightly).TimeZone)
	r.use(r.Peer("time-zone", "Asia/Shanghai", "xxl-access-token", ""))
	require.Equal(t, "UTC", r.put(nightly).TimeZone)

	fresh := apptest.Read[schedule.Schedule](r.Do("PUT /schedules/new", `{"executor": "job", `+nightly+`}`))
	require.Equal(t, apptest.T(18*time.Hour), fresh.NextAt)
	require.Contains(t, r.Do("GET /cron/preview?expression=@daily").Body.String(), "T16:00:00")
	require.Equal(t, "Asia/Shanghai", r.Create(apptest.Campaign(apptest.T(sec), apptest.T(time.Hour))).TimeZone)
	require.Equal(t, "Asia/Shanghai", r.CreateSale(apptest.Sale("flash_sale", apptest.T(sec), apptest.T(time.Hour))).TimeZone)
	r.Do("POST //xxl-job-admin/api/registry").Is(404)
}
