package console

import (
	"net/url"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
)

func (v *visit) schedulesPage() error {
	all, err := paged(v, func(s schedule.Schedule) int64 { return s.ID }, func(p database.Page) ([]schedule.Schedule, error) {
		return v.Schedules.List(v.ctx, p)
	})
	if err != nil {
		return err
	}
	return v.show("schedules", all)
}

// schedulePage takes the name from the query, since one such as ".." cannot be in a path.
func (v *visit) schedulePage() (err error) {
	var page struct {
		schedule.Schedule
		Runs stretch[schedule.Run]
	}
	if page.Schedule, err = v.Schedules.Get(v.ctx, v.Get("name")); err != nil {
		return err
	}
	page.Runs, err = paged(v, func(r schedule.Run) int64 { return r.ID }, func(p database.Page) ([]schedule.Run, error) {
		return v.Schedules.Runs(v.ctx, page.Name, p)
	})
	if err != nil {
		return err
	}
	return v.show("schedule", page)
}

func (v *visit) actOnSchedule() (err error) {
	name, action := v.Get("name"), v.Get("action")
	switch action {
	case "pause":
		_, err = v.Schedules.Pause(v.ctx, name)
	case "resume":
		_, err = v.Schedules.Resume(v.ctx, name)
	case "run":
		_, err = v.Schedules.Run(v.ctx, name, v.User.Name)
	default:
		return unreadable()
	}
	return v.finish(err, "/schedule?name="+url.QueryEscape(name), action, v.schedulePage)
}

func (v *visit) executorsPage() error {
	all, err := v.Executors.List(v.ctx)
	if err != nil {
		return err
	}
	return v.show("executors", all)
}
