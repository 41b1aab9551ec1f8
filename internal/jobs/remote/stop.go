package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

// stopExecutor tells an instance to end a call. The key of its task is the call's id, and the params are the outcome to store afterwards.
const stopExecutor = "pintuan:call.stop"

// Finish ends the calls that are still running when their tasks finish. The engine's OnFinish must call it.
// If the task is done, its calls succeeded and that write was lost. If the task was cut short, its calls are stopped.
func (s *Service) Finish(tx *gorm.DB, finished []trigger.Task) error {
	done := map[int64]bool{}
	for _, task := range finished {
		if !task.StartedAt.IsZero() && (task.State != trigger.Done || s.isRemote(task.Executor)) { // A built-in task that succeeds costs no query.
			done[task.ID] = task.State == trigger.Done
		}
	}
	calls, err := runningCalls(tx, slices.Collect(maps.Keys(done))...)
	if err != nil {
		return err
	}
	for _, call := range calls {
		if done[call.TaskID] {
			_, err = s.setOutcome(tx, call, Succeeded, "")
		} else {
			_, err = s.stop(tx, call, Cancelled, "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// giveUp fails a call that may still be running, and has it killed.
// If the kill would end other calls too, the call is left to the instance, which knows the timeout.
func (s *Service) giveUp(ctx context.Context, call Call, why string) error {
	_, err := s.endCallWith(ctx, call, func(tx *gorm.DB) (bool, error) {
		switch others, err := countSameJob(tx, call); {
		case err != nil:
			return false, err
		case others > 0:
			return s.setOutcome(tx, call, Failed, why)
		}
		return s.stop(tx, call, Failed, why)
	})
	return err
}

// countSameJob counts the other running calls that have the same job on the same instance.
func countSameJob(db *gorm.DB, call Call) (count int64, err error) {
	if call.supervised() {
		err = callsWith(db, Running).Where("executor = ? AND job_id = ? AND url = ? AND id <> ?", call.Executor, call.JobID, call.URL, call.ID).Count(&count).Error
	}
	return count, err
}

// stop ends a call. If its protocol can kill calls, the call is Stopping until a task of stopExecutor has told the instance.
func (s *Service) stop(tx *gorm.DB, call Call, outcome CallOutcome, why string) (bool, error) {
	if !call.supervised() {
		return s.setOutcome(tx, call, outcome, why)
	}
	ended, err := s.setOutcome(tx, call, Stopping, why)
	if ended {
		_, err = s.tasks.Add(tx, trigger.Task{Executor: stopExecutor, Key: strconv.FormatInt(call.ID, 10), Params: fmt.Appendf(nil, "%q", outcome)})
	}
	return ended, err
}

// stopping reports whether an instance is about to be told to kill the attempt's job. That would kill a new call too.
func (a *attempt) stopping(ctx context.Context) (bool, error) {
	if a.jobID == 0 {
		return false, nil
	}
	var count int64
	err := callsWith(a.db.WithContext(ctx), Stopping).Where("executor = ? AND job_id = ?", a.executor.Name, a.jobID).
		Where("EXISTS (SELECT 1 FROM trigger_tasks t WHERE t.task_key = CONCAT(remote_calls.id, '') AND t.executor = ? AND t.live = 1)", stopExecutor).Count(&count).Error
	return count > 0, err
}

// kill runs a task of stopExecutor. It tries only once, because the job's next run waits for it.
func (s *Service) kill(ctx context.Context, task trigger.Task) error {
	var outcome CallOutcome
	if err := json.Unmarshal(task.Params, &outcome); err != nil {
		return trigger.Abort(err)
	}
	var call Call
	err := s.db.WithContext(ctx).Where("id = ? AND outcome = ?", task.Key, Stopping).Find(&call).Error
	p, ok := s.protocols[call.Protocol].(supervisor)
	switch {
	case err != nil || !ok:
		return trigger.Postpone(err)
	case !call.Accepted && s.now() < call.StartedAt+instant.Time(queueTimeout/time.Millisecond): // The call may still be on its way.
		return trigger.Again(task.Due)
	}
	if err := p.kill(ctx, call.URL, call.JobID); err != nil {
		call.Reply = fmt.Sprintf("%s, and the instance could not be told to stop: %.200v", cmp.Or(call.Reply, "cancelled"), err)
	}
	return trigger.Postpone(s.db.Write(ctx, func(tx *gorm.DB) error {
		return database.UpdateIn(tx, callsTable, []int64{call.ID}, "outcome = ?, reply = ?", outcome, call.Reply)
	}))
}
