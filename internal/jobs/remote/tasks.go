package remote

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// RunPrefix starts the key of each task that a schedule adds, and of no other.
const RunPrefix = "schedule:"

// DelayedTask is what a caller says of a task.
type DelayedTask struct {
	RunAt  instant.Time    `json:"run_at" doc:"A past time means now."`
	Params json.RawMessage `json:"params,omitempty" doc:"Any JSON, of up to 64 KiB and 32 levels. An edit without them keeps the old ones."`
}

func (t DelayedTask) check(key string) problem.List {
	causes := append(CheckName("key", key, maxKey), CheckParams(t.Params)...)
	if strings.HasPrefix(key, RunPrefix) {
		causes.Add(problem.Field("key", "must not start with %q, which marks the runs of schedules", RunPrefix))
	}
	if year := t.RunAt.Std().Year(); t.RunAt == 0 || year < 1 || year > 9999 {
		causes.Add(problem.Field("run_at", "must be a time in the years 1 to 9999"))
	}
	return causes
}

// PutTask adds a task for a remote executor, or edits the one that waits under its key.
func (s *Service) PutTask(ctx context.Context, executor, key string, t DelayedTask) (task events.Task, created bool, err error) {
	if err := t.check(key).Err(); err != nil {
		return task, false, err
	}
	if err := s.refuseBuiltIn(executor); err != nil {
		return task, false, err
	}
	if !slices.Contains(s.tasks.Executors(), executor) { // another node may just have created it, and this one will hold the wake-up
		if err := s.Sync(ctx); err != nil {
			return task, false, err
		}
	}
	task, err = database.Change(ctx, s.db, func(tx *gorm.DB) (events.Task, error) {
		if _, err := find(tx.Select("id"), executor); err != nil {
			return task, err
		}
		wanted := trigger.Task{Executor: executor, Key: key, Due: t.RunAt.Std(), Params: t.Params}
		err := s.tasks.Edit(tx, wanted)
		if created = errors.Is(err, trigger.ErrNotFound); created {
			err = s.tasks.Set(tx, wanted) // not Add, in case someone else just has
		}
		if err != nil {
			return task, err
		}
		return s.task(tx, executor, key)
	})
	return task, created, refusal(err)
}

// CancelTask cancels a waiting task of a remote executor, or of one that has been deleted.
func (s *Service) CancelTask(ctx context.Context, who auth.Identity, executor, key string) error {
	if err := s.refuseBuiltIn(executor); err != nil {
		return err
	}
	return refusal(s.db.Write(ctx, func(tx *gorm.DB) error {
		if err := s.allow(tx, who, executor); err != nil {
			return err
		}
		err := s.tasks.Delete(tx, executor, key)
		if !errors.Is(err, trigger.ErrNotFound) {
			return err
		}
		// The caller must be able to tell "too late" from "there is nothing to fire".
		last, lookup := s.tasks.Get(tx, executor, key)
		if lookup != nil || last.State == trigger.Cancelled {
			return errors.Join(lookup, err)
		}
		return problem.Refuse("task_finished", "the task has fired already, and is %s", last.State)
	}))
}

// RetryTask makes a dead task due now, with a fresh set of attempts.
func (s *Service) RetryTask(ctx context.Context, who auth.Identity, executor, key string) (events.Task, error) {
	task, err := database.Change(ctx, s.db, func(tx *gorm.DB) (events.Task, error) {
		if err := s.allow(tx, who, executor); err != nil {
			return events.Task{}, err
		}
		if err := s.tasks.Retry(tx, executor, key); err != nil {
			return events.Task{}, err
		}
		return s.task(tx, executor, key)
	})
	return task, refusal(err)
}

// GetTask returns the unfinished task with a key, or else the latest that had it.
func (s *Service) GetTask(ctx context.Context, who auth.Identity, executor, key string) (events.Task, error) {
	db := s.db.WithContext(ctx)
	if err := s.allow(db, who, executor); err != nil {
		return events.Task{}, err
	}
	task, err := s.task(db, executor, key)
	return task, refusal(err)
}

// ListTasks returns those of the tasks that match f which the caller may see.
func (s *Service) ListTasks(ctx context.Context, who auth.Identity, f trigger.Filter) (shown []events.Task, err error) {
	db := s.db.WithContext(ctx)
	if !who.Has(auth.Ops) {
		db = db.Where("executor IN (SELECT name FROM remote_executors)")
	}
	tasks, err := s.tasks.List(db, f)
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
	if s.refuseBuiltIn(executor) != nil {
		return problem.New(problem.Forbidden, "forbidden", "the %s role may not do this", who.Role)
	}
	_, err := find(db.Select("id"), executor)
	return err
}

func (s *Service) task(db *gorm.DB, executor, key string) (events.Task, error) {
	task, err := s.tasks.Get(db, executor, key)
	return events.TaskOf(task), err
}

// refusal puts the engine's errors into words for users.
func refusal(err error) error {
	switch {
	case errors.Is(err, trigger.ErrNotFound):
		return problem.NotFound("there is no such task")
	case errors.Is(err, trigger.ErrRunning):
		return problem.Refuse("task_running", "the task is running, and cannot be changed until the attempt is over")
	case errors.Is(err, trigger.ErrNotDead):
		return problem.Refuse("task_not_dead", "only a dead task can be retried")
	}
	return err
}
