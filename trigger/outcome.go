package trigger

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"time"

	"gorm.io/gorm"
)

// Forever, as [RetryPolicy.Attempts], never gives a task up.
const Forever = math.MaxInt32

// RetryPolicy says how an executor's failed tasks are tried again. An outage of
// the database, a lost lease and a shutdown use no attempt.
type RetryPolicy struct {
	// Attempts is how many failures make a task dead. The default is 10.
	Attempts int
	// Backoff is the first wait. Each later one is twice the last, and all are
	// up to a fifth longer, at random. The default is one second.
	Backoff time.Duration
	// MaxBackoff ends the doubling. The default is one hour.
	MaxBackoff time.Duration
}

func (p RetryPolicy) wait(failures int) time.Duration {
	doubled := float64(cmp.Or(p.Backoff, time.Second)) * math.Exp2(float64(failures-1))
	return time.Duration(min(doubled, float64(cmp.Or(p.MaxBackoff, time.Hour))) * (1 + rand.Float64()/5))
}

// Again is an executor's answer that its task should run again at a time. It
// uses no attempt. A transactional executor's writes are rolled back.
func Again(at time.Time) error { return again{at} }

type again struct{ at time.Time }

func (a again) Error() string { return "again at " + a.at.Format(time.RFC3339Nano) }

// Abort is an executor's answer that its task failed and is not worth a retry.
func Abort(err error) error { return abort{err} }

type abort struct{ error }

func (a abort) Unwrap() error { return a.error }

// Firing is one attempt at a task, as [Options.OnFire] sees it.
type Firing struct {
	Executor, Key string
	WokenBy       Source
	// Lateness runs from the due time to a transactional task's commit, or to
	// an external task's start.
	Lateness time.Duration
	// Err is nil unless the attempt failed.
	Err error
}

// result is an executor's answer for a row, as that row was when it was claimed.
type result struct {
	row row
	err error
}

// protect calls an executor's code, and turns a panic into an error.
func protect(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return fn()
}

// record writes the results of locked rows: done, due again, or dead.
func (t *TimeTrigger) record(tx *gorm.DB, policy RetryPolicy, results []result) error {
	const maxError = 2000
	now := t.now()
	var done, finished, waiting []row
	for _, res := range results {
		r := res.row
		if res.err == nil {
			r.State, r.DueAt = Done, now
			done = append(done, r)
			continue
		}
		if a, ok := errors.AsType[again](res.err); ok {
			r.State = Scheduled
			r.ScheduledAt, r.DueAt = plan(a.at, now)
		} else {
			text := res.err.Error()
			r.LastError = strings.ToValidUTF8(text[:min(len(text), maxError)], "")
			r.Failures++
			r.State, r.DueAt = retrying, now+max(1, policy.wait(r.Failures).Milliseconds())
			if _, aborted := errors.AsType[abort](res.err); aborted || r.Failures >= cmp.Or(policy.Attempts, 10) {
				r.State, r.Live, r.DueAt = Dead, nil, now
			}
		}
		err := update(tx, []row{r}, `live = ?, state = ?, version = version + 1, scheduled_at = ?, due_at = ?,
			failures = ?, last_error = ?, woken_by = ?, node = ?, started_at = ?`,
			r.Live, r.State, r.ScheduledAt, r.DueAt, r.Failures, r.LastError, r.WokenBy, r.Node, r.StartedAt)
		if err != nil {
			return err
		}
		if r.State == Dead {
			finished = append(finished, r)
		} else {
			waiting = append(waiting, r)
		}
	}
	t.armOnCommit(waiting, 1)
	if err := update(tx, done, "live = NULL, state = ?, due_at = ?", Done, now); err != nil {
		return err
	}
	return t.finish(tx, each(append(finished, done...), row.task))
}

func (t *TimeTrigger) finish(tx *gorm.DB, tasks []Task) error {
	if t.opt.OnFinish == nil || len(tasks) == 0 {
		return nil
	}
	return t.opt.OnFinish(tx, tasks)
}

// fired reports an attempt that is over.
func (t *TimeTrigger) fired(r row, at time.Time, err error) {
	if _, ok := errors.AsType[again](err); ok {
		err = nil
	}
	if err != nil {
		t.opt.Logger.Warn("task failed", "executor", r.Executor, "key", r.TaskKey, "attempt", r.Failures+1, "error", err)
	}
	if r.WokenBy == BySweep {
		t.window.swept.Store(true)
	}
	if t.opt.OnFire != nil {
		t.opt.OnFire(Firing{Executor: r.Executor, Key: r.TaskKey, WokenBy: r.WokenBy, Lateness: at.Sub(instant(r.DueAt)), Err: err})
	}
}
