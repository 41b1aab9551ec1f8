package timertest

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

// Spy wraps a real timer, and records the wake-ups that pass through it.
type Spy struct {
	trigger.Timer
	// Twice has every wake-up armed twice.
	Twice bool

	mu           sync.Mutex
	armed, woken []trigger.Wakeup
}

// Arm notes the wake-ups once the timer has them.
func (s *Spy) Arm(ctx context.Context, wakeups []trigger.Wakeup) error {
	err := s.Timer.Arm(ctx, wakeups)
	if err == nil && s.Twice {
		err = s.Timer.Arm(ctx, wakeups)
	}
	if err == nil {
		s.note(&s.armed, wakeups)
	}
	return err
}

// Listen notes wake-ups once the engine has them.
func (s *Spy) Listen(ctx context.Context, l trigger.Listener) error {
	return s.Timer.Listen(ctx, spyListener{l, s})
}

type spyListener struct {
	trigger.Listener
	spy *Spy
}

func (l spyListener) Wake(ctx context.Context, wakeups []trigger.Wakeup) {
	l.Listener.Wake(ctx, wakeups)
	l.spy.note(&l.spy.woken, wakeups)
}

func (s *Spy) note(list *[]trigger.Wakeup, wakeups []trigger.Wakeup) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, wakeups...)
}

func (s *Spy) has(list *[]trigger.Wakeup, key string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(*list, func(w trigger.Wakeup) bool { return w.Key == key })
}

// Armed waits until the timer has taken tasks.
func (s *Spy) Armed(t *testing.T, keys ...string) {
	t.Helper()
	for _, key := range keys {
		testenv.Until(t, key+" is armed", func() bool { return s.has(&s.armed, key) })
	}
}

// Woke reports whether the timer has handed a task to the engine.
func (s *Spy) Woke(key string) bool { return s.has(&s.woken, key) }
