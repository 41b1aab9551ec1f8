package batch

import "time"

// In a rush, requests arrive in waves, because each batch answers many callers at once. If the first of a wave began a
// batch by itself, all the others would wait for a whole transaction that serves one. So a queue can linger for the rest.
const (
	// longestLinger is the most that a batch waits to begin. It also waits no more than half of what the last batch took.
	longestLinger = 10 * time.Millisecond
	// lull is how long a queue must have been idle for a rush to count as over.
	lull = 50 * time.Millisecond
)

// rush is what a queue remembers of its recent batches.
type rush struct {
	usual   float64 // a moving average of their numbers of requests
	took    time.Duration
	endedAt time.Time
	// gathered is closed when the queue has the usual number of requests. It is nil unless a batch is waiting for that.
	gathered chan struct{}
}

func (r *rush) note(requests int, began time.Time) {
	const weight = 0.3
	if began.Sub(r.endedAt) > lull {
		r.usual = 0
	}
	r.usual, r.took, r.endedAt = (1-weight)*r.usual+weight*float64(requests), time.Since(began), time.Now()
}

func (r *rush) expectsMore(waiting int) bool {
	return waiting > 0 && float64(waiting)+0.5 < r.usual && time.Since(r.endedAt) <= lull
}

func (r *rush) arrived(waiting int) {
	if r.gathered != nil && !r.expectsMore(waiting) {
		close(r.gathered)
		r.gathered = nil
	}
}

// linger waits briefly for a queue to have as many requests as its recent batches had.
func (q *Queues[Key, Request, Answer]) linger(key Key) {
	q.mu.Lock()
	if !q.Lingers || !q.rush.expectsMore(len(q.waiting[key])) {
		q.mu.Unlock()
		return
	}
	gathered, longest := make(chan struct{}), min(q.rush.took/2, longestLinger)
	q.rush.gathered = gathered
	q.mu.Unlock()
	select {
	case <-gathered:
	case <-time.After(longest):
	}
}
