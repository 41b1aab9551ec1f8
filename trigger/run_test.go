package trigger_test

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/triggertest"
)

func TestNoTaskRunsEarly(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := newRig(t, store, trigger.Options{SweepInterval: sweepOff})
		r.run()
		first := time.Now().Truncate(time.Second).Add(1900 * time.Millisecond)
		for i := range 50 {
			due := first.Add(time.Duration(i%2) * time.Second)
			r.add("note", strconv.FormatInt(due.UnixMilli(), 10)+"."+strconv.Itoa(i), due)
		}
		for range 50 {
			require.Equal(t, trigger.ByTimer, r.next().WokenBy)
		}
		var effects []effect
		require.NoError(t, r.db.Find(&effects).Error)
		require.Len(t, effects, 50)
		for _, e := range effects {
			due, err := strconv.ParseFloat(e.TaskKey, 64)
			require.NoError(t, err)
			require.GreaterOrEqual(t, e.At, int64(due))
		}
	})
}

func TestAShortDelayOvertakesALongOne(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := newRig(t, store, trigger.Options{SweepInterval: sweepOff})
		r.run()
		r.add("note", "long", soon(testenv.Timeout+time.Minute))
		r.add("note", "short", soon(200*time.Millisecond))
		require.Equal(t, "short", r.next().Key)
	})
}

func TestTheSweepRunsWhatNoTimerHeardOf(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := newRig(t, store, trigger.Options{SweepInterval: 10 * time.Millisecond})
		r.run()
		r.add("note", "first", time.Time{})
		r.next()

		// A node that isn't running arms nothing. Its clock makes the tasks overdue.
		silent := newRig(t, store, trigger.Options{Now: triggertest.NewClock(soon(-time.Hour)).Now})
		tasks := make([]trigger.Task, 2500)
		for i := range tasks {
			tasks[i].Executor = "note"
		}
		_, err := silent.Add(silent.db, tasks...)
		require.NoError(t, err)
		for range tasks {
			require.Equal(t, trigger.BySweep, r.next().WokenBy)
		}
		require.Len(t, r.effects(), len(tasks)+1)
	})
}

func TestAnExecutorRegisteredLaterGetsItsTasks(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := newRig(t, store, trigger.Options{SweepInterval: sweepOff})
		r.run()
		r.add("late", "a", time.Time{})
		r.add("note", "b", soon(50*time.Millisecond))
		require.Equal(t, "b", r.next().Key)
		r.Register("late", trigger.Transactional{Run: r.note})
		require.Equal(t, "a", r.next().Key)
	})
}

func TestRegisterPanicsAtATakenNameAndKeepsTheFirstExecutor(t *testing.T) {
	t.Parallel()
	r := stillRig(t, testenv.SQLite(t))
	second := trigger.External{Run: func(context.Context, trigger.Task) error { return nil }}
	require.PanicsWithValue(t, `trigger: an executor named "note" is registered already`, func() { r.Register("note", second) })
	r.add("note", "first", epoch)
	r.at(0)

	r.Unregister("note")
	r.Register("note", second)
	r.add("note", "second", epoch)
	r.at(0)
	require.Equal(t, trigger.Done, r.task("note", "second").State)
	require.Equal(t, []string{"first"}, r.effects())
}

func TestAHungExecutorDelaysNoOther(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := newRig(t, store, trigger.Options{SweepInterval: sweepOff, Grace: time.Millisecond})
		hung := make(chan string, 10)
		r.Register("hang", trigger.External{Workers: 2, Run: func(ctx context.Context, task trigger.Task) error {
			hung <- task.Key
			<-ctx.Done()
			return ctx.Err()
		}})
		r.run()
		for i := range 5 {
			r.add("hang", strconv.Itoa(i), time.Time{})
		}
		testenv.Receive(t, hung)
		testenv.Receive(t, hung)
		r.add("note", "a", soon(100*time.Millisecond))
		require.Equal(t, "a", r.next().Key)
		require.Empty(t, hung, "more tasks ran than there are workers")
	})
}

func TestLockedObjectsHoldUpNeitherTheirBatchNorLoseTheirWakeups(t *testing.T) {
	r := newRig(t, testenv.MySQL(t), trigger.Options{SweepInterval: sweepOff})
	require.NoError(t, r.db.Exec("CREATE TABLE objects (id VARBINARY(9) PRIMARY KEY)").Error)
	require.NoError(t, r.db.Exec("INSERT INTO objects VALUES ('a'), ('b'), ('c'), ('free')").Error)
	lock := func(tx *gorm.DB, keys []string, wait bool) ([]string, error) {
		return database.FindIn[string](database.Exclusive.Waiting(wait).Rows(tx, "objects").Select("id"), "id", keys)
	}
	r.Register("x", trigger.Transactional{Workers: 1, Lock: lock, Run: r.note})
	for _, key := range []string{"a", "b", "c", "free"} {
		r.add("x", key, time.Time{})
	}

	tx := r.db.Begin()
	_, err := lock(tx, []string{"a", "b", "c"}, true)
	require.NoError(t, err)
	r.run()
	require.Equal(t, "free", r.next().Key)
	require.NoError(t, tx.Commit().Error)
	require.ElementsMatch(t, []string{"a", "b", "c"}, []string{r.next().Key, r.next().Key, r.next().Key})
}

func TestThreeNodesRunEachTaskOfABurstOnce(t *testing.T) {
	t.Parallel()
	store := testenv.MySQL(t)
	var nodes []*rig
	for range 3 {
		nodes = append(nodes, newRig(t, store, trigger.Options{}))
	}
	var keys []string
	burst, due := make([]trigger.Task, 1000), soon(time.Second)
	for i := range burst {
		burst[i] = trigger.Task{Executor: "note", Key: strconv.Itoa(i), Due: due}
		keys = append(keys, burst[i].Key)
	}
	_, err := nodes[0].Add(nodes[0].db, burst...)
	require.NoError(t, err)

	var wg sync.WaitGroup
	var mu sync.Mutex
	for _, node := range nodes {
		node.run()
		wg.Go(func() {
			for time.Since(due) < 300*time.Millisecond {
				added, err := node.Add(node.db, trigger.Task{Executor: "note", Due: due})
				assert.NoError(t, err)
				mu.Lock()
				keys = append(keys, added...)
				mu.Unlock()
			}
		})
	}
	wg.Wait()
	testenv.Until(t, "all have run", func() bool {
		waiting, err := nodes[0].List(nodes[0].db, trigger.Filter{State: trigger.Scheduled, Limit: 1})
		return err == nil && len(waiting) == 0
	})
	effects := map[string]int{}
	for _, key := range nodes[0].effects() {
		effects[key]++
	}
	require.Len(t, effects, len(keys))
	for _, key := range keys {
		require.Equal(t, 1, effects[key], key)
	}
}

func TestADatabaseOutageUsesNoAttempt(t *testing.T) {
	t.Parallel()
	store, proxy := testenv.MySQL(t).Proxied(t)
	r := newRig(t, store, trigger.Options{SweepInterval: sweepOff})
	var once sync.Once
	r.Register("x", trigger.Transactional{Retry: trigger.RetryPolicy{Attempts: 1}, Run: func(tx *gorm.DB, tasks []trigger.Task) error {
		once.Do(func() {
			proxy.Set(testenv.Cut)
			time.AfterFunc(time.Second, func() { proxy.Set(testenv.None) })
		})
		return r.note(tx, tasks)
	}})
	r.add("x", "a", time.Time{})
	r.run()
	require.NoError(t, r.next().Err)
	require.Equal(t, []string{"a"}, r.effects())
}

func TestALostCommitReplyRepeatsNoEffect(t *testing.T) {
	t.Parallel()
	store, proxy := testenv.MySQL(t).Proxied(t)
	r := newRig(t, store, trigger.Options{SweepInterval: sweepOff})
	r.add("note", "a", time.Time{})
	lost := proxy.LoseReply(testenv.Commit)
	r.run()
	testenv.Receive(t, lost)
	r.add("note", "b", soon(500*time.Millisecond))
	require.Equal(t, "b", r.next().Key)
	require.Equal(t, []string{"a", "b"}, r.effects())
}
