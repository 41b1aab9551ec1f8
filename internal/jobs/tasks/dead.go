package tasks

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Retry makes a dead task due now, with a fresh set of attempts.
func (s *Service) Retry(ctx context.Context, who auth.Grant, id int64) (events.Task, error) {
	return s.changeDead(ctx, who, id, func(tx *gorm.DB, task trigger.Task) error {
		if err := s.holdExecutor(tx, task.Executor); err != nil {
			return err
		}
		if err := schedule.Reopen(tx, task); err != nil {
			return err
		}
		err := s.engine.Retry(tx, id)
		if errors.Is(err, trigger.ErrExists) {
			return problem.Refuse("task_key_taken", "another task with this key is waiting or running; retry this one once that has finished")
		}
		return err
	})
}

// RetryKey is [Service.Retry] for the latest task with a key.
func (s *Service) RetryKey(ctx context.Context, who auth.Grant, executor, key string) (events.Task, error) {
	task, err := s.Get(ctx, who, executor, key)
	if err != nil {
		return task, err
	}
	return s.Retry(ctx, who, task.ID)
}

// Dismiss cancels a dead task, so that it no longer shows as needing attention.
func (s *Service) Dismiss(ctx context.Context, who auth.Grant, id int64) (events.Task, error) {
	return s.changeDead(ctx, who, id, func(tx *gorm.DB, _ trigger.Task) error { return s.engine.Dismiss(tx, id) })
}

func (s *Service) changeDead(ctx context.Context, who auth.Grant, id int64, change func(*gorm.DB, trigger.Task) error) (events.Task, error) {
	task, err := database.Change(ctx, s.db, func(tx *gorm.DB) (trigger.Task, error) {
		task, err := s.byID(tx, id)
		if err != nil {
			return task, err
		}
		if err := s.allow(tx, who, task.Executor); err != nil {
			return task, err
		}
		if task.State != trigger.Dead {
			return task, trigger.ErrNotDead
		}
		if err := change(tx, task); err != nil {
			return task, err
		}
		return s.byID(tx, id)
	})
	return show(s.db.WithContext(ctx), task, refusal(err))
}

func (s *Service) byID(db *gorm.DB, id int64) (trigger.Task, error) {
	found, err := s.engine.List(db, trigger.Filter{ID: id, Limit: 1})
	if len(found) == 0 || found[0].ID != id {
		return trigger.Task{}, cmp.Or(err, trigger.ErrNotFound)
	}
	return found[0], nil
}

// holdExecutor refuses an executor that has been deleted, and keeps any other from being deleted until tx ends.
func (s *Service) holdExecutor(tx *gorm.DB, name string) error {
	switch {
	case webhook.IsExecutor(name):
		exists, err := webhook.Hold(tx, name)
		if !exists {
			return cmp.Or[error](err, problem.Refuse("executor_gone", "the task cannot run, as its webhook has been deleted; dismiss it"))
		}
	case s.remote.IsBuiltIn(name), strings.Contains(name, ":"): // A name with a colon may belong to a program that embeds the service.
	default:
		settings, err := remote.Hold(tx, name)
		if err != nil || settings == nil {
			return cmp.Or[error](err, problem.Refuse("executor_gone", "the task cannot run, as there is no executor %q; create it again, or dismiss the task", name))
		}
	}
	return nil
}
