package main

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/trigger"
)

// Repetition is schedules that all fire each second, into a job that does nothing.
type Repetition struct {
	Schedules int
	// These are in seconds. A firing that is due in Span is missed unless it starts within Grace of its end.
	WarmUp, Span, Grace int
}

func schedules(ctx context.Context, t *trial) (sample, error) {
	const warmUp = 15 // at any scale, since Java takes that long to compile what it runs
	span := int(t.span(20*time.Second) / time.Second)
	r := Repetition{t.size(1000), warmUp, span, span}
	repeat := t.repeatOnNode
	if t.Contender == quartz {
		repeat = t.repeatOnQuartz
	}
	firings, err := repeat(ctx, r)
	if err != nil {
		return nil, err
	}
	if len(firings) == 0 {
		return nil, errors.New("nothing has fired")
	}
	got := summarize(firings)
	got[missed], got[early] = float64(r.Schedules*r.Span-len(firings)), 0
	for _, f := range firings {
		if f.Lateness < 0 {
			got[early]++
		}
	}
	return got, nil
}

func (t *trial) repeatOnNode(ctx context.Context, r Repetition) ([]Firing, error) {
	if err := t.begin(ctx); err != nil {
		return nil, err
	}
	if err := t.profile(ctx); err != nil {
		return nil, err
	}
	return call[[]Firing](ctx, t.process, "Repeat", r)
}

// Repeat gives the node schedules on their default policies, and answers with the span's firings.
func (c *Child) Repeat(r Repetition, firings *[]Firing) error {
	const job = "nothing"
	var (
		ctx      = context.Background()
		mu       sync.Mutex
		from, to time.Time
		fired    []Firing
	)
	// A job is not told its firing's time, so its executor is replaced by one that is. The time
	// that the engine reports would leave out the wait for the firing's own transaction.
	c.node.Schedules.Register(job, schedule.Job{Workers: 1})
	c.node.Engine.Unregister(job)
	c.node.Engine.Register(job, trigger.External{Workers: 500, Run: func(_ context.Context, task trigger.Task) error {
		lateness := time.Since(task.Due)
		mu.Lock()
		defer mu.Unlock()
		if !task.Due.Before(from) && task.Due.Before(to) {
			fired = append(fired, Firing{Lateness: lateness})
		}
		return nil
	}})
	for i := range r.Schedules {
		if _, _, err := c.node.Schedules.Put(ctx, strconv.Itoa(i), schedule.Spec{Executor: job, Timing: schedule.Timing{Cron: "* * * * * ?"}}); err != nil {
			return err
		}
	}

	mu.Lock()
	from = time.Now().Add(time.Duration(r.WarmUp) * time.Second).Truncate(time.Second)
	to = from.Add(time.Duration(r.Span) * time.Second)
	mu.Unlock()
	return until(ctx, 50*time.Millisecond, func() (bool, error) {
		mu.Lock()
		defer mu.Unlock()
		*firings = fired
		return len(fired) >= r.Schedules*r.Span || time.Since(to) > time.Duration(r.Grace)*time.Second, nil
	})
}
