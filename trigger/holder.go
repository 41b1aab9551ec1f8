package trigger

import (
	"container/heap"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"
)

// holder keeps a lane's wake-ups from their arrival until their exact time. For each task it keeps only the highest version.
type holder struct {
	sooner signal

	mu   sync.Mutex
	heap wakeupHeap
	byID map[int64]*heldWakeup
}

func newHolder() *holder { return &holder{sooner: newSignal(), byID: map[int64]*heldWakeup{}} }

func (h *holder) add(wakeups []Wakeup) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, w := range wakeups {
		held := h.byID[w.ID]
		switch {
		case held == nil:
			held = &heldWakeup{Wakeup: w}
			h.byID[w.ID] = held
			heap.Push(&h.heap, held)
		case w.Version > held.Version || w.Version == held.Version && w.Due < held.Due:
			held.Wakeup = w
			heap.Fix(&h.heap, held.index)
		}
		if held.index == 0 {
			h.sooner.raise()
		}
	}
}

// pop removes up to limit wake-ups that are due by a time. It also returns the next due time, or 0 if there is none.
func (h *holder) pop(by int64, limit int) (due []Wakeup, next int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for len(h.heap) > 0 {
		first := h.heap[0].Wakeup
		if first.Due > by || len(due) == limit {
			return due, max(first.Due, 1)
		}
		heap.Pop(&h.heap)
		delete(h.byID, first.ID)
		due = append(due, first)
	}
	return due, 0
}

// hold queues a lane's wake-ups as they come due.
func (t *TimeTrigger) hold(ctx context.Context, l *lane) {
	for {
		due, next := l.holder.pop(t.now(), chunk) // The workers start on a burst while the rest of it is popped.
		l.push(ByTimer, due)
		wait := time.Duration(math.MaxInt64)
		if next != 0 {
			// A sleep follows the monotonic clock, so wake every second in case the wall clock has been set.
			wait = min(instant(next).Sub(t.Now()), time.Second)
		}
		if !sleepExactly(ctx, wait, l.holder.sooner) {
			return
		}
	}
}

// sleepExactly is like sleep, but yields through the last millisecond, because the runtime's timers can overshoot by that
// much. It skips this for waits under 5 ms, so that a busy lane spends little of a core on yielding.
func sleepExactly(ctx context.Context, d time.Duration, s signal) bool {
	const overshoot, rest = time.Millisecond, 5 * time.Millisecond
	if d < rest || d >= time.Second {
		return sleep(ctx, d, s)
	}
	end := time.Now().Add(d)
	live := sleep(ctx, d-overshoot, s)
	for left := time.Until(end); left > 0 && left <= overshoot; left = time.Until(end) {
		runtime.Gosched()
	}
	return live
}

// handBack returns a stopping node's wake-ups to the broker, so that a rolling restart makes no task late.
func (t *TimeTrigger) handBack(ctx context.Context) {
	if t.inMemory() || t.timerOutage.err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	var all []Wakeup
	for _, l := range t.allLanes() {
		held, _ := l.holder.pop(t.now()+t.opt.Window.Milliseconds(), -1)
		all = append(all, held...)
	}
	for part := range slices.Chunk(all, chunk) {
		if t.tryArm(ctx, part) != nil {
			return // the other nodes' sweeps will find them
		}
	}
}

func byExecutor(wakeups []Wakeup) map[string][]Wakeup {
	groups := map[string][]Wakeup{}
	for _, w := range wakeups {
		groups[w.Executor] = append(groups[w.Executor], w)
	}
	return groups
}

type heldWakeup struct {
	Wakeup
	index int // in the heap
}

// wakeupHeap is a [heap.Interface] by due time. Ties go by id, so that a batch's rows are close together in the table.
type wakeupHeap []*heldWakeup

func (h wakeupHeap) Len() int { return len(h) }

func (h wakeupHeap) Less(i, j int) bool {
	return h[i].Due < h[j].Due || h[i].Due == h[j].Due && h[i].ID < h[j].ID
}

func (h wakeupHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *wakeupHeap) Push(x any) {
	held := x.(*heldWakeup)
	held.index = len(*h)
	*h = append(*h, held)
}

func (h *wakeupHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = slices.Delete(*h, len(*h)-1, len(*h))
	return last
}
