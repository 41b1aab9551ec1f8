package holds

import (
	"errors"
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/trigger"
)

// EndExecutor fires when a hold ends. Its task's key is the hold's id in decimal.
const EndExecutor = "pintuan:deadline_hold.end"

func (h DeadlineHold) task() trigger.Task {
	return trigger.Task{Executor: EndExecutor, Key: strconv.FormatInt(h.ID, 10), Due: h.Until.Std()}
}

// Lock locks holds ahead of their tasks. It always waits, since nobody keeps the lock for long.
func Lock(tx *gorm.DB, ids []int64, _ bool) ([]int64, error) {
	return ids, lock(tx, database.Shared)
}

// Finish does what follows a hold's end. If the hold has run its full time and no other goes on, it records that. If the
// hold was cut short, it wakes the next few of the executors' tasks that wait for its planned end, and fires again if there were any.
func (s *Service) Finish(tx *gorm.DB, id int64, origin events.Origin, executors ...string) error {
	var h DeadlineHold
	if err := tx.Where("id = ?", id).Find(&h).Error; err != nil || h.ID == 0 {
		return err
	}
	if h.Until < h.PlannedEnd {
		return s.wake(tx, h, executors)
	}
	var others int64
	err := tx.Model(&h).Where("started_at <= ? AND (ends_at, id) > (?, ?)", h.Until, h.Until, h.ID).Count(&others).Error
	if err != nil || others > 0 {
		return err
	}
	return h.record(tx, events.HoldEnded, s.now(), origin)
}

// wake makes the tasks due at the hold's real end, which is before its planned end, so none is found twice.
func (s *Service) wake(tx *gorm.DB, h DeadlineHold, executors []string) error {
	const atOnce = 500
	inForce, err := Since(tx, s.now())
	if err != nil || inForce.last().Until == h.PlannedEnd { // so they have another reason to wait for that time
		return err
	}
	for _, executor := range executors {
		var keys []string
		if err := s.tasks.OverdueAt(tx, h.PlannedEnd.Std(), executor).Where("due_at = ?", h.PlannedEnd).Limit(atOnce).Find(&keys).Error; err != nil {
			return err
		}
		waiting := make([]trigger.Task, len(keys))
		for i, key := range keys {
			waiting[i] = trigger.Task{Executor: executor, Key: key, Due: h.Until.Std()}
		}
		if len(waiting) > 0 {
			return errors.Join(s.tasks.Set(tx, waiting...), s.tasks.Set(tx, h.task()))
		}
	}
	return nil
}
