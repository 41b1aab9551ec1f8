package jobs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/jobs/tasks"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// task is a task as a list shows it.
type task struct {
	events.Task
	// Purpose says what the task is for, and Path is the page of that.
	Purpose, Path string
	// Delayed is set for a task that a user or a program has added.
	Delayed bool
}

func (h taskPages) describe(r *page.Request, found []trigger.Task) (all []task, err error) {
	schedules, err := h.Schedules.NamesOf(r.Ctx, found)
	if err != nil {
		return nil, err
	}
	shown, err := tasks.Shown(h.DB.WithContext(r.Ctx), found...)
	if err != nil {
		return nil, err
	}
	for _, stored := range shown {
		t, id := task{Task: stored, Purpose: stored.Key}, page.Integer(stored.Key)
		switch name, hook := schedules[t.ID], webhook.IDOf(t.Executor); {
		case strings.HasPrefix(t.Executor, "pintuan:promotion."), slices.Contains([]string{promotion.OpenExecutor, promotion.CloseExecutor, promotion.SettleExecutor}, t.Executor):
			t.Purpose, t.Path = r.Lang.T("See campaign %d", id), fmt.Sprint("/campaigns/", id)
		case t.Executor == orders.TimeoutExecutor:
			t.Purpose, t.Path = r.Lang.T("The time to pay of some orders"), "/orders?status=UNPAID"
		case t.Executor == orders.ExpiryExecutor, t.Executor == orders.RemindExecutor:
			t.Purpose, t.Path = r.Lang.T("The deadline of team %d", id), fmt.Sprint("/teams/", id)
		case t.Executor == promotion.FollowPlatformSaleExecutor:
			t.Purpose, t.Path = r.Lang.T("A platform sale's campaigns catch up with it"), "/platform-sales"
		case t.Executor == holds.EndExecutor:
			t.Purpose, t.Path = r.Lang.T("The end of a deadline hold"), "/deadline-hold"
		case name != "":
			t.Purpose, t.Path = r.Lang.T("The schedule %s", name), named("/schedule", name)
		case hook != 0:
			t.Purpose = r.Lang.T("Delivery %d of webhook %d", id, hook)
			if webhook.SendsPages(t.Executor) {
				t.Purpose = r.Lang.T("A page of deliveries of webhook %d", hook)
			}
			if r.Admin() {
				t.Path = fmt.Sprint("/webhooks/", hook)
			}
		default:
			t.Delayed = !h.Executors.IsBuiltIn(t.Executor)
		}
		all = append(all, t)
	}
	return all, nil
}

func (h taskPages) tasksPage(r *page.Request) error {
	const most = 100
	var data struct {
		View      string
		Tasks     []task
		More      bool
		Executors []string
		Counts    map[string]int
	}
	data.View, data.Counts = cmp.Or(r.Get("view"), "upcoming"), map[string]int{}
	f, known := map[string]trigger.Filter{
		"upcoming": {State: trigger.Scheduled}, "overdue": {State: trigger.Scheduled, Overdue: true},
		"running": {State: trigger.Running}, "dead": {State: trigger.Dead}, "done": {State: trigger.Done},
	}[data.View]
	if !known {
		return page.NotFound()
	}
	if r.Get("key") != "" && r.Get("view") == "" { // Show every task with this key, in any state.
		data.View, f = "", trigger.Filter{}
	}
	list := h.Engine.Nearest
	f.Executor, f.Limit = r.Get("executor"), most+1
	if r.Get("key") != "" {
		list, f.Keys = h.Engine.List, []string{r.Get("key")}
	}
	found, err := list(h.DB.WithContext(r.Ctx), f)
	if err != nil {
		return err
	}
	data.More = len(found) > most
	if data.Tasks, err = h.describe(r, found[:min(len(found), most)]); err != nil {
		return err
	}
	backlogs, err := h.Engine.Backlogs(h.DB.WithContext(r.Ctx))
	if err != nil {
		return err
	}
	data.Executors = []string{""}
	for _, b := range backlogs {
		data.Executors = append(data.Executors, b.Executor)
		data.Counts["overdue"] += b.Overdue
		data.Counts["dead"] += b.Dead
	}
	return r.Show("tasks", data)
}

// actOnTask retries or dismisses a dead task.
func (h taskPages) actOnTask(r *page.Request) error {
	if r.Has("dismiss") {
		_, err := h.Tasks.Dismiss(r.Ctx, r.Grant(), page.Integer(r.Get("dismiss")))
		return r.FinishHere(err, "dismissed")
	}
	_, err := h.Tasks.Retry(r.Ctx, r.Grant(), page.Integer(r.Get("retry")))
	return r.FinishHere(err, "retried")
}

// taskInputs returns the form's values for a delayed task, or nil if the task no longer waits.
func taskInputs(r *page.Request, t events.Task) url.Values {
	if t.State != trigger.Scheduled {
		return nil
	}
	return url.Values{"executor": {t.Executor}, "key": {t.Key}, "run_at": {parse.FormatTime(t.RunAt, page.Location(r.Zone))}, "params": {string(t.Params)}, "handler": {t.Handler}}
}

// editPage shows the form of a delayed task. With no key, the form is for a new one.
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
	if !r.ApplyChoices() {
		return h.editPage(r)
	}
	r.Require("run_at")
	t := tasks.DelayedTask{Params: readParams(r), RunAt: r.LocalTime("run_at"), Handler: r.Trimmed("handler")}
	base, _ := url.ParseQuery(r.Get("base"))
	if base.Get("handler") != "" { // A blank handler would keep the old one.
		r.Require("handler")
	}
	if t.Params == nil && base.Get("params") != "" {
		t.Params = json.RawMessage("null") // Missing params would keep the old ones.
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
		if err := cmp.Or(err, r.CheckUnchanged("key", taskInputs(r, last))); err != nil {
			return err
		}
		_, _, err = h.Tasks.Put(tx, r.Grant(), executor, key, t)
		return err
	})
	return r.Finish(err, "/tasks?"+url.Values{"executor": {executor}, "key": {key}}.Encode(), "saved", h.editPage)
}

func (h taskPages) cancel(r *page.Request) error {
	return r.FinishHere(h.Tasks.Cancel(r.Ctx, r.Grant(), r.Get("executor"), r.Get("key")), "cancelled")
}
