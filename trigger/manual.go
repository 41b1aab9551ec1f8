package trigger

import (
	"context"
	"math"
)

// RunDue runs every task that is due by the clock, and any due tasks that those add, in the calling goroutine. It replaces
// Run in a test that sets the clock. An executor's failure is recorded on its task, and is not returned.
func (t *TimeTrigger) RunDue(ctx context.Context) error {
	for {
		executors := each(t.allLanes(), func(l *lane) string { return l.executor })
		due, err := t.dueBetween(ctx, math.MinInt64, t.now(), -1, executors...)
		if err != nil || len(due) == 0 {
			return err
		}
		if err := t.Deliver(ctx, due...); err != nil {
			return err
		}
	}
}

// Deliver runs the due tasks of some wake-ups in the calling goroutine, as if the timer had just brought them. A test uses
// it to choose which wake-ups come late, twice or not at all.
func (t *TimeTrigger) Deliver(ctx context.Context, wakeups ...Wakeup) error {
	groups := byExecutor(wakeups)
	for _, l := range t.allLanes() {
		calls := each(groups[l.executor], func(w Wakeup) call { return call{Wakeup: w, by: ByTimer} })
		if err := l.worker.deliver(ctx, calls); err != nil {
			return err
		}
	}
	return nil
}
