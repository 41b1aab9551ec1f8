package trigger

import (
	"fmt"
	"time"

	"gorm.io/gorm"
)

// Await is an external executor's answer that its attempt continues elsewhere, until [TimeTrigger.Answer] ends it. The task
// stays Running but holds no worker and no lease, so it survives a restart of every node. If there is no answer by the given
// time, the executor is called again, within the same attempt.
func Await(until time.Time) error { return await{until} }

type await struct{ until time.Time }

func (a await) Error() string { return "awaiting an answer until " + a.until.Format(time.RFC3339Nano) }

// Hold calls [Options.BeforeFinish] for a task, locks the task until tx ends, and returns it. It wraps [ErrNotFound] if the
// task has finished or does not exist.
func (t *TimeTrigger) Hold(tx *gorm.DB, id int64) (Task, error) {
	r, err := t.lockToFinish(tx, id)
	return r.task(), err
}

// Answer ends a task's attempt as if its executor had returned answer. A worker that is still running the task loses its
// lease, and its own answer is ignored. Answer wraps [ErrNotFound] if the task has finished or does not exist.
func (t *TimeTrigger) Answer(db *gorm.DB, id int64, policy RetryPolicy, answer error) error {
	return join(db, func(tx *gorm.DB) error {
		r, err := t.lockToFinish(tx, id)
		if err != nil {
			return err
		}
		return t.record(tx, policy, []result{{r, answer}})
	})
}

// Stop cancels a task, as [TimeTrigger.Delete] does, even if it is running. Its worker's context then ends within a third of
// [Options.Lease]. It wraps [ErrNotFound].
func (t *TimeTrigger) Stop(db *gorm.DB, executor, key string) error {
	return t.write(db, []Task{{Executor: executor, Key: key}}, func(tx *gorm.DB, tasks []Task) error {
		r, err := t.lockKeyToFinish(tx, tasks[0])
		if err != nil {
			return err
		}
		return t.cancel(tx, []row{r})
	})
}

func (t *TimeTrigger) lockToFinish(tx *gorm.DB, id int64) (row, error) {
	var r row
	if err := tx.Select("executor, task_key").Where("id = ?", id).Find(&r).Error; err != nil {
		return r, err
	}
	if err := t.beforeFinish(tx, []Task{{Executor: r.Executor, Key: r.TaskKey}}); err != nil {
		return r, err
	}
	rows, err := lock(tx, []int64{id}, true)
	switch {
	case err != nil:
		return r, err
	case len(rows) == 0 || rows[0].Live == nil:
		return r, fmt.Errorf("trigger: task %d: %w", id, ErrNotFound)
	}
	return rows[0], nil
}

func (t *TimeTrigger) lockKeyToFinish(tx *gorm.DB, task Task) (row, error) {
	if err := t.beforeFinish(tx, []Task{task}); err != nil {
		return row{}, err
	}
	rows, _, err := lockUnfinished(tx, []Task{task})
	switch {
	case err != nil:
		return row{}, err
	case len(rows) == 0:
		return row{}, task.name().wrap(ErrNotFound)
	}
	return rows[0], nil
}
