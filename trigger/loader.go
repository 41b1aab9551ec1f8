package trigger

import (
	"context"
	"sync/atomic"
	"time"
)

// window is what the other loops have to tell the loader.
type window struct {
	changed signal
	lost    atomic.Bool // wake-ups may have been lost
	swept   atomic.Bool // the sweep has had to run a task
}

// armAgain has the whole window armed again.
func (w *window) armAgain() {
	w.lost.Store(true)
	w.changed.raise()
}

// load slides the window: it arms tasks as they come near, so that the far
// future costs the timer nothing.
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
		// A broker can lose wake-ups without a sign, as when a queue is purged.
		// The first that the sweep catches gives the rest away.
		heal := !t.inMemory() && time.Since(healed) > healEvery && t.window.swept.Swap(false)
		if heal {
			healed = time.Now()
		}
		again := t.window.lost.Swap(false) || heal
		// A node that stops takes its memory timer along, so the others keep
		// reading what is about to be due.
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

// slide arms a lane up to the window's end, once that has moved by a tenth.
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
		l.sweepNow.raise() // there may be any number overdue, and the sweep takes them a page at a time
	}
	l.armedTo = to
}

func (t *TimeTrigger) armBetween(ctx context.Context, l *lane, from, to int64) (read bool) {
	wakeups, err := t.dueBetween(ctx, l.executor, from, to, -1)
	t.arm(ctx, wakeups)
	return err == nil
}
