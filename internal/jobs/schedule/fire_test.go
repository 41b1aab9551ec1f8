package schedule_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestARunRecordsWhenWhereAndHowLong(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.job = func() error { r.Clock.Advance(250 * time.Millisecond); return nil }
		r.put(`"cron": "*/10 * * * * ?", "params": {"n": 9007199254740993}`)
		r.At(10*sec - time.Millisecond)
		r.requireRuns()
		r.At(11 * sec)
		r.requireRuns("10s SUCCEEDED")

		run := r.runs()[0]
		require.Equal(t, apptest.T(11*sec), run.StartedAt)
		require.EqualValues(t, 250, run.DurationMS)
		require.NotEmpty(t, run.Node)
		require.Contains(t, r.Do("GET /tasks/job/"+run.Key).Body.String(), `"params":{"n":9007199254740993}`)
	})
}

func TestAFixedRateKeepsItsStepAndAFixedDelayCountsFromTheEnd(t *testing.T) {
	for timing, want := range map[string][]string{
		"fixed_rate_seconds":  {"10s SUCCEEDED", "20s SUCCEEDED", "30s SUCCEEDED", "40s SUCCEEDED"},
		"fixed_delay_seconds": {"10s SUCCEEDED", "23s SUCCEEDED", "36s SUCCEEDED"},
	} {
		t.Run(timing, func(t *testing.T) {
			r := oneRig(t)
			r.job = func() error { r.Clock.Advance(3 * sec); return nil }
			r.put(`"` + timing + `": 10`)
			r.atSeconds(10, 20, 23, 30, 36, 40)
			r.requireRuns(want...)
		})
	}
}

func TestAFailedRunShowsItsErrorAndCanBeRetried(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		r.job = func() error { return errors.New("out of tea") }
		r.put(`"fixed_delay_seconds": 60`)
		r.At(60 * sec)
		r.requireRuns("1m0s RUNNING")
		require.Equal(t, "out of tea", r.runs()[0].Error, "between attempts")
		require.Zero(t, r.get().NextAt)

		r.At(62 * sec)
		r.At(65 * sec)
		r.requireRuns("1m0s FAILED")
		run := r.runs()[0]
		require.Equal(t, []any{3, "out of tea"}, []any{run.Failures, run.Error})
		require.Equal(t, apptest.T(125*sec), r.get().NextAt, "a failure ends no schedule")

		r.job = func() error { return nil }
		r.Do("POST /tasks/job/" + run.Key + "/retry").Is(200)
		r.requireRuns("1m0s RUNNING")
		r.At(70 * sec)
		r.requireRuns("1m0s SUCCEEDED")
		require.Equal(t, apptest.T(125*sec), r.get().NextAt)
	})
}

func TestOverlapPolicies(t *testing.T) {
	for overlap, c := range map[string]struct{ during, after []string }{
		"skip": {
			[]string{"10s RUNNING", "20s SKIPPED overlap", "30s SKIPPED overlap"},
			[]string{"10s SUCCEEDED", "20s SKIPPED overlap", "30s SKIPPED overlap", "40s SUCCEEDED"},
		},
		"queue": {
			[]string{"10s RUNNING", "20s QUEUED", "30s SKIPPED overlap"},
			[]string{"10s SUCCEEDED", "20s SUCCEEDED", "30s SKIPPED overlap", "40s SUCCEEDED"},
		},
		"allow": {
			[]string{"10s RUNNING", "20s RUNNING", "30s RUNNING"},
			[]string{"10s SUCCEEDED", "20s SUCCEEDED", "30s SUCCEEDED", "40s SUCCEEDED"},
		},
	} {
		t.Run(overlap, func(t *testing.T) {
			r := oneRig(t)
			r.put(`"fixed_rate_seconds": 10, "overlap": "` + overlap + `"`)
			r.stall()
			r.atSeconds(10, 20, 30)
			r.requireRuns(c.during...)
			r.restart()
			r.atSeconds(36, 40)
			r.requireRuns(c.after...)
			require.Equal(t, strings.Count(fmt.Sprint(c.after), "SUCCEEDED"), r.calls)
		})
	}
}

func TestRestartsLoseNoRunAndDowntimeBringsNoFlood(t *testing.T) {
	timings := map[string]string{"cron": `"cron": "*/10 * * * * ?"`, "rate": everyTen}
	misfires := map[string][]string{
		"fire_once": {"40s SUCCEEDED", "50s SKIPPED misfire", "1m40s SUCCEEDED"},
		"skip":      {"40s SKIPPED misfire", "1m40s SUCCEEDED"},
	}
	eachRig(t, func(t *testing.T, r *rig) {
		for kind, timing := range timings {
			for misfire := range misfires {
				r.name = kind + "-" + misfire
				r.put(timing + `, "overlap": "allow", "misfire": "` + misfire + `"`)
			}
		}
		for _, second := range []time.Duration{8, 12, 20, 34, 96} { // before a firing, after it, on it, near the tolerance, and far past it
			r.restart()
			r.atSeconds(second)
		}
		r.At(100 * sec)
		for kind := range timings {
			for misfire, after := range misfires {
				r.name = kind + "-" + misfire
				r.requireRuns(append([]string{"10s SUCCEEDED", "20s SUCCEEDED", "30s SUCCEEDED"}, after...)...)
				require.Equal(t, apptest.T(91*sec)-1, r.runs()[len(after)+1].SkippedUntil, r.name)
			}
		}
	})
}

func TestAFiringCountsAsMissedAfterFiveSeconds(t *testing.T) {
	r := oneRig(t)
	r.put(`"fixed_delay_seconds": 10, "misfire": "skip"`)
	r.At(15 * sec)
	r.At(30*sec + time.Millisecond)
	r.requireRuns("10s SUCCEEDED", "25s SKIPPED misfire")
	require.Equal(t, apptest.T(40*sec)+1, r.get().NextAt)
}

func TestYearsOfMissedFiringsAreOneRunAndOneLine(t *testing.T) {
	r := oneRig(t)
	r.put(`"cron": "0 * * * * ?"`)
	r.At(50_000*time.Hour + 30*sec)
	r.requireRuns("1m0s SUCCEEDED", "2m0s SKIPPED misfire")
	require.Equal(t, apptest.T(50_000*time.Hour+60*sec), r.get().NextAt)
}

func TestSchedulesFollowTheClocksThroughRestarts(t *testing.T) {
	for name, c := range map[string]struct{ cron, zone, from, restart, want string }{
		"a skipped time":    {"0 30 2 * * ?", "America/Los_Angeles", "03-13T20:00", "03-14T10:01", "03-14T10:00 03-15T09:30"},
		"a repeated time":   {"0 30 1 * * ?", "America/New_York", "11-07T00:00", "11-07T06:10", "11-07T05:30 11-08T06:30"},
		"a repeated hour":   {"0 * * * * ?", "Europe/Berlin", "10-31T00:59", "10-31T01:00", "10-31T01:00 10-31T01:01"},
		"a day of 25 hours": {"0 0 0 * * ?", "Europe/Copenhagen", "10-30T12:00", "10-31T01:30", "10-30T22:00 10-31T23:00"},
	} {
		t.Run(name, func(t *testing.T) {
			r := oneRig(t)
			in2027 := func(text string) time.Duration {
				at, err := instant.Parse("2027-" + text + ":00Z")
				require.NoError(t, err)
				return since(at)
			}
			first, second, _ := strings.Cut(c.want, " ")
			r.Jump(in2027(c.from))
			r.put(fmt.Sprintf(`"cron": %q, "time_zone": %q`, c.cron, c.zone))
			r.At(in2027(first))
			r.restart()
			r.At(in2027(c.restart))
			r.At(in2027(second))
			r.requireRuns(fmt.Sprint(in2027(first), " SUCCEEDED"), fmt.Sprint(in2027(second), " SUCCEEDED"))
		})
	}
}

func TestAnExpressionForOneInstantRunsOnce(t *testing.T) {
	r := oneRig(t)
	const once = `"cron": "10 0 0 11 11 ? 2040"`
	r.put(once)
	r.At(10 * sec)
	r.restart()
	r.put(once) // as a deployment would
	r.Do("POST /schedules/s/pause").Is(200)
	r.Do("POST /schedules/s/resume").Is(200)
	r.At(11 * sec)
	r.At(400 * 24 * time.Hour)
	r.requireRuns("10s SUCCEEDED")
	require.Empty(t, r.get().NextFirings)
}

func TestThreeNodesRunEachSecondOnce(t *testing.T) {
	eachRig(t, func(t *testing.T, r *rig) {
		const schedules, seconds = 5, 5
		var calls atomic.Int64
		nodes := []*apptest.Node{r.Node, r.Peer(), r.Peer()}
		for _, n := range nodes {
			n.Engine.Unregister("job")
			n.Schedules.Register("job", schedule.Job{Run: func(context.Context) (schedule.Counts, error) { calls.Add(1); return nil, nil }})
		}
		for i := range schedules - 1 {
			r.Do(fmt.Sprint("PUT /schedules/", i), `{"executor": "job", "fixed_delay_seconds": 1}`).Is(201)
		}
		r.put(`"cron": "* * * * * ?"`)

		var want []string
		for d := sec; d <= seconds*sec; d += sec {
			r.Jump(d)
			var wg sync.WaitGroup
			failures := make([]error, len(nodes))
			for i, n := range nodes {
				wg.Go(func() { failures[i] = n.Engine.RunDue(t.Context()) })
			}
			wg.Wait()
			require.NoError(t, errors.Join(failures...))
			want = append(want, fmt.Sprint(d, " SUCCEEDED"))
		}
		r.requireRuns(want...)
		require.EqualValues(t, schedules*seconds, calls.Load())
	})
}

func TestASlowJobDelaysNoOther(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	n := apptest.Wire(t, testenv.AnyStore(t), trigger.Options{})
	ran, release := make(chan string, 1000), make(chan struct{})
	defer close(release)
	for _, name := range []string{"slow", "quick"} {
		n.Schedules.Register(name, schedule.Job{Workers: 1, Run: func(context.Context) (schedule.Counts, error) {
			ran <- name
			if name == "slow" {
				<-release
			}
			return nil, nil
		}})
	}
	n.Start()
	n.Do("PUT /schedules/slow", `{"executor": "slow", "fixed_rate_seconds": 1, "overlap": "allow"}`).Is(201)
	require.Equal(t, "slow", testenv.Receive(t, ran))
	n.Do("PUT /schedules/quick", `{"executor": "quick", "fixed_rate_seconds": 1}`).Is(201)
	for range 2 {
		require.Equal(t, "quick", testenv.Receive(t, ran))
	}
}
