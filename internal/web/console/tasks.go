package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/jobs/tasks"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// taskPages are those of tasks.
type taskPages struct {
	db        *database.DB
	engine    *trigger.TimeTrigger
	tasks     *tasks.Service
	schedules *schedule.Service
	executors *remote.Service
}

// task is a task as a list shows it.
type task struct {
	events.Task
	// Purpose says what it is for, and Path leads there.
	Purpose, Path string
	// Delayed is set for one that a user or a program has added.
	Delayed bool
}

func (h taskPages) describe(r *request, found []trigger.Task) (all []task, err error) {
	schedules, err := h.schedules.NamesOf(r.ctx, found)
	if err != nil {
		return nil, err
	}
	shown, err := tasks.Shown(h.db.WithContext(r.ctx), found...)
	if err != nil {
		return nil, err
	}
	for _, stored := range shown {
		t, id := task{Task: stored, Purpose: stored.Key}, integer(stored.Key)
		switch name, hook := schedules[t.ID], webhook.IDOf(t.Executor); {
		case strings.HasPrefix(t.Executor, "pintuan:promotion."), slices.Contains([]string{promotion.OpenExecutor, promotion.CloseExecutor, promotion.SettleExecutor}, t.Executor):
			t.Purpose, t.Path = r.Lang.t("See campaign %d", id), campaignPath(id)
		case t.Executor == orders.TimeoutExecutor:
			t.Purpose, t.Path = r.Lang.t("An order's time to pay"), fmt.Sprint("/order?id=", id)
		case t.Executor == orders.ExpiryExecutor, t.Executor == orders.RemindExecutor:
			t.Purpose, t.Path = r.Lang.t("The deadline of team %d", id), fmt.Sprint("/teams/", id)
		case t.Executor == promotion.FollowExecutor:
			t.Purpose, t.Path = r.Lang.t("A platform sale's campaigns catch up with it"), "/platform-sales"
		case t.Executor == holds.EndExecutor:
			t.Purpose, t.Path = r.Lang.t("The end of a deadline hold"), holdPath
		case name != "":
			t.Purpose, t.Path = r.Lang.t("The schedule %s", name), named("/schedule", name)
		case hook != 0:
			t.Purpose = r.Lang.t("Delivery %d of webhook %d", id, hook)
			if r.Admin() {
				t.Path = fmt.Sprint("/webhooks/", hook)
			}
		default:
			t.Delayed = !h.executors.IsBuiltIn(t.Executor)
		}
		all = append(all, t)
	}
	return all, nil
}

func (h taskPages) tasksPage(r *request) error {
	const most = 100
	var page struct {
		View      string
		Tasks     []task
		More      bool
		Executors []string
		Counts    map[string]int
	}
	page.View, page.Counts = cmp.Or(r.Get("view"), "upcoming"), map[string]int{}
	f, known := map[string]trigger.Filter{
		"upcoming": {State: trigger.Scheduled}, "overdue": {State: trigger.Scheduled, Overdue: true},
		"running": {State: trigger.Running}, "dead": {State: trigger.Dead}, "done": {State: trigger.Done},
	}[page.View]
	if !known {
		return r.noSuchPage()
	}
	if r.Get("key") != "" && r.Get("view") == "" { // all that have had it
		page.View, f = "", trigger.Filter{}
	}
	list := h.engine.Nearest
	f.Executor, f.Limit = r.Get("executor"), most+1
	if r.Get("key") != "" {
		list, f.Keys = h.engine.List, []string{r.Get("key")}
	}
	found, err := list(h.db.WithContext(r.ctx), f)
	if err != nil {
		return err
	}
	page.More = len(found) > most
	if page.Tasks, err = h.describe(r, found[:min(len(found), most)]); err != nil {
		return err
	}
	backlogs, err := h.engine.Backlogs(h.db.WithContext(r.ctx))
	if err != nil {
		return err
	}
	page.Executors = []string{""}
	for _, b := range backlogs {
		page.Executors = append(page.Executors, b.Executor)
		page.Counts["overdue"] += b.Overdue
		page.Counts["dead"] += b.Dead
	}
	return r.show("tasks", page)
}

// actOnTask retries or dismisses a dead task.
func (h taskPages) actOnTask(r *request) error {
	if r.Has("dismiss") {
		_, err := h.tasks.Dismiss(r.ctx, r.grant(), integer(r.Get("dismiss")))
		return r.stay(err, "dismissed")
	}
	_, err := h.tasks.Retry(r.ctx, r.grant(), integer(r.Get("retry")))
	return r.stay(err, "retried")
}
