package schedule

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// deletedSchedule keeps the name of a deleted schedule for as long as it has any history.
type deletedSchedule struct {
	ID        int64 `gorm:"autoIncrement:false"`
	Name      string
	DeletedAt instant.Time
}

// Delete removes a schedule, and cancels its runs. An attempt that is under way goes on.
func (s *Service) Delete(ctx context.Context, name string) error {
	return s.db.Write(ctx, func(tx *gorm.DB) error {
		if err := refuseChained(tx, name); err != nil {
			return err
		}
		b, sch, err := s.lockName(tx, name)
		if err != nil {
			return err
		}
		if sch.BuiltIn {
			return problem.Refuse("built_in", "a built-in schedule can be paused, but not deleted")
		}
		if err := auditlog.Record(tx, s.subject(name), sch.settings(), nil); err != nil {
			return err
		}
		if err := b.pause(sch); err != nil {
			return err
		}
		if err := s.cancelRuns(tx, name, b.going[sch.ID]); err != nil {
			return err
		}
		if err := tx.Create(&deletedSchedule{sch.ID, name, b.now}).Error; err != nil {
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

// historyOf returns the id of the schedule that has a name.
// If deleted is set, or no schedule has the name, it returns the ids of the deleted schedules that had it.
func historyOf(db *gorm.DB, name string, deleted bool) (ids []int64, err error) {
	if !deleted {
		err = db.Model(&Schedule{}).Where("name = ?", name).Pluck("id", &ids).Error
	}
	if err == nil && len(ids) == 0 {
		err = db.Model(&deletedSchedule{}).Where("name = ?", name).Order("id DESC").Limit(100).Pluck("id", &ids).Error
	}
	if err == nil && len(ids) == 0 {
		err = notFound(name)
	}
	return ids, err
}

// ListDeleted returns the names of the latest deleted schedules that have any history.
func (s *Service) ListDeleted(ctx context.Context, limit int) (names []string, err error) {
	err = s.db.WithContext(ctx).Model(&deletedSchedule{}).Where(hasRuns).Group("name").Order("MAX(deleted_at) DESC").Limit(limit).Pluck("name", &names).Error
	return names, err
}

const hasRuns = "EXISTS (SELECT 1 FROM schedule_runs r WHERE r.schedule_id = deleted_schedules.id)"
