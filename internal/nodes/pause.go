package nodes

import (
	"context"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
)

// A process can be paused, as when its machine is moved or its CPU is throttled. Payment notices then wait unseen in its sockets.
// So for a second after a pause, the node assumes that every notice arrived when the pause began.
const (
	// WatchEvery is how often a node is to call [Node.Watch].
	WatchEvery = 250 * time.Millisecond
	// A gap of more than shortestPause between those calls is a pause. The node then has catchUp to read its sockets.
	shortestPause = 3 * WatchEvery
	catchUp       = time.Second
)

// pause is what a node knows of its own pauses. It uses the wall clock, since the monotonic clock may stop while the machine does.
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

// earliestArrival returns the earliest time at which a notice that is read now can have arrived. The caller holds n.mu.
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
