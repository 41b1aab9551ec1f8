package rabbitmq_test

import (
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/internal/timertest"
	"github.com/pintuan/pintuan/trigger/rabbitmq"
)

func TestMain(m *testing.M) { testenv.MainWaiting(m, 12) }

var queues = []string{".delay.64s", ".delay.16s", ".delay.4s", ".delay.1s", ".ready"}

func sharedURL(t *testing.T) string { return testenv.RabbitMQ(t).URL() }

func newTimer(t *testing.T, url, namespace string) trigger.Timer {
	timer, err := rabbitmq.New(url, namespace)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, timer.Close()) })
	return timer
}

func start(t *testing.T, url, namespace string, sweep time.Duration) (*timertest.Node, *timertest.Spy) {
	spy := &timertest.Spy{Timer: newTimer(t, url, namespace)}
	return timertest.Start(t, testenv.SQLite(t), trigger.Options{Timer: spy, SweepInterval: sweep}).Working(), spy
}

// settle outlasts the moment in which a broker has made a queue, but not yet saved
// its name. One that is killed then comes back with a queue that never has a leader.
func settle(n *timertest.Node) {
	n.In("settled", 5*time.Second)
	n.Ran("settled")
}

// channel is an operator's, on the package's broker.
func channel(t *testing.T) *amqp.Channel {
	conn, err := amqp.Dial(sharedURL(t))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	ch, err := conn.Channel()
	require.NoError(t, err)
	return ch
}

func TestRabbitMQConforms(t *testing.T) {
	timertest.Broker{URL: sharedURL, New: newTimer, Inject: func(t *testing.T, namespace, message string) {
		require.NoError(t, channel(t).Publish("", namespace+".ready", false, false, amqp.Publishing{Body: []byte(message)}))
	}}.Run(t)
}

// requireOutage takes the broker away until a task that is due after a wait has run. It requires that no task is lost,
// that no retry is logged, and that the timer works again after mend.
func requireOutage(t *testing.T, n *timertest.Node, spy *timertest.Spy, wait time.Duration, fail, mend func()) {
	n.In("before", 6*time.Second)
	spy.Armed(t, "before")
	fail()
	n.Failing()
	logged := n.Log.String()
	n.In("during", wait)
	n.Ran("before")
	require.Equal(t, trigger.BySweep, n.Ran("during").WokenBy)
	require.Equal(t, logged, n.Log.String(), "a retry was logged")
	mend()
	n.Working()
}

func TestANodeKeepsReconnectingForOverAMinute(t *testing.T) {
	t.Parallel()
	url, proxy := testenv.ProxiedURL(t, sharedURL(t))
	n, spy := start(t, url, testenv.Namespace(), time.Second)
	requireOutage(t, n, spy, 61*time.Second, func() { proxy.Set(testenv.Cut) }, func() { proxy.Set(testenv.None) })
}

// These tests share a broker, since each boot takes several seconds of a core.
func TestFaultsOfTheBroker(t *testing.T) {
	t.Parallel()
	broker := testenv.Own(t, servers.StartRabbitMQ)
	t.Run("a memory alarm blocks nothing", func(t *testing.T) { memoryAlarm(t, broker) })
	t.Run("a restart loses nothing", func(t *testing.T) {
		n, spy := start(t, broker.URL(), "restarted", time.Second)
		settle(n)
		requireOutage(t, n, spy, 0, broker.Kill, func() { require.NoError(t, broker.Start()) })
	})
}

func memoryAlarm(t *testing.T, broker *servers.RabbitMQ) {
	n, _ := start(t, broker.URL(), "shop", time.Second)
	other, _ := start(t, broker.URL(), "other", time.Second)
	require.NoError(t, broker.Ctl(t.Context(), "set_vm_memory_high_watermark", "absolute", "1MB"))
	for _, n := range []*timertest.Node{n, other} {
		testenv.Until(t, "the alarm shows", func() bool {
			n.In("a", 0)
			n.Ran("a")
			err := n.Health().TimerErr
			return err != nil && strings.Contains(err.Error(), "memory")
		})
	}
	logged := n.Log.String()
	n.In("b", 3*time.Second)
	require.Equal(t, trigger.BySweep, n.Ran("b").WokenBy)
	require.Equal(t, logged, n.Log.String(), "the broker seemed to be back")
	other.Stop()

	require.NoError(t, broker.Ctl(t.Context(), "set_vm_memory_high_watermark", "0.4"))
	n.Working()
}

func TestDeletedQueuesComeBackWithTheirWakeups(t *testing.T) {
	t.Parallel()
	for name, deleted := range map[string][]string{"all": queues, "the delays": queues[:4]} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			namespace, ch := testenv.Namespace(), channel(t)
			n, spy := start(t, sharedURL(t), namespace, 0)
			n.In("before", 20*time.Second)
			spy.Armed(t, "before")
			for _, queue := range deleted {
				_, err := ch.QueueDelete(namespace+queue, false, false, false)
				require.NoError(t, err)
			}
			n.In("after", 7*time.Second)
			n.Ran("after")
			n.Ran("before")
			n.Working()
		})
	}
}

// Nothing tells a node of a purge, until the sweep finds the first task that it hit.
func TestAfterAPurgeTheFirstLateTaskHasTheRestArmedAgain(t *testing.T) {
	t.Parallel()
	namespace, ch := testenv.Namespace(), channel(t)
	n, spy := start(t, sharedURL(t), namespace, time.Second)
	n.In("first", 20*time.Second)
	n.In("second", 40*time.Second)
	spy.Armed(t, "first", "second")
	for _, queue := range queues {
		_, err := ch.QueuePurge(namespace+queue, false)
		require.NoError(t, err)
	}
	require.Equal(t, trigger.BySweep, n.Ran("first").WokenBy)
	n.Woken("second")
}

func TestTheURLBringsTLS(t *testing.T) {
	t.Parallel()
	url, certificate := testenv.OverTLS(t, sharedURL(t))
	wary := newTimer(t, url, testenv.Namespace())
	testenv.Until(t, "the certificate is refused", func() bool { // reading the system's roots can outlast a first dial
		err := wary.Arm(t.Context(), nil)
		require.Error(t, err)
		return strings.Contains(err.Error(), "certificate")
	})
	start(t, url+"?cacertfile="+certificate, testenv.Namespace(), 0)
}

func TestAnErrorNamesItsCauseAndNoPassword(t *testing.T) {
	t.Parallel()
	for url, cause := range map[string]string{
		"amqp://me:hunter2%@host": "percent-encoded", "amqp://me:12/hunter2@host": "percent-encoded", "redis://:hunter2@host": "schemes",
		"amqp:host": "no host", "amqp://me:hunter2@a,b": "comma", "amqp://host?heartbeat=hunter2": "parameter", "amqp://a,amqps://me:hunter2@": "URL 2 names no host",
	} {
		_, err := rabbitmq.New(url, "shop")
		require.ErrorContains(t, err, cause, url)
		require.NotContains(t, err.Error(), "hunter2")
	}
	_, err := rabbitmq.New("amqp://host", "amq")
	require.ErrorContains(t, err, "namespace")

	err = newTimer(t, strings.Replace(sharedURL(t), servers.Password, "hunter2", 1), "shop").Arm(t.Context(), nil)
	require.ErrorContains(t, err, "password")
	require.NotContains(t, err.Error(), "hunter2")
	require.ErrorContains(t, newTimer(t, sharedURL(t)+"2", "shop").Arm(t.Context(), nil), "vhost")
}
