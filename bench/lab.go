package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/pintuan/pintuan/internal/testing/servers"
)

// lab is what the trials share. Each server starts when it is first needed.
type lab struct {
	flags    options
	mysql    func() (*servers.MySQL, error)
	rabbitMQ func() (*servers.RabbitMQ, error)
	redis    func() (*servers.Redis, error)
	postgres func() (*postgres, error)
	// crowded is the DSN of a database in which a million tasks wait.
	crowded func() (string, error)
	// histories are two databases of orders, one ten times as long as the other.
	histories func() ([2]*history, error)
	// releaseDir has the programs of [releaseCommit].
	releaseDir func() (string, error)

	// setUps are how long each kind of set-up took the last time.
	setUps map[setUp]time.Duration
	trials int
	cleanups
}

func newLab(ctx context.Context, o options) *lab {
	l := &lab{flags: o, setUps: map[setUp]time.Duration{}}
	l.mysql, l.rabbitMQ = onDemand(l, servers.StartMySQL), onDemand(l, servers.StartRabbitMQ)
	l.redis, l.postgres = onDemand(l, servers.StartRedis), onDemand(l, startPostgres)
	l.crowded = sync.OnceValues(func() (string, error) { return l.crowd(ctx) })
	l.histories = sync.OnceValues(func() ([2]*history, error) { return l.newHistories(ctx) })
	l.releaseDir = sync.OnceValues(func() (string, error) { return buildRelease(ctx) })
	return l
}

func onDemand[S interface{ Kill() }](l *lab, start func(dir string) (S, error)) func() (S, error) {
	return sync.OnceValues(func() (server S, err error) {
		dir, err := l.tempDir()
		if err != nil {
			return server, err
		}
		if server, err = start(dir); err == nil {
			l.onClose(func() error { server.Kill(); return nil })
		}
		flushDisk()
		return server, err
	})
}

// flushDisk writes out what the build, a new server or the last trial left in
// the page cache. The kernel would do so half a minute later, and hold up the
// commits of whoever is measured then for hundreds of milliseconds.
func flushDisk() { syscall.Sync() }

// errOverran says that campaigns were due too soon after they had been set up.
var errOverran = errors.New("the set-up took longer than planned")

// try runs one trial. A set-up that overran has measured nothing yet, and is
// planned again from the time that it took.
func (l *lab) try(ctx context.Context, s scenario, e entrant, run int) (sample, error) {
	for attempt := 1; ; attempt++ {
		flushDisk()
		l.trials++
		t := &trial{lab: l, entrant: e, scenario: s.name, run: run, name: fmt.Sprintf("trial%d", l.trials), ofRelease: e.Contender == release}
		bounded, cancel := context.WithTimeout(ctx, 5*time.Minute)
		got, err := s.run(bounded, t)
		cancel()
		t.close()
		if !errors.Is(err, errOverran) || attempt == 3 {
			return got, err
		}
		log.Printf("%s, %s: %v; starting over", s.name, e, err)
	}
}

// size and span are a count and a duration at the chosen scale.
func (l *lab) size(n int) int { return max(int(float64(n)*l.flags.Scale), 1) }

func (l *lab) span(d time.Duration) time.Duration {
	return max(time.Duration(float64(d)*l.flags.Scale), time.Second)
}

// cleanups undo things, the latest first.
type cleanups []func() error

func (c *cleanups) onClose(undo func() error) { *c = append(*c, undo) }

func (c *cleanups) close() {
	for _, undo := range slices.Backward(*c) {
		if err := undo(); err != nil {
			log.Printf("cleaning up: %v", err)
		}
	}
	*c = nil
}

func (c *cleanups) tempDir() (string, error) {
	dir, err := os.MkdirTemp("", "pintuan-bench-")
	if err == nil {
		c.onClose(func() error { return os.RemoveAll(dir) })
	}
	return dir, err
}

func sleepUntil(ctx context.Context, t time.Time) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Until(t)):
		return nil
	}
}

// until waits for a condition that gives no signal.
func until(ctx context.Context, every time.Duration, holds func() (bool, error)) error {
	for {
		if ok, err := holds(); ok || err != nil {
			return err
		}
		if err := sleepUntil(ctx, time.Now().Add(every)); err != nil {
			return err
		}
	}
}
