package trigger

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"
)

// leaser runs an external executor. Taking a lease raises the task's version
// and makes it due at the lease's end. So the task of a worker that died is
// simply overdue, and the version shuts that worker out if it comes back.
type leaser struct {
	t *TimeTrigger
	External
}

// leases are those that a node holds, each with the way to stop its task.
type leases struct {
	mu   sync.Mutex
	stop map[taskVersion]context.CancelFunc
}

func (x *leaser) serve(ctx, work context.Context, l *lane) {
	var (
		running, keeper sync.WaitGroup
		held            = leases{stop: map[taskVersion]context.CancelFunc{}}
		slots           = make(chan struct{}, x.Workers)
		results         = make(chan result, x.Workers)
	)
	keeper.Go(func() { x.keep(work, &held, results) })
	defer keeper.Wait()
	defer close(results)
	defer running.Wait()

	for {
		slots <- struct{}{} // wait until one is free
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
		if err := x.record(ctx, each(found.due, func(r row) result { return x.run(ctx, r) })); err != nil {
			return err
		}
	}
	return nil
}

func (x *leaser) lease(ctx context.Context, calls []call) (found claim, err error) {
	err = x.t.transact(ctx, func(tx *gorm.DB) (err error) {
		if found, err = x.t.claim(tx, calls, false); err != nil {
			return err
		}
		// A row that cannot be locked may not exist at all, and must not come round for ever.
		if found.busy, err = existing(tx, found.busy); err != nil {
			return err
		}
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
	if err != nil && ctx.Err() != nil { // we stopped it, so it has not failed
		err = Again(instant(r.ScheduledAt))
	}
	x.t.fired(r, started, err)
	return result{r, err}
}

// keep records results, in batches, and renews the leases of the tasks that
// have none recorded yet. It returns once results is closed.
func (x *leaser) keep(work context.Context, held *leases, results <-chan result) {
	renewal := time.NewTicker(x.t.opt.Lease / 3)
	defer renewal.Stop()
	var pending []result
	for open := true; open; {
		select {
		case res, ok := <-results:
			if open = ok; open {
				pending = append(pending, res)
			}
			for len(results) > 0 {
				pending = append(pending, <-results)
			}
		case <-renewal.C:
			x.renew(work, held)
		}
		if len(pending) == 0 {
			continue
		}
		// The tasks that the end of the grace period stopped get a moment to be handed back.
		ctx, cancel := context.WithCancel(context.WithoutCancel(work))
		unwatch := context.AfterFunc(work, func() { sleep(ctx, time.Second, nil); cancel() })
		err := x.record(ctx, pending)
		x.t.databaseOutage.report(work, writing, err)
		unwatch()
		cancel()
		if err == nil {
			held.drop(each(pending, func(res result) taskVersion { return res.row.taskVersion() }))
			pending = nil
		} else if work.Err() != nil {
			for range results { // their leases will run out
			}
			return
		}
	}
}

// record writes the results whose leases are still ours.
func (x *leaser) record(ctx context.Context, results []result) error {
	return x.t.transact(ctx, func(tx *gorm.DB) error {
		leased, err := lockLeased(tx, each(results, func(res result) taskVersion { return res.row.taskVersion() }))
		if err != nil {
			return err
		}
		return x.t.record(tx, x.Retry, slices.DeleteFunc(slices.Clone(results), func(res result) bool {
			_, ok := leased[res.row.taskVersion()]
			return !ok
		}))
	})
}

// renew extends the leases that are still ours, and stops the other tasks.
func (x *leaser) renew(ctx context.Context, held *leases) {
	versions := held.all()
	if len(versions) == 0 {
		return
	}
	var leased map[taskVersion]row
	err := x.t.transact(ctx, func(tx *gorm.DB) (err error) {
		if leased, err = lockLeased(tx, versions); err != nil {
			return err
		}
		return update(tx, slices.Collect(maps.Values(leased)), "due_at = ?", x.leaseEnd())
	})
	x.t.databaseOutage.report(ctx, writing, err)
	if err == nil {
		held.drop(slices.DeleteFunc(versions, func(e taskVersion) bool { _, ok := leased[e]; return ok }))
	}
}

// lockLeased locks tasks and returns those that are running, by taskVersion.
func lockLeased(tx *gorm.DB, versions []taskVersion) (map[taskVersion]row, error) {
	rows, err := lock(tx, each(versions, func(e taskVersion) int64 { return e.id }), true)
	leased, wanted := map[taskVersion]row{}, map[taskVersion]bool{}
	for _, e := range versions {
		wanted[e] = true
	}
	for _, r := range rows {
		if e := r.taskVersion(); wanted[e] && r.State == Running {
			leased[e] = r
		}
	}
	return leased, err
}

func (h *leases) add(r row, stop context.CancelFunc) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stop[r.taskVersion()] = stop
}

func (h *leases) all() []taskVersion {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.stop))
}

// drop forgets leases, and stops their tasks if those still run.
func (h *leases) drop(versions []taskVersion) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range versions {
		if stop := h.stop[e]; stop != nil {
			stop()
			delete(h.stop, e)
		}
	}
}
