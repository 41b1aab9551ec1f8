package trigger

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"gorm.io/gorm"
)

// protect calls the user's code, and turns a panic into an error. The methods of the returned error can panic too, as those
// of a nil pointer do, so protect calls them once here.
func protect(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	err = fn()
	if err != nil {
		_, _ = err.Error(), errors.Is(err, ErrInvalid)
		_, _ = errors.AsType[abort](err)
	}
	return err
}

// taskError marks an error as the task's fault, and not the database's.
type taskError struct{ error }

func (e taskError) Unwrap() error { return e.error }

// answerIn returns the task's own error if that is what ended a transaction, and otherwise nil.
func answerIn(err error) error {
	if own, ok := errors.AsType[taskError](err); ok && !lostLock(err) {
		return own.error
	}
	return nil
}

// callIn calls the user's code in a transaction. An error counts as the task's own, unless the connection has failed.
func callIn(tx *gorm.DB, fn func() error) error {
	err := protect(fn)
	if err == nil {
		return nil
	}
	if errors.Is(tx.Statement.Context.Err(), context.DeadlineExceeded) || tx.Exec("SELECT 1").Error == nil {
		return taskError{err}
	}
	return err
}

func (t *TimeTrigger) beforeFinish(tx *gorm.DB, tasks []Task) error {
	return callHook(tx, "BeforeFinish", t.opt.BeforeFinish, tasks)
}

func (t *TimeTrigger) finish(tx *gorm.DB, tasks []Task) error {
	return callHook(tx, "OnFinish", t.opt.OnFinish, tasks)
}

// callHook calls BeforeFinish or OnFinish. A hook's failure is not the executor's, so it uses no attempt.
func callHook(tx *gorm.DB, option string, hook func(*gorm.DB, []Task) error, tasks []Task) error {
	if hook == nil || len(tasks) == 0 {
		return nil
	}
	return callIn(tx, func() error {
		if err := protect(func() error { return hook(tx, tasks) }); err != nil {
			return Postpone(fmt.Errorf("%s: %w", option, err))
		}
		return nil
	})
}
