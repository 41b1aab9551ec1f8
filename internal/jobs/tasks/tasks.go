// Package tasks owns what people and programs do with single tasks: add a
// delayed one, read or cancel it, and retry or dismiss one that has died.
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

// New returns a service of an engine that has the remote executors.
func New(db *database.DB, engine *trigger.TimeTrigger, executors *remote.Service) *Service {
	return &Service{db, engine, executors}
}

// DelayedTask is what a caller says of a task.
type DelayedTask struct {
	RunAt  instant.Time    `json:"run_at" doc:"A past time means now."`
	Params json.RawMessage `json:"params,omitempty" doc:"Any JSON, of up to 64 KiB and 32 levels. An edit without them keeps the old ones."`
}

func (t DelayedTask) check(key string) problem.List {
	causes := append(remote.CheckName("key", key, remote.MaxKey), remote.CheckParams(t.Params)...)
	if strings.HasPrefix(key, schedule.RunPrefix) {
		causes.Add(problem.Field("key", "must not start with %q, which marks the runs of schedules", schedule.RunPrefix))
	}
	if year := t.RunAt.Std().Year(); t.RunAt == 0 || year < 1 || year > 9999 {
		causes.Add(problem.Field("run_at", "must be a time in the years 1 to 9999"))
	}
	return causes
}

// Put adds a task for a remote executor, or edits the one that waits under its key.
func (s *Service) Put(ctx context.Context, executor, key string, t DelayedTask) (task events.Task, created bool, err error) {
	return s.PutIf(ctx, executor, key, t, nil)
}

// PutIf is [Service.Put], unless allow refuses the latest task that has had the key. That has no id if there is none.
func (s *Service) PutIf(ctx context.Context, executor, key string, t DelayedTask, allow func(events.Task) error) (task events.Task, created bool, err error) {
	if err := t.check(key).Err(); err != nil {
		return task, false, err
	}
	if err := s.remote.RefuseBuiltIn(executor); err != nil {
		return task, false, err
	}
	if !slices.Contains(s.engine.Executors(), executor) { // another node may just have created it, and this one will hold the wake-up
		if err := s.remote.Sync(ctx); err != nil {
			return task, false, err
		}
	}
	task, err = database.Change(ctx, s.db, func(tx *gorm.DB) (events.Task, error) {
		if err := requireRemote(tx, executor); err != nil {
			return task, err
		}
		if allow != nil {
			last, err := s.task(tx.Clauses(clause.Locking(database.Exclusive)).Session(&gorm.Session{}), executor, key)
			if err != nil && !errors.Is(err, trigger.ErrNotFound) {
				return task, err
			}
			if err := allow(last); err != nil {
				return task, err
			}
		}
		wanted := trigger.Task{Executor: executor, Key: key, Due: t.RunAt.Std(), Params: t.Params}
		err := s.engine.Edit(tx, wanted)
		created = errors.Is(err, trigger.ErrNotFound)
		if created {
			err = s.engine.Set(tx, wanted) // not Add, in case someone else just has
		}
		if err != nil {
			return task, err
		}
		return s.task(tx, executor, key)
	})
	return task, created, refusal(err)
}

// Cancel cancels a waiting task of a remote executor, or of one that has been deleted.
func (s *Service) Cancel(ctx context.Context, who auth.Identity, executor, key string) error {
	if err := s.remote.RefuseBuiltIn(executor); err != nil {
		return err
	}
	return refusal(s.db.Write(ctx, func(tx *gorm.DB) error {
		if err := s.allow(tx, who, executor); err != nil {
			return err
		}
		err := s.engine.Delete(tx, executor, key)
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
func (s *Service) Get(ctx context.Context, who auth.Identity, executor, key string) (events.Task, error) {
	db := s.db.WithContext(ctx)
	if err := s.allow(db, who, executor); err != nil {
		return events.Task{}, err
	}
	task, err := s.task(db, executor, key)
	return task, refusal(err)
}

// List returns those of the tasks that match f which the caller may see.
func (s *Service) List(ctx context.Context, who auth.Identity, f trigger.Filter) (shown []events.Task, err error) {
	db := s.db.WithContext(ctx)
	if !who.Has(auth.Ops) {
		db = db.Where("executor IN (?)", remote.Names(db))
	}
	tasks, err := s.engine.List(db, f)
	for _, task := range tasks {
		shown = append(shown, events.TaskOf(task))
	}
	return shown, err
}

// allow keeps all but ops to the tasks of remote executors.
func (s *Service) allow(db *gorm.DB, who auth.Identity, executor string) error {
	if who.Has(auth.Ops) {
		return nil
	}
	if s.remote.IsBuiltIn(executor) {
		return problem.New(problem.Forbidden, "forbidden", "the %s role may not do this", who.Role)
	}
	return requireRemote(db, executor)
}

func requireRemote(db *gorm.DB, executor string) error {
	exists, err := remote.Exists(db, executor)
	if !exists {
		return cmp.Or(err, remote.NotFound(executor))
	}
	return nil
}

func (s *Service) task(db *gorm.DB, executor, key string) (events.Task, error) {
	task, err := s.engine.Get(db, executor, key)
	return events.TaskOf(task), err
}

// refusal puts the engine's errors into words for users.
func refusal(err error) error {
	switch {
	case errors.Is(err, trigger.ErrNotFound), errors.Is(err, trigger.ErrInvalid): // as for a key that none can have
		return problem.NotFound("there is no such task")
	case errors.Is(err, trigger.ErrRunning):
		return problem.Refuse("task_running", "the task is running, and cannot be changed until the attempt is over")
	case errors.Is(err, trigger.ErrNotDead):
		return problem.Refuse("task_not_dead", "only a dead task can be retried or dismissed")
	}
	return err
}
