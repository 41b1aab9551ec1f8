// Package testenv gives tests real servers. A run of `make test` starts each
// once, and any other on a package's first use. Every test gets a database or a
// namespace of its own.
package testenv

import (
	"flag"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/servers"
)

// Timeout is how long a test waits for something that is bound to happen. It
// is long because it measures nothing: a passing test never waits it out. On two
// cores that also compile and run a browser, a process's migrations can take a minute.
const Timeout = 3 * time.Minute

// MainWaiting is [Main] for a package whose tests mostly wait for real time to
// pass. More of them run at once than there are cores, unless -parallel says otherwise.
func MainWaiting(m *testing.M, parallel int) {
	_ = flag.Set("test.parallel", strconv.Itoa(parallel)) // the flag exists, and takes a number
	Main(m)
}

// stops holds a function that stops each server which the package's tests share.
var stops struct {
	sync.Mutex
	all []func()
}

// Main runs a package's tests and then stops their servers. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	for _, stop := range stops.all {
		stop()
	}
}

// Slow skips a test under -short. Call it in a test that needs a server or takes long.
func Slow(t testing.TB) {
	if testing.Short() {
		t.Skip("it is slow, or needs a server")
	}
}

// sharedByRun is like [Shared], but uses the server that `make test` has started, if a variable has its address.
func sharedByRun[S interface{ Kill() }](variable string, start func(dir string) (S, error), at func(servers.Server) S) func(testing.TB) S {
	return Shared(func(dir string) (S, error) {
		if addr := os.Getenv(variable); addr != "" {
			return at(servers.Server{Addr: addr}), nil
		}
		return start(dir)
	})
}

// Shared returns a function that gives a package's tests one server. The first call starts it.
func Shared[S interface{ Kill() }](start func(dir string) (S, error)) func(testing.TB) S {
	once := sync.OnceValues(func() (server S, err error) {
		dir, err := os.MkdirTemp("", "pintuan-")
		if err != nil {
			return server, err
		}
		server, err = start(dir)
		stops.Lock()
		defer stops.Unlock()
		stops.all = append(stops.all, func() {
			if err == nil {
				server.Kill()
			}
			_ = os.RemoveAll(dir) // a temporary folder
		})
		return server, err
	})
	return func(t testing.TB) S {
		t.Helper()
		Slow(t)
		server, err := once()
		require.NoError(t, err)
		return server
	}
}

// Receive returns the next value from c.
func Receive[T any](t testing.TB, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(Timeout):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

// Until waits for a condition that gives no signal, such as another process's commit.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	// The longer it takes, the less often it asks, which leaves the cores to the work.
	for began := time.Now(); !holds(); time.Sleep(min(10*time.Millisecond+time.Since(began)/5, 250*time.Millisecond)) {
		if time.Since(began) > Timeout {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
