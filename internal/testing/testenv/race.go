package testenv

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"gorm.io/gorm"
)

// headway is how long one side of a race may run while the other is paused. It takes that long only if it waits for a lock.
const headway = 30 * time.Millisecond

// Race runs two functions that use the store, in the order that the number of the round chooses. Call it for ten rounds or more, from 0.
//
// Rounds 0 and 1 run one function after the other, in each order. The next eight make them overlap: one function
// is paused before one of its SQL statements, and the other starts during that pause. Each function is
// paused at four places, from its first statement to its last. The test fails if no round has overlapped.
func (s Store) Race(t testing.TB, round int, first, second func()) {
	r, side, place := s.race, round%2, round%10/2
	r.begin.Do(func() {
		t.Cleanup(func() { assert.True(t, r.overlapped, "the two sides of the race never overlapped") })
	})
	if side == 1 {
		first, second = second, first
	}
	if place == 0 {
		r.statements[side] = 0
		r.during(first, func() { r.statements[side]++ })
		second()
		return
	}

	var wg sync.WaitGroup
	defer wg.Wait()
	ended := make(chan struct{})
	start := sync.OnceFunc(func() {
		wg.Go(func() {
			defer close(ended)
			second()
		})
	})
	pauseAt, sent := (r.statements[side]-1)*(place-1)/3, 0
	r.during(first, func() {
		if sent++; sent != pauseAt+1 {
			return
		}
		r.overlapped = true
		start()
		r.mu.Unlock() // the other side's statements pass through this hook too
		defer r.mu.Lock()
		select {
		case <-ended:
		case <-time.After(headway):
		}
	})
	start() // if the first function took a shorter way this time
}

// referee sees every statement that is sent to a store, and so can pause one side of a race.
type referee struct {
	begin      sync.Once
	statements [2]int // how many each side sends when it runs first
	overlapped bool

	mu   sync.Mutex
	hook func()
}

// during runs work, and calls hook, with the mutex held, before each statement that is sent meanwhile.
func (r *referee) during(work, hook func()) {
	set := func(hook func()) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.hook = hook
	}
	set(hook)
	defer set(nil)
	work()
}

// watch shows the referee the statements of one more node.
func (r *referee) watch(db *gorm.DB) error {
	before := func(db *gorm.DB) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.hook != nil && !db.DryRun { // a subquery is a dry run
			r.hook()
		}
	}
	const name = "testenv:race"
	c := db.Callback()
	return errors.Join(
		c.Query().Before("*").Register(name, before), c.Row().Before("*").Register(name, before), c.Raw().Before("*").Register(name, before),
		c.Create().Before("*").Register(name, before), c.Update().Before("*").Register(name, before), c.Delete().Before("*").Register(name, before))
}
