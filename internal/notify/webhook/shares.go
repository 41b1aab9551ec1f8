package webhook

import (
	"maps"
	"sync"
	"time"
)

// sharedCalls is how many calls at once a node divides among its busy webhooks. Each call needs a connection, and requests need those too.
const sharedCalls = 2000

// shares divides sharedCalls equally. A webhook is busy if it has wanted more than leastLimit calls at once within forgetAfter.
// The zero value is ready to use.
type shares struct {
	mu     sync.Mutex
	busyAt map[*limiter]time.Time
}

// claim notes that a webhook is busy, and returns its share.
func (s *shares) claim(l *limiter, now time.Time) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.busyAt == nil {
		s.busyAt = map[*limiter]time.Time{}
	}
	maps.DeleteFunc(s.busyAt, func(_ *limiter, at time.Time) bool { return now.Sub(at) > forgetAfter })
	s.busyAt[l] = now
	return sharedCalls / len(s.busyAt)
}
