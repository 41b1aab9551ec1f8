package console

import (
	"cmp"
	"slices"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/tasks"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// taskPages are those of tasks, and of the engine's health.
type taskPages struct {
	db     *database.DB
	engine *trigger.TimeTrigger
	tasks  *tasks.Service
}

// task is a task as a list shows it.
type task struct{ events.Task }

// Campaign is the one that the task is for, if any.
func (t task) Campaign() int64 {
	if slices.Contains([]string{promotion.OpenExecutor, promotion.CloseExecutor, promotion.SettleExecutor}, t.Executor) {
		return integer(t.Key)
	}
	return 0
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
	for _, t := range found[:min(len(found), most)] {
		page.Tasks = append(page.Tasks, task{events.TaskOf(t)})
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
	r.Set("view", "dead")
	if r.Has("dismiss") {
		_, err := h.tasks.Dismiss(r.ctx, r.User.Identity, integer(r.Get("dismiss")))
		return r.finish(err, "/tasks?view=dead", "dismissed", h.tasksPage)
	}
	_, err := h.tasks.Retry(r.ctx, r.User.Identity, integer(r.Get("retry")))
	return r.finish(err, "/tasks?view=dead", "retried", h.tasksPage)
}
