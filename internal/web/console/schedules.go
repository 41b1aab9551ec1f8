package console

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/problem"
)

// schedulePages are those of schedules.
type schedulePages struct {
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
	return r.show("schedules", all)
}

func (h schedulePages) schedulePage(r *request) (err error) {
	var page struct {
		schedule.Schedule
		Runs listing[schedule.Run]
	}
	if page.Schedule, err = h.schedules.Get(r.ctx, r.Get("name")); err != nil {
		return err
	}
	r.state = strconv.FormatBool(page.Paused)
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
		r.state = strconv.FormatBool(true)
	case "resume":
		_, err = h.schedules.Resume(r.ctx, name)
		r.state = strconv.FormatBool(false)
	case "run":
		_, err = h.schedules.Run(r.ctx, name, r.User.Name)
	case "delete":
		return r.finish(h.schedules.Delete(r.ctx, name), "/schedules", action, h.schedulePage)
	default:
		return unreadable()
	}
	return r.finish(err, named("/schedule", name), action, h.schedulePage)
}

// scheduleInputs fills the form in. It gives nil for a schedule that does not exist.
func scheduleInputs(s schedule.Schedule) url.Values {
	if s.ID == 0 {
		return nil
	}
	in := url.Values{
		"name": {s.Name}, "executor": {s.Executor}, "params": {string(s.Params)}, "cron": {s.Cron},
		"misfire": {string(s.Misfire)}, "overlap": {string(s.Overlap)},
	}
	if s.Cron != "" {
		in.Set("time_zone", s.TimeZone)
	}
	setSeconds(in, "fixed_rate_seconds", s.FixedRateSeconds)
	setSeconds(in, "fixed_delay_seconds", s.FixedDelaySeconds)
	return in
}

// params reads those of a schedule or a task.
func (f *form) params() json.RawMessage {
	if f.blank("params") {
		return nil
	}
	return json.RawMessage(unixLines(f.word("params")))
}

// remoteNames returns the executors that users may give work to.
func remoteNames(r *request, executors *remote.Service) (names []string, err error) {
	all, err := executors.List(r.ctx)
	for _, x := range all {
		if !x.BuiltIn {
			names = append(names, x.Name)
		}
	}
	return names, err
}

// editPage is the form of a schedule, or with no name, of a new one. The script asks it for the firings of what is typed.
func (h schedulePages) editPage(r *request) (err error) {
	var page struct {
		Executors []string
		Firings   []instant.Time
		Wrong     []complaint
	}
	if r.Has("name") && !r.filled {
		sch, err := h.schedules.Get(r.ctx, r.Get("name"))
		if err != nil {
			return err
		}
		r.fillToEdit(scheduleInputs(sch))
	}
	if page.Executors, err = remoteNames(r, h.executors); err != nil {
		return err
	}
	if own := r.Get("executor"); own != "" && !slices.Contains(page.Executors, own) { // as a built-in schedule has
		page.Executors = append(page.Executors, own)
	}
	r.Set("time_zone", cmp.Or(r.word("time_zone"), r.Zone))
	if !r.blank("cron") {
		page.Firings, err = h.schedules.Preview(r.word("cron"), r.Get("time_zone"), 0, 5)
		page.Wrong = r.explain(problem.Causes(err))
	}
	return r.show("scheduleForm", page)
}

func (h schedulePages) edit(r *request) error {
	if r.Has("preview") || !r.settle() {
		return h.editPage(r)
	}
	spec := schedule.Spec{
		Executor: r.Get("executor"), Params: r.params(), Misfire: schedule.Misfire(r.Get("misfire")), Overlap: schedule.Overlap(r.Get("overlap")),
		Timing: schedule.Timing{Cron: r.word("cron"), FixedRateSeconds: r.seconds("fixed_rate_seconds"), FixedDelaySeconds: r.seconds("fixed_delay_seconds")},
	}
	if spec.Cron != "" {
		spec.TimeZone = r.word("time_zone")
	}
	ways := slices.DeleteFunc([]string{"cron", "fixed_rate_seconds", "fixed_delay_seconds"}, r.blank)
	if len(ways) != 1 {
		return r.refuse(problem.Field("cron", "must be filled in, or else one of the fixed rate and the fixed delay, and no two of them"), h.editPage)
	}
	name := r.key("name")
	_, _, err := h.schedules.PutIf(r.ctx, name, spec, func(s schedule.Schedule) error { return r.unchanged("name", scheduleInputs(s)) })
	return r.finish(err, named("/schedule", name), "saved", h.editPage)
}
