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
	name  string // of the schedule that the helpers act on; at first "s"
	calls int
	job   func() error
}

func newRig(t *testing.T, store testenv.Store) *rig {
	r := &rig{t: t, name: "s", job: func() error { return nil }}
	r.use(apptest.New(t, store))
	return r
}

// oneRig is for a test that needs only one kind of database. See [testenv.AnyStore].
func oneRig(t *testing.T) *rig {
	t.Parallel()
	return newRig(t, testenv.AnyStore(t))
}

// eachRig runs a test on both databases.
func eachRig(t *testing.T, test func(t *testing.T, r *rig)) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) { test(t, newRig(t, store)) })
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

// put stores the schedule on the job, with more fields.
func (r *rig) put(fields string) schedule.Schedule {
	r.t.Helper()
	return apptest.Read[schedule.Schedule](r.Do("PUT /schedules/"+r.name, `{"executor": "job", `+fields+`}`))
}

func (r *rig) get() schedule.Schedule {
	r.t.Helper()
	return apptest.Read[schedule.Schedule](r.Do("GET /schedules/" + r.name))
}

// atSeconds runs what is due at each of some seconds after the epoch.
func (r *rig) atSeconds(seconds ...time.Duration) {
	r.t.Helper()
	for _, s := range seconds {
		r.At(s * sec)
	}
}

func (r *rig) runs() []schedule.Run {
	r.t.Helper()
	return apptest.All[schedule.Run](r.Client, "/schedules/"+r.name+"/runs")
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
	require.Equal(r.t, want, got, r.name)
}

func since(at instant.Time) time.Duration { return at.Std().Sub(apptest.Epoch) }
