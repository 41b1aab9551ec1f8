// Package trigger runs tasks at set times. A task never runs early, normally runs within milliseconds, and survives edits,
// restarts and crashes.
//
// A [Task] is a row, written in the same transaction as the change that needs it. A [Timer] only tells a node when to look
// at that row. So a wake-up that is lost, repeated, early or stale can make a task late, but cannot make it run wrongly,
// twice or never. Nodes that share a database are equal, and need no leader.
//
// The package works on the caller's gorm handle. MySQL 8 and MariaDB 10.6 or later should run at READ COMMITTED. SQLite
// needs a busy timeout and _txlock=immediate.
package trigger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"gorm.io/gorm"
)

// Options configure a [TimeTrigger]. The zero value is ready to use.
type Options struct {
	// Timer carries wake-ups. The default keeps them in this process.
	Timer Timer
	// Markers drop stale wake-ups without a query. The default is none.
	Markers Markers
	// Now is the clock. The default is [time.Now].
	Now func() time.Time
	// Logger reports failures and outages. The default is [slog.Default].
	Logger *slog.Logger
	// Node names this process in the tasks it runs. The default is host:pid.
	Node string

	// Window is how long before its due time a task is given to the timer. The default is five minutes.
	Window time.Duration
	// SweepInterval is how often to look for tasks that the timer missed. The default is one second.
	SweepInterval time.Duration
	// Lease is how long a silent worker keeps an external task before another takes it over. The default is six seconds.
	Lease time.Duration
	// Grace is how long running tasks may continue once Run is told to stop. The default is ten seconds.
	Grace time.Duration

	// OnFinish is called inside the transaction that makes tasks Done, Cancelled or Dead. An error rolls that transaction
	// back. The task at fault is then tried again without using an attempt, and the others finish without it.
	OnFinish func(tx *gorm.DB, tasks []Task) error
	// BeforeFinish is called in each transaction that may call OnFinish, before the tasks are locked. Its tasks have only an
	// executor and a key. It must lock the rows that OnFinish will change, so that objects are always locked before their
	// tasks.
	BeforeFinish func(tx *gorm.DB, tasks []Task) error
	// OnFire is called for every attempt, once the attempt has ended or is awaiting its answer. It must not block.
	OnFire func(Firing)
}

// TimeTrigger stores tasks and runs them when they are due. Its methods are safe for concurrent use.
type TimeTrigger struct {
	db  *gorm.DB
	opt Options

	uncommitted chan uncommitted
	window      window
	leased      sync.Map // the taskVersions that this node is running

	timerOutage, markersOutage, databaseOutage outage
	garbled, stale                             atomic.Uint64

	mu    sync.Mutex
	lanes map[string]*lane
	start func(*lane) // nil unless Run is running
}

// New returns an engine on db, whose tables [Migrate] must have created.
func New(db *gorm.DB, opt Options) *TimeTrigger {
	if opt.Now == nil {
		opt.Now = time.Now
	}
	host, _ := os.Hostname() // the name is only a label
	opt.Node = cmp.Or(opt.Node, fmt.Sprintf("%s:%d", host, os.Getpid()))
	opt.Timer = cmp.Or[Timer](opt.Timer, make(memoryTimer))
	opt.Logger = cmp.Or(opt.Logger, slog.Default())
	opt.Window = positiveOr(opt.Window, 5*time.Minute)
	opt.SweepInterval = positiveOr(opt.SweepInterval, time.Second)
	opt.Lease = max(positiveOr(opt.Lease, 6*time.Second), time.Millisecond)
	opt.Grace = cmp.Or(opt.Grace, 10*time.Second)

	return &TimeTrigger{
		db:             db,
		opt:            opt,
		uncommitted:    make(chan uncommitted, maxUncommitted),
		window:         window{changed: newSignal()},
		timerOutage:    outage{what: "timer", log: opt.Logger.With("timer", opt.Timer.Name()), causes: causes{listening: errNotConnected}},
		markersOutage:  outage{what: "marker store", log: opt.Logger},
		databaseOutage: outage{what: "database", log: opt.Logger},
		lanes:          map[string]*lane{},
	}
}

func positiveOr[N ~int | ~int64](n, fallback N) N { return cmp.Or(max(n, 0), fallback) }

// Now reads the engine's clock, so that executors and the code that adds tasks can share it.
func (t *TimeTrigger) Now() time.Time { return t.opt.Now() }

func (t *TimeTrigger) now() int64 { return t.opt.Now().UnixMilli() }

// Run fires tasks until ctx ends. It returns once the running tasks have finished or [Options.Grace] has passed. It keeps
// going through outages of the database and the timer, and fails only if the engine is running already.
func (t *TimeTrigger) Run(ctx context.Context) error {
	work, abandon := context.WithCancel(context.WithValue(context.WithoutCancel(ctx), runKey{}, ctx))
	defer abandon()
	var loops, lanes sync.WaitGroup

	t.mu.Lock()
	if t.start != nil {
		t.mu.Unlock()
		return errors.New("trigger: already running")
	}
	t.start = func(l *lane) {
		ctx, stop := context.WithCancel(ctx)
		l.stop = stop
		lanes.Go(func() { l.worker.serve(ctx, work, l) })
		loops.Go(func() { t.hold(ctx, l) })
		lanes.Go(func() { t.sweep(ctx, l) })
	}
	for _, l := range t.lanes {
		t.start(l)
	}
	t.mu.Unlock()

	for _, loop := range []func(context.Context){t.listen, t.armWrites, t.load, t.watchMarkers} {
		loops.Go(func() { loop(ctx) })
	}
	<-ctx.Done()
	defer time.AfterFunc(t.opt.Grace, abandon).Stop()

	t.mu.Lock()
	t.start = nil
	t.mu.Unlock()
	loops.Wait()
	t.handBack(work)
	lanes.Wait()
	return nil
}

// runKey is the key under which a task's context holds the context of [TimeTrigger.Run].
type runKey struct{}

// Stopping reports whether the engine that gave a task its context has been told to stop. A task of many steps should
// then begin no more of them, and return [Again].
func Stopping(ctx context.Context) bool {
	run, ok := ctx.Value(runKey{}).(context.Context)
	return ok && run.Err() != nil
}

// signal wakes one goroutine. Raising it twice before the goroutine wakes is the same as raising it once.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// sleep waits for d, or less if s is raised. It reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration, s signal) bool {
	select {
	case <-ctx.Done():
	case <-s:
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
