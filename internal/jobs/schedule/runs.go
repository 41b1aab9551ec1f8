package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/trigger"
)

const runsTable = "schedule_runs"

// RunPrefix starts the key of a run's task, and of no other task.
const RunPrefix = "schedule:"

// Outcome is the state of a run.
type Outcome string

// A run is Running until its task finishes, which includes the time between attempts.
const (
	Queued    Outcome = "QUEUED"
	Running   Outcome = "RUNNING"
	Succeeded Outcome = "SUCCEEDED"
	Failed    Outcome = "FAILED"
	Cancelled Outcome = "CANCELLED"
	Skipped   Outcome = "SKIPPED"
)

// SkipReason names the policy that skipped a firing.
type SkipReason string

// The reasons for a skip.
const (
	Missed     SkipReason = "misfire"
	Overlapped SkipReason = "overlap"
)

// Run records one firing, or a series of missed firings.
type Run struct {
	ID          int64        `json:"id"`
	ScheduleID  int64        `json:"-"`
	Executor    string       `json:"executor"`
	Key         string       `json:"key,omitempty" gorm:"-" doc:"Its task's, if it has got one."`
	ScheduledAt instant.Time `json:"scheduled_at" doc:"The planned time."`
	RequestedBy string       `json:"requested_by,omitempty" doc:"Who ran it by hand."`
	Follows     string       `json:"follows,omitempty" doc:"The schedule whose success has started it."`
	// Params are stored only if they were given by hand. Options are the schedule's when the run started.
	Params         json.RawMessage `json:"params,omitempty" doc:"Those that it was run with by hand, in place of the schedule's."`
	remote.Options `json:"-"`
	Progress
	remote.Summary `gorm:"-"`
	Calls          []remote.Call `json:"calls,omitempty" gorm:"-" doc:"Only where one run is read: up to the latest 1,000."`

	DurationMS   int64           `json:"duration_ms" gorm:"-" doc:"Of the last attempt, once the run has succeeded or failed."`
	SkipReason   SkipReason      `json:"skip_reason,omitempty" enum:"misfire,overlap"`
	SkippedUntil instant.Time    `json:"skipped_until,omitempty" doc:"On a misfire, every firing from scheduled_at to this time was skipped."`
	Result       json.RawMessage `json:"result,omitempty" doc:"What a built-in job counted, by name."`

	taskID int64
}

// TableName is for gorm.
func (Run) TableName() string { return runsTable }

// Progress is the part of a run that is copied from its task.
type Progress struct {
	Outcome    Outcome      `json:"outcome" enum:"QUEUED,RUNNING,SUCCEEDED,FAILED,CANCELLED,SKIPPED"`
	StartedAt  instant.Time `json:"started_at" doc:"Of the latest attempt."`
	FinishedAt instant.Time `json:"finished_at"`
	Node       string       `json:"node,omitempty"`
	Failures   int          `json:"failures" doc:"How many attempts have failed."`
	Error      string       `json:"error,omitempty" doc:"Of the last attempt that failed, or who killed the run."`
}

func progressOf(task trigger.Task) Progress {
	p := Progress{Running, instant.Of(task.StartedAt), instant.Of(task.FinishedAt), task.Node, task.Failures, task.Error}
	switch task.State {
	case trigger.Done:
		p.Outcome = Succeeded
	case trigger.Dead:
		p.Outcome = Failed
	case trigger.Cancelled:
		p.Outcome = Cancelled
	}
	return p
}

func (r Run) key(schedule string) string {
	return fmt.Sprintf("%s%s:%d", RunPrefix, schedule, r.ID)
}

// parseKey returns the schedule's name and the run's id in the key of a run's task. For any other key, the id is 0.
func parseKey(key string) (schedule string, id int64) {
	rest, isRun := strings.CutPrefix(key, RunPrefix)
	i := strings.LastIndexByte(rest, ':')
	if !isRun || i < 0 {
		return "", 0
	}
	id, _ = strconv.ParseInt(rest[i+1:], 10, 64)
	return rest[:i], id
}

func runID(key string) int64 {
	_, id := parseKey(key)
	return id
}

func (r Run) shown(schedule string) Run {
	switch r.Outcome {
	case Succeeded, Failed:
		r.Key, r.DurationMS = r.key(schedule), int64(r.FinishedAt-cmp.Or(r.StartedAt, r.FinishedAt))
	case Running:
		r.Key = r.key(schedule)
	}
	return r
}

// JobOf returns the job of a run's task, or a zero Job for any other task.
func (s *Service) JobOf(db *gorm.DB, task trigger.Task) (remote.Job, error) {
	var run struct {
		ScheduleID int64
		remote.Options
		Overlap Overlap
	}
	name, id := parseKey(task.Key)
	if id == 0 {
		return remote.Job{}, nil
	}
	err := db.Table("schedule_runs r").Joins("LEFT JOIN schedules s ON s.id = r.schedule_id").
		Select("schedule_id, r.handler, r.routing, r.timeout_seconds, r.max_attempts, overlap").Where("r.id = ?", id).Find(&run).Error
	return remote.Job{Options: run.Options, Name: name, ScheduleID: run.ScheduleID, Skips: run.Overlap == SkipOverlap, Replaces: run.Overlap == Replace}, err
}

// NamesOf returns the name of the schedule that each task fires or runs, by task id. Other tasks are left out.
func (s *Service) NamesOf(ctx context.Context, tasks []trigger.Task) (map[int64]string, error) {
	names, firings := map[int64]string{}, map[int64][]int64{}
	for _, task := range tasks {
		if task.Executor == fireExecutor || task.Executor == thenExecutor {
			firings[scheduleID(task.Key)] = append(firings[scheduleID(task.Key)], task.ID)
		} else if name, id := parseKey(task.Key); id != 0 {
			names[task.ID] = name
		}
	}
	found, err := database.FindIn[Schedule](s.db.WithContext(ctx).Select("id, name"), "id", slices.Collect(maps.Keys(firings)))
	for _, sch := range found {
		for _, task := range firings[sch.ID] {
			names[task] = sch.Name
		}
	}
	return names, err
}

func byFinish(db *gorm.DB) *gorm.DB { return database.ByIndex(db, runsTable, "schedule_runs_finish") }

func unfinishedRuns(db *gorm.DB, scheduleIDs ...int64) ([]*Run, error) {
	q := byFinish(db).Select("id, schedule_id, executor, scheduled_at, outcome, params").Where("finished_at = 0")
	return database.FindIn[*Run](q, "schedule_id", scheduleIDs)
}

// Prune deletes the runs that finished before a time, and returns how many. It then forgets the deleted schedules that have no runs left.
func (s *Service) Prune(ctx context.Context, before time.Time) (int, error) {
	db := s.db.WithContext(ctx)
	pruned, err := s.deleteAll(ctx, runsTable, byFinish(db).Where("finished_at > 0 AND finished_at < ?", instant.Of(before)))
	if err == nil {
		_, err = s.deleteAll(ctx, "deleted_schedules", db.Model(&deletedSchedule{}).Where("NOT "+hasRuns))
	}
	return pruned, err
}

// deleteAll deletes the rows that a query finds, in small batches, and returns how many.
func (s *Service) deleteAll(ctx context.Context, table string, q *gorm.DB) (deleted int, err error) {
	q = q.Limit(500).Session(&gorm.Session{})
	for {
		var ids []int64
		if err := q.Pluck("id", &ids).Error; err != nil || len(ids) == 0 {
			return deleted, err
		}
		if err := s.db.Write(ctx, func(tx *gorm.DB) error { return database.DeleteIn(tx, table, "id", ids) }); err != nil {
			return deleted, err
		}
		deleted += len(ids)
	}
}
