package schedule

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Put creates a schedule or replaces its spec, from the very next firing. One
// whose timing stays the same keeps its next firing, and a paused one stays paused.
func (s *Service) Put(ctx context.Context, name string, spec Spec) (sch Schedule, created bool, err error) {
	return s.PutIf(ctx, name, spec, func(Schedule) error { return nil })
}

// PutIf is [Service.Put], unless allow refuses the schedule as it stands. That has no id if there is none.
func (s *Service) PutIf(ctx context.Context, name string, spec Spec, allow func(Schedule) error) (sch Schedule, created bool, err error) {
	spec = spec.withDefaults()
	if err := append(remote.CheckName("name", name, remote.MaxName), spec.check()...).Err(); err != nil {
		return sch, false, err
	}
	put := func(tx *gorm.DB) (Schedule, error) {
		if err := s.holdExecutor(tx, spec.Executor); err != nil {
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
			return s.create(tx, *sch)
		}
		if sch.BuiltIn && spec.Executor != sch.Executor {
			return Schedule{}, problem.Refuse("built_in", "must stay %q in a built-in schedule", sch.Executor).At("executor")
		}
		err = b.respecify(sch, spec)
		return *sch, err
	}
	sch, err = database.Change(ctx, s.db, put)
	if errors.Is(err, gorm.ErrDuplicatedKey) { // someone else created it first
		sch, err = database.Change(ctx, s.db, put)
	}
	return s.shown(sch), created, err
}

func (s *Service) holdExecutor(tx *gorm.DB, name string) error {
	if _, ok := s.jobs.Load(name); ok {
		return nil
	}
	exists, err := remote.Hold(tx, name)
	if err == nil && !exists {
		return problem.Field("executor", "must be a remote executor that exists, or a built-in schedule's")
	}
	return err
}

func (s *Service) create(tx *gorm.DB, sch Schedule) (Schedule, error) {
	b, spec := s.newBatch(tx), sch.Spec
	sch.Spec, sch.CreatedAt = Spec{}, b.now
	if err := tx.Create(&sch).Error; err != nil {
		return sch, err
	}
	err := b.respecify(&sch, spec)
	return sch, err
}

func (b *batch) respecify(sch *Schedule, spec Spec) error {
	retimed := spec.Timing != sch.Timing
	sch.Spec = spec
	if retimed {
		if err := b.restart(sch); err != nil {
			return err
		}
		if sch.Cron != "" && sch.NextAt == 0 {
			return problem.Field("cron", "is wrong: its year field leaves no firing in the future")
		}
	}
	if spec.Overlap != Queue {
		if err := b.dropQueued(sch); err != nil {
			return err
		}
	}
	return b.save(sch)
}

// Pause stops a schedule from firing, and drops its queued run. A run that is going goes on.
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

// Resume lets a schedule fire again. It makes up nothing that the pause passed over.
func (s *Service) Resume(ctx context.Context, name string) (Schedule, error) {
	return s.change(ctx, name, func(b *batch, sch *Schedule) error {
		if sch.Paused {
			sch.Paused = false
			if err := b.restart(sch); err != nil {
				return err
			}
		}
		return b.save(sch)
	})
}

// Run fires a schedule now, paused or not, in the name of a user or a key. The
// overlap policy holds, and the next firing stays as it was.
func (s *Service) Run(ctx context.Context, name, by string) (run Run, err error) {
	sch, err := s.change(ctx, name, func(b *batch, sch *Schedule) error {
		offered := b.offer(sch, b.now)
		offered.RequestedBy = by
		err := b.writeRuns()
		run = *offered
		return err
	})
	return run.shown(sch.Name), err
}

// Delete removes a schedule, and cancels its runs but for an attempt that is under way.
func (s *Service) Delete(ctx context.Context, name string) error {
	return s.db.Write(ctx, func(tx *gorm.DB) error {
		b, sch, err := s.lockName(tx, name)
		if err != nil {
			return err
		}
		if sch.BuiltIn {
			return problem.Refuse("built_in", "a built-in schedule can be paused, but not deleted")
		}
		if err := b.pause(sch); err != nil {
			return err
		}
		if err := s.cancelRuns(tx, name, b.going[sch.ID]); err != nil {
			return err
		}
		return tx.Delete(sch).Error
	})
}

func (s *Service) cancelRuns(tx *gorm.DB, schedule string, runs []*Run) error {
	keys := map[string][]string{}
	for _, run := range runs {
		keys[run.Executor] = append(keys[run.Executor], run.key(schedule))
	}
	for executor, keys := range keys {
		if err := s.cancel(tx, executor, keys...); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) change(ctx context.Context, name string, fn func(*batch, *Schedule) error) (Schedule, error) {
	return database.Change(ctx, s.db, func(tx *gorm.DB) (Schedule, error) {
		b, sch, err := s.lockName(tx, name)
		if err != nil {
			return Schedule{}, err
		}
		err = fn(b, sch)
		return s.shown(*sch), err
	})
}

// lockName locks by id, as firings do, so that the two cannot deadlock.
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

// restart plans the next firing from now.
func (b *batch) restart(sch *Schedule) error {
	from := max(b.now, sch.LastAt) // the node that fired last may have a faster clock
	next, err := b.nextFiringOf(sch.Timing, from)
	if err == nil {
		sch.NextAt = b.following(sch, next, from)
	}
	return err
}

// save stores a schedule, and makes its task agree.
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
	return b.tx.Model(run).Updates(Run{Progress: Progress{Outcome: Cancelled, FinishedAt: b.now}}).Error
}
