package trigger

import (
	"context"
	"sync/atomic"
	"time"
)

// window holds what the other loops tell the loader.
type window struct {
	changed signal
	lost    atomic.Bool // wake-ups may have been lost
	swept   atomic.Bool // the sweep has had to run a task
}

// armAgain asks the loader to arm the whole window again.
func (w *window) armAgain() {
	w.lost.Store(true)
	w.changed.raise()
}

// load is the loader. It arms tasks as they enter the window, so that the timer holds nothing for the far future.
func (t *TimeTrigger) load(ctx context.Context) {
	const (
		rereadEvery = 5 * time.Second
		healEvery   = 30 * time.Second
	)
	var reread, healed time.Time
	for sleep(ctx, min(time.Second, t.opt.Window/10), t.window.changed) {
		if t.timerOutage.has(writing) {
			err := t.tryArm(ctx, nil)
			t.timerOutage.report(ctx, writing, err)
			if err != nil {
				continue
			}
			t.window.lost.Store(true)
		}
		// A broker can lose wake-ups silently, as when a queue is purged. If the sweep finds a task that the timer missed,
		// assume that others were lost too, and arm them all again.
		heal := !t.inMemory() && time.Since(healed) > healEvery && t.window.swept.Swap(false)
		if heal {
			healed = time.Now()
		}
		again := t.window.lost.Swap(false) || heal
		// A node's memory timer is lost when it stops, so every node keeps arming the tasks that are about to be due.
		near := t.inMemory() && time.Since(reread) > rereadEvery
		if near {
			reread = time.Now()
		}

		for _, l := range t.allLanes() {
			if again {
				l.armedTo = 0
			}
			if now := t.now(); near && l.armedTo != 0 {
				t.armBetween(ctx, l, now, now+2*rereadEvery.Milliseconds())
			}
			t.slide(ctx, l)
		}
	}
}

// slide arms a lane's tasks up to the end of the window, once that end has moved by a tenth of the window.
func (t *TimeTrigger) slide(ctx context.Context, l *lane) {
	now, window := t.now(), t.opt.Window.Milliseconds()
	from, to := l.armedTo, now+window
	if from == 0 {
		from = now - sweepLag
	}
	if l.armedTo > to-window/10 || !t.armBetween(ctx, l, from, to) {
		return
	}
	if l.armedTo == 0 {
		l.sweepNow.raise() // Any number of tasks may be overdue, and the sweep takes them a page at a time.
	}
	l.armedTo = to
}

func (t *TimeTrigger) armBetween(ctx context.Context, l *lane, from, to int64) (read bool) {
	wakeups, err := t.dueBetween(ctx, from, to, -1, l.executor)
	t.arm(ctx, wakeups)
	return err == nil
}
