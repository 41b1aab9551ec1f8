package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/rpc"
	"os"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/pintuan/pintuan/internal/app"
)

// childVariable makes this program a contender's process. Each has its own, so
// that its memory, its processor time and its garbage are its own too.
const childVariable = "BENCH_CHILD"

// Child is a contender's process, as its parent calls it. Whatever it starts
// runs until the process exits.
type Child struct {
	node  *app.App
	armed atomic.Int64

	mu    sync.Mutex
	fired map[task]Firing
}

type task struct{ executor, key string }

// Firing is a task that has committed.
type Firing struct {
	Lateness time.Duration
	Swept    bool
}

// None is an argument or a reply that says nothing.
type None bool

type duplex struct {
	io.Reader
	io.WriteCloser
}

// serveParent answers calls until standard input closes, as it does however the parent ends.
func serveParent() {
	server := rpc.NewServer()
	if err := server.Register(&Child{fired: map[task]Firing{}}); err != nil {
		log.Fatal(err)
	}
	server.ServeConn(duplex{lifeline{os.Stdin}, os.Stdout})
}

// lifeline exits at the end of its input, where rpc would wait for the calls in hand.
type lifeline struct{ io.Reader }

func (l lifeline) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if err != nil {
		pprof.StopCPUProfile()
		os.Exit(0)
	}
	return n, nil
}

func (c *Child) record(executor, key string, f Firing) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fired[task{executor, key}] = f
}

// Tasks names some of an executor's tasks.
type Tasks struct {
	Executor string
	Keys     []string
}

// Await answers once all the tasks have committed.
func (c *Child) Await(tasks Tasks, firings *[]Firing) error {
	for _, key := range tasks.Keys {
		err := until(context.Background(), 50*time.Millisecond, func() (bool, error) {
			c.mu.Lock()
			defer c.mu.Unlock()
			f, ok := c.fired[task{tasks.Executor, key}]
			if ok {
				*firings = append(*firings, f)
			}
			return ok, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Profile writes a CPU profile, from now until the process exits or a call with no path ends it.
func (*Child) Profile(path string, _ *None) error {
	if path == "" {
		pprof.StopCPUProfile()
		return nil
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return pprof.StartCPUProfile(file)
}

// Usage is what a process has used since it started.
type Usage struct {
	Processor time.Duration
	PeakMB    float64
	// Armed counts the wake-ups that it has given to a broker.
	Armed int64
}

// Usage reads the peak from /proc, since getrusage's includes the parent's.
func (c *Child) Usage(_ None, u *Usage) error {
	var used syscall.Rusage
	status, err := os.ReadFile("/proc/self/status")
	if err := errors.Join(err, syscall.Getrusage(syscall.RUSAGE_SELF, &used)); err != nil {
		return err
	}
	var kibibytes float64
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &kibibytes)
	*u = Usage{time.Duration(used.Utime.Nano() + used.Stime.Nano()), kibibytes * 1024 / 1e6, c.armed.Load()}
	return err
}
