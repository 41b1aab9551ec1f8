package console

import (
	"slices"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

// punctuality is how late the latest tasks started.
type punctuality struct {
	Plot         plot
	Count, Swept int
	Median, Max  instant.Time
}

func (v *visit) healthPage() error {
	page := struct {
		trigger.Health
		Database      string
		Backlogs      []trigger.Backlog
		Executors     []string
		Overdue, Dead int
		punctuality
	}{Health: v.Tasks.Health(), Database: v.DB.Name(), Executors: []string{""}}
	var err error
	if page.Backlogs, err = v.Tasks.Backlogs(v.db); err != nil {
		return err
	}
	for _, b := range page.Backlogs {
		page.Executors, page.Overdue, page.Dead = append(page.Executors, b.Executor), page.Overdue+b.Overdue, page.Dead+b.Dead
	}
	page.Backlogs = slices.DeleteFunc(page.Backlogs, func(b trigger.Backlog) bool { return b.Overdue+b.Dead == 0 })
	done, err := v.Tasks.Nearest(v.db, trigger.Filter{State: trigger.Done, Executor: v.Get("executor"), Limit: 120})
	if err != nil {
		return err
	}
	page.punctuality = v.punctuality(done)
	return v.show("health", page)
}

// punctuality takes tasks newest first. It leaves out those that failed at first,
// whose wait was a backoff.
func (v *visit) punctuality(done []trigger.Task) (p punctuality) {
	done = slices.DeleteFunc(done, func(t trigger.Task) bool { return t.Failures > 0 || t.Error != "" || t.StartedAt.IsZero() })
	if p.Count = len(done); p.Count == 0 {
		return p
	}
	slices.Reverse(done)
	var all []instant.Time
	columns := make([]column, max(len(done), 24)) // or a few would be very wide
	for i, t := range done {
		due, started := instant.Of(t.Due), instant.Of(t.StartedAt)
		all = append(all, started-due)
		columns[i] = column{
			value: int64(started - due), label: t.StartedAt.In(location(v.Zone)).Format("01-02 15:04"),
			title: t.Executor + " · " + when(due, v.Zone) + " · " + v.Lang.late(due, started),
		}
		if t.WokenBy == trigger.BySweep {
			p.Swept++
		}
	}
	slices.Sort(all)
	p.Median, p.Max = all[len(all)/2], all[len(all)-1]
	// In milliseconds. On a linear scale, one task that waited out an outage would flatten the rest.
	levels := []int64{0, 10, 100, 1000, 10_000, 60_000, 3_600_000}
	reached, _ := slices.BinarySearch(levels, int64(p.Max))
	levels = levels[:min(max(reached+1, 3), len(levels))]
	p.Plot = newPlot(v.Lang.t("Lateness of each task"), columns, levels, func(ms int64) string { return v.Lang.late(0, instant.Time(ms)) })
	return p
}
