// Package tasks lets users manage single tasks: add, read or cancel a delayed task, and retry or dismiss a dead one.
package tasks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Service reads and changes an engine's tasks for users.
type Service struct {
	db     *database.DB
	engine *trigger.TimeTrigger
	remote *remote.Service
}

// New returns a service. The remote executors must be registered with the same engine.
func New(db *database.DB, engine *trigger.TimeTrigger, executors *remote.Service) *Service {
	return &Service{db, engine, executors}
}

// DelayedTask is what a caller sets on a task.
type DelayedTask struct {
	RunAt   instant.Time    `json:"run_at" doc:"A past time means now."`
	Params  json.RawMessage `json:"params,omitempty" doc:"Any JSON, of up to 64 KiB and 32 levels. An edit without them keeps the old ones."`
	Handler string          `json:"handler,omitempty" maxLength:"255" doc:"Which of the executor's jobs to run. An edit without one keeps the old one."`
}

func (t DelayedTask) check(key string) problem.List {
	causes := append(remote.CheckName("key", key, remote.MaxKey), remote.CheckParams(t.Params)...)
	causes.Add(remote.Options{Handler: t.Handler}.Check()...)
	if strings.HasPrefix(key, schedule.RunPrefix) {
		causes.Add(problem.Field("key", "must not start with %q, which marks the runs of schedules", schedule.RunPrefix))
	}
	if year := t.RunAt.Std().Year(); t.RunAt == 0 || year < 1 || year > 9999 {
		causes.Add(problem.Field("run_at", "must be a time in the years 1 to 9999"))
	}
	return causes
}

// Learn registers an executor that another node may just have created. This node needs it, because it holds
// the wake-ups of the tasks that it adds. Call Learn before the transaction of [Service.Put].
func (s *Service) Learn(ctx context.Context, executor string) error {
	if slices.Contains(s.engine.Executors(), executor) {
		return nil
	}
	return s.remote.Refresh(ctx)
}

// Put adds a task for a remote executor, or edits the one that waits under its key.
func (s *Service) Put(tx *gorm.DB, who auth.Grant, executor, key string, t DelayedTask) (task events.Task, created bool, err error) {
	t.Handler = remote.TrimHandler(t.Handler)
	if err := cmp.Or(t.check(key).Err(), s.remote.RefuseBuiltIn(executor), who.Allow(executor)); err != nil {
		return task, false, err
	}
	settings, err := remote.Find(tx, executor)
	if err != nil || settings == nil {
		return task, false, cmp.Or(err, remote.NotFound(executor))
	}
	due, err := s.dueTime(tx, executor, key, t.RunAt)
	if err != nil {
		return task, false, err
	}
	wanted := trigger.Task{Executor: executor, Key: key, Due: due.Std(), Params: t.Params}
	err = s.engine.Edit(tx, wanted)
	created = errors.Is(err, trigger.ErrNotFound)
	if created {
		err = s.engine.Set(tx, wanted) // Add would fail if someone else has just added the task.
	}
	if err != nil {
		return task, false, refusal(err)
	}
	task, err = s.task(tx, executor, key)
	if err == nil && t.Handler != "" {
		task.Handler, err = t.Handler, remote.SetHandler(tx, task.ID, t.Handler)
	}
	return task, created, cmp.Or(err, settings.CheckHandler(task.Handler))
}

// dueTime returns the time to store for a run_at. A past time becomes now, since the task could not have run earlier and must not
// count as late. But a task that is already due keeps its time, so that a repeated request does not change its webhook-id.
func (s *Service) dueTime(tx *gorm.DB, executor, key string, runAt instant.Time) (instant.Time, error) {
	now := instant.Of(s.engine.Now())
	if runAt >= now {
		return runAt, nil
	}
	stored, err := s.engine.Get(tx, executor, key)
	if errors.Is(err, trigger.ErrNotFound) || err == nil && stored.State != trigger.Scheduled {
		return now, nil
	}
	return min(instant.Of(stored.Due), now), err
}

// Lock returns the latest task with a key, and keeps it from changing until tx ends. If there is none, the id is 0.
func (s *Service) Lock(tx *gorm.DB, executor, key string) (events.Task, error) {
	task, err := s.engine.Get(tx.Clauses(clause.Locking(database.Exclusive)).Session(&gorm.Session{}), executor, key)
	if errors.Is(err, trigger.ErrNotFound) {
		return events.Task{}, nil
	}
	return show(tx, task, err)
}

// Cancel cancels a waiting task of a remote executor, or of one that has been deleted.
func (s *Service) Cancel(ctx context.Context, who auth.Grant, executor, key string) error {
	if err := s.remote.RefuseBuiltIn(executor); err != nil {
		return err
	}
	return refusal(s.db.Write(ctx, func(tx *gorm.DB) error {
		if err := s.allow(tx, who, executor); err != nil {
			return err
		}
		err := s.engine.Delete(tx, executor, key)
		if errors.Is(err, trigger.ErrRunning) {
			if settings, err := remote.Find(tx, executor); settings == nil { // The executor is gone, so no node would time the attempt out.
				return cmp.Or(err, s.engine.Stop(tx, executor, key))
			}
		}
		if !errors.Is(err, trigger.ErrNotFound) {
			return err
		}
		// The caller must be able to tell "too late" from "there is nothing to fire".
		last, lookup := s.engine.Get(tx, executor, key)
		if lookup != nil || last.State == trigger.Cancelled {
			return errors.Join(lookup, err)
		}
		return problem.Refuse("task_finished", "the task has fired already, and is %s", last.State)
	}))
}

// Get returns the unfinished task with a key, or else the latest that had it.
func (s *Service) Get(ctx context.Context, who auth.Grant, executor, key string) (events.Task, error) {
	db := s.db.WithContext(ctx)
	if err := s.allow(db, who, executor); err != nil {
		return events.Task{}, err
	}
	task, err := s.task(db, executor, key)
	return task, refusal(err)
}

// List returns the tasks that match f and that the caller may see.
func (s *Service) List(ctx context.Context, who auth.Grant, f trigger.Filter) ([]events.Task, error) {
	db := s.db.WithContext(ctx)
	visible := db
	if !who.Has(auth.Ops, auth.Viewer) {
		visible = visible.Where("executor IN (?)", remote.Names(db))
	}
	if len(who.Executors) > 0 {
		visible = visible.Where("executor IN ?", who.Executors)
	}
	tasks, err := s.engine.List(visible, f)
	if err != nil {
		return nil, err
	}
	return Shown(db, tasks...)
}

// Shown returns tasks as users see them.
func Shown(db *gorm.DB, tasks ...trigger.Task) ([]events.Task, error) {
	handlers, err := remote.Handlers(db, tasks...)
	shown := make([]events.Task, len(tasks))
	for i, task := range tasks {
		shown[i] = events.TaskOf(task)
		shown[i].Handler = handlers[task.ID]
	}
	return shown, err
}

// show is [Shown] for the result of reading one task.
func show(db *gorm.DB, task trigger.Task, err error) (events.Task, error) {
	if err != nil {
		return events.Task{}, err
	}
	shown, err := Shown(db, task)
	return shown[0], err
}

// allow lets ops and viewers reach every task. Others reach only the tasks of remote executors, and a limited key only those of its own.
func (s *Service) allow(db *gorm.DB, who auth.Grant, executor string) error {
	if who.Has(auth.Ops, auth.Viewer) {
		return nil
	}
	if s.remote.IsBuiltIn(executor) {
		return problem.New(problem.Forbidden, "forbidden", "the %s role may not do this", who.Role)
	}
	if err := who.Allow(executor); err != nil {
		return err
	}
	settings, err := remote.Find(db, executor)
	if settings == nil {
		return cmp.Or(err, remote.NotFound(executor))
	}
	return err
}

func (s *Service) task(db *gorm.DB, executor, key string) (events.Task, error) {
	task, err := s.engine.Get(db, executor, key)
	return show(db, task, err)
}

// refusal turns the engine's errors into refusals for users.
func refusal(err error) error {
	switch {
	case errors.Is(err, trigger.ErrNotFound), errors.Is(err, trigger.ErrInvalid): // No task can have an invalid key.
		return problem.NotFound("there is no such task")
	case errors.Is(err, trigger.ErrRunning):
		return problem.Refuse("task_running", "the task is running, and cannot be changed until the attempt is over")
	case errors.Is(err, trigger.ErrNotDead):
		return problem.Refuse("task_not_dead", "only a dead task can be retried or dismissed")
	}
	return err
}
