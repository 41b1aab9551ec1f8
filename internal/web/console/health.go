package console

import (
	"slices"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/trigger"
)

// punctuality is how late the latest tasks started.
type punctuality struct {
	Plot         plot
	Count, Swept int
	Median, Max  instant.Time
}

// healthPages say how the service is doing.
type healthPages struct {
	db     *database.DB
	engine *trigger.TimeTrigger
	orders *orders.Service
}

func (h healthPages) healthPage(r *request) error {
	page := struct {
		trigger.Health
		Database string
		// NotDurable are the settings by which the database can lose a commit.
		NotDurable    []string
		Backlogs      []trigger.Backlog
		Executors     []string
		Overdue, Dead int
		Refunds       stuck
		punctuality
	}{Health: h.engine.Health(), Database: h.db.Name(), Executors: []string{""}, Refunds: stuck{Path: "/refunds"}}
	var err error
	if page.Refunds.Stuck, err = h.orders.Stuck(r.ctx); err != nil {
		return err
	}
	if page.NotDurable, err = database.NotDurable(r.ctx, h.db); err != nil {
		return err
	}
	if page.Backlogs, err = h.engine.Backlogs(h.db.WithContext(r.ctx)); err != nil {
		return err
	}
	for _, b := range page.Backlogs {
		page.Executors, page.Overdue, page.Dead = append(page.Executors, b.Executor), page.Overdue+b.Overdue, page.Dead+b.Dead
	}
	page.Backlogs = slices.DeleteFunc(page.Backlogs, func(b trigger.Backlog) bool { return b.Overdue+b.Dead == 0 })
	done, err := h.engine.Nearest(h.db.WithContext(r.ctx), trigger.Filter{State: trigger.Done, Executor: r.Get("executor"), Limit: 120})
	if err != nil {
		return err
	}
	page.punctuality = r.punctuality(done)
	return r.show("health", page)
}

// punctuality takes tasks newest first. It leaves out those that failed at first,
// whose wait was a backoff.
func (r *request) punctuality(done []trigger.Task) (p punctuality) {
	done = slices.DeleteFunc(done, func(t trigger.Task) bool { return t.Failures > 0 || t.Error != "" || t.StartedAt.IsZero() })
	p.Count = len(done)
	if p.Count == 0 {
		return p
	}
	slices.Reverse(done)
	var all []instant.Time
	columns := make([]column, max(len(done), 24)) // or a few would be very wide
	for i, t := range done {
		due, started := instant.Of(t.Due), instant.Of(t.StartedAt)
		all = append(all, started-due)
		columns[i] = column{
			value: int64(started - due), label: t.StartedAt.In(location(r.Zone)).Format("01-02 15:04"),
			title: t.Executor + " · " + when(due, r.Zone) + " · " + r.Lang.late(due, started),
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
	p.Plot = newPlot(r.Lang.t("Lateness of each task"), columns, levels, func(ms int64) string { return r.Lang.late(0, instant.Time(ms)) })
	return p
}
