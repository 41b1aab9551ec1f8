// Package schedule fires repeating schedules, and keeps the history of their runs.
//
// A schedule has one task, which is due at its next firing. One transaction records the run, adds the
// run's task for the schedule's executor, and adds the next firing's task. So each firing runs once
// on any number of nodes, and a slow job holds up only its own executor.
package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Misfire says what to do about firings that were missed.
type Misfire string

// FireOnce makes one run for all the missed firings. SkipMissed makes none.
const (
	FireOnce   Misfire = "fire_once"
	SkipMissed Misfire = "skip"
)

// Overlap says what to do with a firing while an earlier run is still going.
type Overlap string

// The overlap policies.
const (
	SkipOverlap Overlap = "skip"
	Queue       Overlap = "queue"   // The run waits, but is skipped if another waits already.
	Allow       Overlap = "allow"   // Both runs go on.
	Replace     Overlap = "replace" // The earlier run is stopped.
)

// Spec is what a user sets on a schedule.
type Spec struct {
	Executor string `json:"executor" maxLength:"128"`
	remote.Options
	Description string          `json:"description,omitempty" maxLength:"500"`
	Params      json.RawMessage `json:"params,omitempty" doc:"Any JSON, of up to 64 KiB and 32 levels."`
	Timing
	Misfire Misfire  `json:"misfire,omitempty" enum:"fire_once,skip" doc:"For firings over 5 s late. The default is fire_once."`
	Overlap Overlap  `json:"overlap,omitempty" enum:"skip,queue,allow,replace" doc:"For a firing while a run is going. The default is skip."`
	Then    []string `json:"then,omitempty" gorm:"column:successors;serializer:json" maxItems:"100" doc:"The schedules to run once a run of this one has succeeded."`
	// Pause asks to pause or resume the schedule. The state is stored in [Schedule.Paused].
	Pause *bool `json:"paused,omitempty" gorm:"-" doc:"Pauses or resumes it. By default a new one runs, and any other stays as it is."`
}

func (s Spec) withDefaults() Spec {
	s.Misfire, s.Overlap = cmp.Or(s.Misfire, FireOnce), cmp.Or(s.Overlap, SkipOverlap)
	s.Handler = remote.TrimHandler(s.Handler)
	if len(s.Then) == 0 {
		s.Then = nil
	}
	return s
}

// Check says what is wrong with a spec. The cron expression and its zone are checked later, when they are parsed.
func (s Spec) Check() problem.List {
	s = s.withDefaults()
	causes := slices.Concat(
		remote.CheckName("executor", s.Executor, remote.MaxName), s.Options.Check(), remote.CheckParams(s.Params), s.checkTiming(),
		problem.OneOf("misfire", s.Misfire, FireOnce, SkipMissed), problem.OneOf("overlap", s.Overlap, SkipOverlap, Queue, Allow, Replace))
	causes.Text("description", s.Description, 500)
	if len(s.Then) > maxThen {
		causes.Add(problem.Field("then", "must have at most %d items", maxThen))
	}
	return causes
}

// Schedule is a task that repeats.
type Schedule struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	Spec
	Paused      bool           `json:"paused"`
	BuiltIn     bool           `json:"built_in"`
	NextAt      instant.Time   `json:"next_at" doc:"Null while paused, after the last firing, and while a fixed delay waits for its run to end."`
	NextFirings []instant.Time `json:"next_firings" gorm:"-" doc:"Up to five, from next_at on."`
	LastAt      instant.Time   `json:"last_at" doc:"The planned time of the latest firing."`
	CreatedAt   instant.Time   `json:"created_at"`

	FailingSince instant.Time `json:"failing_since" doc:"The first failed attempt since a run has last succeeded."`
}

// Service stores schedules and fires them.
type Service struct {
	db    *database.DB
	tasks *trigger.TimeTrigger
	jobs  sync.Map // the names of the executors in this process that a schedule may use
	zones sync.Map // each *time.Location by name, so that a firing need not read the zone's file
	// defaultZone is the zone of a new schedule that names none.
	defaultZone string
}

// New returns a service. The engine's options must have [BeforeFinish], and an OnFinish that calls [Service.Finish].
func New(db *database.DB, tasks *trigger.TimeTrigger, defaultZone string) *Service {
	s := &Service{db: db, tasks: tasks, defaultZone: defaultZone}
	forever := trigger.RetryPolicy{Attempts: trigger.Forever, MaxBackoff: 30 * time.Second}
	tasks.Register(fireExecutor, trigger.Transactional{Lock: lockKeys, Run: s.fire, Retry: forever})
	tasks.Register(thenExecutor, trigger.Transactional{Lock: lockKeys, Run: s.runSuccessors, Retry: forever})
	return s
}

func (s *Service) now() instant.Time { return instant.Of(s.tasks.Now()) }

// Get returns a schedule.
func (s *Service) Get(ctx context.Context, name string) (Schedule, error) {
	sch, err := find(s.db.WithContext(ctx), name)
	return s.shown(sch), err
}

// List returns a page of the schedules.
func (s *Service) List(ctx context.Context, page database.Page) (all []Schedule, err error) {
	err = page.Of(s.db.WithContext(ctx)).Find(&all).Error
	for i, sch := range all {
		all[i] = s.shown(sch)
	}
	return all, err
}

// shown adds the next firings.
func (s *Service) shown(sch Schedule) Schedule {
	sch.NextFirings = []instant.Time{}
	if next, err := s.nextFiringOf(sch.Timing, sch.NextAt); err == nil { // If the timing no longer parses, the schedule's task shows the error.
		sch.NextFirings = next.from(sch.NextAt, 5)
	}
	return sch
}

func find(db *gorm.DB, name string) (sch Schedule, err error) {
	err = db.Where("name = ?", name).Find(&sch).Error
	if err == nil && sch.ID == 0 {
		err = notFound(name)
	}
	return sch, err
}

func notFound(name string) error { return problem.NotFound("there is no schedule %q", name) }
