package jobs

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// listedSchedule is a schedule with the error of its latest run, if that failed.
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

// useZoneOf switches a page to the zone of a schedule's cron, if it has one.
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
	data.Name = r.Get("name") // A deleted schedule has only its name and its runs.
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

// scheduleInputs returns the form's values, or nil for a schedule that does not exist.
func scheduleInputs(s schedule.Schedule) url.Values {
	if s.ID == 0 {
		return nil
	}
	in := url.Values{
		"name": {s.Name}, "executor": {s.Executor}, "params": {string(s.Params)}, "cron": {s.Cron},
		"misfire": {string(s.Misfire)}, "overlap": {string(s.Overlap)}, "manual": nil, "then": {strings.Join(s.Then, "\n")},
		"description": {s.Description}, "handler": {s.Handler}, "routing": {string(s.Routing)}, "max_attempts": {page.Optional(s.MaxAttempts)},
	}
	if s.Manual {
		in.Set("manual", "true")
	}
	page.SetSeconds(in, "timeout_seconds", s.TimeoutSeconds)
	if s.Cron != "" {
		in.Set("time_zone", s.TimeZone)
	}
	page.SetSeconds(in, "fixed_rate_seconds", s.FixedRateSeconds)
	page.SetSeconds(in, "fixed_delay_seconds", s.FixedDelaySeconds)
	return in
}

// editPage shows the form of a schedule. With no name, the form is for a new one.
// forms.js also fetches this page for the next firings of a cron that is being typed.
func (h schedulePages) editPage(r *page.Request) (err error) {
	var data struct {
		Executors []string
		Firings   []instant.Time
		Wrong     []page.Complaint
	}
	if r.Has("name") && !r.Filled {
		sch, err := h.Schedules.Get(r.Ctx, r.Get("name"))
		if err != nil {
			return err
		}
		r.FillToEdit(scheduleInputs(sch))
	}
	if data.Executors, err = remoteNames(r, h.Executors); err != nil {
		return err
	}
	if own := r.Get("executor"); own != "" && !slices.Contains(data.Executors, own) { // A built-in schedule has a built-in executor.
		data.Executors = append(data.Executors, own)
	}
	r.Set("time_zone", cmp.Or(r.Trimmed("time_zone"), r.Zone))
	if !r.Blank("cron") {
		data.Firings, err = h.Schedules.Preview(r.Trimmed("cron"), r.Get("time_zone"), 0, 5)
		data.Wrong = r.Explain(problem.Causes(err))
	}
	return r.Show("scheduleForm", data)
}

func (h schedulePages) edit(r *page.Request) error {
	if r.Has("preview") || !r.ApplyChoices() {
		return h.editPage(r)
	}
	spec := schedule.Spec{
		Executor: r.Get("executor"), Params: readParams(r), Misfire: schedule.Misfire(r.Get("misfire")), Overlap: schedule.Overlap(r.Get("overlap")),
		Timing: schedule.Timing{Cron: r.Trimmed("cron"), FixedRateSeconds: r.Seconds("fixed_rate_seconds"), FixedDelaySeconds: r.Seconds("fixed_delay_seconds"), Manual: !r.Blank("manual")},
		Options: remote.Options{
			Handler: r.Trimmed("handler"), Routing: remote.Routing(r.Get("routing")),
			TimeoutSeconds: r.Seconds("timeout_seconds"), MaxAttempts: page.Read(r.Form, "max_attempts", parse.Count),
		},
		Description: r.Trimmed("description"), Then: r.Lines("then"),
	}
	if r.Has("paused") {
		spec.Pause = new(true)
	}
	own := map[string]int64{"timeout_seconds": spec.TimeoutSeconds, "max_attempts": spec.MaxAttempts}
	maps.DeleteFunc(own, func(name string, _ int64) bool { return r.Blank(name) })
	refuseZeros(r, own)
	if spec.Cron != "" {
		spec.TimeZone = r.Trimmed("time_zone")
	}
	ways := slices.DeleteFunc([]string{"cron", "fixed_rate_seconds", "fixed_delay_seconds", "manual"}, r.Blank)
	if len(ways) != 1 {
		return r.Refuse(problem.Field("cron", "must be filled in, or else one of the fixed rate, the fixed delay and the box for no timing, and no two of them"), h.editPage)
	}
	name := readKey(r, "name")
	_, _, err := h.Schedules.PutIf(r.Ctx, name, spec, func(s schedule.Schedule) error { return r.CheckUnchanged("name", scheduleInputs(s)) })
	return r.Finish(err, named("/schedule", name), "saved", h.editPage)
}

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

// runPage shows a run. log.js fetches the log, so an instance that hangs does not delay the page.
func (h schedulePages) runPage(r *page.Request) error {
	data, err := h.run(r)
	if err != nil {
		return err
	}
	of, err := h.Schedules.Get(r.Ctx, data.Schedule)
	if err != nil && problem.Causes(err) == nil { // A run can still be shown after its schedule is deleted.
		return err
	}
	useZoneOf(r, of)
	return r.Show("run", data)
}

// logPage shows one part of a call's log. log.js reads the parts one after another.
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
