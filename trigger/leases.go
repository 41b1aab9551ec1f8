package trigger

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"
)

// leases holds a leaser's leases, each with the function that stops its task.
type leases struct {
	t    *TimeTrigger
	mu   sync.Mutex
	stop map[taskVersion]context.CancelFunc
}

// runsHere reports whether this node holds a row's lease, whether or not that has run out.
func (t *TimeTrigger) runsHere(r row) bool {
	_, held := t.leased.Load(r.taskVersion())
	return held
}

// keep records results in batches, and renews the leases of the tasks that have no recorded result yet. It returns once
// results is closed.
func (x *leaser) keep(work context.Context, held *leases, results <-chan result) {
	renewal := time.NewTicker(x.t.opt.Lease / 3)
	defer renewal.Stop()
	defer func() { held.drop(held.all()) }() // The leases that are left will run out.
	var pending, refused []result
	for open := true; open; {
		select {
		case res, ok := <-results:
			open = ok
			if open {
				pending = append(pending, res)
			}
			for len(results) > 0 {
				pending = append(pending, <-results)
			}
		case <-renewal.C:
			x.renew(work, held)
			pending, refused = append(pending, refused...), nil
		}
		if len(pending) == 0 {
			continue
		}
		// Allow one second after the grace period, to hand back the tasks that its end has stopped.
		ctx, cancel := context.WithCancel(context.WithoutCancel(work))
		unwatch := context.AfterFunc(work, func() { sleep(ctx, time.Second, nil); cancel() })
		left, err := x.record(ctx, pending)
		x.t.databaseOutage.report(work, writing, err)
		unwatch()
		cancel()
		if err == nil {
			kept := each(left, result.taskVersion)
			held.drop(slices.DeleteFunc(each(pending, result.taskVersion), func(v taskVersion) bool { return slices.Contains(kept, v) }))
			pending, refused = nil, append(refused, left...)
		} else if work.Err() != nil {
			for range results {
			}
			return
		}
	}
}

func (res result) taskVersion() taskVersion { return res.row.taskVersion() }

// record writes the results whose leases this node still holds. If OnFinish fails, record halves the results, and returns
// those that fail alone as refused.
func (x *leaser) record(ctx context.Context, results []result) (refused []result, err error) {
	err = x.t.transact(ctx, func(tx *gorm.DB) error {
		if err := x.t.beforeFinish(tx, each(results, func(res result) Task { return res.row.task() })); err != nil {
			return err
		}
		leased, err := lockLeased(tx, each(results, result.taskVersion))
		if err != nil {
			return err
		}
		return x.t.record(tx, x.Retry, slices.DeleteFunc(slices.Clone(results), func(res result) bool {
			_, ok := leased[res.taskVersion()]
			return !ok
		}))
	})
	switch {
	case answerIn(err) == nil:
		return nil, err
	case len(results) == 1:
		x.t.logPostponed(results[0].row, err)
		return results, nil
	}
	half := len(results) / 2
	first, firstErr := x.record(ctx, results[:half])
	second, secondErr := x.record(ctx, results[half:])
	return slices.Concat(first, second), cmp.Or(firstErr, secondErr)
}

// renew extends the leases that this node still holds, and stops the other tasks.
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
		held.drop(slices.DeleteFunc(versions, func(v taskVersion) bool { _, ok := leased[v]; return ok }))
	}
}

// lockLeased locks tasks and returns those that are running, by version.
func lockLeased(tx *gorm.DB, versions []taskVersion) (map[taskVersion]row, error) {
	rows, err := lock(tx, each(versions, func(v taskVersion) int64 { return v.id }), true)
	leased, wanted := map[taskVersion]row{}, map[taskVersion]bool{}
	for _, v := range versions {
		wanted[v] = true
	}
	for _, r := range rows {
		if v := r.taskVersion(); wanted[v] && r.State == Running {
			leased[v] = r
		}
	}
	return leased, err
}

func (h *leases) add(r row, stop context.CancelFunc) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stop[r.taskVersion()] = stop
	h.t.leased.Store(r.taskVersion(), true)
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
	for _, v := range versions {
		if stop := h.stop[v]; stop != nil {
			stop()
			delete(h.stop, v)
			h.t.leased.Delete(v)
		}
	}
}
