package jobs

import (
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// listedSchedule is one with the error of its latest run, if that has any.
type listedSchedule struct {
	schedule.Schedule
	Failure string
}

func (h schedulePages) schedulesPage(r *page.Request) error {
	all, err := page.Paged(r, func(s listedSchedule) int64 { return s.ID }, func(p database.Page) (listed []listedSchedule, err error) {
		found, err := h.Schedules.List(r.Ctx, p)
		for _, sch := range found {
			failure, err := h.Schedules.Failure(r.Ctx, sch)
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
	deleted, err := h.Schedules.ListDeleted(r.Ctx, 50)
	if err != nil {
		return err
	}
	return r.Show("schedules", struct {
		page.Listing[listedSchedule]
		Deleted []string
	}{all, deleted})
}

// useZoneOf puts a page in the zone of a schedule's cron, if it has one.
func useZoneOf(r *page.Request, s schedule.Schedule) {
	if s.Cron != "" {
		r.Zone = s.TimeZone
	}
}

func (h schedulePages) schedulePage(r *page.Request) (err error) {
	var data struct {
		schedule.Schedule
		Runs page.Listing[schedule.Run]
	}
	if !r.Has("deleted") {
		if data.Schedule, err = h.Schedules.Get(r.Ctx, r.Get("name")); err != nil && problem.Causes(err) == nil {
			return err
		}
	}
	useZoneOf(r, data.Schedule)
	data.Name = r.Get("name") // one that has been deleted has only that, and its runs
	r.State = strconv.FormatBool(data.Paused)
	data.Runs, err = page.Paged(r, func(r schedule.Run) int64 { return r.ID }, func(p database.Page) ([]schedule.Run, error) {
		return h.Schedules.Runs(r.Ctx, data.Name, data.ID == 0, p)
	})
	if err != nil {
		return err
	}
	return r.Show("schedule", data)
}

func (h schedulePages) actOnSchedule(r *page.Request) (err error) {
	name, action := r.Get("name"), r.Get("action")
	switch action {
	case "pause":
		_, err = h.Schedules.Pause(r.Ctx, name)
		r.State = strconv.FormatBool(true)
	case "resume":
		_, err = h.Schedules.Resume(r.Ctx, name)
		r.State = strconv.FormatBool(false)
	case "run":
		err = h.DB.Write(r.Ctx, func(tx *gorm.DB) error {
			_, err := h.Schedules.Run(tx, name, r.User.Name, readParams(r))
			return err
		})
	case "delete":
		return r.Finish(h.Schedules.Delete(r.Ctx, name), "/schedules", action, h.schedulePage)
	default:
		return page.Unreadable()
	}
	return r.Finish(err, named("/schedule", name), action, h.schedulePage)
}
