package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

// caller runs the tasks of one remote executor on this node.
type caller struct {
	*Service
	router          router
	serialInstances serialInstances
}

// attempt is one try at a task. It makes one call, or one for each shard that has not succeeded.
type attempt struct {
	*caller
	executor row
	task     trigger.Task
	job      Job
	protocol protocol
	jobID    int32    // 0 unless the protocol is a [supervisor]
	live     []string // the URLs of the live instances
	serial   bool     // The instances take one call of a handler at a time.
}

// run makes an attempt at a task. The engine also calls it to continue an attempt,
// when the deadline of a callback has come, or when the attempt's node has stopped.
func (c *caller) run(ctx context.Context, task trigger.Task) error {
	a, err := c.prepare(c.db.WithContext(ctx), task)
	if missing(err) { // Another node has deleted the executor. Its tasks wait for a new one of that name.
		return cmp.Or(trigger.Postpone(c.Refresh(ctx)), trigger.Again(task.Due))
	} else if err != nil {
		return trigger.Postpone(err)
	}
	waiting, err := a.awaitedCalls(ctx)
	switch {
	case err != nil:
		return trigger.Postpone(err)
	case len(waiting) > 0:
		return a.resume(ctx, waiting)
	}
	return a.start(ctx)
}

func (c *caller) prepare(db *gorm.DB, task trigger.Task) (*attempt, error) {
	x, err := find(db, task.Executor)
	if err != nil {
		return nil, err
	}
	job, err := c.schedules.JobOf(db, task)
	if err == nil && job.ScheduleID == 0 {
		job, err = delayedJob(db, task)
	}
	job.Options, job.concurrency = job.or(x.options()), x.Concurrency
	job.Handler = TrimHandler(job.Handler) // It may have been stored before handlers were trimmed.
	a := &attempt{caller: c, executor: x, task: task, job: job, protocol: c.protocols[x.Protocol]}
	if p, ok := a.protocol.(supervisor); ok {
		a.jobID = p.jobID(job)
	}
	for _, instance := range x.live(c.now()) {
		a.live = append(a.live, instance.URL)
	}
	return a, err
}

// firingID is the same on every attempt at a task, so that an instance can drop repeats.
// An edit of the task's time or params changes it, so that the edited task is not dropped.
func firingID(task trigger.Task) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %d %s", task.ID, task.Due.UnixMilli(), task.Params))
	return fmt.Sprintf("%x", sum[:16])
}

// storesCalls reports whether the calls get rows in remote_calls, which costs two writes.
// A delayed task needs no row, unless its result comes by callback or its routing reads the calls.
func (a *attempt) storesCalls() bool {
	return a.job.ScheduleID != 0 || a.executor.Completion == ByCallback || a.job.Routing == Broadcast || a.job.Routing == Busyover
}

func (a *attempt) timeout() time.Duration { return time.Duration(a.job.TimeoutSeconds) * time.Second }

// awaitedCalls returns the task's calls whose callbacks may still come.
// Any other running call was made by a node that has stopped, and is marked as interrupted.
func (a *attempt) awaitedCalls(ctx context.Context) ([]Call, error) {
	calls, err := runningCalls(a.db.WithContext(ctx), a.task.ID)
	if err != nil || len(calls) == 0 || calls[0].byCallback() && calls[0].Firing == firingID(a.task) {
		return calls, err
	}
	return nil, a.db.Write(ctx, func(tx *gorm.DB) error {
		for _, call := range calls {
			if _, err := a.setOutcome(tx, call, Interrupted, "its node stopped before the reply came"); err != nil {
				return err
			}
		}
		return nil
	})
}

func (a *attempt) start(ctx context.Context) error {
	if stopping, err := a.stopping(ctx); stopping || err != nil {
		return cmp.Or(trigger.Postpone(err), trigger.Again(a.task.Due))
	}
	a.serial = a.isSerial(ctx)
	var occupied occupiedError
	routes, err := a.begin(ctx)
	switch {
	case errors.Is(err, trigger.ErrNotFound): // The attempt has ended elsewhere, so the engine ignores what is returned.
		return trigger.Again(a.task.Due)
	case errors.As(err, &occupied):
		return trigger.AgainAfter(a.task, occupied.pause)
	case errors.As(err, new(noInstance)):
		return a.fail(ctx, err)
	case err != nil:
		return trigger.Postpone(err)
	}
	failure, err := a.sendAll(ctx, routes)
	switch {
	case a.executor.Completion == ByCallback && len(routes) > 0:
		return a.await(ctx, err)
	case failure != nil:
		return a.fail(ctx, failure)
	}
	return nil
}

// begin chooses the instances. It stores all the calls in one transaction, so that an early shard's result cannot end the attempt.
func (a *attempt) begin(ctx context.Context) (routes []route, err error) {
	if a.job.Routing == Busyover { // Without the lock, two tasks would find the same instance idle.
		a.router.choosing.Lock()
		defer a.router.choosing.Unlock()
	}
	routes, err = a.route(ctx)
	if err != nil {
		return nil, err
	}
	return routes, a.changeCalls(ctx, func(tx *gorm.DB) error {
		if a.storesCalls() { // Another worker may have taken over and made the calls while this one was stalled.
			if made, err := runningCalls(tx, a.task.ID); err != nil || len(made) > 0 {
				return cmp.Or(err, trigger.ErrNotFound)
			}
		}
		for i := range routes {
			if err := a.newCall(tx, &routes[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

// changeCalls runs change under the task's lock. If the attempt has ended, it returns [trigger.ErrNotFound] instead.
// If the attempt stores no calls, tx is nil.
func (a *attempt) changeCalls(ctx context.Context, change func(tx *gorm.DB) error) error {
	if !a.storesCalls() {
		return change(nil)
	}
	return a.db.Write(ctx, func(tx *gorm.DB) error {
		var going []int64
		err := database.Exclusive.Rows(tx, "trigger_tasks").Where("id = ? AND state = ? AND failures = ?", a.task.ID, trigger.Running, a.task.Failures).Pluck("id", &going).Error
		if len(going) == 0 {
			return cmp.Or(err, trigger.ErrNotFound)
		}
		return change(tx)
	})
}

// newCall gives a route a call to the first of its instances.
func (a *attempt) newCall(tx *gorm.DB, r *route) error {
	if a.serial {
		if err := a.occupy(tx, r); err != nil {
			return err
		}
	}
	r.call = Call{
		TaskID: a.task.ID, Firing: firingID(a.task), Executor: a.executor.Name, Protocol: a.executor.Protocol, JobID: a.jobID,
		URL: r.urls[0], Registered: !slices.Contains(a.executor.URLs, r.urls[0]), ShardIndex: r.call.ShardIndex, ShardTotal: r.call.ShardTotal,
		Attempt: a.task.Failures + 1, LastAttempt: a.isLast(), Outcome: Running, StartedAt: a.now(),
	}
	if !a.storesCalls() {
		return nil
	}
	if a.executor.Completion == ByCallback {
		ahead, err := countSameJob(tx, r.call) // The instance runs those first, and each may take its whole timeout.
		if err != nil {
			return err
		}
		r.call.Deadline = r.call.StartedAt + instant.Time((1+ahead)*a.job.TimeoutSeconds)*instant.Second
	}
	return tx.Create(&r.call).Error
}

func (a *attempt) isLast() bool { return int64(a.task.Failures+1) >= a.job.MaxAttempts }

// fail returns what to tell the engine about an attempt that has failed on this node.
func (a *attempt) fail(ctx context.Context, failure error) error {
	if a.job.ScheduleID != 0 { // If this write is lost, the next failure or the run's end marks the schedule as failing.
		_ = a.db.Write(ctx, func(tx *gorm.DB) error { return a.schedules.AttemptFailed(tx, a.task, failure) })
	}
	if a.isLast() {
		return trigger.Abort(failure)
	}
	return failure
}

// await tells the engine to wait for the callbacks, until the earliest deadline.
// If no call is running, the last result has ended the attempt already, and the engine ignores what is returned.
func (a *attempt) await(ctx context.Context, err error) error {
	calls, readErr := runningCalls(a.db.WithContext(ctx), a.task.ID)
	if err := cmp.Or(err, readErr); err != nil || len(calls) == 0 {
		return cmp.Or(trigger.Postpone(err), trigger.Await(a.task.Due))
	}
	return trigger.Await(slices.MinFunc(calls, func(a, b Call) int { return cmp.Compare(a.Deadline, b.Deadline) }).Deadline.Std())
}

// resume fails the calls that are past their deadlines, and repeats those that no instance has accepted.
func (a *attempt) resume(ctx context.Context, waiting []Call) (err error) {
	// If a deadline is noticed late, the service was down, and the instance may have been unable to report. It gets time to try again.
	const late, nextTry = 5 * instant.Second, 40 * instant.Second
	var unsent []route
	for _, call := range waiting {
		switch now := a.now(); {
		case call.Deadline < now-late:
			err = cmp.Or(err, a.db.Write(ctx, func(tx *gorm.DB) error {
				return database.UpdateIn(tx, callsTable, []int64{call.ID}, "deadline = ?", now+nextTry)
			}))
		case call.Deadline <= now:
			err = cmp.Or(err, a.giveUp(ctx, call, fmt.Sprintf("no result within %v", a.timeout())))
			continue
		}
		if !call.Accepted {
			unsent = append(unsent, route{call: call, urls: []string{call.URL}, repeat: true})
		}
	}
	_, sendErr := a.sendAll(ctx, unsent)
	return a.await(ctx, cmp.Or(err, sendErr))
}

// sendAll makes the calls in parallel. It returns their failures apart from the database's errors.
func (a *attempt) sendAll(ctx context.Context, routes []route) (failure, err error) {
	var wg sync.WaitGroup
	failures, errs := make([]error, len(routes)), make([]error, len(routes))
	for i, r := range routes {
		wg.Go(func() {
			failures[i], errs[i] = a.send(ctx, r)
			if failures[i] != nil && a.job.Routing == Broadcast {
				failures[i] = fmt.Errorf("shard %d: %w", r.call.ShardIndex, failures[i])
			}
		})
	}
	wg.Wait()
	return errors.Join(failures...), errors.Join(errs...)
}
