package trigger_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/internal/timertest"
	"github.com/pintuan/pintuan/trigger/triggertest"
)

func TestMain(m *testing.M) { testenv.MainWaiting(m, 12) }

// sweepOff keeps the sweep from hiding a broken timer.
const sweepOff = 24 * time.Hour

var epoch = time.Date(2040, 11, 11, 0, 0, 0, 0, time.UTC)

var quiet = slog.New(slog.DiscardHandler)

// rig is one node. Its executor "note" writes each task's key to a table.
type rig struct {
	*trigger.TimeTrigger
	t     *testing.T
	db    *gorm.DB
	clock *triggertest.Clock
	fired chan trigger.Firing
}

type effect struct {
	TaskKey string
	At      int64
}

func newRig(t *testing.T, store testenv.Store, opt trigger.Options) *rig {
	r := &rig{t: t, db: timertest.Open(t, store), fired: make(chan trigger.Firing, 10000)}
	require.NoError(t, r.db.Exec("CREATE TABLE IF NOT EXISTS effects (task_key BLOB, at BIGINT)").Error)
	opt.Logger = quiet
	opt.OnFire = func(f trigger.Firing) { r.fired <- f }
	r.TimeTrigger = trigger.New(r.db, opt)
	r.Register("note", trigger.Transactional{Run: r.note})
	return r
}

// stillRig is a rig whose time stands still, and that runs only when told to.
func stillRig(t *testing.T, store testenv.Store) *rig {
	clock := triggertest.NewClock(epoch)
	r := newRig(t, store, trigger.Options{Now: clock.Now})
	r.clock = clock
	return r
}

func (r *rig) note(tx *gorm.DB, tasks []trigger.Task) error {
	effects := make([]effect, len(tasks))
	for i, task := range tasks {
		effects[i] = effect{task.Key, r.Now().UnixMilli()}
	}
	return tx.Create(&effects).Error
}

// run starts the engine, and returns the function that stops it.
func (r *rig) run() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := r.Run(ctx); err != nil {
			r.t.Error(err)
		}
	}()
	stop = func() { cancel(); <-done }
	r.t.Cleanup(stop)
	return stop
}

func (r *rig) add(executor, key string, due time.Time) {
	r.t.Helper()
	_, err := r.Add(r.db, trigger.Task{Executor: executor, Key: key, Due: due})
	require.NoError(r.t, err)
}

// at moves the still clock to d after the epoch, and runs what is due.
func (r *rig) at(d time.Duration) {
	r.t.Helper()
	r.clock.Set(epoch.Add(d))
	require.NoError(r.t, r.RunDue(r.t.Context()))
}

func (r *rig) task(executor, key string) trigger.Task {
	r.t.Helper()
	task, err := r.Get(r.db, executor, key)
	require.NoError(r.t, err)
	return task
}

// effects returns the keys that have taken effect, once for each time.
func (r *rig) effects() (keys []string) {
	r.t.Helper()
	require.NoError(r.t, r.db.Model(&effect{}).Order("at").Pluck("task_key", &keys).Error)
	return keys
}

func (r *rig) next() trigger.Firing {
	r.t.Helper()
	return testenv.Receive(r.t, r.fired)
}

func (r *rig) await(executor, key string, state trigger.State) trigger.Task {
	r.t.Helper()
	testenv.Until(r.t, key+" is "+string(state), func() bool { return r.task(executor, key).State == state })
	return r.task(executor, key)
}

func soon(d time.Duration) time.Time { return time.Now().Add(d) }
