package holds

import (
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

// Lock locks the holds before the engine locks their tasks. It always waits, since nobody keeps this lock for long.
func Lock(tx *gorm.DB, ids []int64, _ bool) ([]int64, error) {
	return ids, lock(tx, database.Shared)
}

// Finish runs a hold's end task. If the hold has run its full time and no other is in force, Finish writes deadline_hold.ended.
// If the hold was cut short, the executors' tasks are still waiting for its planned end. Finish then wakes
// a few hundred of them, and sets its own task again until none is left.
func (s *Service) Finish(tx *gorm.DB, task trigger.Task, executors ...string) error {
	var h DeadlineHold
	id, _ := strconv.ParseInt(task.Key, 10, 64) // a key that is not a number matches no hold
	if err := tx.Where("id = ?", id).Find(&h).Error; err != nil || h.ID == 0 {
		return err
	}
	if h.Until < h.PlannedEnd {
		return s.wake(tx, h, task, executors)
	}
	var others int64
	err := tx.Model(&h).Where("started_at < ? AND (ends_at, id) > (?, ?)", h.Until, h.Until, h.ID).Count(&others).Error
	if err != nil || others > 0 {
		return err
	}
	return h.record(tx, events.HoldEnded, s.now(), events.Firing(task))
}

func (s *Service) wake(tx *gorm.DB, h DeadlineHold, own trigger.Task, executors []string) error {
	const atOnce = 500
	newest, _ := strconv.ParseInt(string(own.Params), 10, 64) // cutShort wrote this number
	for _, executor := range executors {
		var keys []string
		if err := s.tasks.OverdueAt(tx, h.PlannedEnd.Std(), executor).Where("due_at = ? AND id <= ?", h.PlannedEnd, newest).Limit(atOnce).Find(&keys).Error; err != nil {
			return err
		}
		waiting := make([]trigger.Task, len(keys))
		for i, key := range keys {
			waiting[i] = trigger.Task{Executor: executor, Key: key, Due: h.Until.Std()}
		}
		if len(waiting) > 0 {
			return s.tasks.Set(tx, append(waiting, trigger.Task{Executor: own.Executor, Key: own.Key, Params: own.Params})...)
		}
	}
	return nil
}
