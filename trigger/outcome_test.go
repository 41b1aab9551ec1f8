package trigger_test

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

var errBroken = errors.New("broken")

// eachKind runs a test with an executor "x" of each kind that gives answer's answers.
func eachKind(t *testing.T, retry trigger.RetryPolicy, test func(t *testing.T, r *rig, answer *error)) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		var answer error
		for _, x := range []trigger.Executor{
			trigger.Transactional{Retry: retry, Run: func(*gorm.DB, []trigger.Task) error { return answer }},
			trigger.External{Retry: retry, Run: func(context.Context, trigger.Task) error { return answer }},
		} {
			r := stillRig(t, store)
			r.Register("x", x)
			r.add("x", "a", epoch)
			test(t, r, &answer)
		}
	})
}

func TestAFailingTaskBacksOffThenDiesAndCanBeRetried(t *testing.T) {
	eachKind(t, trigger.RetryPolicy{Attempts: 4, MaxBackoff: 3 * time.Second}, func(t *testing.T, r *rig, answer *error) {
		*answer = errBroken
		r.at(0)
		require.ErrorIs(t, r.Retry(r.db, r.task("x", "a").ID), trigger.ErrNotDead)
		for i, wait := range []time.Duration{time.Second, 2 * time.Second, 3 * time.Second} {
			task := r.task("x", "a")
			require.Equal(t, i+1, task.Failures)
			require.WithinRange(t, task.RetryAt, r.Now().Add(wait), r.Now().Add(wait+wait/5))
			r.at(task.RetryAt.Sub(epoch))
		}
		task := r.task("x", "a")
		require.Equal(t, trigger.Dead, task.State)
		require.Equal(t, "broken", task.Error)

		r.add("x", "a", epoch.Add(time.Hour))
		require.ErrorIs(t, r.Retry(r.db, task.ID), trigger.ErrExists)
		require.NoError(t, r.Delete(r.db, "x", "a"))

		*answer = nil
		require.NoError(t, r.Retry(r.db, task.ID))
		r.at(time.Minute)
		retried, err := r.List(r.db, trigger.Filter{ID: task.ID, State: trigger.Done})
		require.NoError(t, err)
		require.Len(t, retried, 1)
	})
}

func TestAgainUsesNoAttemptAndAbortUsesThemAll(t *testing.T) {
	eachKind(t, trigger.RetryPolicy{Attempts: trigger.Forever}, func(t *testing.T, r *rig, answer *error) {
		*answer = trigger.Again(epoch.Add(time.Hour))
		r.at(0)
		task := r.task("x", "a")
		require.Equal(t, epoch.Add(time.Hour), task.Due)
		require.Zero(t, task.Failures)

		*answer = trigger.Abort(errBroken)
		r.at(time.Hour)
		require.Equal(t, trigger.Dead, r.task("x", "a").State)
	})
}

func TestOneBadTaskSpoilsNoBatchAndStaysVisible(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := stillRig(t, store)
		r.Register("x", trigger.Transactional{Run: func(tx *gorm.DB, tasks []trigger.Task) error {
			err := r.note(tx, tasks)
			if slices.ContainsFunc(tasks, func(task trigger.Task) bool { return task.Key == "3" }) {
				panic("three")
			}
			if slices.ContainsFunc(tasks, func(task trigger.Task) bool { return task.Key == "6" }) {
				return tx.Exec("SELECT nonsense").Error
			}
			return err
		}})
		for i := range 8 {
			r.add("x", strconv.Itoa(i), epoch)
		}
		r.add("unknown", "u", epoch)
		r.at(0) // it returns, so nothing is due again at once
		require.ElementsMatch(t, []string{"0", "1", "2", "4", "5", "7"}, r.effects())

		overdue, err := r.List(r.db, trigger.Filter{Overdue: true, State: trigger.Scheduled})
		require.NoError(t, err)
		require.Len(t, overdue, 3)
		require.Contains(t, overdue[0].Error, "panic: three")
		require.Contains(t, overdue[1].Error, "nonsense")
		backlogs, err := r.Backlogs(r.db)
		require.NoError(t, err)
		require.Equal(t, []trigger.Backlog{
			{Executor: "note"}, {Executor: "unknown", Overdue: 1, Oldest: epoch}, {Executor: "x", Overdue: 2, Oldest: epoch},
		}, backlogs)
	})
}

func TestAnExecutorMayAddItsOwnKeyAgain(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := stillRig(t, store)
		r.Register("x", trigger.Transactional{Run: func(tx *gorm.DB, tasks []trigger.Task) error {
			_, err := r.Add(tx, trigger.Task{Executor: "x", Key: "a", Due: tasks[0].Due.Add(time.Second)})
			return errors.Join(err, r.note(tx, tasks))
		}})
		r.add("x", "a", epoch)
		r.at(2 * time.Second)
		require.Len(t, r.effects(), 3)
	})
}

func TestAWakeupThatIsEarlyRepeatedOrForgedDoesNoHarm(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := stillRig(t, store)
		r.add("note", "a", epoch.Add(time.Second))
		r.add("other", "b", epoch)
		w := trigger.Wakeup{ID: r.task("note", "a").ID, Version: 1, Executor: "note", Key: "a"}
		forged := trigger.Wakeup{ID: r.task("other", "b").ID, Version: 1, Executor: "note", Key: "b"}
		require.NoError(t, r.Deliver(t.Context(), w, forged, trigger.Wakeup{ID: 999, Executor: "note"}))
		require.Empty(t, r.effects())

		r.clock.Advance(time.Second)
		require.NoError(t, r.Deliver(t.Context(), w, w))
		require.NoError(t, r.Deliver(t.Context(), w))
		require.Equal(t, []string{"a"}, r.effects())
	})
}
