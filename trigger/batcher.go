package trigger

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"gorm.io/gorm"
)

// batcher runs a transactional executor.
type batcher struct {
	t *TimeTrigger
	Transactional
}

func (b *batcher) serve(ctx, work context.Context, l *lane) {
	var wg sync.WaitGroup
	defer wg.Wait()
	fire := func(calls []call, wait bool) (left []call, ok bool) {
		var out claim
		err := b.fire(work, calls, wait, &out)
		b.t.databaseOutage.report(work, writing, err)
		l.release(calls, out.busy)
		l.holder.add(out.early)
		return out.busy, err == nil
	}

	// A task whose object is locked waits in a transaction of its own, so that the rest of its batch can go on. Each wait
	// takes a connection, so only a few tasks wait. The others are queued again, and another node has often run them by
	// then.
	waiters := make(chan struct{}, b.Workers)
	waitAlone := func(c call) bool {
		select {
		case waiters <- struct{}{}:
			wg.Go(func() {
				left, _ := fire([]call{c}, true)
				<-waiters
				l.putBack(ctx, &wg, left)
			})
			return true
		default:
			return false
		}
	}

	for range b.Workers {
		wg.Go(func() {
			for {
				calls := l.take(ctx, func() int { return b.Batch })
				if calls == nil {
					return
				}
				left, ok := fire(calls, false)
				if ok {
					left = slices.DeleteFunc(left, waitAlone)
				}
				l.putBack(ctx, &wg, left)
			}
		})
	}
}

func (b *batcher) deliver(ctx context.Context, calls []call) error {
	for batch := range slices.Chunk(calls, b.Batch) {
		if err := b.fire(ctx, batch, true, new(claim)); err != nil {
			return err
		}
	}
	return nil
}

// fire runs a batch. If a task fails, fire halves the batch until that task is alone. It adds the early and the busy calls
// to out. It returns only errors of the database, and then counts the calls that could not run as busy.
func (b *batcher) fire(ctx context.Context, calls []call, wait bool, out *claim) error {
	var found claim
	err := b.t.transact(ctx, func(tx *gorm.DB) (err error) {
		found, err = b.run(tx, calls, wait)
		return err
	})
	if answerIn(err) != nil && len(calls) > 1 {
		half := len(calls) / 2
		return cmp.Or(b.fire(ctx, calls[:half], wait, out), b.fire(ctx, calls[half:], wait, out))
	}
	var answer error
	for answerIn(err) != nil { // This runs twice if OnFinish fails for a task that has just died.
		answer = answerIn(err)
		err = b.t.transact(ctx, func(tx *gorm.DB) (err error) {
			found, err = b.recordAnswer(tx, calls, answer)
			return err
		})
	}
	if err != nil {
		out.busy = append(out.busy, calls...)
		return err
	}
	committed := b.t.Now()
	for _, r := range found.due {
		b.t.fired(r, committed, answer)
	}
	out.early, out.busy = append(out.early, found.early...), append(out.busy, found.busy...)
	return nil
}

// run is a batch's transaction: lock the objects, claim the tasks, act.
func (b *batcher) run(tx *gorm.DB, calls []call, wait bool) (claim, error) {
	calls, busy, err := b.lockObjects(tx, calls, wait)
	if err != nil {
		return claim{}, err
	}
	if err := b.t.beforeFinish(tx, each(calls, call.task)); err != nil {
		return claim{}, err
	}
	found, err := b.t.claim(tx, calls, wait)
	found.busy = append(found.busy, busy...)
	if err != nil || len(found.due) == 0 {
		return found, err
	}
	now := found.due[0].StartedAt
	if err := begin(tx, found.due, "live = NULL, state = ?, due_at = ?", Done, now); err != nil {
		return found, err
	}
	tasks := each(found.due, func(r row) Task {
		r.State, r.DueAt = Done, now
		return r.task()
	})
	if err := callIn(tx, func() error { return b.Run(tx, slices.Clone(tasks)) }); err != nil {
		return found, err
	}
	return found, b.t.finish(tx, tasks)
}

// recordAnswer records the failure of a task that has run alone.
func (b *batcher) recordAnswer(tx *gorm.DB, calls []call, answer error) (claim, error) {
	if !is[postponed](answer) {
		if err := b.t.beforeFinish(tx, each(calls, call.task)); err != nil {
			return claim{}, err
		}
	}
	found, err := b.t.claim(tx, calls, true)
	if err != nil {
		return found, err
	}
	return found, b.t.record(tx, b.Retry, each(found.due, func(r row) result { return result{r, answer} }))
}

func (b *batcher) lockObjects(tx *gorm.DB, calls []call, wait bool) (got, busy []call, err error) {
	if b.Lock == nil {
		return calls, nil, nil
	}
	locked := make(map[string]bool, len(calls))
	err = callIn(tx, func() error {
		keys, err := b.Lock(tx, each(calls, func(c call) string { return c.Key }), wait)
		for _, key := range keys {
			locked[key] = true
		}
		return err
	})
	for _, c := range calls {
		if wait || locked[c.Key] { // After a wait, a missing object has been deleted, and is not busy.
			got = append(got, c)
		} else {
			busy = append(busy, c)
		}
	}
	return got, busy, err
}
