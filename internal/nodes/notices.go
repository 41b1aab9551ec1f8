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
	at := n.now()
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

// Persist runs a step of a request. If that is a payment notice, it repeats the step for as long as the database is
// away, up to the length of outage that starts a hold. So a notice keeps its time of arrival through a shorter outage.
func Persist(ctx context.Context, step func() error) error {
	const pause, longest = 100 * time.Millisecond, time.Duration(holds.ShortestOutage) * time.Millisecond
	for began := time.Now(); ; {
		err := step()
		if err == nil || Arrival(ctx) == 0 || !database.Unavailable(err) || time.Since(began) > longest {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}
