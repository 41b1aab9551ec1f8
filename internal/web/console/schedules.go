package console

import (
	"net/url"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
)

// schedulePages are those of schedules and executors.
type schedulePages struct {
	schedules *schedule.Service
	executors *remote.Service
}

func (h schedulePages) schedulesPage(r *request) error {
	all, err := paged(r, func(s schedule.Schedule) int64 { return s.ID }, func(p database.Page) ([]schedule.Schedule, error) {
		return h.schedules.List(r.ctx, p)
	})
	if err != nil {
		return err
	}
	return r.show("schedules", all)
}

// schedulePage takes the name from the query, since one such as ".." cannot be in a path.
func (h schedulePages) schedulePage(r *request) (err error) {
	var page struct {
		schedule.Schedule
		Runs listing[schedule.Run]
	}
	if page.Schedule, err = h.schedules.Get(r.ctx, r.Get("name")); err != nil {
		return err
	}
	page.Runs, err = paged(r, func(r schedule.Run) int64 { return r.ID }, func(p database.Page) ([]schedule.Run, error) {
		return h.schedules.Runs(r.ctx, page.Name, p)
	})
	if err != nil {
		return err
	}
	return r.show("schedule", page)
}

func (h schedulePages) actOnSchedule(r *request) (err error) {
	name, action := r.Get("name"), r.Get("action")
	switch action {
	case "pause":
		_, err = h.schedules.Pause(r.ctx, name)
	case "resume":
		_, err = h.schedules.Resume(r.ctx, name)
	case "run":
		_, err = h.schedules.Run(r.ctx, name, r.User.Name)
	default:
		return unreadable()
	}
	return r.finish(err, "/schedule?name="+url.QueryEscape(name), action, h.schedulePage)
}

func (h schedulePages) executorsPage(r *request) error {
	all, err := h.executors.List(r.ctx)
	if err != nil {
		return err
	}
	return r.show("executors", all)
}
