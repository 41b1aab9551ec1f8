package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// unavailable requires that until a time the node is alive, not ready, and refuses work.
func (n *node) unavailable(until instant.Time) {
	n.t.Helper()
	testenv.Until(n.t, "the time has come", func() bool {
		n.Do("GET //healthz").Is(http.StatusOK)
		n.Do("GET //readyz").Is(http.StatusServiceUnavailable)
		n.Do("POST /promotions", apptest.Campaign(in(0), in(time.Hour))).Refused(http.StatusServiceUnavailable, "unavailable")
		time.Sleep(200 * time.Millisecond)
		return in(0) > until
	})
}

func TestANodeWaitsForADatabaseThatIsAwayAtItsStart(t *testing.T) {
	t.Parallel()
	s, proxy := emptySite(t, testenv.MySQL(t)).proxied()
	proxy.Set(testenv.Cut)
	n := listening(s.run("serve"))
	listening(s.run("serve")).stop()
	n.logs("waiting for the database")
	n.unavailable(in(1500 * time.Millisecond)) // which is three more tries
	require.Equal(t, 1, strings.Count(n.log.String(), "waiting for the database"))
	proxy.Set(testenv.None)
	n.healthy().punctual()
}

func TestWhatCameDueWhileTheDatabaseWasAwayRunsOnce(t *testing.T) {
	eachTimer(t, func(t *testing.T, s site) {
		s, proxy := s.proxied()
		n := s.serve()
		var last promotion.Promotion
		for i := range time.Duration(5) {
			last = n.campaign(3*time.Second + i*time.Second/4)
		}
		proxy.Set(testenv.Cut)
		n.unavailable(last.StartsAt + instant.Second)
		require.Contains(t, n.metrics(), "\npintuan_database_up 0\n")
		proxy.Set(testenv.None)
		allOpenOnce(t, s.store.Open(t), 5)
		n.healthy().punctual()
	})
}

func TestACreateWhoseCommitGotNoReplyCanBeSentAgain(t *testing.T) {
	t.Parallel()
	s, proxy := newSite(t, testenv.MySQL(t)).proxied()
	n := s.serve()
	client, fields := n.WithHeader("Idempotency-Key", "1"), apptest.Campaign(in(time.Second), in(time.Hour))
	lost := proxy.LoseCommitOf("INSERT INTO `promotions`")
	client.Do("POST /promotions", fields).Refused(http.StatusServiceUnavailable, "unavailable")
	testenv.Receive(t, lost)
	client.Create(fields)
	require.Len(t, apptest.All[promotion.Promotion](n.Client, "/promotions"), 1)
	allOpenOnce(t, s.store.Open(t), 1)
}

// eachBroker runs a test on a site whose timer's server is behind a proxy.
func eachBroker(t *testing.T, test func(t *testing.T, timer string, s site, proxy *testenv.Proxy)) {
	t.Parallel()
	for _, timer := range []string{"rabbitmq", "redis"} {
		t.Run(timer, func(t *testing.T) {
			t.Parallel()
			setting := strings.ToUpper(timer) + "_URL"
			url, proxy := testenv.ProxiedURL(t, timers[timer](t)[setting])
			test(t, timer, newSite(t, testenv.SQLite(t)).with(settings{setting: url}), proxy)
		})
	}
}

func TestABrokerThatIsDownAtTheStartShowsAndDelaysNothing(t *testing.T) {
	eachBroker(t, func(t *testing.T, timer string, s site, proxy *testenv.Proxy) {
		proxy.Set(testenv.Cut)
		n := listening(s.run("serve"))
		testenv.Until(t, "the node is ready", func() bool { return n.readiness().Ready })
		require.Equal(t, trigger.BySweep, n.opening(n.campaign(3*time.Second)).WokenBy)
		require.Equal(t, component{timer, false}, n.readiness().Timer)
		require.Contains(t, n.metrics(), fmt.Sprintf("\npintuan_timer_up{timer=%q} 0\n", timer))
		require.Contains(t, n.metrics(), `pintuan_task_runs_total{executor="promotion.open",woken_by="sweep"} 1`)
		require.Equal(t, 1, strings.Count(n.log.String(), `"timer is unavailable" timer=`+timer))

		proxy.Set(testenv.None)
		n.healthy().punctual()
		n.logs("timer is available again")
		require.Contains(t, n.metrics(), fmt.Sprintf("\npintuan_timer_up{timer=%q} 1\n", timer))
		require.NotContains(t, n.out.String()+n.log.String(), servers.Password)
	})
}

func TestASilentBrokerHoldsUpNoRequestNoTaskAndNoStop(t *testing.T) {
	eachBroker(t, func(_ *testing.T, _ string, s site, proxy *testenv.Proxy) {
		n := s.serve()
		proxy.Set(testenv.Silent)
		n.opening(n.campaign(time.Second))
		n.campaign(time.Second)
		n.stop()
	})
}

func TestNodesOnDifferentTimersShareADatabase(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.MySQL(t))
	var nodes []*node
	for _, timer := range timers {
		nodes = append(nodes, s.with(timer(t)).serve())
	}
	for _, n := range nodes {
		n.campaign(time.Second)
		n.campaign(8 * time.Second)
	}
	nodes[0].stop()
	nodes[1].stop()
	allOpenOnce(t, s.store.Open(t), 2*len(nodes))
}
