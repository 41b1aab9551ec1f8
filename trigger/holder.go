package trigger

import (
	"container/heap"
	"context"
	"slices"
	"sync"
	"time"
)

// holder keeps wake-ups for the last stretch, to their exact instant. It has
// one for each task: the highest version it has seen.
type holder struct {
	sooner signal

	mu   sync.Mutex
	heap wakeupHeap
}

func newHolder() *holder {
	return &holder{sooner: newSignal(), heap: wakeupHeap{index: map[int64]int{}}}
}

func (h *holder) add(wakeups []Wakeup) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, w := range wakeups {
		if i, ok := h.heap.index[w.ID]; !ok {
			heap.Push(&h.heap, w)
		} else if old := h.heap.items[i]; w.Version > old.Version || w.Version == old.Version && w.Due < old.Due {
			h.heap.items[i] = w
			heap.Fix(&h.heap, i)
		}
		if h.heap.items[0].ID == w.ID {
			h.sooner.raise()
		}
	}
}

// pop removes up to limit wake-ups that are due by an instant, and says when
// the next is due, or gives latest if that is sooner.
func (h *holder) pop(by, latest int64, limit int) (due []Wakeup, next int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for h.heap.Len() > 0 {
		if first := h.heap.items[0].Due; first > by || len(due) == limit {
			return due, min(first, latest)
		}
		due = append(due, heap.Pop(&h.heap).(Wakeup))
	}
	return due, latest
}

// hold passes wake-ups to their lanes as they come due.
func (t *TimeTrigger) hold(ctx context.Context) {
	// A sleep follows the monotonic clock, so look up now and then in case the
	// wall clock has been set.
	const longestSleep = 1000
	for {
		now := t.now()
		due, next := t.holder.pop(now, now+longestSleep, chunk) // workers start on a burst while the rest is popped
		for executor, wakeups := range byExecutor(due) {
			if l := t.lane(executor); l != nil { // or else the sweep of a node that knows it will find them
				l.push(ByTimer, wakeups)
			}
		}
		if !sleep(ctx, instant(next).Sub(t.Now()), t.holder.sooner) {
			return
		}
	}
}

// handBack returns a stopping node's wake-ups to the broker, so that a rolling
// restart costs no precision.
func (t *TimeTrigger) handBack(ctx context.Context) {
	if t.inMemory() || t.timerOutage.err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	held, _ := t.holder.pop(t.now()+t.opt.Window.Milliseconds(), 0, -1)
	for part := range slices.Chunk(held, chunk) {
		if t.opt.Timer.Arm(ctx, part) != nil {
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

// wakeupHeap is a [heap.Interface] by due time that knows where each task is.
// Ties go by id, so that a batch's rows are neighbours in the table.
type wakeupHeap struct {
	items []Wakeup
	index map[int64]int
}

func (h *wakeupHeap) Len() int { return len(h.items) }

func (h *wakeupHeap) Less(i, j int) bool {
	a, b := &h.items[i], &h.items[j]
	return a.Due < b.Due || a.Due == b.Due && a.ID < b.ID
}

func (h *wakeupHeap) Swap(i, j int) {
	h.items[i], h.items[j] = h.items[j], h.items[i]
	h.index[h.items[i].ID], h.index[h.items[j].ID] = i, j
}

func (h *wakeupHeap) Push(x any) {
	w := x.(Wakeup)
	h.index[w.ID] = len(h.items)
	h.items = append(h.items, w)
}

func (h *wakeupHeap) Pop() any {
	w := h.items[len(h.items)-1]
	h.items = h.items[:len(h.items)-1]
	delete(h.index, w.ID)
	return w
}
