// Package timertest has the tests that every timer must pass, on real servers and in real time.
package timertest

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

// Executor is the name of every node's one executor, which records its effect in a table.
const Executor = "note"

// Node is a running engine.
type Node struct {
	*trigger.TimeTrigger
	// Stop stops the engine, and waits for it.
	Stop func()
	// Log is what the engine has logged.
	Log testenv.Output

	t  *testing.T
	db *gorm.DB
}

type effect struct {
	TaskID int64
	At     int64
}

// Open connects to a store, and creates only the engine's tables, which is quicker than copying all of the shop's.
func Open(t *testing.T, store testenv.Store) *gorm.DB {
	t.Helper()
	db, err := database.Open(t.Context(), store.MySQLDSN, store.SQLitePath)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	require.NoError(t, trigger.Migrate(t.Context(), db.DB))
	return db.DB
}

// Start starts a node. Its sweep is off unless opt gives an interval, so that a
// broken timer cannot hide behind it.
func Start(t *testing.T, store testenv.Store, opt trigger.Options) *Node {
	t.Helper()
	n := &Node{t: t, db: Open(t, store)}
	require.NoError(t, n.db.Exec("CREATE TABLE IF NOT EXISTS effects (task_id BIGINT, at BIGINT)").Error)
	opt.SweepInterval = cmp.Or(opt.SweepInterval, 24*time.Hour)
	opt.Logger = slog.New(slog.NewTextHandler(&n.Log, nil))
	n.TimeTrigger = trigger.New(n.db, opt)
	n.Register(Executor, trigger.Transactional{Run: func(tx *gorm.DB, tasks []trigger.Task) error {
		effects := make([]effect, len(tasks))
		for i, task := range tasks {
			effects[i] = effect{task.ID, n.Now().UnixMilli()}
		}
		return tx.Create(&effects).Error
	}})

	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := n.Run(ctx); err != nil {
			t.Error(err)
		}
	})
	n.Stop = func() { cancel(); running.Wait() }
	t.Cleanup(func() {
		n.Stop()
		if t.Failed() {
			t.Log(n.Log.String())
		}
	})
	return n
}

// Working waits until the node is healthy and its timer has woken a task. By then the node has armed its window and swept
// once, as it does after a start or a reconnection.
func (n *Node) Working() *Node {
	n.t.Helper()
	testenv.Until(n.t, "the timer works", func() bool {
		if health := n.Health(); health.TimerErr != nil || health.MarkersErr != nil {
			return false
		}
		key := rand.Text()
		n.In(key, 100*time.Millisecond)
		return n.Ran(key).WokenBy == trigger.ByTimer
	})
	return n
}

// Failing waits until the node reports its timer as unhealthy.
func (n *Node) Failing() {
	n.t.Helper()
	testenv.Until(n.t, "the outage shows", func() bool { return n.Health().TimerErr != nil })
}

// In makes the task with a key due after d, whether it exists or not, and returns that time.
func (n *Node) In(key string, d time.Duration) time.Time {
	n.t.Helper()
	due := time.Now().Add(d).Truncate(time.Millisecond).UTC()
	require.NoError(n.t, n.Set(n.db, trigger.Task{Executor: Executor, Key: key, Due: due}))
	return due
}

// Cancel deletes a task.
func (n *Node) Cancel(key string) {
	n.t.Helper()
	require.NoError(n.t, n.Delete(n.db, Executor, key))
}

// Task reads a task.
func (n *Node) Task(key string) trigger.Task {
	n.t.Helper()
	task, err := n.Get(n.db, Executor, key)
	require.NoError(n.t, err)
	return task
}

// Effects returns the times at which a task has taken effect.
func (n *Node) Effects(key string) (times []int64) {
	n.t.Helper()
	require.NoError(n.t, n.db.Model(&effect{}).Where("task_id = ?", n.Task(key).ID).Pluck("at", &times).Error)
	return times
}

// Ran waits for a task to be done, and requires one effect that was not early.
func (n *Node) Ran(key string) trigger.Task {
	n.t.Helper()
	time.Sleep(min(time.Until(n.Task(key).Due), testenv.Timeout)) // asking sooner would only load the machine
	testenv.Until(n.t, key+" has run", func() bool { return n.Task(key).State == trigger.Done })
	task, effects := n.Task(key), n.Effects(key)
	require.Len(n.t, effects, 1, key)
	require.GreaterOrEqual(n.t, effects[0], task.Due.UnixMilli(), "%q ran early", key)
	return task
}

// Woken is [Node.Ran] for tasks that the timer must have woken.
func (n *Node) Woken(keys ...string) {
	n.t.Helper()
	for _, key := range keys {
		require.Equal(n.t, trigger.ByTimer, n.Ran(key).WokenBy, key)
	}
}
