package timertest

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/internal/wire"
)

// Broker is a timer on a server that nodes share.
type Broker struct {
	// URL returns the URL of a running server.
	URL func(*testing.T) string
	// New makes a timer, and closes it when the test ends.
	New func(t *testing.T, url, namespace string) trigger.Timer
	// Inject puts a message where nodes will find it.
	Inject func(t *testing.T, namespace, message string)
}

// Run runs [Conformance], and the further tests for a timer on a server.
func (b Broker) Run(t *testing.T) {
	Conformance(t, b.timer)
	for name, test := range map[string]func(*testing.T){
		"the server keeps a wake-up until it is near": b.keepsUntilNear,
		"a stopping node hands its wake-ups on":       b.handsOn,
		"namespaces do not meet":                      b.namespaces,
		"a garbled message is counted and dropped":    b.garbled,
		"a probe is not counted as garbled":           b.probe,
		"a server that is down delays no start":       b.downAtStart,
		"a silent server blocks nothing":              b.silent,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

func (b Broker) timer(t *testing.T, namespace string) trigger.Timer {
	return b.New(t, b.URL(t), namespace)
}

func (b Broker) keepsUntilNear(t *testing.T) {
	spy := &Spy{Timer: b.timer(t, testenv.Namespace())}
	n := Start(t, testenv.SQLite(t), trigger.Options{Timer: spy}).Working()
	due := n.In("a", 9*time.Second)
	testenv.Until(t, "the wake-up arrives", func() bool { return spy.Woke("a") })
	require.LessOrEqual(t, time.Until(due), wire.Lead)
}

func (b Broker) handsOn(t *testing.T) {
	store, namespace := testenv.SQLite(t), testenv.Namespace()
	// A slow clock has the first node hold its wake-up for as long as the test needs.
	spy := &Spy{Timer: b.timer(t, namespace)}
	first := Start(t, store, trigger.Options{Timer: spy, Now: func() time.Time { return time.Now().Add(-3 * time.Minute) }})
	first.In("held", 0)
	testenv.Until(t, "the first node holds it", func() bool { return spy.Woke("held") })
	other := &Spy{Timer: b.timer(t, namespace)}
	Start(t, testenv.SQLite(t), trigger.Options{Timer: other})
	first.Stop()
	testenv.Until(t, "the other node has it", func() bool { return other.Woke("held") })
}

func (b Broker) namespaces(t *testing.T) {
	namespace := testenv.Namespace()
	mine, theirs := &Spy{Timer: b.timer(t, namespace)}, &Spy{Timer: b.timer(t, namespace+"2")}
	a := Start(t, testenv.SQLite(t), trigger.Options{Timer: mine}).Working()
	z := Start(t, testenv.SQLite(t), trigger.Options{Timer: theirs}).Working()
	for _, d := range []time.Duration{0, time.Second, 4 * time.Second, 5 * time.Second} {
		a.In("a"+d.String(), d)
		z.In("z"+d.String(), d)
	}
	for _, d := range []string{"0s", "1s", "4s", "5s"} {
		a.Woken("a" + d)
		z.Woken("z" + d)
		require.False(t, theirs.Woke("a"+d) || mine.Woke("z"+d))
	}
}

func (b Broker) garbled(t *testing.T) {
	namespace := testenv.Namespace()
	n := Start(t, testenv.SQLite(t), trigger.Options{Timer: b.timer(t, namespace)}).Working()
	messages := []string{
		"", "\x00\xff", "{\n  \"hello\": \"world\"\n}", `7 1 1 "note" "cut sh`, strings.Repeat("x", 1<<20),
		string(wire.Encode(trigger.Wakeup{})),
		string(wire.Encode(trigger.Wakeup{ID: 7, Version: 1, Due: time.Now().AddDate(100, 0, 0).UnixMilli(), Executor: Executor})),
	}
	for _, message := range messages {
		b.Inject(t, namespace, message)
	}
	testenv.Until(t, "all are counted", func() bool { return n.Health().Garbled >= uint64(len(messages)) })
	n.In("a", time.Second)
	n.Woken("a")
	require.EqualValues(t, len(messages), n.Health().Garbled)
}

func (b Broker) probe(t *testing.T) {
	spy := &Spy{Timer: b.timer(t, testenv.Namespace())}
	n := Start(t, testenv.SQLite(t), trigger.Options{Timer: spy}).Working()
	require.NoError(t, spy.Arm(t.Context(), nil))
	testenv.Until(t, "the probe reaches the engine", func() bool { return spy.Woke("") })
	require.Zero(t, n.Health().Garbled)
}

func (b Broker) downAtStart(t *testing.T) {
	url, proxy := testenv.ProxiedURL(t, b.URL(t))
	proxy.Set(testenv.Cut)
	n := Start(t, testenv.SQLite(t), trigger.Options{Timer: b.New(t, url, testenv.Namespace()), SweepInterval: time.Second})
	n.In("a", 3*time.Second) // long enough for many retries
	require.Equal(t, trigger.BySweep, n.Ran("a").WokenBy)
	require.Error(t, n.Health().TimerErr)
	require.Equal(t, 1, strings.Count(n.Log.String(), "timer is unavailable"))

	proxy.Set(testenv.None)
	n.Working()
	require.Contains(t, n.Log.String(), "timer is available again")
}

func (b Broker) silent(t *testing.T) {
	url, proxy := testenv.ProxiedURL(t, b.URL(t))
	timer := b.New(t, url, testenv.Namespace())
	n := Start(t, testenv.SQLite(t), trigger.Options{Timer: timer, SweepInterval: time.Second}).Working()
	proxy.Set(testenv.Silent)
	n.Failing() // with nothing to arm, so the listener has noticed
	n.In("a", 0)
	require.Equal(t, trigger.BySweep, n.Ran("a").WokenBy)
	proxy.Set(testenv.None)
	n.Working()

	proxy.Set(testenv.Silent)
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	require.Error(t, timer.Arm(ctx, nil))
	n.In("b", time.Second)
	n.Stop()
}
