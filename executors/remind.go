package executors

import (
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/trigger"
)

// remind fires at campaigns' announcements, and before their starts and ends.
func (x executors) remind(tx *gorm.DB, tasks []trigger.Task) error {
	steps, err := x.campaigns(tx, tasks)
	if err != nil {
		return err
	}
	return x.promotions.Remind(tx, x.now(), tasks[0].Executor, steps...)
}

// remindTeams fires before campaigns' ends, to remind the teams that expire then. It fires again while a campaign has more teams.
func (x executors) remindTeams(tx *gorm.DB, tasks []trigger.Task) error {
	var unfinished []trigger.Task
	for _, task := range tasks {
		last, err := x.orders.RemindAll(tx, id(task.Key), id(string(task.Params)), events.Firing(task))
		if err != nil {
			return err
		}
		if last != 0 {
			unfinished = append(unfinished, trigger.Task{Executor: task.Executor, Key: task.Key, Due: task.Due, Params: strconv.AppendInt(nil, last, 10)})
		}
	}
	return x.tasks.Set(tx, unfinished...)
}
