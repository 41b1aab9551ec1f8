package schedule

import (
	"cmp"
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Runs returns a page of a schedule's history, which is kept after the schedule is deleted.
// If deleted is set, it returns the history of the earlier schedules of that name.
func (s *Service) Runs(ctx context.Context, name string, deleted bool, page database.Page) ([]Run, error) {
	db := s.db.WithContext(ctx)
	ids, err := historyOf(db, name, deleted)
	if err != nil {
		return nil, err
	}
	order := func(a, b Run) int { return cmp.Compare(a.ID, b.ID) }
	if page.Newest {
		order = func(a, b Run) int { return cmp.Compare(b.ID, a.ID) }
	}
	runs, err := database.Union(ids, page.Limit, order, func(id int64) (runs []Run, err error) {
		err = page.Of(database.ByIndex(db, runsTable, "schedule_runs_history")).Where("schedule_id = ?", id).Find(&runs).Error
		return runs, err
	})
	if err != nil {
		return nil, err
	}
	return runs, s.describe(db, name, runs)
}

// GetRun returns a run, with its calls.
func (s *Service) GetRun(ctx context.Context, name string, id int64) (Run, error) {
	db := s.db.WithContext(ctx)
	run, err := findRun(db, name, id)
	if err != nil {
		return run, err
	}
	runs := []Run{run}
	if err := s.describe(db, name, runs); err != nil {
		return run, err
	}
	runs[0].Calls, err = remote.Calls(db, runs[0].taskID)
	return runs[0], err
}

// Call returns one of the run's calls. For the id 0, it returns the latest call that has a log, or else the latest call.
func (r Run) Call(id int64) (remote.Call, error) {
	calls := slices.Clone(r.Calls)
	slices.Reverse(calls)
	switch i := slices.IndexFunc(calls, func(c remote.Call) bool { return c.ID == id || id == 0 && c.HasLog }); {
	case i < 0 && id != 0:
		return remote.Call{}, problem.NotFound("the run has had no such call")
	case len(calls) == 0:
		return remote.Call{}, problem.Refuse("no_log", "the run has had no call, so it has no log")
	default:
		return calls[max(i, 0)], nil
	}
}

func findRun(db *gorm.DB, name string, id int64) (run Run, err error) {
	named := db.Raw("SELECT id FROM schedules WHERE name = ? UNION SELECT id FROM deleted_schedules WHERE name = ?", name, name)
	if err := db.Where("id = ? AND schedule_id IN (?)", id, named).Find(&run).Error; err != nil || run.ID == 0 {
		return run, cmp.Or[error](err, problem.NotFound("there is no run %d", id))
	}
	return run, nil
}

// describe brings runs up to date, and adds the summaries of their calls.
func (s *Service) describe(db *gorm.DB, name string, runs []Run) error {
	if err := s.refresh(db, name, runs); err != nil {
		return err
	}
	ids := make([]int64, len(runs))
	for i, run := range runs {
		ids[i] = run.taskID
	}
	summaries, err := remote.Summaries(db, ids)
	for i, run := range runs {
		runs[i].Summary = summaries[run.taskID]
	}
	return err
}

// Failure returns the error of a schedule's latest run, if that run has failed or is being retried.
func (s *Service) Failure(ctx context.Context, sch Schedule) (string, error) {
	db := s.db.WithContext(ctx)
	var runs []Run
	q := database.ByIndex(db, runsTable, "schedule_runs_history").Where("schedule_id = ? AND outcome IN ?", sch.ID, []Outcome{Running, Succeeded, Failed})
	if err := (database.Page{Limit: 2, Newest: true}).Of(q).Find(&runs).Error; err != nil {
		return "", err
	}
	err := s.refresh(db, sch.Name, runs)
	for _, run := range runs {
		if run.Outcome == Succeeded {
			break
		} else if run.Error != "" {
			return run.Error, err
		}
	}
	return "", err
}

// refresh brings runs up to date from their tasks. A run's row is written only at its start and its end.
// So the task knows more while the run is going, and after a failed run has been retried directly through the engine.
func (s *Service) refresh(db *gorm.DB, name string, runs []Run) error {
	started, keys := map[int64]*Run{}, []string{}
	for i, run := range runs {
		runs[i] = run.shown(name)
		if run.Outcome != Queued && run.Outcome != Skipped {
			started[run.ID], keys = &runs[i], append(keys, run.key(name))
		}
	}
	if len(keys) == 0 {
		return nil
	}
	tasks, err := s.tasks.List(db.Omit("params").Session(&gorm.Session{}), trigger.Filter{Keys: keys})
	for _, task := range tasks {
		run := started[runID(task.Key)]
		if run.Executor != task.Executor {
			continue
		}
		run.taskID = task.ID
		if dismissed := task.State == trigger.Cancelled; run.Outcome == Running || run.Outcome == Failed && !dismissed {
			run.Progress, run.DurationMS = progressOf(task), 0
			*run = run.shown(name)
		}
	}
	return err
}
