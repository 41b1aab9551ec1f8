package trigger

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"gorm.io/gorm"
)

// Forever is the value of [RetryPolicy.Attempts] that never gives up.
const Forever = math.MaxInt32

// RetryPolicy says how failed tasks are tried again. An outage of the database, a lost lease and a shutdown use no attempt.
type RetryPolicy struct {
	// Attempts is how many failures make a task dead. The default is 10.
	Attempts int
	// Backoff is the first wait, and each later wait is twice the last. Each is lengthened at random by up to a fifth. The
	// default is one second.
	Backoff time.Duration
	// MaxBackoff is the wait at which the doubling stops. The default is one hour.
	MaxBackoff time.Duration
}

func (p RetryPolicy) wait(failures int) time.Duration {
	doubled := float64(cmp.Or(p.Backoff, time.Second)) * math.Exp2(float64(failures-1))
	return time.Duration(min(doubled, float64(cmp.Or(p.MaxBackoff, time.Hour))) * (1 + rand.Float64()/5))
}

const (
	// againPause is the wait of a task that asks for a time in the past. It keeps such a task from running in a tight loop.
	againPause = 100 * time.Millisecond
	// postponement is how long a postponed task waits.
	postponement = time.Second
)

// Again is an executor's answer that its task should run again at a time. If that time has passed, the task runs in 100 ms.
// It uses no attempt, and a transactional executor's writes are rolled back.
func Again(at time.Time) error { return again{at, againPause} }

// AgainAfter is [Again] for a task that is due but has to wait for something. The task keeps its due time, and runs again
// after a pause of at least 100 ms.
func AgainAfter(task Task, pause time.Duration) error { return again{task.Due, max(pause, againPause)} }

type again struct {
	at    time.Time
	pause time.Duration // if at has passed
}

func (a again) Error() string { return "again at " + a.at.Format(time.RFC3339Nano) }

// Postpone is an executor's answer that it could not attempt its task, as when its own database is down. It uses no attempt.
// The task shows err, and runs again in a second. Postpone(nil) is nil.
func Postpone(err error) error {
	if err == nil {
		return nil
	}
	return postponed{err}
}

type postponed struct{ error }

func (p postponed) Unwrap() error { return p.error }

// Abort is an executor's answer that its task failed and is not worth a retry.
func Abort(err error) error {
	if err == nil {
		err = errors.New("aborted")
	}
	return abort{err}
}

type abort struct{ error }

func (a abort) Unwrap() error { return a.error }

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// Firing is one attempt at a task, as [Options.OnFire] sees it.
type Firing struct {
	Executor, Key string
	WokenBy       Source
	// Lateness is the time from the due time to a transactional task's commit, or to an external task's start.
	Lateness time.Duration
	// Err is nil unless the attempt failed.
	Err error
}

// result is an executor's answer, with the task's row as it was when it was claimed.
type result struct {
	row row
	err error
}

// after returns the row as the answer leaves it: done, awaiting, due again, or dead.
func (res result) after(policy RetryPolicy, now int64) row {
	const maxError = 2000
	r := res.row
	if res.err == nil {
		r.State, r.DueAt = Done, now
		return r
	}
	if a, ok := errors.AsType[await](res.err); ok {
		r.State = awaiting
		_, r.DueAt = plan(a.until, now)
		if r.DueAt == now {
			r.DueAt += againPause.Milliseconds()
		}
		return r
	}
	if a, ok := errors.AsType[again](res.err); ok {
		r.State = Scheduled
		r.ScheduledAt, r.DueAt = plan(a.at, now)
		if r.DueAt == now {
			r.DueAt += a.pause.Milliseconds()
		}
		return r
	}
	text := res.err.Error()
	r.Error = strings.ToValidUTF8(text[:min(len(text), maxError)], "")
	if is[postponed](res.err) {
		r.State, r.DueAt = retrying, now+postponement.Milliseconds()
		return r
	}
	r.Failures++
	r.State, r.DueAt = retrying, now+max(1, policy.wait(r.Failures).Milliseconds())
	if is[abort](res.err) || r.Failures >= cmp.Or(policy.Attempts, 10) {
		r.State, r.Live, r.DueAt = Dead, nil, now
	}
	return r
}

// record writes the results of locked rows.
func (t *TimeTrigger) record(tx *gorm.DB, policy RetryPolicy, results []result) error {
	now := t.now()
	var done, finished, waiting []row
	for _, res := range results {
		r := res.after(policy, now)
		if r.State == Done {
			done = append(done, r)
			continue
		}
		err := update(tx, []row{r}, `live = ?, state = ?, version = version + 1, scheduled_at = ?, due_at = ?,
			failures = ?, error = ?, woken_by = ?, node = ?, started_at = ?`,
			r.Live, r.State, r.ScheduledAt, r.DueAt, r.Failures, r.Error, r.WokenBy, r.Node, r.StartedAt)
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

// fired reports an attempt that has ended or is awaiting its answer.
func (t *TimeTrigger) fired(r row, at time.Time, err error) {
	switch {
	case r.resumed && is[await](err): // The attempt was reported when it first awaited its answer.
		return
	case is[again](err), is[await](err):
		err = nil
	case is[postponed](err):
		t.logPostponed(r, err)
		return
	case err != nil:
		t.opt.Logger.Warn("task failed", "executor", r.Executor, "key", r.TaskKey, "attempt", r.Failures+1, "error", err)
	}
	if r.WokenBy == BySweep {
		t.window.swept.Store(true)
	}
	if t.opt.OnFire == nil {
		return
	}
	firing := Firing{Executor: r.Executor, Key: r.TaskKey, WokenBy: r.WokenBy, Lateness: at.Sub(instant(r.DueAt)), Err: err}
	if err := protect(func() error { t.opt.OnFire(firing); return nil }); err != nil {
		t.opt.Logger.Error("OnFire failed", "error", err)
	}
}

func (t *TimeTrigger) logPostponed(r row, err error) {
	t.opt.Logger.Warn("task postponed", "executor", r.Executor, "key", r.TaskKey, "error", err)
}
