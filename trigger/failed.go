package trigger

import (
	"errors"

	"gorm.io/gorm"
)

// AddFailed adds tasks whose first attempt the caller has made itself, and which failed with the text in [Task.Error].
// Each task has used one attempt, and waits for its retry as the policy says. So work that usually succeeds needs a task only if it fails.
//
// Every task must have a key. AddFailed wraps [ErrExists] if a key is in use.
func (t *TimeTrigger) AddFailed(db *gorm.DB, policy RetryPolicy, tasks ...Task) error {
	return t.write(db, tasks, func(tx *gorm.DB, tasks []Task) error {
		if err := t.beforeFinish(tx, tasks); err != nil { // The policy may allow only one attempt.
			return err
		}
		if err := t.insert(tx, tasks); err != nil {
			return err
		}
		rows, _, err := lockUnfinished(tx, tasks)
		if err != nil {
			return err
		}
		failures := make(map[name]error, len(tasks))
		for _, task := range tasks {
			failures[task.name()] = errors.New(task.Error)
		}
		return t.record(tx, policy, each(rows, func(r row) result { return result{r, failures[r.name()]} }))
	})
}
