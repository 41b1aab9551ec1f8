package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/jobs/tasks"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// task is a task as a list shows it.
type task struct {
	events.Task
	// Purpose says what it is for, and Path leads there.
	Purpose, Path string
	// Delayed is set for one that a user or a program has added.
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
			t.Purpose, t.Path = r.Lang.T("An order's time to pay"), fmt.Sprint("/order?id=", id)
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
	if r.Get("key") != "" && r.Get("view") == "" { // all that have had it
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
		return r.Stay(err, "dismissed")
	}
	_, err := h.Tasks.Retry(r.Ctx, r.Grant(), page.Integer(r.Get("retry")))
	return r.Stay(err, "retried")
}
