package schedule

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/trigger"
)

// runsOf returns the runs that the tasks belong to, and the tasks by run id.
func runsOf(tx *gorm.DB, all []trigger.Task) ([]Run, map[int64]trigger.Task, error) {
	tasks := map[int64]trigger.Task{}
	for _, task := range all {
		if id := runID(task.Key); id != 0 {
			tasks[id] = task
		}
	}
	if len(tasks) == 0 {
		return nil, nil, nil
	}
	runs, err := database.FindIn[Run](tx.Select("id, schedule_id, executor"), "id", slices.Collect(maps.Keys(tasks)))
	return slices.DeleteFunc(runs, func(run Run) bool { return tasks[run.ID].Executor != run.Executor }), tasks, err
}

// lockSchedulesOf locks the schedules of the tasks' runs, and returns the runs whose schedules still exist.
func lockSchedulesOf(tx *gorm.DB, tasks []trigger.Task) ([]Run, error) {
	runs, _, err := runsOf(tx, tasks)
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	ids := make([]int64, len(runs))
	for i, run := range runs {
		ids[i] = run.ScheduleID
	}
	locked, err := database.FindIn[int64](database.Exclusive.Rows(tx, "schedules").Select("id"), "id", ids)
	return slices.DeleteFunc(runs, func(run Run) bool { return !slices.Contains(locked, run.ScheduleID) }), err
}

// BeforeFinish locks the schedules of the tasks' runs. The engine must call it before it locks the tasks.
func BeforeFinish(tx *gorm.DB, tasks []trigger.Task) error {
	_, err := lockSchedulesOf(tx, tasks)
	return err
}

// Reopen marks a dead task's run as running again, before the task is retried. It does nothing for a task with no run.
func Reopen(tx *gorm.DB, task trigger.Task) error {
	runs, err := lockSchedulesOf(tx, []trigger.Task{task})
	if err != nil || len(runs) == 0 {
		return err
	}
	return database.UpdateIn(tx, runsTable, []int64{runs[0].ID}, "outcome = ?, finished_at = 0", Running)
}

// Finish ends the runs of finished tasks, and starts what has waited for them: a queued run, a fixed delay, or the schedules in "then".
func (s *Service) Finish(tx *gorm.DB, finished []trigger.Task) error {
	runs, tasks, err := runsOf(tx, finished)
	if err != nil || len(runs) == 0 {
		return err
	}
	var schedules []int64
	alike := map[Progress][]int64{} // Tasks start and finish in batches, so there are few groups.
	for _, run := range runs {
		p := progressOf(tasks[run.ID])
		schedules, alike[p] = append(schedules, run.ScheduleID), append(alike[p], run.ID)
	}
	b, err := s.lock(tx, schedules)
	if err != nil {
		return err
	}
	for p, ids := range alike {
		err := database.UpdateIn(tx, runsTable, ids, "outcome = ?, started_at = ?, finished_at = ?, node = ?, failures = ?, error = ?",
			p.Outcome, p.StartedAt, p.FinishedAt, p.Node, p.Failures, p.Error)
		if err != nil {
			return err
		}
	}
	if err := b.conclude(runs, tasks); err != nil {
		return err
	}
	return b.startWaiting(func(run *Run) bool { return tasks[run.ID].Executor == run.Executor })
}

// conclude marks the schedules of finished runs as failing or recovered, and adds the successors of those that succeeded.
func (b *batch) conclude(runs []Run, tasks map[int64]trigger.Task) error {
	schedules := make(map[int64]*Schedule, len(b.schedules))
	for _, sch := range b.schedules {
		schedules[sch.ID] = sch
	}
	for _, run := range runs {
		sch, task := schedules[run.ScheduleID], tasks[run.ID]
		if sch == nil || task.State == trigger.Cancelled {
			continue
		}
		if err := b.setFailing(sch, task.State == trigger.Dead, task); err != nil {
			return err
		}
		if task.State == trigger.Done {
			if err := b.addSuccessors(sch, run.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

// startWaiting starts the queued run or the fixed delay of each schedule whose last run has ended.
func (b *batch) startWaiting(ended func(*Run) bool) error {
	var delayed []*Schedule
	for _, sch := range b.schedules {
		b.going[sch.ID] = slices.DeleteFunc(b.going[sch.ID], ended)
		switch run := b.queued[sch.ID]; {
		case len(b.going[sch.ID]) > 0:
		case run != nil:
			b.start(sch, run)
			if err := b.tx.Select("outcome", "executor", "handler", "routing", "timeout_seconds", "max_attempts").Updates(run).Error; err != nil {
				return err
			}
		case sch.delay() != 0 && sch.NextAt == 0 && !sch.Paused:
			sch.NextAt = b.now + sch.delay()
			delayed = append(delayed, sch)
		}
	}
	if err := b.writeRuns(); err != nil {
		return err
	}
	return b.writeFirings(delayed)
}

// AttemptFailed marks a schedule as failing, if the task is one of its runs.
func (s *Service) AttemptFailed(tx *gorm.DB, task trigger.Task, failure error) error {
	runs, err := lockSchedulesOf(tx, []trigger.Task{task})
	if err != nil || len(runs) == 0 {
		return err
	}
	var found []*Schedule
	err = tx.Where("id = ? AND EXISTS (SELECT 1 FROM schedule_runs r WHERE r.id = ? AND finished_at = 0)", runs[0].ScheduleID, runs[0].ID).Find(&found).Error
	if err != nil || len(found) == 0 { // If the run has been killed, its failure does not count.
		return err
	}
	task.Error = fmt.Sprintf("%.2000v", failure)
	return s.newBatch(tx).setFailing(found[0], true, task)
}

// setFailing records whether a locked schedule is failing. It writes an event only if that has changed.
func (b *batch) setFailing(sch *Schedule, failing bool, task trigger.Task) error {
	if failing == (sch.FailingSince != 0) {
		return nil
	}
	what, data := events.ScheduleRecovered, events.Schedule{Name: sch.Name, Executor: task.Executor, RunID: runID(task.Key), FailingSince: sch.FailingSince}
	sch.FailingSince = 0
	if failing {
		sch.FailingSince = b.now
		what, data.FailingSince, data.Error = events.ScheduleFailing, b.now, task.Error
	}
	if err := database.UpdateIn(b.tx, "schedules", []int64{sch.ID}, "failing_since = ?", sch.FailingSince); err != nil {
		return err
	}
	var log events.Log
	log.Add(what, b.now, events.Firing(task), events.Subject{}, data)
	return log.Write(b.tx)
}

// Failing returns the names of up to limit schedules that are failing and not paused.
func (s *Service) Failing(ctx context.Context, limit int) (names []string, err error) {
	err = database.ByIndex(s.db.WithContext(ctx), "schedules", "schedules_failing").Where("failing_since > 0 AND NOT paused").Limit(limit).Pluck("name", &names).Error
	return names, err
}
