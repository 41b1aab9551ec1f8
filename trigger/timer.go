package trigger

import "context"

// Wakeup tells a node when to look at a task's row.
type Wakeup struct {
	ID int64
	// Version rises each time the task is rescheduled.
	Version int64
	// Due is in Unix milliseconds.
	Due      int64
	Executor string
	Key      string
}

// Timer keeps wake-ups until they are near. It need not be exact or reliable:
// the engine holds each one to its instant, and makes up for any that are lost
// or repeated.
type Timer interface {
	// Name says which timer this is, in logs and in [Health].
	Name() string
	// Arm stores wake-ups, or fails by the time ctx ends. Given none, it checks
	// that it could. It is called concurrently, and whether or not Listen is.
	Arm(ctx context.Context, wakeups []Wakeup) error
	// Listen hands each wake-up to the listener of one node, a few seconds
	// before it is due, or at once if that has passed. It returns when ctx ends,
	// the connection fails or wake-ups may have been lost. The engine calls it
	// again, and arms its window anew.
	Listen(ctx context.Context, l Listener) error
}

// Listener is the engine, as a listening [Timer] sees it.
type Listener interface {
	// Connected says that wake-ups armed from now on will arrive.
	Connected()
	// Wake takes wake-ups over.
	Wake(ctx context.Context, wakeups []Wakeup)
	// Garbled counts a message that was no wake-up, and has been dropped.
	Garbled()
}

// Markers remember the latest version of each armed task. They may forget: a
// missing marker means "ask the database", never "cancelled".
type Markers interface {
	// Mark raises each task's marker to the wake-up's version, which has
	// committed. Given none, it checks that it could.
	Mark(ctx context.Context, wakeups []Wakeup) error
	// Fresh returns the wake-ups that are not older than their markers.
	Fresh(ctx context.Context, wakeups []Wakeup) ([]Wakeup, error)
}

// memoryTimer passes wake-ups straight on, for the holder to keep all the way.
type memoryTimer chan []Wakeup

func (memoryTimer) Name() string { return "memory" }

func (m memoryTimer) Arm(ctx context.Context, wakeups []Wakeup) error {
	select {
	case m <- wakeups:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m memoryTimer) Listen(ctx context.Context, l Listener) error {
	l.Connected()
	for {
		select {
		case wakeups := <-m:
			l.Wake(ctx, wakeups)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// inMemory reports whether wake-ups are lost with the node that armed them.
func (t *TimeTrigger) inMemory() bool {
	_, ok := t.opt.Timer.(memoryTimer)
	return ok
}
