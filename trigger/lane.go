package trigger

import (
	"context"
	"slices"
	"sync"
	"time"
)

// call is a wake-up whose time has come.
type call struct {
	Wakeup
	by    Source
	tries int
}

func (c call) task() Task { return Task{Executor: c.Executor, Key: c.Key} }

// taskVersion is one version of one task.
type taskVersion struct{ id, version int64 }

func (w Wakeup) taskVersion() taskVersion { return taskVersion{w.ID, w.Version} }
func (r row) taskVersion() taskVersion    { return taskVersion{r.ID, r.Version} }

// lane is one executor's queue. Executors share no holder, queue or workers, so a slow or stuck executor delays no other.
type lane struct {
	executor string
	worker   worker
	holder   *holder
	stop     context.CancelFunc // guarded by the engine's mutex
	armedTo  int64              // the due time up to which the loader has armed; only the loader uses it
	sweepNow signal

	filled, drained signal

	mu    sync.Mutex
	queue []call
	held  map[taskVersion]bool // the calls that have been pushed and not yet released
}

func newLane(executor string, w worker) *lane {
	return &lane{
		executor: executor, worker: w, holder: newHolder(), held: map[taskVersion]bool{},
		sweepNow: newSignal(), filled: newSignal(), drained: newSignal(),
	}
}

// push queues those of the wake-ups that the lane doesn't hold already.
func (l *lane) push(by Source, wakeups []Wakeup) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range wakeups {
		if !l.held[w.taskVersion()] {
			l.held[w.taskVersion()] = true
			l.queue = append(l.queue, call{Wakeup: w, by: by})
			l.filled.raise()
		}
	}
}

// take waits for calls and returns up to limit of them, or none once ctx ends.
func (l *lane) take(ctx context.Context, limit func() int) []call {
	for ctx.Err() == nil {
		l.mu.Lock()
		n := min(limit(), len(l.queue))
		calls := slices.Clone(l.queue[:n])
		l.queue = l.queue[n:]
		if len(l.queue) > 0 {
			l.filled.raise()
		} else {
			l.queue = nil // Free the array of a burst.
		}
		l.mu.Unlock()
		if n > 0 {
			return calls
		}
		select {
		case <-ctx.Done():
		case <-l.filled:
		}
	}
	return nil
}

// release forgets calls that were taken, except those in keep. The caller must put those back or release them later.
func (l *lane) release(calls, keep []call) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range calls {
		delete(l.held, c.taskVersion())
	}
	for _, c := range keep {
		l.held[c.taskVersion()] = true
	}
	l.drained.raise()
}

// putBack queues taken calls again after a pause, which grows each time.
func (l *lane) putBack(ctx context.Context, owner *sync.WaitGroup, calls []call) {
	if len(calls) == 0 {
		return
	}
	tries := 6 // The longest pause is 5 ms << 6, a third of a second.
	for i := range calls {
		tries = min(tries, calls[i].tries)
		calls[i].tries++
	}
	owner.Go(func() {
		sleep(ctx, 5*time.Millisecond<<tries, nil)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.queue = append(l.queue, calls...)
		l.filled.raise()
	})
}

func (l *lane) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.held)
}
