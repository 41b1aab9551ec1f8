package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Counts are the named numbers that a job reports for a run.
type Counts map[string]int

// Job is an executor in this process that schedules may use.
type Job struct {
	// Run does the job. The counts that it returns become the run's result.
	Run func(context.Context) (Counts, error)
	// Workers limits how many runs this node makes at once.
	Workers int
}

// Register adds a job as an executor.
func (s *Service) Register(name string, job Job) {
	s.jobs.Store(name, true)
	s.tasks.Register(name, trigger.External{
		Workers: job.Workers,
		Retry:   trigger.RetryPolicy{Attempts: 3}, // A few are enough, because the next firing tries again.
		Run: func(ctx context.Context, task trigger.Task) error {
			counts, err := job.Run(ctx)
			if len(counts) == 0 {
				return err
			}
			result, _ := json.Marshal(counts) // It cannot fail.
			return cmp.Or(err, trigger.Postpone(s.db.Write(ctx, func(tx *gorm.DB) error {
				return database.UpdateIn(tx, runsTable, []int64{runID(task.Key)}, "result = ?", result)
			})))
		},
	})
}

// Install creates a job's built-in schedule, under the job's name. If that exists, it keeps any edits that ops have made.
func (s *Service) Install(ctx context.Context, job string, timing Timing) error {
	if _, err := find(s.db.WithContext(ctx).Select("id"), job); problem.Causes(err) == nil {
		return err
	}
	err := s.db.Write(ctx, func(tx *gorm.DB) error {
		_, err := s.create(tx, Schedule{Name: job, BuiltIn: true, Spec: Spec{Executor: job, Timing: timing}.withDefaults()})
		return err
	})
	if errors.Is(err, gorm.ErrDuplicatedKey) { // Another node was starting too.
		return nil
	}
	return err
}
