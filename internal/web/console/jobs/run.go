package jobs

import (
	"net/url"
	"strconv"

	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// shownRun is a run, with one of its calls.
type shownRun struct {
	schedule.Run
	Schedule string
	Call     remote.Call
}

func (h schedulePages) run(r *page.Request) (data shownRun, err error) {
	data.Schedule = r.Get("name")
	if data.Run, err = h.Schedules.GetRun(r.Ctx, data.Schedule, page.Integer(r.Get("id"))); err != nil || len(data.Calls) == 0 {
		return data, err
	}
	data.Call, err = data.Run.Call(page.Integer(r.Get("call")))
	return data, err
}

// runPage leaves the log to its script, so that an instance that hangs holds up nothing else.
func (h schedulePages) runPage(r *page.Request) error {
	data, err := h.run(r)
	if err != nil {
		return err
	}
	of, err := h.Schedules.Get(r.Ctx, data.Schedule)
	if err != nil && problem.Causes(err) == nil { // a run outlasts its schedule
		return err
	}
	useZoneOf(r, of)
	return r.Show("run", data)
}

// logPage is a stretch of a call's log. The script reads one after another.
func (h schedulePages) logPage(r *page.Request) (err error) {
	var data struct {
		shownRun
		Log   remote.Log
		Wrong []page.Complaint
	}
	if data.shownRun, err = h.run(r); err != nil {
		return err
	}
	data.Log, err = h.Executors.Log(r.Ctx, data.Call, int(min(max(page.Integer(r.Get("from")), 1), 1<<30)))
	data.Wrong = r.Explain(problem.Causes(err))
	return r.Show("log", data)
}

func (h schedulePages) kill(r *page.Request) error {
	name, id := r.Get("name"), page.Integer(r.Get("id"))
	_, err := h.Schedules.Kill(r.Ctx, name, id, r.User.Name)
	return r.Finish(err, "/run?"+url.Values{"name": {name}, "id": {strconv.FormatInt(id, 10)}}.Encode(), "killed", h.runPage)
}
