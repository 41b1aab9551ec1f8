package webhook

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"
	"time"
)

// MaxConcurrency is the most calls that a node makes to one webhook at once.
const MaxConcurrency = 1000

const (
	// leastLimit is where an automatic limit starts. It never falls lower.
	leastLimit = 16
	// forgetAfter is how long a webhook can go without a call before its limit starts again. Its connections are closed by then.
	forgetAfter = time.Minute
	// A receiver has slowed down if even its fastest reply takes twice its usual time, plus this margin.
	slowMargin = 100 * time.Millisecond
)

// limiter limits how many calls a node makes to one webhook at once.
type limiter struct {
	shares *shares // the node's

	mu      sync.Mutex
	fixed   int // the webhook's concurrency, or 0 for the automatic limit
	auto    autoLimit
	running int
	waiting []chan struct{}
	usedAt  time.Time
}

// fix sets the limit. 0 makes it automatic.
func (l *limiter) fix(limit int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fixed = limit
	l.admit()
}

// acquire waits until another call may begin. Callers are admitted in the order in which they came.
func (l *limiter) acquire(ctx context.Context) error {
	l.mu.Lock()
	if time.Since(l.usedAt) > forgetAfter {
		l.auto = newAutoLimit()
	}
	l.usedAt = time.Now()
	admitted := make(chan struct{})
	l.waiting = append(l.waiting, admitted)
	l.admit()
	l.mu.Unlock()

	select {
	case <-admitted:
		return nil
	case <-ctx.Done():
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.waiting, admitted); i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
	} else {
		l.running--
		l.admit()
	}
	return ctx.Err()
}

// release makes room for another call.
func (l *limiter) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running--
	l.admit()
}

// learn adjusts the automatic limit to the outcome of a call.
func (l *limiter) learn(c outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fixed == 0 {
		l.auto.learn(c)
	}
}

func (l *limiter) admit() {
	for len(l.waiting) > 0 {
		if l.running >= cmp.Or(l.fixed, l.auto.limit) {
			l.auto.round.full = true
			return
		}
		if l.running >= leastLimit && l.running >= l.shares.claim(l, time.Now()) {
			return
		}
		close(l.waiting[0])
		l.waiting, l.running = l.waiting[1:], l.running+1
	}
}

// outcome is what a call shows about its receiver.
type outcome struct {
	began, ended time.Time
	status       int
}

// autoLimit finds how many calls at once a receiver takes well. It judges the calls in rounds, each of as many calls as the limit.
type autoLimit struct {
	limit int
	// step is what a good round adds. It doubles each time, and is 1 after a cut, so a limit that was too high is approached slowly.
	step  int
	usual time.Duration // the time of the receiver's fastest success
	cutAt time.Time
	round round
}

type round struct {
	calls, failed int
	// fastest is the time of the fastest success. Unlike the mean, it is not raised by a few slow events, or by a pause of this node.
	fastest time.Duration
	full    bool // A call has had to wait for the limit.
}

func newAutoLimit() autoLimit { return autoLimit{limit: leastLimit, step: leastLimit} }

func (a *autoLimit) learn(c outcome) {
	if c.began.Before(a.cutAt) { // It tells of a limit that has been cut already.
		return
	}
	r, took := &a.round, c.ended.Sub(c.began)
	r.calls++
	if c.status/100 != 2 || took > timeout/2 {
		r.failed++
	} else {
		r.fastest = min(cmp.Or(r.fastest, took), took)
	}
	if c.status == http.StatusTooManyRequests {
		a.cut(c.ended)
	} else if r.calls >= a.limit {
		a.endRound(c.ended)
	}
}

func (a *autoLimit) endRound(now time.Time) {
	r := a.round
	a.round = round{}
	// A receiver that is slow even at the least limit is not slow because of the calls, so that is its usual time from now on.
	if r.fastest != 0 && (a.usual == 0 || r.fastest < a.usual || a.limit == leastLimit) {
		a.usual = r.fastest
	}
	switch {
	case r.failed > r.calls/2, r.fastest > 2*a.usual+slowMargin:
		a.cut(now)
	case r.full:
		a.limit = min(a.limit+a.step, MaxConcurrency)
		a.step = min(2*a.step, a.limit)
	}
}

func (a *autoLimit) cut(now time.Time) {
	a.limit, a.step, a.cutAt, a.round = max(a.limit/2, leastLimit), 1, now, round{}
}
