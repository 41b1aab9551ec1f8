package trigger

import (
	"fmt"

	"gorm.io/gorm"
)

// Retry makes a dead task due now, with a fresh set of attempts. It wraps [ErrNotFound] or [ErrNotDead],
// or [ErrExists] if an unfinished task now has the same key.
func (t *TimeTrigger) Retry(db *gorm.DB, id int64) error {
	return changeDead(db, id, func(tx *gorm.DB, r row) error {
		t.armOnCommit([]row{r}, 1)
		err := update(tx, []row{r}, "live = 1, state = ?, version = version + 1, due_at = ?, failures = 0", Scheduled, t.now())
		if isDuplicate(tx, err) {
			return r.name().wrap(ErrExists)
		}
		return err
	})
}

// Dismiss cancels a dead task, so that it needs no more attention. The task keeps its error, and [Options.OnFinish] is not
// called again. Dismiss wraps [ErrNotFound] or [ErrNotDead].
func (t *TimeTrigger) Dismiss(db *gorm.DB, id int64) error {
	return changeDead(db, id, func(tx *gorm.DB, r row) error { return update(tx, []row{r}, "state = ?", Cancelled) })
}

func changeDead(db *gorm.DB, id int64, change func(*gorm.DB, row) error) error {
	return join(db, func(tx *gorm.DB) error {
		rows, err := lock(tx, []int64{id}, true)
		switch {
		case err != nil:
			return err
		case len(rows) == 0:
			return fmt.Errorf("trigger: task %d: %w", id, ErrNotFound)
		case rows[0].State != Dead:
			return rows[0].name().wrap(ErrNotDead)
		}
		return change(tx, rows[0])
	})
}

// Abandon makes an unfinished task dead, with cause as its error. Use it for a task that no node will run, as when its
// executor is gone for good. It wraps [ErrNotFound], or [ErrRunning] while a worker holds the task's lease.
func (t *TimeTrigger) Abandon(db *gorm.DB, executor, key string, cause error) error {
	return t.write(db, []Task{{Executor: executor, Key: key}}, func(tx *gorm.DB, tasks []Task) error {
		r, err := t.lockKeyToFinish(tx, tasks[0])
		switch {
		case err != nil:
			return err
		case r.State == Running && (r.DueAt > t.now() || t.runsHere(r)):
			return r.name().wrap(ErrRunning)
		}
		return t.record(tx, RetryPolicy{}, []result{{r, Abort(cause)}})
	})
}
