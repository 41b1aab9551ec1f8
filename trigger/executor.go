package trigger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"gorm.io/gorm"
)

// Executor acts on due tasks. It is a [Transactional] or an [External].
//
// An error or a panic is a failed attempt, and the executor's [RetryPolicy] says what follows. An executor can also return
// [Again], [Postpone] or [Abort], and an external one can return [Await].
type Executor interface {
	bind(*TimeTrigger) worker
}

// Transactional is an executor whose effect is in the engine's database. The
// effect and the task's completion commit together, so it happens exactly once.
type Transactional struct {
	// Lock locks the objects that the keys stand for, and returns the keys that it locked. The engine locks the tasks
	// afterwards. An edit of an object locks in the same order, so the two cannot deadlock. Unless wait is set, Lock must
	// skip objects that are locked already. The engine then retries each skipped task alone, with wait set. The default
	// locks nothing.
	Lock func(tx *gorm.DB, keys []string, wait bool) (locked []string, err error)
	// Run acts on due tasks, in a transaction of up to a minute. The tasks are marked done already, so Run may add their
	// keys again. If Run fails, the batch is split until the task at fault runs alone.
	Run func(tx *gorm.DB, tasks []Task) error

	// Batch is the most tasks in one transaction. The engine never waits for a batch to fill. The default is 500.
	Batch int
	// Workers is the most batches that run at once. The default is 4.
	Workers int
	Retry   RetryPolicy
}

// External is an executor whose effect is outside the database. It runs each task at least once, outside any transaction,
// under a lease that the engine renews.
type External struct {
	// Run acts on a task. Its context ends if the lease is lost, or when [Options.Grace] has passed.
	Run func(ctx context.Context, task Task) error

	// Workers is the most tasks that run at once on this node. The default is 16.
	Workers int
	Retry   RetryPolicy
}

// worker is an executor bound to an engine.
type worker interface {
	// serve takes wake-ups from l until ctx ends. It runs their tasks with the context work.
	serve(ctx, work context.Context, l *lane)
	// deliver acts on wake-ups in the calling goroutine.
	deliver(ctx context.Context, calls []call) error
}

func (x Transactional) bind(t *TimeTrigger) worker {
	x.Batch, x.Workers = positiveOr(x.Batch, 500), positiveOr(x.Workers, 4)
	return &batcher{t, x}
}

func (x External) bind(t *TimeTrigger) worker {
	x.Workers = positiveOr(x.Workers, 16)
	return &leaser{t, x}
}

// Register gives an executor a name and workers of its own. The engine may be running already.
// A task waits for as long as no node has registered its executor.
//
// Register panics if the name is taken. To replace an executor, call [TimeTrigger.Unregister] first.
func (t *TimeTrigger) Register(name string, x Executor) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lanes[name] != nil {
		panic(fmt.Sprintf("trigger: an executor named %q is registered already", name))
	}
	l := newLane(name, x.bind(t))
	t.lanes[name] = l
	if t.start != nil {
		t.start(l)
	}
	t.window.changed.raise()
}

// Unregister stops this node from taking an executor's tasks. The executor finishes those that it has begun.
func (t *TimeTrigger) Unregister(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if l := t.lanes[name]; l != nil && l.stop != nil {
		l.stop()
	}
	delete(t.lanes, name)
}

// Executors returns the names that are registered on this node, sorted.
func (t *TimeTrigger) Executors() []string {
	return each(t.allLanes(), func(l *lane) string { return l.executor })
}

func (t *TimeTrigger) lane(executor string) *lane {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lanes[executor]
}

func (t *TimeTrigger) allLanes() []*lane {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.SortedFunc(maps.Values(t.lanes), func(a, b *lane) int { return cmp.Compare(a.executor, b.executor) })
}
