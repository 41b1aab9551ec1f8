// Package health serves the pages on which ops watch the service and hold its deadlines.
package health

import (
	"slices"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/campaigns"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/console/plot"
	"github.com/pintuan/pintuan/trigger"
)

type pages struct{ web.Services }

func Routes(site *page.Site, s web.Services) {
	h := pages{s}
	site.Watchers.GET("/deadline-hold", h.holdPage)
	site.Operators.POST("/deadline-hold", h.set)
	site.Operators.POST("/deadline-hold/end", h.end)
	site.Watchers.GET("/health", h.healthPage)
}

// punctuality is how late the latest tasks started.
type punctuality struct {
	Plot         plot.Chart
	Count, Swept int
	Median, Max  instant.Time
}

func (h pages) healthPage(r *page.Request) error {
	data := struct {
		trigger.Health
		Database string
		// NotDurable are the settings by which the database can lose a commit.
		NotDurable    []string
		Backlogs      []trigger.Backlog
		Executors     []string
		Overdue, Dead int
		Refunds       campaigns.StuckRefunds
		punctuality
	}{Health: h.Engine.Health(), Database: h.DB.Name(), Executors: []string{""}, Refunds: campaigns.StuckRefunds{Path: "/refunds"}}
	var err error
	if data.Refunds.Stuck, err = h.Reports.Stuck(r.Ctx); err != nil {
		return err
	}
	if data.NotDurable, err = database.NotDurable(r.Ctx, h.DB); err != nil {
		return err
	}
	if data.Backlogs, err = h.Engine.Backlogs(h.DB.WithContext(r.Ctx)); err != nil {
		return err
	}
	for _, b := range data.Backlogs {
		data.Executors, data.Overdue, data.Dead = append(data.Executors, b.Executor), data.Overdue+b.Overdue, data.Dead+b.Dead
	}
	data.Backlogs = slices.DeleteFunc(data.Backlogs, func(b trigger.Backlog) bool { return b.Overdue+b.Dead == 0 })
	done, err := h.Engine.Nearest(h.DB.WithContext(r.Ctx), trigger.Filter{State: trigger.Done, Executor: r.Get("executor"), Limit: 120})
	if err != nil {
		return err
	}
	data.punctuality = measurePunctuality(r, done)
	return r.Show("health", data)
}

// measurePunctuality takes tasks newest first. It leaves out a task that was retried,
// since its delay is a backoff and not lateness.
func measurePunctuality(r *page.Request, done []trigger.Task) (p punctuality) {
	done = slices.DeleteFunc(done, func(t trigger.Task) bool { return t.Failures > 0 || t.Error != "" || t.StartedAt.IsZero() })
	p.Count = len(done)
	if p.Count == 0 {
		return p
	}
	slices.Reverse(done)
	var all []instant.Time
	columns := make([]plot.Column, max(len(done), 24)) // Empty columns keep a few bars from being very wide.
	for i, t := range done {
		due, started := instant.Of(t.Due), instant.Of(t.StartedAt)
		all = append(all, started-due)
		columns[i] = plot.Column{
			Value: int64(started - due), Label: t.StartedAt.In(page.Location(r.Zone)).Format("01-02 15:04"),
			Title: t.Executor + " · " + page.When(due, r.Zone) + " · " + r.Lang.Late(due, started),
		}
		if t.WokenBy == trigger.BySweep {
			p.Swept++
		}
	}
	slices.Sort(all)
	p.Median, p.Max = all[len(all)/2], all[len(all)-1]
	// The levels are in milliseconds. On a linear scale, one task that waited out an outage would flatten the rest.
	levels := []int64{0, 10, 100, 1000, 10_000, 60_000, 3_600_000}
	reached, _ := slices.BinarySearch(levels, int64(p.Max))
	levels = levels[:min(max(reached+1, 3), len(levels))]
	p.Plot = plot.New(r.Lang.T("Lateness of each task"), columns, levels, func(ms int64) string { return r.Lang.Late(0, instant.Time(ms)) })
	return p
}
