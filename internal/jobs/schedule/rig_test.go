package schedule_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const sec = time.Second

// rig is a still node with a job, named "job", that counts its calls.
type rig struct {
	*apptest.Node
	t     *testing.T
	calls int
	job   func() error
}

func eachRig(t *testing.T, test func(t *testing.T, r *rig)) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := &rig{t: t, job: func() error { return nil }}
		r.use(apptest.New(t, store))
		test(t, r)
	})
}

func (r *rig) use(n *apptest.Node) {
	r.Node = n
	n.Schedules.Register("job", schedule.Job{Run: func(context.Context) (schedule.Counts, error) {
		r.calls++
		return nil, r.job()
	}})
}

func (r *rig) restart() { r.use(r.Peer()) }

// stall keeps the runs that start from finishing, until the next restart.
func (r *rig) stall() { r.Engine.Unregister("job") }

// put stores the schedule "s" on the job, with more fields.
func (r *rig) put(fields string) schedule.Schedule {
	r.t.Helper()
	return apptest.Read[schedule.Schedule](r.Do("PUT /schedules/s", `{"executor": "job", `+fields+`}`))
}

func (r *rig) get() schedule.Schedule {
	r.t.Helper()
	return apptest.Read[schedule.Schedule](r.Do("GET /schedules/s"))
}

// live runs what is due at each second from one time to another.
func (r *rig) live(from, to time.Duration) {
	r.t.Helper()
	for d := from; d <= to; d += sec {
		r.At(d)
	}
}

func (r *rig) runs() []schedule.Run {
	r.t.Helper()
	return apptest.All[schedule.Run](r.Client, "/schedules/s/runs")
}

// requireRuns compares the history with lines such as "10s SUCCEEDED" or "20s SKIPPED overlap".
func (r *rig) requireRuns(want ...string) {
	r.t.Helper()
	var got []string
	for _, run := range r.runs() {
		line := fmt.Sprint(since(run.ScheduledAt), " ", run.Outcome)
		if run.SkipReason != "" {
			line += " " + string(run.SkipReason)
		}
		got = append(got, line)
	}
	require.Equal(r.t, want, got)
}

func since(at instant.Time) time.Duration { return at.Std().Sub(apptest.Epoch) }
