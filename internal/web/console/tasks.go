package console

import (
	"cmp"
	"slices"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// task is a task as a list shows it.
type task struct{ events.Task }

// Campaign is the one that the task is for, if any.
func (t task) Campaign() int64 {
	if slices.Contains([]string{promotion.OpenExecutor, promotion.CloseExecutor, promotion.SettleExecutor}, t.Executor) {
		return integer(t.Key)
	}
	return 0
}

func (v *visit) tasksPage() error {
	const most = 100
	var page struct {
		View      string
		Tasks     []task
		More      bool
		Executors []string
		Counts    map[string]int
	}
	page.View, page.Counts = cmp.Or(v.Get("view"), "upcoming"), map[string]int{}
	f, known := map[string]trigger.Filter{
		"upcoming": {State: trigger.Scheduled}, "overdue": {State: trigger.Scheduled, Overdue: true},
		"running": {State: trigger.Running}, "dead": {State: trigger.Dead}, "done": {State: trigger.Done},
	}[page.View]
	if !known {
		return v.noSuchPage()
	}
	list := v.Tasks.Nearest
	if f.Executor, f.Limit = v.Get("executor"), most+1; v.Get("key") != "" {
		list, f.Keys = v.Tasks.List, []string{v.Get("key")}
	}
	found, err := list(v.db, f)
	if err != nil {
		return err
	}
	page.More = len(found) > most
	for _, t := range found[:min(len(found), most)] {
		page.Tasks = append(page.Tasks, task{events.TaskOf(t)})
	}
	backlogs, err := v.Tasks.Backlogs(v.db)
	if err != nil {
		return err
	}
	page.Executors = []string{""}
	for _, b := range backlogs {
		page.Executors = append(page.Executors, b.Executor)
		page.Counts["overdue"] += b.Overdue
		page.Counts["dead"] += b.Dead
	}
	return v.show("tasks", page)
}

func (v *visit) retryTask() error {
	_, err := v.Executors.RetryTask(v.ctx, v.User.Identity, v.Get("of"), v.Get("task"))
	v.Set("view", "dead")
	return v.finish(err, "/tasks?view=dead", "retried", v.tasksPage)
}
