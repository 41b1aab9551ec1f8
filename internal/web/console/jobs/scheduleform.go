package jobs

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// scheduleInputs fills the form in. It gives nil for a schedule that does not exist.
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

// editPage is the form of a schedule, or with no name, of a new one. The script asks it for the firings of what is typed.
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
	if own := r.Get("executor"); own != "" && !slices.Contains(data.Executors, own) { // as a built-in schedule has
		data.Executors = append(data.Executors, own)
	}
	r.Set("time_zone", cmp.Or(r.Word("time_zone"), r.Zone))
	if !r.Blank("cron") {
		data.Firings, err = h.Schedules.Preview(r.Word("cron"), r.Get("time_zone"), 0, 5)
		data.Wrong = r.Explain(problem.Causes(err))
	}
	return r.Show("scheduleForm", data)
}

func (h schedulePages) edit(r *page.Request) error {
	if r.Has("preview") || !r.Settle() {
		return h.editPage(r)
	}
	spec := schedule.Spec{
		Executor: r.Get("executor"), Params: readParams(r), Misfire: schedule.Misfire(r.Get("misfire")), Overlap: schedule.Overlap(r.Get("overlap")),
		Timing: schedule.Timing{Cron: r.Word("cron"), FixedRateSeconds: r.Seconds("fixed_rate_seconds"), FixedDelaySeconds: r.Seconds("fixed_delay_seconds"), Manual: !r.Blank("manual")},
		Options: remote.Options{
			Handler: r.Word("handler"), Routing: remote.Routing(r.Get("routing")),
			TimeoutSeconds: r.Seconds("timeout_seconds"), MaxAttempts: page.Read(r.Form, "max_attempts", parse.Count),
		},
		Description: r.Word("description"), Then: r.Lines("then"),
	}
	if r.Has("paused") {
		spec.Pause = new(true)
	}
	own := map[string]int64{"timeout_seconds": spec.TimeoutSeconds, "max_attempts": spec.MaxAttempts}
	maps.DeleteFunc(own, func(name string, _ int64) bool { return r.Blank(name) })
	refuseZeros(r, own)
	if spec.Cron != "" {
		spec.TimeZone = r.Word("time_zone")
	}
	ways := slices.DeleteFunc([]string{"cron", "fixed_rate_seconds", "fixed_delay_seconds", "manual"}, r.Blank)
	if len(ways) != 1 {
		return r.Refuse(problem.Field("cron", "must be filled in, or else one of the fixed rate, the fixed delay and the box for no timing, and no two of them"), h.editPage)
	}
	name := readKey(r, "name")
	_, _, err := h.Schedules.PutIf(r.Ctx, name, spec, func(s schedule.Schedule) error { return r.Unchanged("name", scheduleInputs(s)) })
	return r.Finish(err, named("/schedule", name), "saved", h.editPage)
}
