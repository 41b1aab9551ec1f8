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

// Counts are what a job has to show for a run, by name.
type Counts map[string]int

// Job is an executor in this process that schedules may use.
type Job struct {
	// Run's counts, if any, become the run's result.
	Run func(context.Context) (Counts, error)
	// Workers bounds the runs at once on this node.
	Workers int
}

// Register gives a job its name as an executor.
func (s *Service) Register(name string, job Job) {
	s.jobs.Store(name, true)
	s.tasks.Register(name, trigger.External{
		Workers: job.Workers,
		Retry:   trigger.RetryPolicy{Attempts: 3}, // the next firing is another try
		Run: func(ctx context.Context, task trigger.Task) error {
			counts, err := job.Run(ctx)
			if len(counts) == 0 {
				return err
			}
			result, _ := json.Marshal(counts) // it cannot fail
			return cmp.Or(err, trigger.Postpone(s.db.Write(ctx, func(tx *gorm.DB) error {
				return database.UpdateIn(tx, runsTable, []int64{runID(task.Key)}, "result = ?", result)
			})))
		},
	})
}

// Install creates the built-in schedule of a job, under the job's name, unless
// it exists. So it keeps whatever ops have made of it.
func (s *Service) Install(ctx context.Context, job string, timing Timing) error {
	if _, err := find(s.db.WithContext(ctx).Select("id"), job); problem.Causes(err) == nil {
		return err
	}
	err := s.db.Write(ctx, func(tx *gorm.DB) error {
		_, err := s.create(tx, Schedule{Name: job, BuiltIn: true, Spec: Spec{Executor: job, Timing: timing}.withDefaults()})
		return err
	})
	if errors.Is(err, gorm.ErrDuplicatedKey) { // another node was starting too
		return nil
	}
	return err
}
