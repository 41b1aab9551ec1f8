package trigger

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Limits on a task, in bytes.
const (
	maxExecutor = 128
	maxKey      = 255
	maxParams   = 64 << 10
)

// The errors that writing or reading a task can wrap.
var (
	ErrInvalid  = errors.New("invalid task")
	ErrExists   = errors.New("an unfinished task has this key")
	ErrNotFound = errors.New("no such task, or it has finished")
	ErrRunning  = errors.New("the task is running")
	ErrNotDead  = errors.New("the task is not dead")
)

// State is where a task is in its life.
type State string

// A task is Scheduled or Running until it finishes as Done, Cancelled or Dead. A dead task has used all its attempts.
const (
	Scheduled State = "SCHEDULED"
	Running   State = "RUNNING"
	Done      State = "DONE"
	Cancelled State = "CANCELLED"
	Dead      State = "DEAD"

	// Callers see retrying as Scheduled. It is stored apart so that the index can find these overdue tasks, whose next try
	// is in the future.
	retrying State = "RETRYING"
	// Callers see awaiting as Running, but such a task has no lease.
	awaiting State = "AWAITING"
)

// stored returns the states in the table that a caller sees as s.
func (s State) stored() []State {
	switch s {
	case Scheduled:
		return []State{Scheduled, retrying}
	case Running:
		return []State{Running, awaiting}
	}
	return []State{s}
}

// Source is what woke a task.
type Source string

// The timer wakes tasks on time, and the sweep finds those that the timer missed.
const (
	ByTimer Source = "timer"
	BySweep Source = "sweep"
)

// Task is one future firing. The caller sets the first four fields, and the engine sets the rest.
type Task struct {
	// Executor names who runs the task, in up to 128 bytes.
	Executor string
	// Key is unique among the executor's unfinished tasks. It has up to 255 bytes, and is compared byte for byte.
	Key string
	// Due is rounded up to a millisecond. A zero or past time means now.
	Due time.Time
	// Params is up to 64 KiB of JSON, or empty.
	Params json.RawMessage

	// ID is the same on every attempt and is never reused, so an external executor can detect repeats by it.
	ID    int64
	State State
	// Failures counts the attempts that have failed; Error is the last one's.
	Failures int
	Error    string
	// WokenBy, Node and StartedAt describe the latest attempt.
	WokenBy   Source
	Node      string
	StartedAt time.Time
	// RetryAt is set while the task waits to be tried again.
	RetryAt    time.Time
	FinishedAt time.Time
}

func (t Task) validate() error {
	var cause string
	switch {
	case t.Executor == "" || len(t.Executor) > maxExecutor:
		cause = fmt.Sprintf("the executor's name must have 1 to %d bytes", maxExecutor)
	case len(t.Key) > maxKey:
		cause = fmt.Sprintf("the key is over %d bytes", maxKey)
	case t.Due.Year() > 9999:
		cause = "the due time is after the year 9999"
	case len(t.Params) > maxParams:
		cause = fmt.Sprintf("the params are over %d bytes", maxParams)
	case len(t.Params) > 0 && !json.Valid(t.Params):
		cause = "the params are not JSON"
	default:
		return nil
	}
	return t.name().wrap(fmt.Errorf("%w: %s", ErrInvalid, cause))
}

// name identifies an unfinished task.
type name struct{ executor, key string }

func (t Task) name() name { return name{t.Executor, t.Key} }

func (n name) wrap(err error) error {
	return fmt.Errorf("trigger: task %q of %q: %w", n.key, n.executor, err)
}

// row is a task as stored. The migrations describe its columns.
type row struct {
	ID          int64
	Executor    string
	TaskKey     string
	Live        *bool
	State       State
	Version     int64
	ScheduledAt int64
	DueAt       int64
	Params      string
	Failures    int
	Error       string
	WokenBy     Source
	Node        string
	StartedAt   int64

	resumed bool // it has been leased again after awaiting an answer
}

func (row) TableName() string { return "trigger_tasks" }

func (r row) name() name { return name{r.Executor, r.TaskKey} }

func (r row) inAttempt() bool { return r.State == Running || r.State == awaiting }

func (r row) wakeup() Wakeup {
	return Wakeup{ID: r.ID, Version: r.Version, Due: r.DueAt, Executor: r.Executor, Key: r.TaskKey}
}

func (r row) task() Task {
	t := Task{
		Executor: r.Executor, Key: r.TaskKey, Due: instant(r.ScheduledAt),
		ID: r.ID, State: r.State, Failures: r.Failures, Error: r.Error, WokenBy: r.WokenBy,
	}
	if r.Params != "" {
		t.Params = json.RawMessage(r.Params)
	}
	if r.StartedAt != 0 {
		t.Node, t.StartedAt = r.Node, instant(r.StartedAt)
	}
	switch {
	case r.State == retrying:
		t.State, t.RetryAt = Scheduled, instant(r.DueAt)
	case r.State == awaiting:
		t.State = Running
	case r.State != Scheduled && r.State != Running:
		t.FinishedAt = instant(r.DueAt)
	}
	return t
}

func instant(ms int64) time.Time { return time.UnixMilli(ms).UTC() }

// plan returns the times to store for a task that is due at due. A time in the past is stored as due now, so that the sweep
// does not take the task for a late one.
func plan(due time.Time, now int64) (scheduledAt, dueAt int64) {
	if due.IsZero() {
		return now, now
	}
	scheduledAt = due.Add(time.Millisecond - 1).UnixMilli()
	return scheduledAt, max(scheduledAt, now)
}

func each[T, U any](in []T, f func(T) U) []U {
	out := make([]U, len(in))
	for i, v := range in {
		out[i] = f(v)
	}
	return out
}

func ids(rows []row) []int64 { return each(rows, func(r row) int64 { return r.ID }) }
