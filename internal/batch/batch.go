// Package batch lets requests share a transaction or a query. Those that arrive while one batch is being served make up the next.
// A crowd then locks a busy row once, and waits for the disk once. A request that arrives alone does not wait.
package batch

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// room is the most that the sizes of a batch's requests add up to.
	room = 300
	// patience is how long a queue waits for a batch before it begins the next one beside it.
	patience = time.Second
	// timeout ends a batch even if its callers would wait for ever.
	timeout = time.Minute
)

// ErrPanicked is wrapped in the error that a batch's callers get if serving it has panicked.
var ErrPanicked = errors.New("panic")

// Sized is a request that can be several times as much work as another, as a cart is. Any other request has the size 1.
type Sized interface{ Size() int }

// Queues has a queue of requests for each key. The zero value is ready to use.
type Queues[Key comparable, Request, Answer any] struct {
	// Lingers lets a batch wait briefly for more requests during a rush. Set it only if all requests have one key.
	Lingers bool

	mu      sync.Mutex
	rush    rush
	waiting map[Key][]*waiter[Request, Answer] // it has a key for as long as that queue's goroutine runs
}

type waiter[Request, Answer any] struct {
	ctx     context.Context
	request Request
	serve   func(context.Context, []Request) ([]Answer, error)

	served chan struct{}
	answer Answer
	err    error
}

// Join queues a request, and returns its answer. It returns at once if ctx ends, although the request may still be served.
//
// The queue's own goroutine calls the serve of a batch's first request, which must return an answer for each request, or
// an error for all. That call always starts after Join was called, so it sees whatever was committed before.
// Its context ends when the last of the batch's callers has left.
func (q *Queues[Key, Request, Answer]) Join(ctx context.Context, key Key, request Request, serve func(context.Context, []Request) ([]Answer, error)) (none Answer, err error) {
	w := &waiter[Request, Answer]{ctx: ctx, request: request, serve: serve, served: make(chan struct{})}
	q.mu.Lock()
	if q.waiting == nil {
		q.waiting = map[Key][]*waiter[Request, Answer]{}
	}
	queue, running := q.waiting[key]
	q.waiting[key] = append(queue, w)
	q.rush.arrived(len(queue) + 1)
	q.mu.Unlock()
	if !running {
		go q.run(key)
	}
	select {
	case <-w.served:
		return w.answer, w.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// Running reports whether a key's queue is serving a batch.
func (q *Queues[Key, Request, Answer]) Running(key Key) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	_, running := q.waiting[key]
	return running
}

// run serves a queue until it is empty, or until a slow batch has made another goroutine take over.
func (q *Queues[Key, Request, Answer]) run(key Key) {
	for batch := q.take(key); batch != nil; batch = q.take(key) {
		began, successor := time.Now(), time.AfterFunc(patience, func() { q.run(key) })
		answers, err := serve(batch)
		q.mu.Lock()
		q.rush.note(len(batch), began)
		q.mu.Unlock()
		for i, w := range batch {
			if w.err = err; err == nil {
				w.answer = answers[i]
			}
			close(w.served)
		}
		if !successor.Stop() {
			return
		}
	}
}

// take removes the next batch from a queue, without the requests whose callers have left. If there is none, it ends the queue.
func (q *Queues[Key, Request, Answer]) take(key Key) (batch []*waiter[Request, Answer]) {
	q.linger(key)
	q.mu.Lock()
	defer q.mu.Unlock()
	queue := q.waiting[key]
	for size := 0; len(queue) > 0 && size < room; queue = queue[1:] {
		if w := queue[0]; w.ctx.Err() == nil {
			batch, size = append(batch, w), size+sizeOf(w.request)
		}
	}
	if q.waiting[key] = queue; batch == nil {
		delete(q.waiting, key)
	}
	return batch
}

func sizeOf[Request any](request Request) int {
	if sized, ok := any(request).(Sized); ok {
		return sized.Size()
	}
	return 1
}

func serve[Request, Answer any](batch []*waiter[Request, Answer]) (_ []Answer, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%w: %v\n%s", ErrPanicked, value, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(batch[0].ctx), timeout)
	defer cancel()
	var gone atomic.Int64
	requests := make([]Request, len(batch))
	for i, w := range batch {
		requests[i] = w.request
		defer context.AfterFunc(w.ctx, func() {
			if gone.Add(1) == int64(len(batch)) {
				cancel()
			}
		})()
	}
	return batch[0].serve(ctx, requests)
}

// Alike makes a function for [Queues.Join] out of one whose result answers every request of a batch.
func Alike[Request, Answer any](find func(context.Context) (Answer, error)) func(context.Context, []Request) ([]Answer, error) {
	return func(ctx context.Context, requests []Request) ([]Answer, error) {
		answer, err := find(ctx)
		return slices.Repeat([]Answer{answer}, len(requests)), err
	}
}
