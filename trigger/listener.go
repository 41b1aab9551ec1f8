package trigger

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// markersTimeout bounds a call to the markers. They only save a query, so they must not make a task late.
const markersTimeout = 250 * time.Millisecond

// listen keeps the engine listening to its timer, reconnecting for ever.
func (t *TimeTrigger) listen(ctx context.Context) {
	const first, longest = 100 * time.Millisecond, 2 * time.Second
	for pause := first; ; pause = min(2*pause, longest) {
		began := time.Now()
		err := protect(func() error { return t.opt.Timer.Listen(ctx, listener{t}) })
		t.timerOutage.report(ctx, listening, cmp.Or(err, errNotConnected))
		if time.Since(began) > time.Minute {
			pause = first
		}
		if !sleep(ctx, pause, nil) {
			return
		}
	}
}

type listener struct{ t *TimeTrigger }

func (l listener) Connected() {
	l.t.window.armAgain()
	l.t.timerOutage.report(context.Background(), listening, nil)
}

func (l listener) Garbled() { l.t.garbled.Add(1) }

func (l listener) Wake(ctx context.Context, wakeups []Wakeup) {
	t, now := l.t, l.t.now()
	// No node arms a task this far ahead, and holding such a wake-up would leak memory.
	horizon := now + (2*t.opt.Window + time.Hour).Milliseconds()
	wakeups = slices.DeleteFunc(slices.Clone(wakeups), func(w Wakeup) bool {
		garbled := w.ID <= 0 || w.Executor == "" || w.Due > horizon
		if garbled {
			l.Garbled()
		}
		return garbled
	})
	urgent := func(w Wakeup) bool { return w.Due < now+2*markersTimeout.Milliseconds() }
	if t.marking() && !slices.ContainsFunc(wakeups, urgent) {
		bounded, cancel := context.WithTimeout(ctx, markersTimeout)
		defer cancel()
		var fresh []Wakeup
		err := protect(func() (err error) {
			fresh, err = t.opt.Markers.Fresh(bounded, wakeups)
			return err
		})
		t.markersOutage.report(ctx, writing, err)
		if err == nil {
			t.stale.Add(uint64(len(wakeups) - len(fresh)))
			wakeups = fresh
		}
	}
	for executor, wakeups := range byExecutor(wakeups) {
		if l := t.lane(executor); l != nil { // Otherwise the sweep of a node that has the executor finds the tasks.
			l.holder.add(wakeups)
		}
	}
}

// marking reports whether markers are configured and answering.
func (t *TimeTrigger) marking() bool { return t.opt.Markers != nil && t.markersOutage.err() == nil }

func (t *TimeTrigger) mark(ctx context.Context, wakeups []Wakeup) {
	bounded, cancel := context.WithTimeout(ctx, markersTimeout)
	defer cancel()
	t.markersOutage.report(ctx, writing, protect(func() error { return t.opt.Markers.Mark(bounded, wakeups) }))
}

// watchMarkers notices when the markers go away and come back.
func (t *TimeTrigger) watchMarkers(ctx context.Context) {
	for live := t.opt.Markers != nil; live; live = sleep(ctx, time.Second, nil) {
		t.mark(ctx, nil)
	}
}
