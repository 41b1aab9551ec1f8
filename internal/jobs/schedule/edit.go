package schedule

import (
	"cmp"
	"context"
	"errors"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Put creates a schedule or replaces its spec. The change applies from the next firing.
// If the timing is the same, the next firing does not move. A paused schedule stays paused, unless the spec resumes it.
func (s *Service) Put(ctx context.Context, name string, spec Spec) (sch Schedule, created bool, err error) {
	return s.PutIf(ctx, name, spec, func(Schedule) error { return nil })
}

// PutIf is [Service.Put], but allow sees the present schedule first and may refuse. If there is none yet, its id is 0.
func (s *Service) PutIf(ctx context.Context, name string, spec Spec, allow func(Schedule) error) (sch Schedule, created bool, err error) {
	spec = spec.withDefaults()
	if err := append(remote.CheckName("name", name, remote.MaxName), spec.Check()...).Err(); err != nil {
		return sch, false, err
	}
	put := func(tx *gorm.DB) (Schedule, error) {
		if err := s.holdExecutor(tx, spec); err != nil {
			return sch, err
		}
		if err := checkChain(tx, name, spec.Then); err != nil {
			return sch, err
		}
		b, sch, err := s.lockName(tx, name)
		created = problem.Causes(err) != nil
		if created {
			sch, err = &Schedule{Name: name, Spec: spec}, nil
		}
		if err != nil {
			return Schedule{}, err
		}
		if err := allow(*sch); err != nil {
			return Schedule{}, err
		}
		if created {
			made, err := s.create(tx, *sch)
			if err != nil {
				return made, err
			}
			return made, auditlog.Record(tx, s.subject(name), nil, made.settings())
		}
		if sch.BuiltIn && spec.Executor != sch.Executor {
			return Schedule{}, problem.Refuse("built_in", "must stay %q in a built-in schedule", sch.Executor).At("executor")
		}
		err = b.logged(sch, func(b *batch, sch *Schedule) error { return b.applySpec(sch, spec) })
		return *sch, err
	}
	sch, err = database.Change(ctx, s.db, put)
	if errors.Is(err, gorm.ErrDuplicatedKey) { // Someone else created it first.
		sch, err = database.Change(ctx, s.db, put)
	}
	return s.shown(sch), created, err
}

// holdExecutor checks that a spec suits its executor, and keeps that executor from being deleted until tx ends.
func (s *Service) holdExecutor(tx *gorm.DB, spec Spec) error {
	if _, ok := s.jobs.Load(spec.Executor); ok {
		if spec.Options != (remote.Options{}) {
			return problem.Field("executor", "is built in, so the schedule takes no handler, routing, timeout_seconds or max_attempts")
		}
		return nil
	}
	settings, err := remote.Hold(tx, spec.Executor)
	if err != nil || settings == nil {
		return cmp.Or[error](err, problem.Field("executor", "must be a remote executor that exists, or a built-in schedule's"))
	}
	return settings.CheckHandler(spec.Handler)
}

func (s *Service) create(tx *gorm.DB, sch Schedule) (Schedule, error) {
	b, spec := s.newBatch(tx), sch.Spec
	sch.Spec, sch.CreatedAt = Spec{}, b.now
	if err := tx.Create(&sch).Error; err != nil {
		return sch, err
	}
	err := b.applySpec(&sch, spec)
	return sch, err
}

func (b *batch) applySpec(sch *Schedule, spec Spec) error {
	if spec.Cron != "" && spec.TimeZone == "" {
		spec.TimeZone = b.defaultZone
		if sch.TimeZone == "UTC" { // Setting a default zone must not move the schedules that a deployment puts again.
			spec.TimeZone = "UTC"
		}
	}
	if err := instant.CheckNewZone(spec.TimeZone); err != nil && spec.Cron != "" && spec.TimeZone != sch.TimeZone {
		return problem.At("time_zone", err)
	}
	retimed, resumed := spec.Timing != sch.Timing, sch.Paused && spec.Pause != nil && !*spec.Pause
	pausing := spec.Pause != nil && *spec.Pause
	spec.Pause = nil
	sch.Spec, sch.Paused = spec, pausing || sch.Paused && !resumed
	if retimed || resumed {
		if err := b.planFromNow(sch); err != nil {
			return err
		}
	}
	if retimed && sch.Cron != "" && sch.NextAt == 0 {
		return problem.Field("cron", "is wrong: its year field leaves no firing in the future")
	}
	if pausing || spec.Overlap != Queue {
		if err := b.dropQueued(sch); err != nil {
			return err
		}
	}
	return b.save(sch)
}

// Pause stops a schedule from firing, and cancels its queued run. A run that has started goes on.
func (s *Service) Pause(ctx context.Context, name string) (Schedule, error) {
	return s.change(ctx, name, (*batch).pause)
}

func (b *batch) pause(sch *Schedule) error {
	sch.Paused = true
	if err := b.dropQueued(sch); err != nil {
		return err
	}
	return b.save(sch)
}

// Resume lets a schedule fire again. Firings that fell in the pause are not made up.
func (s *Service) Resume(ctx context.Context, name string) (Schedule, error) {
	return s.change(ctx, name, func(b *batch, sch *Schedule) error {
		if sch.Paused {
			sch.Paused = false
			if err := b.planFromNow(sch); err != nil {
				return err
			}
		}
		return b.save(sch)
	})
}

func (s *Service) change(ctx context.Context, name string, fn func(*batch, *Schedule) error) (Schedule, error) {
	return database.Change(ctx, s.db, func(tx *gorm.DB) (Schedule, error) {
		b, sch, err := s.lockName(tx, name)
		if err != nil {
			return Schedule{}, err
		}
		err = b.logged(sch, fn)
		return s.shown(*sch), err
	})
}

// logged makes a change, and puts it in the audit log.
func (b *batch) logged(sch *Schedule, change func(*batch, *Schedule) error) error {
	old := sch.settings()
	if err := change(b, sch); err != nil {
		return err
	}
	return auditlog.Record(b.tx, b.subject(sch.Name), old, sch.settings())
}

// settings returns everything that users have set on a schedule, for the audit log.
func (sch Schedule) settings() *Spec {
	sch.Pause = &sch.Paused
	return &sch.Spec
}

func (s *Service) subject(name string) auditlog.Subject {
	return auditlog.Subject{Kind: auditlog.Schedule, Name: name, At: s.now()}
}

// lockName locks the schedule that has a name. It locks by id, as firings do, so that the two cannot deadlock.
func (s *Service) lockName(tx *gorm.DB, name string) (*batch, *Schedule, error) {
	sch, err := find(tx.Select("id"), name)
	if err != nil {
		return nil, nil, err
	}
	b, err := s.lock(tx, []int64{sch.ID})
	if err != nil {
		return nil, nil, err
	}
	if len(b.schedules) == 0 {
		return nil, nil, notFound(name)
	}
	return b, b.schedules[0], nil
}

// planFromNow sets the next firing, counting from now.
func (b *batch) planFromNow(sch *Schedule) error {
	from := max(b.now, sch.LastAt) // The node that fired last may have a faster clock.
	next, err := b.nextFiringOf(sch.Timing, from)
	if err == nil {
		sch.NextAt = b.following(sch, next, from)
	}
	return err
}

// save stores a schedule, and moves or cancels the task of its next firing.
func (b *batch) save(sch *Schedule) error {
	if sch.Paused {
		sch.NextAt = 0
	}
	if err := b.tx.Select("*").Omit("id", "name").Updates(sch).Error; err != nil {
		return err
	}
	if sch.NextAt == 0 {
		return b.cancel(b.tx, fireExecutor, sch.firing().Key)
	}
	return b.tasks.Set(b.tx, sch.firing())
}

// cancel cancels those of the tasks that are waiting.
func (s *Service) cancel(tx *gorm.DB, executor string, keys ...string) error {
	err := s.tasks.Delete(tx, executor, keys...)
	if errors.Is(err, trigger.ErrNotFound) || errors.Is(err, trigger.ErrRunning) {
		return nil
	}
	return err
}

func (b *batch) dropQueued(sch *Schedule) error {
	run := b.queued[sch.ID]
	if run == nil {
		return nil
	}
	delete(b.queued, sch.ID)
	return b.markCancelled(run, "")
}
