package jobs

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/tasks"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/trigger"
)

// taskInputs fills in the form of a delayed task. It gives nil for one that no longer waits.
func taskInputs(r *page.Request, t events.Task) url.Values {
	if t.State != trigger.Scheduled {
		return nil
	}
	return url.Values{"executor": {t.Executor}, "key": {t.Key}, "run_at": {parse.FormatTime(t.RunAt, page.Location(r.Zone))}, "params": {string(t.Params)}, "handler": {t.Handler}}
}

// editPage is the form of a delayed task, or with no key, of a new one.
func (h taskPages) editPage(r *page.Request) error {
	if r.Has("key") && !r.Filled {
		t, err := h.Tasks.Get(r.Ctx, r.Grant(), r.Get("executor"), r.Get("key"))
		if err := cmp.Or(h.Executors.RefuseBuiltIn(r.Get("executor")), err); err != nil {
			return err
		}
		if t.State != trigger.Scheduled {
			return problem.Refuse("task_finished", "only a task that waits can be edited")
		}
		r.FillToEdit(taskInputs(r, t))
	}
	names, err := remoteNames(r, h.Executors)
	if err != nil {
		return err
	}
	if r.Get("base") != "" {
		names = []string{r.Get("executor")}
	}
	return r.Show("taskForm", names)
}

func (h taskPages) edit(r *page.Request) error {
	if !r.Settle() {
		return h.editPage(r)
	}
	r.Require("run_at")
	t := tasks.DelayedTask{Params: readParams(r), RunAt: r.LocalTime("run_at"), Handler: r.Word("handler")}
	base, _ := url.ParseQuery(r.Get("base"))
	if base.Get("handler") != "" { // since none would keep the old one
		r.Require("handler")
	}
	if t.Params == nil && base.Get("params") != "" {
		t.Params = json.RawMessage("null") // since none would keep the old ones
	}
	executor, key := r.Get("executor"), readKey(r, "key")
	if err := h.Tasks.Learn(r.Ctx, executor); err != nil {
		return err
	}
	err := h.DB.Write(r.Ctx, func(tx *gorm.DB) error {
		last, err := h.Tasks.Lock(tx, executor, key)
		if r.Get("base") != "" && slices.Contains([]trigger.State{trigger.Running, trigger.Done, trigger.Dead}, last.State) {
			return problem.Refuse("task_finished", "not saved: the task has fired meanwhile; to run it once more, make a new one")
		}
		if err := cmp.Or(err, r.Unchanged("key", taskInputs(r, last))); err != nil {
			return err
		}
		_, _, err = h.Tasks.Put(tx, r.Grant(), executor, key, t)
		return err
	})
	return r.Finish(err, "/tasks?"+url.Values{"executor": {executor}, "key": {key}}.Encode(), "saved", h.editPage)
}

func (h taskPages) cancel(r *page.Request) error {
	return r.Stay(h.Tasks.Cancel(r.Ctx, r.Grant(), r.Get("executor"), r.Get("key")), "cancelled")
}
