// Package batch lets the requests that arrive while one piece of database work is under way share the next.
// A hot row is then locked, and the disk waited for, once for a crowd. A lone request waits for nothing.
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
	// most bounds the requests that are served at once, and timeout the time for that.
	most    = 200
	timeout = 10 * time.Second
)

var errUnserved = errors.New("the work that the request shared broke off")

// Queues has a queue of requests for each key. The zero value is ready to use.
type Queues[Key comparable, Request any] struct {
	mu      sync.Mutex
	waiting map[Key][]*place[Request] // the first is serving
}

type place[Request any] struct {
	request Request
	ctx     context.Context
	first   chan bool // told whether it is first in the queue, or has been served
	err     error
}

// Join returns the error of a call of serve that has had the request, and began after Join did. That call may be
// another caller's: whoever is first in a queue serves those behind. A request whose context ends first is left out.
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

// leave answers those who have been served, and gives the next in the queue its turn.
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
