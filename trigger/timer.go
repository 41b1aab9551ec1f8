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

// Timer keeps wake-ups until they are nearly due. It need not be exact or reliable. The engine holds each wake-up until its
// exact time, and copes with any that are lost or repeated.
type Timer interface {
	// Name says which timer this is, in logs and in [Health].
	Name() string
	// Arm stores wake-ups, or fails by the time ctx ends. With no wake-ups, it checks that it could store some. The engine
	// calls it concurrently, whether or not Listen is running.
	Arm(ctx context.Context, wakeups []Wakeup) error
	// Listen hands each wake-up to one node's listener a few seconds before it is due, or at once if it is late. It returns
	// when ctx ends, the connection fails or wake-ups may have been lost. The engine then calls it again, and arms its
	// window again.
	Listen(ctx context.Context, l Listener) error
}

// Listener is the engine, as a listening [Timer] sees it.
type Listener interface {
	// Connected says that wake-ups armed from now on will arrive.
	Connected()
	// Wake hands wake-ups to the engine, which keeps them from then on.
	Wake(ctx context.Context, wakeups []Wakeup)
	// Garbled counts a message that was dropped because it was not a wake-up.
	Garbled()
}

// Markers remember the latest version of each armed task. They may forget, so a missing marker means "ask the database", and
// never "cancelled".
type Markers interface {
	// Mark raises each task's marker to the wake-up's version, which has committed. With no wake-ups, it checks that it
	// could mark some.
	Mark(ctx context.Context, wakeups []Wakeup) error
	// Fresh returns the wake-ups that are not older than their markers.
	Fresh(ctx context.Context, wakeups []Wakeup) ([]Wakeup, error)
}

// memoryTimer passes wake-ups straight to the listener, and the holder keeps them until they are due.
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
