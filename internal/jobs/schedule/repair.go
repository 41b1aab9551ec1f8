package schedule

import (
	"context"
	"errors"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

// Repair mends the schedules that are behind because a task of theirs has been
// deleted by hand, or has lost its executor. It is no job, since its own task could be the one that is gone.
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
