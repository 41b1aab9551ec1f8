package trigger_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/triggertest"
)

func TestAStalledWorkerIsTakenOverAndCannotRecordItsResult(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		first, second := stillRig(t, store), stillRig(t, store)
		var ids []int64
		second.Register("x", trigger.External{Run: func(_ context.Context, task trigger.Task) error {
			ids = append(ids, task.ID)
			return trigger.Again(epoch.Add(time.Hour))
		}})
		first.Register("x", trigger.External{Run: func(_ context.Context, task trigger.Task) error {
			ids = append(ids, task.ID)
			require.ErrorIs(t, second.Delete(second.db, "x", "a"), trigger.ErrRunning)
			require.ErrorIs(t, second.Edit(second.db, task), trigger.ErrRunning)
			second.at(6*time.Second - time.Millisecond)
			require.Len(t, ids, 1, "taken over inside the lease")
			second.at(6 * time.Second)
			return nil
		}})
		first.add("x", "a", epoch)
		first.at(0)

		task := first.task("x", "a")
		require.Equal(t, []int64{task.ID, task.ID}, ids)
		require.Equal(t, trigger.Scheduled, task.State, "the first worker's success was recorded")
	})
}

// blocker is an external executor that says when it starts, and answers when told.
func blocker(r *rig) (started chan context.Context, answer chan error) {
	started, answer = make(chan context.Context, 10), make(chan error)
	r.Register("x", trigger.External{Run: func(ctx context.Context, _ trigger.Task) error {
		started <- ctx
		select {
		case err := <-answer:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}})
	return started, answer
}

func TestARenewedLeaseIsNotTakenOverAndALostOneStopsItsTask(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		const lease = 300 * time.Millisecond
		clock := triggertest.NewClock(epoch)
		worker := newRig(t, store, trigger.Options{Now: clock.Now, Lease: lease})
		started, _ := blocker(worker)
		rival := stillRig(t, store)
		rival.Register("x", trigger.External{Run: func(context.Context, trigger.Task) error { return nil }})

		worker.add("x", "a", epoch)
		worker.run()
		running := testenv.Receive(t, started)
		for range 3 { // for twice the lease
			clock.Advance(lease * 2 / 3)
			testenv.Until(t, "the lease is renewed", func() bool {
				var end int64
				err := rival.db.Table("trigger_tasks").Select("due_at").Scan(&end).Error
				return err == nil && end == clock.Now().Add(lease).UnixMilli()
			})
			rival.at(clock.Now().Sub(epoch))
			require.Equal(t, trigger.Running, rival.task("x", "a").State)
		}
		require.NoError(t, running.Err())

		testenv.Until(t, "the rival gets past the renewals", func() bool {
			rival.at(time.Hour)
			return rival.task("x", "a").State == trigger.Done
		})
		testenv.Receive(t, running.Done())
	})
}

func TestTheTaskOfAWorkerThatDiedIsTakenOver(t *testing.T) {
	t.Parallel()
	store := testenv.MySQL(t)
	cut, proxy := store.Proxied(t)
	dead := newRig(t, cut, trigger.Options{Lease: time.Second, Grace: time.Millisecond})
	started, _ := blocker(dead)
	dead.add("x", "a", time.Time{})
	dead.run()
	testenv.Receive(t, started)
	proxy.Set(testenv.Cut)

	heir := newRig(t, store, trigger.Options{Node: "heir"})
	heir.Register("x", trigger.External{Run: func(context.Context, trigger.Task) error { return nil }})
	heir.run()
	require.Equal(t, "heir", heir.await("x", "a", trigger.Done).Node)
}

func TestStoppingFinishesTheWorkInHand(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := newRig(t, store, trigger.Options{Grace: testenv.Timeout})
		started, answer := blocker(r)
		r.add("x", "a", time.Time{})
		stop := r.run()
		testenv.Receive(t, started)
		go func() {
			for r.Health().Running {
				time.Sleep(time.Millisecond)
			}
			answer <- nil
		}()
		stop()
		require.Equal(t, trigger.Done, r.task("x", "a").State)
	})
}

func TestWorkThatOutlastsTheGraceIsHandedBackWithNoAttemptUsed(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := newRig(t, store, trigger.Options{Grace: time.Millisecond})
		started, _ := blocker(r)
		r.add("x", "a", time.Time{})
		stop := r.run()
		testenv.Receive(t, started)
		stop()
		task := r.task("x", "a")
		require.Equal(t, trigger.Scheduled, task.State)
		require.Zero(t, task.Failures)
	})
}
