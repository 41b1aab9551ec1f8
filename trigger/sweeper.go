package trigger

import (
	"context"
	"math"
)

// sweepLag is how many milliseconds late a task must be before the sweep takes it, so that it does not race a working timer.
const sweepLag = 1000

// sweep queues a lane's overdue tasks, which the timer has missed for any reason.
func (t *TimeTrigger) sweep(ctx context.Context, l *lane) {
	for sleep(ctx, t.opt.SweepInterval, l.sweepNow) {
		for t.sweepPage(ctx, l) {
		}
	}
}

// sweepPage waits for room in the lane, fills it, and reports whether there may
// be more. It needs no cursor, since a task that has run is no longer overdue.
func (t *TimeTrigger) sweepPage(ctx context.Context, l *lane) bool {
	for l.size() >= chunk {
		select {
		case <-ctx.Done():
			return false
		case <-l.drained:
		}
	}
	const page = 2 * chunk // At least half of a full page is then new to the lane.
	overdue, err := t.dueBetween(ctx, math.MinInt64, t.now()-sweepLag, page, l.executor)
	l.push(BySweep, overdue)
	return err == nil && len(overdue) == page
}
