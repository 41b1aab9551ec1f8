// Package batch lets requests share a transaction. Those that arrive while one transaction runs are all served by the next.
// A crowd then locks a busy row once, and waits for the disk once. A request that arrives alone does not wait.
package batch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// One call of serve gets up to most requests, and has timeout to serve them.
	most    = 200
	timeout = 10 * time.Second
)

var errUnserved = errors.New("the work that the request shared broke off")

// Queues has a queue of requests for each key. The zero value is ready to use.
type Queues[Key comparable, Request any] struct {
	mu      sync.Mutex
	waiting map[Key][]*place[Request] // the first in each queue is running serve
}

type place[Request any] struct {
	request Request
	ctx     context.Context
	first   chan bool // gets true when it reaches the front, or false when another caller has served it
	err     error
}

// Join queues a request, and returns when it has been served. The caller at the front of a queue runs serve for
// itself and for the requests behind it, and each of them gets serve's error. That call always starts after Join
// was called, so it sees whatever was committed before. A request whose context has ended by then is left out.
func (q *Queues[Key, Request]) Join(ctx context.Context, key Key, request Request, serve func(context.Context, []Request) error) error {
	p := &place[Request]{request: request, ctx: ctx, first: make(chan bool, 1)}
	q.mu.Lock()
	if q.waiting == nil {
		q.waiting = map[Key][]*place[Request]{}
	}
	q.waiting[key] = append(q.waiting[key], p)
	if len(q.waiting[key]) == 1 {
		p.first <- true
	}
	q.mu.Unlock()
	if !<-p.first {
		return p.err
	}

	q.mu.Lock()
	places := slices.Clone(q.waiting[key][:min(most, len(q.waiting[key]))])
	q.mu.Unlock()
	err := errUnserved // if serve panics
	defer func() { q.leave(key, places, err) }()
	var requests []Request
	for _, p := range places {
		p.err = p.ctx.Err()
		if p.err == nil {
			requests = append(requests, p.request)
		}
	}
	if len(requests) > 0 {
		shared, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout) // one caller who hangs up must not fail the others
		defer cancel()
		err = serve(shared, requests)
	}
	return cmp.Or(p.err, err)
}

// leave wakes the callers whose requests have been served, and then the next caller in the queue.
func (q *Queues[Key, Request]) leave(key Key, served []*place[Request], err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, p := range served[1:] {
		p.err = cmp.Or(p.err, err)
		p.first <- false
	}
	q.waiting[key] = q.waiting[key][len(served):]
	if len(q.waiting[key]) > 0 {
		q.waiting[key][0].first <- true
	} else {
		delete(q.waiting, key)
	}
}
