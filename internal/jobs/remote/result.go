package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Result is what an instance reports about a call that it has accepted.
type Result struct {
	CallID    string `json:"call_id" maxLength:"20" doc:"From the call's body."`
	Succeeded bool   `json:"succeeded"`
	Detail    string `json:"detail,omitempty" doc:"Its first 2,000 bytes are kept."`
}

// Report records the result of one of a task's calls, and reports whether it counted.
// Only a call's first result counts, and only while the call is running.
func (s *Service) Report(ctx context.Context, executor, key string, r Result) (counted bool, err error) {
	db := s.db.WithContext(ctx)
	id, _ := strconv.ParseInt(r.CallID, 10, 64) // Anything but a number gives 0, which no call has.
	var call Call
	if err := db.Where("id = ? AND executor = ? AND protocol = ? AND deadline <> 0", id, executor, Standard).Find(&call).Error; err != nil {
		return false, err
	}
	tasks, err := s.tasks.List(db, trigger.Filter{ID: call.TaskID, Keys: []string{key}, Limit: 1})
	if call.ID == 0 || len(tasks) == 0 {
		return false, cmp.Or[error](err, problem.NotFound("this task has had no such call"))
	}
	return s.report(ctx, call, r)
}

// ReportAll records results by call id. It ignores those for calls that have ended, or that were made in another protocol.
func (s *Service) ReportAll(ctx context.Context, protocol Protocol, results map[int64]Result) error {
	running := s.db.WithContext(ctx).Where("protocol = ? AND outcome = ?", protocol, Running)
	calls, err := database.FindIn[Call](database.ByKey(running, callsTable), "id", slices.Collect(maps.Keys(results)))
	for _, call := range calls {
		_, failure := s.report(ctx, call, results[call.ID])
		err = cmp.Or(err, failure)
	}
	return err
}

func (s *Service) report(ctx context.Context, call Call, r Result) (bool, error) {
	if r.Succeeded {
		return s.endCall(ctx, call, Succeeded, r.Detail)
	}
	return s.endCall(ctx, call, Failed, cmp.Or(r.Detail, "it failed, and said no more"))
}

// endCall ends a call that completes by callback, and reports whether the call was still running.
func (s *Service) endCall(ctx context.Context, call Call, outcome CallOutcome, reply string) (bool, error) {
	return s.endCallWith(ctx, call, func(tx *gorm.DB) (bool, error) { return s.storeResult(tx, call, outcome, reply) })
}

// endCallWith runs end under the lock of the call's task. If that ends the attempt's last call, it ends the attempt too.
func (s *Service) endCallWith(ctx context.Context, call Call, end func(*gorm.DB) (bool, error)) (ended bool, err error) {
	var failure error
	err = s.db.Write(ctx, func(tx *gorm.DB) error {
		task, err := s.tasks.Hold(tx, call.TaskID)
		finished := errors.Is(err, trigger.ErrNotFound)
		if err != nil && !finished {
			return err
		}
		if ended, err = end(tx); !ended || err != nil || finished || call.Firing != firingID(task) {
			return err
		}
		failure, err = s.endAttempt(tx, task, call)
		return err
	})
	if err == nil && failure != nil {
		s.onFailure(call.Executor)
	}
	return ended, err
}

// storeResult sets a call's outcome, and marks its shard as done if it has succeeded.
func (s *Service) storeResult(tx *gorm.DB, call Call, outcome CallOutcome, reply string) (bool, error) {
	ended, err := s.setOutcome(tx, call, outcome, reply)
	if !ended || outcome != Succeeded || call.ShardTotal == 1 {
		return ended, err
	}
	return true, tx.Model(&shard{}).Where("firing = ? AND shard_index = ?", call.Firing, call.ShardIndex).Update("done", true).Error
}

// endAttempt ends a call's attempt, unless another of its calls is running. The attempt succeeds if the latest call of each shard has.
func (s *Service) endAttempt(tx *gorm.DB, task trigger.Task, call Call) (failure, err error) {
	var latest []Call
	ids := callsOf(tx).Select("MAX(id) AS call_id").Where("task_id = ? AND firing = ? AND shard_total = ?", task.ID, call.Firing, call.ShardTotal).Group("shard_index")
	err = tx.Joins("JOIN (?) latest ON latest.call_id = id", ids).Where("outcome <> ?", Succeeded).Order("shard_index").Find(&latest).Error
	if err != nil || slices.ContainsFunc(latest, func(c Call) bool { return c.Outcome == Running }) {
		return nil, err
	}
	for _, c := range latest {
		where := c.Instance
		if c.ShardTotal > 1 {
			where = fmt.Sprintf("shard %d: %s", c.ShardIndex, where)
		}
		failure = errors.Join(failure, fmt.Errorf("%s: %s", where, c.Reply))
	}
	if failure != nil {
		if err := s.schedules.AttemptFailed(tx, task, failure); err != nil {
			return nil, err
		}
		if call.LastAttempt {
			failure = trigger.Abort(failure)
		}
	}
	return failure, s.tasks.Answer(tx, task.ID, retry, failure)
}
