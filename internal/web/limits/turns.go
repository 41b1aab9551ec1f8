package limits

import (
	"context"
	"sync"
	"time"
)

// longestTurn keeps a slow request from holding up the turns after its own.
const longestTurn = 100 * time.Millisecond

// turns lets requests in by turns, in the order in which they came, and rests after each turn.
// The requests of a turn start together, which lets them share a query.
type turns struct {
	// size is the most requests in a turn.
	size int
	// rest returns the length of the rest after a turn, as a multiple of the turn's length. It gets the number
	// of requests that are waiting. While it returns 0, no request waits.
	rest func(waiting int) float64

	mu      sync.Mutex
	waiting []*turn
	running bool // set while the goroutine of [turns.run] runs
}

type turn struct {
	requests int
	begun    chan struct{}
	left     chan struct{} // gets an item for each request that has finished or given up
}

// join waits for a turn, for as long as ctx and patience allow. Call leave when the request has finished, even if it got no turn.
func (t *turns) join(ctx context.Context, patience time.Duration) (leave func(), err error) {
	t.mu.Lock()
	if !t.running && t.rest(0) == 0 {
		t.mu.Unlock()
		return func() {}, nil
	}
	if n := len(t.waiting); n == 0 || t.waiting[n-1].requests == t.size {
		t.waiting = append(t.waiting, &turn{begun: make(chan struct{}), left: make(chan struct{}, t.size)})
	}
	mine := t.waiting[len(t.waiting)-1]
	mine.requests++
	if !t.running {
		t.running = true
		go t.run()
	}
	t.mu.Unlock()

	leave = func() { mine.left <- struct{}{} }
	select {
	case <-mine.begun:
		return leave, nil
	case <-ctx.Done():
	case <-time.After(patience):
	}
	return leave, busy()
}

// run begins one turn after another, until no request is waiting.
func (t *turns) run() {
	for next := t.next(); next != nil; next = t.next() {
		began := time.Now()
		close(next.begun)
		if t.rest(0) > 0 {
			next.wait()
			time.Sleep(time.Duration(float64(min(time.Since(began), longestTurn)) * t.rest(t.countWaiting())))
		}
	}
}

func (t *turns) countWaiting() (requests int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, turn := range t.waiting {
		requests += turn.requests
	}
	return requests
}

func (t *turns) next() (next *turn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.running = len(t.waiting) > 0; t.running {
		next, t.waiting = t.waiting[0], t.waiting[1:]
	}
	return next
}

// wait returns when the turn's requests have all left, or the turn has lasted too long.
func (t *turn) wait() {
	tooLong := time.After(longestTurn)
	for range t.requests {
		select {
		case <-t.left:
		case <-tooLong:
			return
		}
	}
}
