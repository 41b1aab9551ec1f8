// Package remote owns the executors that are other programs: their settings,
// their instances, and the calls to them.
//
// An attempt at a task (attempt.go) chooses instances (route.go) and calls them
// (send.go) in a protocol (protocol.go). If the results come by callback, its task
// awaits them on no node, and whichever hears the last ends the attempt (result.go).
package remote

import (
	"context"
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

// Service keeps remote executors, and registers them with this node's engine.
type Service struct {
	db        *database.DB
	tasks     *trigger.TimeTrigger
	schedules Schedules
	protocols map[Protocol]protocol
	onFailure func(executor string)
	watch     watch

	syncing sync.Mutex // or an older reading could be applied last
	mu      sync.Mutex
	// registered has each executor's concurrency, which is all that the engine enforces. Each call reads the rest afresh.
	registered map[string]int64
}

// Schedules is what the service needs of the package that imports it.
type Schedules interface {
	// JobOf returns what a schedule's run is to do, or nothing for any other task.
	JobOf(db *gorm.DB, task trigger.Task) (Job, error)
	// AttemptFailed is told of a task's failure, whether or not another attempt follows.
	AttemptFailed(tx *gorm.DB, task trigger.Task, failure error) error
	// ExecutorDeleted is called in the transaction that deletes one, which an error undoes.
	ExecutorDeleted(tx *gorm.DB, name string) error
}

// retry leaves the last attempt to be told by each call, since a schedule may have its own max_attempts.
var retry = trigger.RetryPolicy{Attempts: MaxAttempts}

// New returns a service whose engine knows no remote executor until [Service.Sync]. That engine's OnFinish must
// call [Service.Finish]. onFailure is told of each attempt that fails by callback, which the engine's OnFire is not.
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

// Sync registers the stored executors with this node's engine, since any node may have changed them.
// If the program that embeds us has an executor of the same name as a stored one, Sync keeps the program's and returns an error.
func (s *Service) Sync(ctx context.Context) (err error) {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	var rows []stored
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
			err = fmt.Errorf("%q names both a remote executor and an executor of this program: give the program's a name with a colon", x.Name)
			continue
		}
		s.registered[x.Name] = x.Concurrency
		if old[x.Name] != x.Concurrency {
			c := &caller{Service: s, router: router{failures: map[string]failure{}}}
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

// isRemote reports whether this node has a remote executor of a name.
func (s *Service) isRemote(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.registered[name] != 0
}

// builtIn names the executors that are part of this program.
func (s *Service) builtIn() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(s.tasks.Executors(), func(name string) bool { return s.registered[name] != 0 })
}

// IsBuiltIn reports whether a name is that of an executor in this program.
func (s *Service) IsBuiltIn(name string) bool {
	return slices.Contains(s.builtIn(), name)
}

// RefuseBuiltIn returns a refusal if a name is that of a built-in executor.
func (s *Service) RefuseBuiltIn(name string) error {
	if s.IsBuiltIn(name) {
		return problem.Refuse("built_in", "the executor %q is built in, and only remote ones and their tasks can be written", name)
	}
	return nil
}

// find reads a remote executor, under whatever lock q asks for.
func find(q *gorm.DB, name string) (x stored, err error) {
	err = q.Where("name = ?", name).Find(&x).Error
	if err == nil && x.ID == 0 {
		err = NotFound(name)
	}
	return x, err
}

// lock is find for a change.
func lock(tx *gorm.DB, name string) (stored, error) {
	return find(tx.Clauses(clause.Locking(database.Exclusive)), name)
}

// NotFound is the refusal for a name that no remote executor has.
func NotFound(name string) error { return problem.NotFound("there is no remote executor %q", name) }

func missing(err error) bool {
	causes := problem.Causes(err)
	return causes != nil && causes.Main().Kind == problem.Missing
}
