package nodes

import (
	"context"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
)

// While a process is paused, as when its machine is moved or its CPU is throttled, notices wait unseen in its sockets.
// So for a moment after a pause, the node takes every notice to have arrived when the pause began.
const (
	// WatchEvery is how often a node is to call [Node.Watch].
	WatchEvery = 250 * time.Millisecond
	// shortestPause is the gap between those calls that counts as a pause, and catchUp is the time for reading the sockets after one.
	shortestPause = 3 * WatchEvery
	catchUp       = time.Second
)

// pause is what a node knows of its own pauses. It goes by the wall clock, since a monotonic one may stop with its machine.
type pause struct {
	awakeAt, caughtUpAt time.Time
	began               instant.Time
}

// Watch notes that the process is running.
func (n *Node) Watch(context.Context) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	wall := time.Now().Round(0) // first, so that a pause between these lines is not missed
	n.earliestArrival(n.now())
	if wall.After(n.pause.awakeAt) {
		n.pause.awakeAt = wall
	}
	return nil
}

// earliestArrival returns when a notice that is read now can have reached the node. The caller holds the lock.
func (n *Node) earliestArrival(now instant.Time) instant.Time {
	p, wall := &n.pause, time.Now().Round(0)
	if gap := wall.Sub(p.awakeAt); !p.awakeAt.IsZero() && gap > shortestPause {
		if p.awakeAt.After(p.caughtUpAt) {
			p.began = now - instant.Time(gap.Milliseconds())
		}
		p.awakeAt, p.caughtUpAt = wall, wall.Add(catchUp)
	}
	if wall.Before(p.caughtUpAt) {
		return min(now, p.began)
	}
	return now
}
