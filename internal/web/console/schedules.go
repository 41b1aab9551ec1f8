package console

import (
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/problem"
)

// schedulePages are those of schedules.
type schedulePages struct {
	db        *database.DB
	schedules *schedule.Service
	executors *remote.Service
}

// listedSchedule is one with the error of its latest run, if that has any.
type listedSchedule struct {
	schedule.Schedule
	Failure string
}

func (h schedulePages) schedulesPage(r *request) error {
	all, err := paged(r, func(s listedSchedule) int64 { return s.ID }, func(p database.Page) (listed []listedSchedule, err error) {
		found, err := h.schedules.List(r.ctx, p)
		for _, sch := range found {
			failure, err := h.schedules.Failure(r.ctx, sch)
			if err != nil {
				return nil, err
			}
			listed = append(listed, listedSchedule{sch, failure})
		}
		return listed, err
	})
	if err != nil {
		return err
	}
	deleted, err := h.schedules.ListDeleted(r.ctx, 50)
	if err != nil {
		return err
	}
	return r.show("schedules", struct {
		listing[listedSchedule]
		Deleted []string
	}{all, deleted})
}

// useZoneOf puts a page in the zone of a schedule's cron, if it has one.
func (r *request) useZoneOf(s schedule.Schedule) {
	if s.Cron != "" {
		r.Zone = s.TimeZone
	}
}

func (h schedulePages) schedulePage(r *request) (err error) {
	var page struct {
		schedule.Schedule
		Runs listing[schedule.Run]
	}
	if !r.Has("deleted") {
		if page.Schedule, err = h.schedules.Get(r.ctx, r.Get("name")); err != nil && problem.Causes(err) == nil {
			return err
		}
	}
	r.useZoneOf(page.Schedule)
	page.Name = r.Get("name") // one that has been deleted has only that, and its runs
	r.state = strconv.FormatBool(page.Paused)
	page.Runs, err = paged(r, func(r schedule.Run) int64 { return r.ID }, func(p database.Page) ([]schedule.Run, error) {
		return h.schedules.Runs(r.ctx, page.Name, page.ID == 0, p)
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
		r.state = strconv.FormatBool(true)
	case "resume":
		_, err = h.schedules.Resume(r.ctx, name)
		r.state = strconv.FormatBool(false)
	case "run":
		err = h.db.Write(r.ctx, func(tx *gorm.DB) error {
			_, err := h.schedules.Run(tx, name, r.User.Name, r.params())
			return err
		})
	case "delete":
		return r.finish(h.schedules.Delete(r.ctx, name), "/schedules", action, h.schedulePage)
	default:
		return unreadable()
	}
	return r.finish(err, named("/schedule", name), action, h.schedulePage)
}
