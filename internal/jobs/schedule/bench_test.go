//go:build unix

package schedule_test

import (
	"context"
	"flag"
	"fmt"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

var (
	share = flag.Float64("share", 1, "the share of each benchmark's schedules to create")
	span  = flag.Duration("span", time.Minute, "how long each benchmark measures")
)

// BenchmarkEverySecond fires 1,000 schedules each second, on their default
// policies, into a job that does nothing. A firing is missed unless its run succeeded.
func BenchmarkEverySecond(b *testing.B) {
	onEachStore(b, 1000, func(int) string { return "* * * * * ?" }, func(b *testing.B, n *apptest.Node, schedules int) {
		from := time.Now().Add(10 * sec).Truncate(sec) // once the firings missed during the set-up are dealt with
		time.Sleep(time.Until(from))
		cpu := cpuDuring(b, *span)
		time.Sleep(2 * sec)

		var late []float64
		require.NoError(b, n.DB.Table("schedule_runs").Where("executor = 'nothing' AND outcome = ?", schedule.Succeeded).
			Where("scheduled_at >= ? AND scheduled_at < ?", instant.Of(from), instant.Of(from.Add(*span))).
			Order("started_at - scheduled_at").Pluck("started_at - scheduled_at", &late).Error)
		require.NotEmpty(b, late)
		b.ReportMetric(float64(len(late)), "runs")
		b.ReportMetric(float64(schedules*int(*span/sec)-len(late)), "missed")
		b.ReportMetric(late[len(late)/2], "p50-ms")
		b.ReportMetric(late[len(late)*99/100], "p99-ms")
		b.ReportMetric(cpu, "%core")
	})
}

// BenchmarkIdle measures a node with 100,000 daily schedules, spread over the
// hours in which it does not run.
func BenchmarkIdle(b *testing.B) {
	hour := time.Now().UTC().Hour()
	daily := func(i int) string { return fmt.Sprintf("%d %d %d * * ?", i%60, i/60%60, (hour+2+i%21)%24) }
	onEachStore(b, 100_000, daily, func(b *testing.B, _ *apptest.Node, _ int) {
		time.Sleep(2 * sec)
		b.ReportMetric(cpuDuring(b, *span), "%core")
	})
}

func onEachStore(b *testing.B, schedules int, cron func(int) string, measure func(*testing.B, *apptest.Node, int)) {
	schedules = int(float64(schedules) * *share)
	for name, store := range testenv.Stores {
		b.Run(name, func(b *testing.B) {
			n := apptest.Wire(b, store(b), trigger.Options{})
			n.Schedules.Register("nothing", schedule.Job{Workers: 500, Run: func(context.Context) (schedule.Counts, error) { return nil, nil }})
			var group errgroup.Group
			group.SetLimit(16)
			for i := range schedules {
				group.Go(func() error {
					_, _, err := n.Schedules.Put(b.Context(), strconv.Itoa(i), schedule.Spec{Executor: "nothing", Timing: schedule.Timing{Cron: cron(i)}})
					return err
				})
			}
			require.NoError(b, group.Wait())
			n.Start()
			for b.Loop() {
				measure(b, n, schedules)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// cpuDuring returns the percentage of one core that this process uses over the next d.
func cpuDuring(b *testing.B, d time.Duration) float64 {
	used := func() int64 {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	before := used()
	time.Sleep(d)
	return 100 * float64(used()-before) / float64(d)
}
