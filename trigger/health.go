package trigger

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
)

// Health is the state of one node's engine.
type Health struct {
	Running bool
	// Timer is the timer's name. While TimerErr is set, tasks are left to the sweep.
	Timer    string
	TimerErr error
	// Markers says whether [Options.Markers] is set. MarkersErr is set while they do not answer.
	Markers    bool
	MarkersErr error
	// Garbled counts the timer's messages that were not wake-ups. Stale counts the wake-ups that a marker dropped.
	Garbled, Stale uint64
}

// Health reports on the engine without asking any server.
func (t *TimeTrigger) Health() Health {
	t.mu.Lock()
	running := t.start != nil
	t.mu.Unlock()
	return Health{
		Running: running, Timer: t.opt.Timer.Name(), TimerErr: t.timerOutage.err(),
		Markers: t.opt.Markers != nil, MarkersErr: t.markersOutage.err(),
		Garbled: t.garbled.Load(), Stale: t.stale.Load(),
	}
}

var errNotConnected = errors.New("not connected")

// side is reading from a server or writing to it. One can fail while the other works.
type side int

const (
	reading side = iota
	writing
	listening = reading
)

type causes [2]error

// outage logs when a server starts to fail and when it is back. It does not log the retries in between.
type outage struct {
	what string
	log  *slog.Logger

	mu     sync.Mutex
	causes causes
	logged bool
}

// report records the result of a call. It ignores the result if ctx has ended, since we cut that call short ourselves.
func (o *outage) report(ctx context.Context, s side, err error) {
	if ctx.Err() != nil {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.causes[s] = err
	switch {
	case err != nil && !o.logged:
		o.logged = true
		o.log.Error(o.what+" is unavailable", "error", err)
	case o.logged && o.causes[reading] == nil && o.causes[writing] == nil:
		o.logged = false
		o.log.Info(o.what + " is available again")
	}
}

func (o *outage) has(s side) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.causes[s] != nil
}

func (o *outage) err() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return cmp.Or(o.causes[:]...)
}
