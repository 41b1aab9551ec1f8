package nodes

import (
	"context"
	"time"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/instant"
)

type arrivalKey struct{}

// Receive notes that a payment notice has reached the node. It does nothing if ctx comes from an earlier call.
// Until answered is called, no node cancels an order for a deadline that was still ahead when the notice arrived.
// The returned context does not end when the caller hangs up, since the buyer has paid all the same.
func (n *Node) Receive(ctx context.Context) (_ context.Context, answered func()) {
	if Arrival(ctx) != 0 {
		return ctx, func() {}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	at := n.earliestArrival(n.now())
	n.waiting[at]++
	return context.WithValue(context.WithoutCancel(ctx), arrivalKey{}, at), func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		if n.waiting[at]--; n.waiting[at] == 0 {
			delete(n.waiting, at)
		}
	}
}

// Arrival returns when a payment notice arrived, given a context from [Node.Receive]. For any other context it returns 0.
func Arrival(ctx context.Context) instant.Time {
	at, _ := ctx.Value(arrivalKey{}).(instant.Time)
	return at
}

// clearUntil returns when the oldest unanswered notice arrived, or now if there is none.
func (n *Node) clearUntil(now instant.Time) instant.Time {
	n.mu.Lock()
	defer n.mu.Unlock()
	now = n.earliestArrival(now)
	for at := range n.waiting {
		now = min(now, at)
	}
	return now
}

// Waiting returns how many payment notices the node has yet to answer.
func (n *Node) Waiting() (notices int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, count := range n.waiting {
		notices += count
	}
	return notices
}

// LongestWait is the time limit of a payment notice's request. It outlasts the row locks that a dead machine leaves behind.
const LongestWait = 90 * time.Second

// Persist runs one step of a request. For a payment notice, it repeats the step while the database is unavailable,
// so that the notice keeps its time of arrival. It gives up once the outage has lasted long enough to start a hold.
// That hold protects the order until the shop sends the notice again.
func (n *Node) Persist(ctx context.Context, step func(context.Context) error) error {
	const pause, outage = 100 * time.Millisecond, time.Duration(holds.ShortestOutage) * time.Millisecond
	if Arrival(ctx) == 0 {
		return step(ctx)
	}
	for began := time.Now(); ; {
		bounded, cancel := context.WithTimeout(ctx, outage)
		err := step(bounded)
		cancel()
		if err == nil || !database.Unavailable(err) || time.Since(began) > outage && !n.writing.Load() {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}
