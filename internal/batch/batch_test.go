package batch_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/batch"
)

// counter is a queue whose work ends when the test says how.
type counter struct {
	queues batch.Queues[string, int]
	served chan []int
	end    chan func(context.Context) error
}

func newCounter() *counter {
	return &counter{served: make(chan []int, 10), end: make(chan func(context.Context) error)}
}

// join returns once the request is in its queue.
func (c *counter) join(ctx context.Context, key string, request int) <-chan error {
	answer := make(chan error, 1)
	go func() {
		defer func() { _ = recover() }()
		answer <- c.queues.Join(ctx, key, request, func(ctx context.Context, requests []int) error {
			c.served <- requests
			return (<-c.end)(ctx)
		})
	}()
	synctest.Wait()
	return answer
}

func TestRequestsShareTheWorkThatBeginsAfterThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, failure := newCounter(), errors.New("it failed")
		first, second, third := c.join(t.Context(), "tea", 1), c.join(t.Context(), "tea", 2), c.join(t.Context(), "tea", 3)
		assert.Equal(t, []int{1}, <-c.served)
		c.end <- context.Context.Err
		assert.NoError(t, <-first)
		assert.Equal(t, []int{2, 3}, <-c.served)

		other := c.join(t.Context(), "rice", 4)
		assert.Equal(t, []int{4}, <-c.served, "another key waits for nothing")
		for range 2 {
			c.end <- func(context.Context) error { return failure }
		}
		assert.Equal(t, []error{failure, failure, failure}, []error{<-second, <-third, <-other})
	})
}

func TestACallerWhoHangsUpFailsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter()
		early, hangUpEarly := context.WithCancel(t.Context())
		c.join(t.Context(), "tea", 1)
		gone, waiting := c.join(early, "tea", 2), c.join(t.Context(), "tea", 3)
		hangUpEarly()
		c.end <- context.Context.Err
		c.end <- context.Context.Err
		assert.Equal(t, [][]int{{1}, {3}}, [][]int{<-c.served, <-c.served})
		assert.ErrorIs(t, <-gone, context.Canceled)
		assert.NoError(t, <-waiting)
	})
}

func TestAPanicFailsThoseItServedAndTheQueueGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter()
		c.join(t.Context(), "tea", 1)
		c.join(t.Context(), "tea", 2)
		behind := c.join(t.Context(), "tea", 3)
		c.end <- context.Context.Err
		c.end <- func(context.Context) error { panic("a bug") }
		assert.ErrorContains(t, <-behind, "broke off")
		next := c.join(t.Context(), "tea", 4)
		c.end <- context.Context.Err
		assert.NoError(t, <-next)
	})
}
