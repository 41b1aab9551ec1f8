package trigger_test

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/triggertest"
)

// badChain is an error that can be printed, but not unwrapped.
type badChain struct{ error }

func (badChain) Unwrap() error { panic("unwrapped") }

func TestNoAnswerOfAnExecutorEndsTheProcess(t *testing.T) {
	var none *fs.PathError
	eachKind(t, trigger.RetryPolicy{Attempts: 1}, func(t *testing.T, r *rig, answer *error) {
		for name, c := range map[string]struct {
			answer error
			says   string
		}{
			"an abort with no cause":    {trigger.Abort(nil), "aborted"},
			"a nil pointer":             {none, "panic"},
			"an abort of a nil pointer": {trigger.Abort(none), "panic"},
			"a chain that panics":       {badChain{errBroken}, "panic: unwrapped"},
		} {
			*answer = c.answer
			require.NoError(t, r.Set(r.db, trigger.Task{Executor: "x", Key: "a"}))
			r.at(0)
			require.Equal(t, trigger.Dead, r.task("x", "a").State, name)
			require.Contains(t, r.task("x", "a").Error, c.says, name)
		}
	})
}

// panicky is a timer and a store of markers that do nothing else.
type panicky struct {
	trigger.Timer
	trigger.Markers
}

func (panicky) Name() string { return "panicky" }

func TestNoPanicOrNumberInTheOptionsEndsTheProcess(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	r := stillRig(t, testenv.SQLite(t))
	r.TimeTrigger = trigger.New(r.db, trigger.Options{
		Timer: panicky{}, Markers: panicky{}, OnFire: func(trigger.Firing) { panic("fired") },
		Window: -1, Lease: 1, Logger: quiet,
	})
	r.Register("note", trigger.Transactional{Run: r.note, Batch: -1, Workers: -1})
	r.Register("x", trigger.External{Run: func(context.Context, trigger.Task) error { return nil }, Workers: -1})
	r.add("note", "a", time.Time{})
	r.add("x", "a", time.Time{})
	r.run()
	r.await("note", "a", trigger.Done)
	r.await("x", "a", trigger.Done)
	require.ErrorContains(t, r.Health().TimerErr, "panic")
	require.ErrorContains(t, r.Health().MarkersErr, "panic")
}

func TestATaskWhoseOnFinishFailsWaitsAlone(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for name, fail := range map[string]func() error{"error": func() error { return errBroken }, "panic": func() error { panic("broken") }} {
		t.Run(name, func(t *testing.T) {
			testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
				var mended atomic.Bool
				var calls atomic.Int64
				r := newRig(t, store, trigger.Options{Lease: 900 * time.Millisecond, OnFinish: func(_ *gorm.DB, tasks []trigger.Task) error {
					if !mended.Load() && slices.ContainsFunc(tasks, func(task trigger.Task) bool { return task.Key == "0" }) {
						return fail()
					}
					return nil
				}})
				once := trigger.RetryPolicy{Attempts: 1}
				r.Unregister("note")
				r.Register("note", trigger.Transactional{Run: r.note, Retry: once})
				r.Register("x", trigger.External{Run: func(context.Context, trigger.Task) error { calls.Add(1); return nil }, Retry: once})
				r.Register("dies", trigger.Transactional{Run: func(*gorm.DB, []trigger.Task) error { return errBroken }, Retry: once})
				ends := map[string]trigger.State{"note": trigger.Done, "x": trigger.Done, "dies": trigger.Dead}
				for executor := range ends {
					for i := range 8 {
						r.add(executor, strconv.Itoa(i), time.Time{})
					}
				}
				r.run()
				for executor, end := range ends {
					for i := 1; i < 8; i++ {
						r.await(executor, strconv.Itoa(i), end)
					}
					require.Zero(t, r.task(executor, "0").FinishedAt)
				}
				testenv.Until(t, "the task says why", func() bool { return r.task("note", "0").Error != "" })
				require.Regexp(t, "OnFinish: .*broken", r.task("note", "0").Error)

				mended.Store(true)
				for executor, end := range ends {
					r.await(executor, "0", end)
				}
				require.Len(t, r.effects(), 8)
				require.EqualValues(t, 8, calls.Load())
			})
		})
	}
}

func TestAgainAtAPastTimeKeepsAPace(t *testing.T) {
	eachKind(t, trigger.RetryPolicy{}, func(t *testing.T, r *rig, answer *error) {
		*answer = trigger.Again(epoch.Add(-time.Hour))
		before := len(r.fired)
		for d := range time.Duration(21) {
			r.at(d * 50 * time.Millisecond)
		}
		require.Equal(t, 11, len(r.fired)-before, "runs in a second")
		require.NoError(t, r.Delete(r.db, "x", "a"))
	})
}

func TestAPostponedTaskSaysWhyAndKeepsItsTimeAndItsAttempts(t *testing.T) {
	eachKind(t, trigger.RetryPolicy{Attempts: 1}, func(t *testing.T, r *rig, answer *error) {
		*answer = fmt.Errorf("reading: %w", trigger.Postpone(errBroken))
		r.at(0)
		r.at(time.Second)
		task := r.task("x", "a")
		require.Equal(t, []time.Time{epoch, epoch.Add(2 * time.Second)}, []time.Time{task.Due, task.RetryAt})
		require.Equal(t, "reading: broken", task.Error)
		require.Zero(t, task.Failures)

		*answer = trigger.Postpone(nil)
		r.at(2 * time.Second)
		require.Equal(t, trigger.Done, r.task("x", "a").State)
	})
}

func TestANodeNeverTakesOverFromItself(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		clock := triggertest.NewClock(epoch)
		r := newRig(t, store, trigger.Options{Now: clock.Now, Lease: time.Hour}) // so no renewal comes
		r.clock = clock
		started, answer := blocker(r)
		r.add("x", "a", epoch)
		r.run()
		testenv.Receive(t, started)

		// Nor does an executor that has replaced the first.
		r.Unregister("x")
		r.Register("x", trigger.External{Run: func(context.Context, trigger.Task) error { t.Error("it was called again"); return nil }})
		r.clock.Advance(2 * time.Hour)
		require.NoError(t, r.Deliver(t.Context(), trigger.Wakeup{ID: r.task("x", "a").ID, Executor: "x", Key: "a"}))
		require.ErrorIs(t, r.Abandon(r.db, "x", "a", errBroken), trigger.ErrRunning)
		answer <- nil
		r.await("x", "a", trigger.Done)
	})
}

func TestATaskIsAbandonedOnlyOnceNoWorkerHasIt(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		worker, other := stillRig(t, store), stillRig(t, store)
		worker.Register("x", trigger.External{Run: func(context.Context, trigger.Task) error {
			require.ErrorIs(t, other.Abandon(other.db, "x", "a", errBroken), trigger.ErrRunning)
			other.clock.Advance(6 * time.Second)
			return other.Abandon(other.db, "x", "a", errBroken)
		}})
		worker.add("x", "a", epoch)
		worker.at(0)
		require.Equal(t, trigger.Dead, other.task("x", "a").State)
		require.Equal(t, "broken", other.task("x", "a").Error)
		require.ErrorIs(t, other.Abandon(other.db, "x", "a", errBroken), trigger.ErrNotFound)
	})
}

func TestTheTimerWakesEveryTaskOfABatchWhateverTheirIDs(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := newRig(t, store, trigger.Options{SweepInterval: sweepOff})
		r.run()
		r.add("note", "first", soon(200*time.Millisecond))
		r.next() // by when the loader has made its first pass
		_, err := r.Add(r.db, slices.Repeat([]trigger.Task{{Executor: "note"}}, 5)...)
		require.NoError(t, err)
		for range 5 {
			require.Equal(t, trigger.ByTimer, r.next().WokenBy)
		}
	})
}
