package rabbitmq_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestTheNextURLTakesOverFromOneThatFails(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]testenv.Fault{"dead": testenv.Cut, "silent": testenv.Silent} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first, proxy := testenv.ProxiedURL(t, sharedURL(t))
			second, other := testenv.ProxiedURL(t, sharedURL(t))
			proxy.Set(fault)
			n, _ := start(t, first+", "+second, testenv.Namespace(), time.Second)
			proxy.Set(testenv.None)
			other.Set(fault)
			n.In("a", time.Second)
			n.Ran("a")
			n.Working()
		})
	}
}

func TestTheProbeFailsWhileTheQueuesHaveNoQuorum(t *testing.T) {
	t.Parallel()
	cluster := testenv.Own(t, servers.StartRabbitMQPair)
	n, _ := start(t, cluster.URL(), "shop", time.Second)
	settle(n)
	timer := newTimer(t, cluster.Nodes[0].URL(), "shop")
	works := func() bool { return probe(t, timer) == nil }
	testenv.Until(t, "the probe works", works)
	cluster.Nodes[1].Kill()
	for range 3 { // on the connection that it had, and on new ones
		require.False(t, works())
	}
	require.NoError(t, cluster.Nodes[1].Start())
	testenv.Until(t, "the probe works again", works)
}

func probe(t *testing.T, timer trigger.Timer) error {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	return timer.Arm(ctx, nil)
}
