package timertest

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

// Factory makes a timer in a namespace. A nil timer is the one in memory.
type Factory func(t *testing.T, namespace string) trigger.Timer

// Conformance runs what every timer must pass.
func Conformance(t *testing.T, timer Factory) {
	t.Parallel()
	run := func(name string, opt trigger.Options, test func(*testing.T, *Node)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			opt.Timer = timer(t, testenv.Namespace())
			test(t, Start(t, testenv.SQLite(t), opt).Working())
		})
	}
	run("delays mix in any order", trigger.Options{}, mixedDelays)
	run("an edit moves a task either way", trigger.Options{}, edits)
	run("a deleted task never runs", trigger.Options{}, deletes)
	run("a task enters the window later", trigger.Options{Window: 2 * time.Second}, entersWindow)
	run("a past time means now", trigger.Options{}, pastTime)
	run("any bytes make a key", trigger.Options{}, oddKeys)
	run("a burst arrives whole", trigger.Options{}, burst)
	t.Run("clocks that are apart give one effect", func(t *testing.T) { skewedClocks(t, timer) })
}

func mixedDelays(t *testing.T, n *Node) {
	var keys []string
	n.In("first in, and last due", 4*time.Minute)
	for _, ms := range []time.Duration{19000, 900, 7300, 3100, 50, 6000, 2900, 4500, 1900} {
		keys = append(keys, strconv.Itoa(int(ms)))
		n.In(keys[len(keys)-1], ms*time.Millisecond)
	}
	n.Woken(keys...)
	require.Empty(t, n.Effects("first in, and last due"))
}

func edits(t *testing.T, n *Node) {
	const s = time.Second
	moves := map[string][]time.Duration{
		"later": {5 * s, 8 * s}, "earlier": {4 * time.Minute, 2 * s}, "there and back": {7 * s, time.Hour, 7 * s}, "from afar": {24 * time.Hour, s},
	}
	n.In("away", 5*s)
	n.In("away", 24*time.Hour)
	last := map[string]time.Time{}
	for step := range 3 {
		for key, times := range moves {
			if step < len(times) {
				last[key] = n.In(key, times[step])
			}
		}
		n.In("marker", 0) // by the time this has run, the step is armed
		n.Woken("marker")
	}
	for key, due := range last {
		n.Woken(key)
		require.Equal(t, due, n.Task(key).Due)
	}
	require.Empty(t, n.Effects("away"))
}

func deletes(t *testing.T, n *Node) {
	n.In("deleted", 6*time.Second)
	n.In("before", 0)
	n.Woken("before")
	n.Cancel("deleted")
	n.In("after", 6*time.Second)
	n.Woken("after")
	require.Empty(t, n.Effects("deleted"))
}

// entersWindow writes through an engine that does not run, so only the window
// can tell the timer of the task.
func entersWindow(t *testing.T, n *Node) {
	_, err := trigger.New(n.db, trigger.Options{}).Add(n.db, trigger.Task{Executor: Executor, Key: "a", Due: time.Now().Add(8 * time.Second)})
	require.NoError(t, err)
	n.Woken("a")
}

func pastTime(_ *testing.T, n *Node) {
	n.In("a", -time.Hour)
	n.Woken("a")
}

func oddKeys(_ *testing.T, n *Node) {
	keys := []string{"a", "A", "a ", "拼团 🍵", "two\nlines\r\n", `"quoted" \ %d`, "\xff\x00"}
	for _, key := range keys {
		n.In(key, 4*time.Second)
	}
	n.Woken(keys...)
}

func burst(t *testing.T, n *Node) {
	tasks, due := make([]trigger.Task, 1200), time.Now().Add(10*time.Second)
	for i := range tasks {
		tasks[i] = trigger.Task{Executor: Executor, Due: due}
	}
	keys, err := n.Add(n.db, tasks...)
	require.NoError(t, err)
	n.Woken(keys[len(keys)-1])
	testenv.Until(t, "all have run", func() bool {
		waiting, err := n.List(n.db, trigger.Filter{State: trigger.Scheduled, Limit: 1})
		return err == nil && len(waiting) == 0
	})
	require.Zero(t, n.Health().Garbled)
}

// skewedClocks has two nodes, 2 s apart, each hear of every task, and a broker deliver each twice.
func skewedClocks(t *testing.T, factory Factory) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		namespace := testenv.Namespace()
		start := func(skew time.Duration) *Node {
			timer := factory(t, namespace)
			if timer != nil {
				timer = &Spy{Timer: timer, Twice: true}
			}
			return Start(t, store, trigger.Options{Timer: timer, Now: func() time.Time { return time.Now().Add(skew) }})
		}
		slow := start(0)
		for i := range 20 {
			slow.In(strconv.Itoa(i), 5*time.Second+time.Duration(i)*100*time.Millisecond)
		}
		start(2 * time.Second)
		slow.In("last", 8*time.Second)
		slow.Ran("last")
		for i := range 20 {
			slow.Ran(strconv.Itoa(i))
		}
	})
}
