package console

import (
	"net/url"
	"strconv"

	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/problem"
)

// shownRun is a run, with one of its calls.
type shownRun struct {
	schedule.Run
	Schedule string
	Call     remote.Call
}

func (h schedulePages) run(r *request) (page shownRun, err error) {
	page.Schedule = r.Get("name")
	if page.Run, err = h.schedules.GetRun(r.ctx, page.Schedule, integer(r.Get("id"))); err != nil || len(page.Calls) == 0 {
		return page, err
	}
	page.Call, err = page.Run.Call(integer(r.Get("call")))
	return page, err
}

// runPage leaves the log to its script, so that an instance that hangs holds up nothing else.
func (h schedulePages) runPage(r *request) error {
	page, err := h.run(r)
	if err != nil {
		return err
	}
	of, err := h.schedules.Get(r.ctx, page.Schedule)
	if err != nil && problem.Causes(err) == nil { // a run outlasts its schedule
		return err
	}
	r.useZoneOf(of)
	return r.show("run", page)
}

// logPage is a stretch of a call's log. The script reads one after another.
func (h schedulePages) logPage(r *request) (err error) {
	var page struct {
		shownRun
		Log   remote.Log
		Wrong []complaint
	}
	if page.shownRun, err = h.run(r); err != nil {
		return err
	}
	page.Log, err = h.executors.Log(r.ctx, page.Call, int(min(max(integer(r.Get("from")), 1), 1<<30)))
	page.Wrong = r.explain(problem.Causes(err))
	return r.show("log", page)
}

func (h schedulePages) kill(r *request) error {
	name, id := r.Get("name"), integer(r.Get("id"))
	_, err := h.schedules.Kill(r.ctx, name, id, r.User.Name)
	return r.finish(err, "/run?"+url.Values{"name": {name}, "id": {strconv.FormatInt(id, 10)}}.Encode(), "killed", h.runPage)
}
