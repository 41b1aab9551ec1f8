package nodes

import (
	"context"
	"time"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/instant"
)

type arrivalKey struct{}

// Receive notes that a payment notice has reached the node, unless ctx says that this has been done. Until
// answered is called, no node cancels an order for a deadline that was still ahead when the notice arrived.
// The context that it returns outlives a caller who hangs up, since the payment has been made all the same.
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

// Arrival returns when the notice arrived for which [Node.Receive] made a context.
func Arrival(ctx context.Context) instant.Time {
	at, _ := ctx.Value(arrivalKey{}).(instant.Time)
	return at
}

// clearUntil returns the arrival of the oldest notice in hand, if that is before now.
func (n *Node) clearUntil(now instant.Time) instant.Time {
	n.mu.Lock()
	defer n.mu.Unlock()
	now = n.earliestArrival(now)
	for at := range n.waiting {
		now = min(now, at)
	}
	return now
}

// Waiting returns how many notices the node has in hand.
func (n *Node) Waiting() (notices int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, count := range n.waiting {
		notices += count
	}
	return notices
}

// LongestWait bounds a notice's request. It outlasts the row locks that a dead machine leaves behind.
const LongestWait = 90 * time.Second

// Persist runs a step of a request. If that is a payment notice, it repeats the step until the database takes it, so that the notice keeps
// its time of arrival. It gives up once an outage has lasted long enough to start a hold, which then protects the notice's next attempt.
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
