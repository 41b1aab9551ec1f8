package trigger

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"
)

// Add schedules tasks and returns their keys. A task with no key gets a random one. Add wraps [ErrExists] if a key is in
// use.
//
// Like the other writes, Add joins the transaction if db is one. The tasks then exist only if that commits. Roll it back
// after an error.
func (t *TimeTrigger) Add(db *gorm.DB, tasks ...Task) ([]string, error) {
	tasks = each(tasks, func(task Task) Task {
		if task.Key == "" {
			task.Key = rand.Text()
		}
		return task
	})
	if err := t.write(db, tasks, t.insert); err != nil {
		return nil, err
	}
	return each(tasks, func(task Task) string { return task.Key }), nil
}

// Edit gives scheduled tasks a new due time, a fresh set of attempts, and new params unless those are nil. If one of the
// tasks has fired first, Edit changes nothing and wraps [ErrNotFound] or [ErrRunning].
func (t *TimeTrigger) Edit(db *gorm.DB, tasks ...Task) error {
	return t.write(db, tasks, func(tx *gorm.DB, tasks []Task) error {
		rows, missing, err := lockScheduled(tx, tasks)
		if err != nil {
			return err
		}
		if len(missing) > 0 {
			return missing[0].name().wrap(ErrNotFound)
		}
		return t.reschedule(tx, rows, tasks)
	})
}

// Set edits the tasks that are scheduled, and adds the others. It wraps [ErrRunning] if one is running.
func (t *TimeTrigger) Set(db *gorm.DB, tasks ...Task) error {
	set := func(tx *gorm.DB, tasks []Task) error {
		rows, missing, err := lockScheduled(tx, tasks)
		if err != nil {
			return err
		}
		if err := t.insert(tx, missing); err != nil {
			return err
		}
		return t.reschedule(tx, rows, tasks)
	}
	err := t.write(db, tasks, set)
	if errors.Is(err, ErrExists) { // Someone else added a task first, so now it can be edited.
		err = t.write(db, tasks, set)
	}
	return err
}

// Delete cancels an executor's scheduled tasks. If one of them has fired or never existed, Delete still cancels the rest,
// and wraps [ErrNotFound] or [ErrRunning].
func (t *TimeTrigger) Delete(db *gorm.DB, executor string, keys ...string) error {
	var lost error
	tasks := each(keys, func(key string) Task { return Task{Executor: executor, Key: key} })
	err := t.write(db, tasks, func(tx *gorm.DB, tasks []Task) error {
		if err := t.beforeFinish(tx, tasks); err != nil {
			return err
		}
		rows, missing, err := lockUnfinished(tx, tasks)
		if err != nil {
			return err
		}
		lost = nil
		if len(missing) > 0 {
			lost = missing[0].name().wrap(ErrNotFound)
		}
		rows = slices.DeleteFunc(rows, func(r row) bool {
			if r.inAttempt() {
				lost = r.name().wrap(ErrRunning)
			}
			return r.inAttempt()
		})
		return t.cancel(tx, rows)
	})
	return cmp.Or(err, lost)
}

func (t *TimeTrigger) cancel(tx *gorm.DB, locked []row) error {
	t.armOnCommit(locked, 1)
	now := t.now()
	if err := update(tx, locked, "live = NULL, state = ?, version = version + 1, due_at = ?", Cancelled, now); err != nil {
		return err
	}
	return t.finish(tx, each(locked, func(r row) Task {
		r.State, r.DueAt = Cancelled, now
		return r.task()
	}))
}

// write checks tasks and hands them to fn in a transaction.
func (t *TimeTrigger) write(db *gorm.DB, tasks []Task, fn func(*gorm.DB, []Task) error) error {
	if len(tasks) == 0 {
		return nil
	}
	seen := make(map[name]bool, len(tasks))
	for _, task := range tasks {
		if err := task.validate(); err != nil {
			return err
		}
		if task.Key == "" || seen[task.name()] {
			return task.name().wrap(fmt.Errorf("%w: the key is empty or given twice", ErrInvalid))
		}
		seen[task.name()] = true
	}
	return join(db, func(tx *gorm.DB) error { return fn(tx, tasks) })
}

func (t *TimeTrigger) insert(tx *gorm.DB, tasks []Task) error {
	const statementBytes = 4 << 20 // well under a server's default packet limit
	now, size := t.now(), chunk
	for _, task := range tasks {
		size = min(size, statementBytes/(len(task.Params)+1))
	}
	var near []Task
	for part := range slices.Chunk(tasks, size) {
		// This node's name reserves room for the name of the node that runs the task. Rows that grow in a burst would split
		// their pages.
		const values = "(?,?,?,?,?,?,1,'" + string(Scheduled) + "',1,0,'','',0)"
		args := make([]any, 0, len(part)*strings.Count(values, "?"))
		for _, task := range part {
			scheduledAt, dueAt := plan(task.Due, now)
			args = append(args, task.Executor, task.Key, scheduledAt, dueAt, string(task.Params), t.opt.Node)
			if t.near(dueAt, now) {
				near = append(near, task)
			}
		}
		err := tx.Exec(`INSERT INTO trigger_tasks (executor, task_key, scheduled_at, due_at, params, node, live, state, version, failures, error, woken_by, started_at)
			VALUES `+values+strings.Repeat(","+values, len(part)-1), args...).Error
		switch {
		case isDuplicate(tx, err) && len(part) == 1:
			return part[0].name().wrap(ErrExists)
		case isDuplicate(tx, err):
			return fmt.Errorf("trigger: one of %d tasks: %w", len(tasks), ErrExists)
		case err != nil:
			return err
		}
	}
	added, err := unfinishedIDs(tx, near)
	t.armOnCommit(each(added, func(id int64) row { return row{ID: id, Version: 1} }), 0)
	return err
}

// reschedule gives locked rows the times and params of their tasks. Rows with the same new values share one statement.
func (t *TimeTrigger) reschedule(tx *gorm.DB, rows []row, tasks []Task) error {
	type target struct {
		scheduledAt, dueAt int64
		params             string
	}
	wanted := make(map[name]Task, len(tasks))
	for _, task := range tasks {
		wanted[task.name()] = task
	}
	now, moves := t.now(), map[target][]row{}
	for i, r := range rows {
		task, to := wanted[r.name()], target{params: r.Params}
		if task.Params != nil {
			to.params = string(task.Params)
		}
		to.scheduledAt, to.dueAt = plan(task.Due, now)
		moves[to] = append(moves[to], r)
		rows[i].DueAt = min(r.DueAt, to.dueAt) // The armer must see the task if its old or its new time is near.
	}
	for to, rows := range moves {
		err := update(tx, rows, "state = ?, version = version + 1, scheduled_at = ?, due_at = ?, params = ?, failures = 0, error = ''",
			Scheduled, to.scheduledAt, to.dueAt, to.params)
		if err != nil {
			return err
		}
	}
	t.armOnCommit(rows, 1)
	return nil
}

// lockScheduled is lockUnfinished, but fails if one of the tasks is running.
func lockScheduled(tx *gorm.DB, tasks []Task) (rows []row, missing []Task, err error) {
	rows, missing, err = lockUnfinished(tx, tasks)
	if i := slices.IndexFunc(rows, row.inAttempt); i >= 0 {
		err = rows[i].name().wrap(ErrRunning)
	}
	return rows, missing, err
}

// lockUnfinished locks the tasks' unfinished rows, and returns the tasks that have no such row as missing.
func lockUnfinished(tx *gorm.DB, tasks []Task) (rows []row, missing []Task, err error) {
	all, err := unfinishedIDs(tx, tasks)
	if err != nil {
		return nil, nil, err
	}
	rows, err = lock(tx, all, true)
	if err != nil {
		return nil, nil, err
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return r.Live == nil }) // it fired while we waited

	found := make(map[name]bool, len(rows))
	for _, r := range rows {
		found[r.name()] = true
	}
	return rows, slices.DeleteFunc(slices.Clone(tasks), func(task Task) bool { return found[task.name()] }), nil
}

func unfinishedIDs(tx *gorm.DB, tasks []Task) (all []int64, err error) {
	keys := map[string][]string{}
	for _, task := range tasks {
		keys[task.Executor] = append(keys[task.Executor], task.Key)
	}
	for executor, keys := range keys {
		for part := range slices.Chunk(keys, chunk) {
			var found []int64
			err := tx.Model(&row{}).Where("task_key IN ? AND executor = ? AND live = 1", part, executor).Pluck("id", &found).Error
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
	}
	return all, nil
}
