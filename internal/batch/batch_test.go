package batch_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/batch"
)

// weight is a request whose value is its size. Its answer is itself.
type weight int

func (w weight) Size() int { return int(w) }

// counter is a queue whose work ends when the test says how.
type counter struct {
	t      *testing.T
	queues batch.Queues[string, weight, weight]
	served chan []weight
	end    chan func(context.Context) error
}

func newCounter(t *testing.T) *counter {
	return &counter{t: t, served: make(chan []weight, 10), end: make(chan func(context.Context) error)}
}

// join returns once the request is in its queue.
func (c *counter) join(ctx context.Context, key string, request weight) <-chan error {
	failure := make(chan error, 1)
	go func() {
		answer, err := c.queues.Join(ctx, key, request, func(ctx context.Context, requests []weight) ([]weight, error) {
			c.served <- requests
			return requests, (<-c.end)(ctx)
		})
		assert.True(c.t, err != nil || answer == request, "a request gets its own answer")
		failure <- err
	}()
	synctest.Wait()
	return failure
}

func TestRequestsShareTheWorkThatBeginsAfterThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, failure := newCounter(t), errors.New("it failed")
		first, second, third := c.join(t.Context(), "tea", 1), c.join(t.Context(), "tea", 2), c.join(t.Context(), "tea", 3)
		assert.Equal(t, []weight{1}, <-c.served)
		c.end <- context.Context.Err
		assert.NoError(t, <-first)
		assert.Equal(t, []weight{2, 3}, <-c.served)

		other := c.join(t.Context(), "rice", 4)
		assert.Equal(t, []weight{4}, <-c.served, "another key waits for nothing")
		for range 2 {
			c.end <- func(context.Context) error { return failure }
		}
		assert.Equal(t, []error{failure, failure, failure}, []error{<-second, <-third, <-other})
		synctest.Wait()
		assert.False(t, c.queues.Running("tea"))
	})
}

func TestLargeRequestsFillABatchSooner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter(t)
		for _, request := range []weight{1, 200, 100, 2} {
			c.join(t.Context(), "tea", request)
		}
		for _, want := range [][]weight{{1}, {200, 100}, {2}} {
			assert.Equal(t, want, <-c.served)
			c.end <- context.Context.Err
		}
	})
}

func TestACallerWhoHangsUpLeavesAtOnceAndFailsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter(t)
		early, hangUpEarly := context.WithCancel(t.Context())
		late, hangUpLate := context.WithCancel(t.Context())
		c.join(t.Context(), "tea", 1)
		queued, served, waiting := c.join(early, "tea", 2), c.join(late, "tea", 3), c.join(t.Context(), "tea", 4)
		hangUpEarly()
		assert.ErrorIs(t, <-queued, context.Canceled)
		c.end <- context.Context.Err
		assert.Equal(t, [][]weight{{1}, {3, 4}}, [][]weight{<-c.served, <-c.served})
		hangUpLate()
		assert.ErrorIs(t, <-served, context.Canceled)
		c.end <- context.Context.Err
		assert.NoError(t, <-waiting)
	})
}

func TestABatchLastsAsLongAsItsLastCallerWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, began := newCounter(t), time.Now()
		c.join(t.Context(), "tea", 1)
		for _, limit := range []time.Duration{10 * time.Second, 50 * time.Second} {
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			defer cancel()
			c.join(ctx, "tea", 2)
		}
		ended := make(chan time.Duration)
		c.end <- context.Context.Err
		c.end <- func(ctx context.Context) error {
			<-ctx.Done()
			ended <- time.Since(began)
			return ctx.Err()
		}
		assert.Equal(t, 50*time.Second, <-ended)
	})
}

func TestASlowBatchIsOvertaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, began := newCounter(t), time.Now()
		c.join(t.Context(), "tea", 1)
		c.join(t.Context(), "tea", 2)
		assert.Equal(t, [][]weight{{1}, {2}}, [][]weight{<-c.served, <-c.served})
		assert.Equal(t, time.Second, time.Since(began))
		c.end <- context.Context.Err
		c.end <- context.Context.Err
	})
}

func TestAPanicFailsThoseItServedAndTheQueueGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCounter(t)
		c.join(t.Context(), "tea", 1)
		c.join(t.Context(), "tea", 2)
		behind := c.join(t.Context(), "tea", 3)
		c.end <- context.Context.Err
		c.end <- func(context.Context) error { panic("a bug") }
		assert.ErrorContains(t, <-behind, "panic: a bug")
		next := c.join(t.Context(), "tea", 4)
		c.end <- context.Context.Err
		assert.NoError(t, <-next)
	})
}

func TestAQueueLingersForTheRestOfAWaveButNotForALoneRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const took = 8 * time.Millisecond
		queues, sizes := batch.Queues[struct{}, int, int]{Lingers: true}, make(chan int, 100)
		// wave sends requests a little apart, and returns how long it took to answer them all.
		wave := func(requests int) time.Duration {
			var callers sync.WaitGroup
			began := time.Now()
			for i := range requests {
				callers.Go(func() {
					time.Sleep(time.Duration(i) * took / 40)
					_, err := queues.Join(t.Context(), struct{}{}, i, func(_ context.Context, all []int) ([]int, error) {
						sizes <- len(all)
						time.Sleep(took)
						return all, nil
					})
					assert.NoError(t, err)
				})
			}
			callers.Wait()
			synctest.Wait()
			return time.Since(began)
		}
		assert.Equal(t, []time.Duration{took, took}, []time.Duration{wave(1), wave(1)})
		wave(10)
		assert.Equal(t, []int{1, 1, 1, 9}, []int{<-sizes, <-sizes, <-sizes, <-sizes})
		wave(10)
		assert.Greater(t, <-sizes, 1, "the first of a wave no longer goes alone")
		assert.Equal(t, took+took/2, wave(1), "a batch lingers for half of the last one's time")
		time.Sleep(time.Second)
		assert.Equal(t, took, wave(1), "the rush is over")
	})
}
