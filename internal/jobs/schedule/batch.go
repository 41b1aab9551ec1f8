package schedule

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

// maxGoing limits a schedule's overlapping runs. If its executor hangs, they would pile up for ever.
// That would slow other schedules too, because each batch of firings reads all the unfinished runs.
const maxGoing = 1000

// batch is one transaction's work on some locked schedules. It gathers the writes, so that 500 firings take as few statements as one.
type batch struct {
	*Service
	tx        *gorm.DB
	now       instant.Time
	schedules []*Schedule

	// The unfinished runs, by schedule id. They change only under the schedule's lock.
	going  map[int64][]*Run
	queued map[int64]*Run

	// The work that is left for writeRuns.
	recorded []*Run
	starting []runOf
	replaced []runOf
}

type runOf struct {
	schedule *Schedule
	run      *Run
}

func (s *Service) newBatch(tx *gorm.DB) *batch {
	return &batch{Service: s, tx: tx, now: s.now(), going: map[int64][]*Run{}, queued: map[int64]*Run{}}
}

// lock locks those of the schedules that still exist, and starts a batch on them.
func (s *Service) lock(tx *gorm.DB, ids []int64) (*batch, error) {
	schedules, err := database.FindIn[*Schedule](database.Exclusive.Rows(tx, "schedules"), "id", ids)
	if err != nil {
		return nil, err
	}
	unfinished, err := unfinishedRuns(tx, ids...)
	b := s.newBatch(tx)
	b.schedules = schedules
	for _, run := range unfinished {
		if run.Outcome == Queued {
			b.queued[run.ScheduleID] = run
		} else {
			b.going[run.ScheduleID] = append(b.going[run.ScheduleID], run)
		}
	}
	return b, err
}

func (b *batch) record(sch *Schedule, at instant.Time) *Run {
	run := &Run{ScheduleID: sch.ID, Executor: sch.Executor, ScheduledAt: at}
	b.recorded = append(b.recorded, run)
	return run
}

// offer records a firing's run, and starts, queues or skips it as the overlap policy says.
func (b *batch) offer(sch *Schedule, at instant.Time) *Run {
	run := b.record(sch, at)
	switch going := len(b.going[sch.ID]); {
	case going == 0 || sch.Overlap == Allow && going < maxGoing:
		b.start(sch, run)
	case sch.Overlap == Replace:
		for _, old := range b.going[sch.ID] {
			b.replaced = append(b.replaced, runOf{sch, old})
		}
		b.going[sch.ID] = nil
		b.start(sch, run)
	case sch.Overlap == Queue && b.queued[sch.ID] == nil:
		run.Outcome, b.queued[sch.ID] = Queued, run
	default:
		run.Outcome, run.SkipReason, run.FinishedAt = Skipped, Overlapped, b.now
	}
	return run
}

func (b *batch) start(sch *Schedule, run *Run) {
	run.Outcome, run.Executor, run.Options = Running, sch.Executor, sch.Options
	b.going[sch.ID] = append(b.going[sch.ID], run)
	b.starting = append(b.starting, runOf{sch, run})
}

// following returns a schedule's first firing after an instant. For a fixed delay, that is 0 while a run is going.
func (b *batch) following(sch *Schedule, next nextFiring, after instant.Time) instant.Time {
	if sch.delay() != 0 && len(b.going[sch.ID]) == 0 {
		return b.now + sch.delay()
	}
	return next(after)
}

// writeRuns stores the new runs, stops those that they replace, and adds a task for each that starts.
func (b *batch) writeRuns() error {
	err := database.InsertWithIDs(b.tx, runsTable, b.recorded, "schedule_id IN ?", func(r *Run) (*int64, int64) { return &r.ID, r.ScheduleID })
	if err != nil {
		return err
	}
	for _, old := range b.replaced { // The new runs must be stored first, or a fixed delay would see no run and start counting.
		if err := b.stop(old.schedule.Name, old.run, "replaced by a later run"); err != nil {
			return err
		}
	}
	tasks := make([]trigger.Task, len(b.starting))
	for i, s := range b.starting {
		tasks[i] = trigger.Task{Executor: s.run.Executor, Key: s.run.key(s.schedule.Name), Due: s.run.ScheduledAt.Std(), Params: s.schedule.Params}
		if len(s.run.Params) > 0 {
			tasks[i].Params = s.run.Params
		}
	}
	b.replaced, b.recorded, b.starting = nil, nil, nil
	_, err = b.tasks.Add(b.tx, tasks...)
	return err
}

// writeFirings stores the schedules' last and next firings, and adds their tasks.
func (b *batch) writeFirings(schedules []*Schedule) error {
	type firings struct{ LastAt, NextAt instant.Time }
	alike := map[firings][]int64{}
	var tasks []trigger.Task
	for _, sch := range schedules {
		f := firings{sch.LastAt, sch.NextAt}
		alike[f] = append(alike[f], sch.ID)
		if sch.NextAt != 0 {
			tasks = append(tasks, sch.firing())
		}
	}
	for f, ids := range alike {
		if err := database.UpdateIn(b.tx, "schedules", ids, "last_at = ?, next_at = ?", f.LastAt, f.NextAt); err != nil {
			return err
		}
	}
	_, err := b.tasks.Add(b.tx, tasks...)
	return err
}
