package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Repair mends the schedules that are behind because one of their tasks was deleted by hand, or has lost its executor.
// It is not a scheduled job itself, because its own task could be the one that is gone.
func (s *Service) Repair(ctx context.Context) error {
	db, behind := s.db.WithContext(ctx), s.now()-instant.Minute
	var unfired, unfinished []int64
	if err := errors.Join(
		db.Model(&Schedule{}).Where("next_at > 0 AND next_at < ?", behind).Pluck("id", &unfired).Error,
		byFinish(db).Where("finished_at = 0 AND scheduled_at < ?", behind).Distinct().Pluck("schedule_id", &unfinished).Error,
	); err != nil {
		return err
	}
	for ids := range slices.Chunk(append(unfired, unfinished...), 50) {
		if err := s.db.Write(ctx, func(tx *gorm.DB) error { return s.repair(tx, ids) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) repair(tx *gorm.DB, ids []int64) error {
	b, err := s.lockWithoutOrphans(tx, ids)
	if err != nil {
		return err
	}
	var lost []trigger.Task
	for _, sch := range b.schedules {
		if sch.NextAt != 0 {
			if _, err := s.tasks.Add(tx, sch.firing()); err != nil && !errors.Is(err, trigger.ErrExists) {
				return err
			}
		}
		for _, run := range b.going[sch.ID] {
			key := run.key(sch.Name)
			if _, err := s.tasks.Get(tx, run.Executor, key); errors.Is(err, trigger.ErrNotFound) {
				lost = append(lost, trigger.Task{Executor: run.Executor, Key: key, State: trigger.Cancelled, FinishedAt: b.now.Std(), Error: "its task was lost"})
			} else if err != nil {
				return err
			}
		}
	}
	return s.Finish(tx, lost)
}

// ExecutorDeleted is called in the transaction that deletes a remote executor.
// It refuses if a schedule uses the executor. Otherwise it fails the runs that still wait for that executor.
func (s *Service) ExecutorDeleted(tx *gorm.DB, name string) error {
	var users []string
	if err := tx.Model(&Schedule{}).Where("executor = ?", name).Limit(1).Pluck("name", &users).Error; err != nil {
		return err
	}
	if len(users) > 0 {
		return problem.Refuse("executor_in_use", "the schedule %q uses this executor", users[0])
	}
	var waiting []int64
	if err := byFinish(tx).Where("finished_at = 0 AND executor = ?", name).Pluck("schedule_id", &waiting).Error; err != nil {
		return err
	}
	_, err := s.lockWithoutOrphans(tx, waiting)
	return err
}

// lockWithoutOrphans locks schedules, and fails their orphans: the runs whose executor has been deleted.
// No node would take an orphan, so it would block its schedule for ever.
// An orphan whose attempt is under way is left to the next firing, or to [Service.Repair].
func (s *Service) lockWithoutOrphans(tx *gorm.DB, ids []int64) (*batch, error) {
	b, err := s.lock(tx, ids)
	if err != nil {
		return nil, err
	}
	changed := false
	for _, sch := range b.schedules {
		for _, run := range b.going[sch.ID] {
			if _, job := s.jobs.Load(run.Executor); job || run.Executor == sch.Executor {
				continue
			}
			failed, err := s.failOrphan(tx, run.Executor, run.key(sch.Name))
			if err != nil {
				return nil, err
			}
			changed = changed || failed
		}
	}
	if changed {
		return s.lock(tx, ids)
	}
	return b, nil
}

func (s *Service) failOrphan(tx *gorm.DB, executor, key string) (failed bool, err error) {
	settings, err := remote.Find(tx, executor)
	if settings != nil || err != nil {
		return false, err
	}
	err = s.tasks.Abandon(tx, executor, key, fmt.Errorf("the executor %q has been deleted", executor))
	if errors.Is(err, trigger.ErrRunning) || errors.Is(err, trigger.ErrNotFound) {
		return false, nil
	}
	return true, err
}
