// Package remote runs tasks on executors that are other programs.
//
// An attempt at a task (attempt.go) chooses instances (route.go) and calls them (send.go) in a protocol (protocol.go).
// If the results come by callback, no node waits for them. The node that receives the last result ends the attempt (result.go).
package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Service stores remote executors, and registers them with this node's engine.
type Service struct {
	db        *database.DB
	tasks     *trigger.TimeTrigger
	schedules Schedules
	protocols map[Protocol]protocol
	onFailure func(executor string)
	watch     watch

	syncing sync.Mutex // keeps Sync from applying an older reading after a newer one
	mu      sync.Mutex
	// registered holds each executor's concurrency, the one setting that the engine enforces. Each attempt reads the others anew.
	registered map[string]int64
}

// Schedules is what the service needs from the package schedule, which imports this one.
type Schedules interface {
	// JobOf returns the job of a schedule's run, or a zero Job for any other task.
	JobOf(db *gorm.DB, task trigger.Task) (Job, error)
	// AttemptFailed is called for each failed attempt, even if another follows.
	AttemptFailed(tx *gorm.DB, task trigger.Task, failure error) error
	// ExecutorDeleted is called in the transaction that deletes an executor. An error undoes the deletion.
	ExecutorDeleted(tx *gorm.DB, name string) error
}

// retry allows the most attempts that any task can have. Each schedule may have its own max_attempts, so a task's last attempt aborts it.
var retry = trigger.RetryPolicy{Attempts: MaxAttempts}

// New returns a service. The engine knows no remote executor until [Service.Sync], and its OnFinish must call [Service.Finish].
// onFailure is called for each attempt that fails by callback, because the engine's OnFire does not see those.
func New(db *database.DB, tasks *trigger.TimeTrigger, schedules Schedules, xxlToken string, onFailure func(executor string)) *Service {
	client := signed.NewClient()
	s := &Service{
		db: db, tasks: tasks, schedules: schedules, onFailure: onFailure, registered: map[string]int64{},
		protocols: map[Protocol]protocol{Standard: standard{client}, XXLJob: xxlJob{client, xxlToken}},
	}
	tasks.Register(stopExecutor, trigger.External{Run: s.kill, Workers: maxInstances})
	tasks.Register(leftExecutor, trigger.External{Run: s.failLeft})
	return s
}

func (s *Service) now() instant.Time { return instant.Of(s.tasks.Now()) }

var errNameClash = errors.New("names both a remote executor and an executor of this program: give the program's a name with a colon")

// Refresh is [Service.Sync] for a request or a task, which must not fail because two other executors share a name.
func (s *Service) Refresh(ctx context.Context) error {
	if err := s.Sync(ctx); !errors.Is(err, errNameClash) {
		return err
	}
	return nil
}

// Sync registers the stored executors with this node's engine, since any node may have changed them.
// If an embedding program has an executor with the name of a stored one, Sync keeps the program's and returns an error.
func (s *Service) Sync(ctx context.Context) (err error) {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	var rows []row
	if err := s.db.WithContext(ctx).Select("name, concurrency").Find(&rows).Error; err != nil {
		return err
	}
	builtIn := s.builtIn()

	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.registered
	s.registered = make(map[string]int64, len(rows))
	for _, x := range rows {
		if slices.Contains(builtIn, x.Name) {
			err = fmt.Errorf("%q %w", x.Name, errNameClash)
			continue
		}
		s.registered[x.Name] = x.Concurrency
		if old[x.Name] != x.Concurrency {
			c := &caller{
				Service: s, router: router{turns: map[rotation]int{}, failures: map[string]failure{}},
				serialInstances: serialInstances{answers: map[string]serialAnswer{}},
			}
			s.tasks.Unregister(x.Name)
			s.tasks.Register(x.Name, trigger.External{Run: c.run, Workers: int(x.Concurrency), Retry: retry})
		}
		delete(old, x.Name)
	}
	for name := range old {
		s.tasks.Unregister(name)
	}
	return err
}

func (s *Service) isRemote(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.registered[name] != 0
}

// builtIn returns the names of the executors that are part of this program.
func (s *Service) builtIn() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(s.tasks.Executors(), func(name string) bool { return s.registered[name] != 0 })
}

// IsBuiltIn reports whether an executor is part of this program.
func (s *Service) IsBuiltIn(name string) bool {
	return slices.Contains(s.builtIn(), name)
}

// RefuseBuiltIn returns a refusal if an executor is built in.
func (s *Service) RefuseBuiltIn(name string) error {
	if s.IsBuiltIn(name) {
		return problem.Refuse("built_in", "the executor %q is built in, and only remote ones and their tasks can be written", name)
	}
	return nil
}

func find(q *gorm.DB, name string) (x row, err error) {
	err = q.Where("name = ?", name).Find(&x).Error
	if err == nil && x.ID == 0 {
		err = NotFound(name)
	}
	return x, err
}

func lock(tx *gorm.DB, name string) (row, error) {
	return find(tx.Clauses(clause.Locking(database.Exclusive)), name)
}

// NotFound is the refusal for a name that no remote executor has.
func NotFound(name string) error { return problem.NotFound("there is no remote executor %q", name) }

func missing(err error) bool {
	causes := problem.Causes(err)
	return causes != nil && causes.Main().Kind == problem.Missing
}
