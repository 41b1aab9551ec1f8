package schedule

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Run fires a schedule now, even if it is paused. by names the user or key that asked. Any params replace the schedule's for this run.
// The overlap policy applies, and the next firing does not move.
func (s *Service) Run(tx *gorm.DB, name, by string, params json.RawMessage) (Run, error) {
	if err := remote.CheckParams(params).Err(); err != nil {
		return Run{}, err
	}
	b, sch, err := s.lockName(tx, name)
	if err != nil {
		return Run{}, err
	}
	if err := auditlog.RecordAction(tx, s.subject(name), auditlog.Ran); err != nil {
		return Run{}, err
	}
	run := b.offer(sch, b.now)
	run.RequestedBy = by
	if string(params) != "null" {
		run.Params = params
	}
	err = b.writeRuns()
	return run.shown(name), err
}

// Kill cancels a run that is queued or going. by names the user or key that asked. The instances are told to stop, if their protocol allows.
func (s *Service) Kill(ctx context.Context, name string, id int64, by string) (Run, error) {
	err := s.db.Write(ctx, func(tx *gorm.DB) error {
		run, err := findRun(tx, name, id)
		if err != nil {
			return err
		}
		b, err := s.lock(tx, []int64{run.ScheduleID})
		if err != nil {
			return err
		}
		if err := auditlog.RecordAction(tx, s.subject(name), auditlog.Killed); err != nil {
			return err
		}
		why, going := fmt.Sprint("killed by ", by), b.going[run.ScheduleID]
		if i := slices.IndexFunc(going, func(r *Run) bool { return r.ID == id }); i >= 0 {
			return b.stop(name, going[i], why)
		}
		if queued := b.queued[run.ScheduleID]; queued != nil && queued.ID == id {
			return b.markCancelled(queued, why)
		}
		return problem.Refuse("run_finished", "the run has ended already")
	})
	if err != nil {
		return Run{}, err
	}
	return s.GetRun(ctx, name, id)
}

// stop cancels a run that is going, even in the middle of a call.
func (b *batch) stop(schedule string, run *Run, why string) error {
	if err := b.tasks.Stop(b.tx, run.Executor, run.key(schedule)); err != nil && !errors.Is(err, trigger.ErrNotFound) {
		return err
	}
	return b.markCancelled(run, why)
}

func (b *batch) markCancelled(run *Run, why string) error {
	return database.UpdateIn(b.tx, runsTable, []int64{run.ID}, "outcome = ?, finished_at = ?, error = ?", Cancelled, b.now, why)
}
