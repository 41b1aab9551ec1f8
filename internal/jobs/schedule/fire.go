package schedule

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

const (
	// fireExecutor fires schedules. Each schedule has one task, whose key is the schedule's id.
	fireExecutor = "schedule.fire"
	// tolerance is how late a firing may be before it counts as missed.
	tolerance = 5 * instant.Second
)

func (sch *Schedule) firing() trigger.Task {
	return trigger.Task{Executor: fireExecutor, Key: strconv.FormatInt(sch.ID, 10), Due: sch.NextAt.Std()}
}

// scheduleID returns the id at the start of the key of a task of fireExecutor or thenExecutor, or 0.
func scheduleID(key string) int64 {
	first, _, _ := strings.Cut(key, ":")
	id, _ := strconv.ParseInt(first, 10, 64)
	return id
}

func scheduleIDs(tasks []trigger.Task) []int64 {
	ids := make([]int64, len(tasks))
	for i, task := range tasks {
		ids[i] = scheduleID(task.Key)
	}
	return ids
}

func lockKeys(tx *gorm.DB, keys []string, wait bool) (locked []string, err error) {
	byID := map[int64][]string{}
	for _, key := range keys {
		byID[scheduleID(key)] = append(byID[scheduleID(key)], key)
	}
	ids, err := database.FindIn[int64](database.Exclusive.Waiting(wait).Rows(tx, "schedules").Select("id"), "id", slices.Collect(maps.Keys(byID)))
	for _, id := range ids {
		locked = append(locked, byID[id]...)
	}
	return locked, err
}

func (s *Service) fire(tx *gorm.DB, tasks []trigger.Task) error {
	b, err := s.lockWithoutOrphans(tx, scheduleIDs(tasks))
	if err != nil {
		return err
	}
	for _, sch := range b.schedules {
		if sch.NextAt == 0 || sch.NextAt > b.now { // The schedule decides whether it is due. Its task may be out of date.
			continue
		}
		if err := b.advance(sch); err != nil {
			return err
		}
	}
	if err := b.writeRuns(); err != nil {
		return err
	}
	return b.writeFirings(b.schedules)
}

// advance handles a schedule's due firing. If firings were missed, it handles them all in one step, however many there are.
func (b *batch) advance(sch *Schedule) error {
	planned, lastMissed := sch.NextAt, b.now-tolerance-1
	next, err := b.nextFiringOf(sch.Timing, planned)
	if err != nil {
		return err
	}
	skipFrom := planned
	if planned > lastMissed || sch.Misfire == FireOnce {
		b.offer(sch, planned)
		skipFrom = next(planned)
	}
	if skipFrom != 0 && skipFrom <= lastMissed {
		run := b.record(sch, skipFrom)
		run.Outcome, run.SkipReason, run.SkippedUntil, run.FinishedAt = Skipped, Missed, lastMissed, b.now
	}
	sch.LastAt, sch.NextAt = planned, b.following(sch, next, max(planned, lastMissed))
	return nil
}
