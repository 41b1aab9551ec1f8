// Package remote owns the executors that are other programs: their settings,
// their instances, and the calls to them.
package remote

import (
	"context"
	"slices"
	"sync"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Service keeps remote executors, and registers them with this node's engine.
type Service struct {
	db       *database.DB
	tasks    *trigger.TimeTrigger
	client   signed.Client
	onDelete func(tx *gorm.DB, name string) error

	syncing    sync.Mutex // or an older reading could be applied last
	mu         sync.Mutex
	registered map[string]limits
}

// limits are the settings that the engine enforces. Each call reads the rest afresh.
type limits struct{ attempts, workers int }

// New returns a service whose engine knows no remote executor until [Service.Sync].
// It calls onDelete in the transaction that deletes one, which an error undoes.
func New(db *database.DB, tasks *trigger.TimeTrigger, onDelete func(tx *gorm.DB, name string) error) *Service {
	return &Service{db: db, tasks: tasks, client: signed.NewClient(), onDelete: onDelete, registered: map[string]limits{}}
}

func (s *Service) now() instant.Time { return instant.Of(s.tasks.Now()) }

// Sync brings the engine in line with the stored executors, which any node may have changed.
func (s *Service) Sync(ctx context.Context) error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	var rows []stored
	if err := s.db.WithContext(ctx).Select("name, max_attempts, concurrency").Find(&rows).Error; err != nil {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.registered
	s.registered = make(map[string]limits, len(rows))
	for _, x := range rows {
		l := limits{int(x.MaxAttempts), int(x.Concurrency)}
		s.registered[x.Name] = l
		if old[x.Name] != l {
			c := &caller{Service: s, router: router{failures: map[string]failure{}}}
			s.tasks.Register(x.Name, trigger.External{Run: c.run, Workers: l.workers, Retry: trigger.RetryPolicy{Attempts: l.attempts}})
		}
		delete(old, x.Name)
	}
	for name := range old {
		s.tasks.Unregister(name)
	}
	return nil
}

// builtIn names the executors that are part of this program.
func (s *Service) builtIn() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(s.tasks.Executors(), func(name string) bool { _, remote := s.registered[name]; return remote })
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

// NotFound is the refusal for a name that no remote executor has.
func NotFound(name string) error { return problem.NotFound("there is no remote executor %q", name) }

func missing(err error) bool {
	causes := problem.Causes(err)
	return causes != nil && causes.Main().Kind == problem.Missing
}
