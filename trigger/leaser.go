package trigger

import (
	"context"
	"slices"
	"sync"

	"gorm.io/gorm"
)

// leaser runs an external executor. Taking a lease raises the task's version and makes it due when the lease ends. So if a
// worker dies, its task becomes overdue like any other. If the worker comes back, its old version can change nothing.
type leaser struct {
	t *TimeTrigger
	External
}

func (x *leaser) serve(ctx, work context.Context, l *lane) {
	var (
		running, keeper sync.WaitGroup
		held            = leases{t: x.t, stop: map[taskVersion]context.CancelFunc{}}
		slots           = make(chan struct{}, x.Workers)
		results         = make(chan result, x.Workers)
	)
	keeper.Go(func() { x.keep(work, &held, results) })
	defer keeper.Wait()
	defer close(results)
	defer running.Wait()

	for {
		slots <- struct{}{} // Wait until a slot is free.
		<-slots
		calls := l.take(ctx, func() int { return cap(slots) - len(slots) })
		if calls == nil {
			return
		}
		found, err := x.lease(work, calls)
		x.t.databaseOutage.report(work, writing, err)
		if err != nil {
			found = claim{busy: calls}
		}
		l.release(calls, found.busy)
		l.putBack(ctx, &running, found.busy)
		l.holder.add(found.early)

		for _, r := range found.due {
			ctx, stop := context.WithCancel(work)
			held.add(r, stop)
			slots <- struct{}{}
			running.Go(func() {
				defer stop()
				results <- x.run(ctx, r)
				<-slots
			})
		}
	}
}

func (x *leaser) deliver(ctx context.Context, calls []call) error {
	for _, c := range calls {
		found, err := x.lease(ctx, []call{c})
		if err != nil {
			return err
		}
		for _, r := range found.due {
			x.t.leased.Store(r.taskVersion(), true)
			_, err := x.record(ctx, []result{x.run(ctx, r)})
			x.t.leased.Delete(r.taskVersion())
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (x *leaser) lease(ctx context.Context, calls []call) (found claim, err error) {
	err = x.t.transact(ctx, func(tx *gorm.DB) (err error) {
		if found, err = x.t.claim(tx, calls, false); err != nil {
			return err
		}
		// A row that was skipped may have been deleted. Its call must not be queued again for ever.
		if found.busy, err = existing(tx, found.busy); err != nil {
			return err
		}
		// This node may still be running a task whose lease ran out, as when the renewal waited for SQLite's one writer.
		found.due = slices.DeleteFunc(found.due, x.t.runsHere)
		for i := range found.due {
			found.due[i].State = Running
			found.due[i].Version++
		}
		return begin(tx, found.due, "state = ?, version = version + 1, due_at = ?", Running, x.leaseEnd())
	})
	return found, err
}

func existing(tx *gorm.DB, calls []call) ([]call, error) {
	if len(calls) == 0 {
		return nil, nil
	}
	var found []int64
	err := tx.Model(&row{}).Where("id IN ?", each(calls, func(c call) int64 { return c.ID })).Pluck("id", &found).Error
	return slices.DeleteFunc(calls, func(c call) bool { return !slices.Contains(found, c.ID) }), err
}

func (x *leaser) leaseEnd() int64 { return x.t.now() + x.t.opt.Lease.Milliseconds() }

func (x *leaser) run(ctx context.Context, r row) result {
	started := x.t.Now()
	err := protect(func() error { return x.Run(ctx, r.task()) })
	if err != nil && ctx.Err() != nil { // The engine stopped the task, so it has not failed.
		err = again{at: instant(r.ScheduledAt)}
	}
	x.t.fired(r, started, err)
	return result{r, err}
}
