//go:build soak

package e2e

import (
	"context"
	"flag"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

var (
	soakDuration = flag.Duration("duration", 3*time.Minute, "how long the soak makes faults, on each timer")
	soakSeed     = flag.Uint64("seed", 1, "the seed of the soak's faults and requests")
	soakNodes    = flag.Int("nodes", 3, "how many nodes the soak runs")
	soakTimers   = flag.String("timers", "rabbitmq,redis", "the timers to soak, of rabbitmq, redis and memory")
)

// soak is some nodes under load, on servers of their own.
type soak struct {
	site
	nodes   []atomic.Pointer[node]
	faults  []fault
	periods []period
	ledger  ledger
	notices sync.WaitGroup // that the provider is still sending
}

// fault is a kind of failure. begin starts one, and returns a function to end it.
type fault struct {
	name  string
	begin func(*rand.Rand) (end func())
}

// period is from a fault's start until the nodes have recovered from it.
type period struct {
	fault    string
	from, to instant.Time
}

func TestSoak(t *testing.T) {
	for timer := range strings.SplitSeq(*soakTimers, ",") {
		require.Contains(t, timers, timer)
		t.Run(timer, func(t *testing.T) {
			t.Logf("seed %d, for %v", *soakSeed, *soakDuration)
			s := newSoak(t, timer)
			password := s.site.run("user", "create", "--name", "watcher", "--role", "admin").succeeds()
			t.Logf("sign in to any node's console as watcher, with the password %s", password)
			s.run()
			s.audit()
		})
	}
}

func newSoak(t *testing.T, timer string) *soak {
	s := &soak{}
	if *soakNodes > 1 {
		s.addNodeFault("node killed", (*node).kill)
		s.addNodeFault("node stopped", (*node).stop)
	}
	s.faults = append(s.faults, fault{allRestarted, func(*rand.Rand) func() { return s.killAll() }})

	var proxy *testenv.Proxy
	mysql := testenv.Own(t, servers.StartTestMySQL)
	require.NoError(t, mysql.Exec(t.Context(), "CREATE DATABASE soak"))
	s.site, proxy = newSite(t, testenv.Store{MySQLDSN: mysql.DSN("soak")}).proxied()
	s.addServerFaults("mysql", &mysql.Server, proxy)
	if timer == "rabbitmq" {
		broker := testenv.Own(t, servers.StartRabbitMQ)
		s.settings["RABBITMQ_URL"], proxy = testenv.ProxiedURL(t, broker.URL())
		s.addServerFaults("rabbitmq", &broker.Server, proxy)
	}
	if timer != "memory" {
		redis := testenv.Own(t, servers.StartRedis)
		s.settings["REDIS_URL"], proxy = testenv.ProxiedURL(t, redis.URL())
		s.addServerFaults("redis", &redis.Server, proxy)
	}

	s.start()
	return s
}

// start starts the nodes, and has the reconciler run often.
func (s *soak) start() {
	s.nodes = make([]atomic.Pointer[node], *soakNodes)
	s.startAll()
	often := schedule.Spec{Executor: reconciler, Timing: schedule.Timing{FixedDelaySeconds: 2}}
	s.nodes[0].Load().Do("PUT /schedules/"+reconciler, often).Is(http.StatusOK)
}

func (s *soak) startAll() {
	for i, n := range s.serveTogether(len(s.nodes)) {
		s.put(i, n)
	}
}

// put gives a new node its place. It logs the node's address, which changes with each start.
func (s *soak) put(i int, n *node) {
	s.nodes[i].Store(n)
	s.t.Logf("node %d is at http://%s", i+1, n.address)
}

func (s *soak) addNodeFault(name string, halt func(*node)) {
	s.faults = append(s.faults, fault{name, func(r *rand.Rand) func() {
		i := r.IntN(len(s.nodes))
		halt(s.nodes[i].Load())
		return func() { s.put(i, s.serve()) }
	}})
}

const allRestarted = "all nodes restarted"

// killAll kills every node, and returns a function to start them again once that has become an outage.
func (s *soak) killAll() (restart func()) {
	for i := range s.nodes {
		s.nodes[i].Load().kill()
	}
	outage := (in(time.Second) + holds.ShortestOutage).Std()
	return func() {
		time.Sleep(time.Until(outage))
		s.startAll()
	}
}

func (s *soak) addServerFaults(name string, server *servers.Server, proxy *testenv.Proxy) {
	network := func(f testenv.Fault) func(*rand.Rand) func() {
		return func(*rand.Rand) func() {
			proxy.Set(f)
			return func() { proxy.Set(testenv.None) }
		}
	}
	restart := func(*rand.Rand) func() {
		server.Kill()
		return func() { require.NoError(s.t, server.Start()) }
	}
	s.faults = append(s.faults,
		fault{name + " killed", restart}, fault{name + " cut off", network(testenv.Cut)}, fault{name + " silent", network(testenv.Silent)})
}

// calm is how long the nodes are left alone between faults.
const calm = 3 * time.Second

// run makes one fault at a time under load. It deals them from a shuffled pack,
// so that a short run meets as many kinds as it can.
func (s *soak) run() {
	defer s.load()()
	r := rand.New(rand.NewPCG(*soakSeed, 0))
	var pack []int
	for end := time.Now().Add(*soakDuration); time.Now().Before(end) && !s.t.Failed(); pack = pack[1:] {
		if len(pack) == 0 {
			pack = r.Perm(len(s.faults))
		}
		f := s.faults[pack[0]]
		s.suffer(f.name, func() {
			mend := f.begin(r)
			time.Sleep(between(r, 2*time.Second, 10*time.Second))
			mend()
		})
	}
}

// load starts the visitors, gives them time to get going, and returns a function to stop them.
func (s *soak) load() (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var load sync.WaitGroup
	for i := range uint64(4) {
		load.Go(func() { s.visitor(2*i + 1).merchant(ctx) })
		load.Go(func() { s.visitor(2*i + 2).buyer(ctx) })
	}
	for i := range uint64(2) {
		load.Go(func() { s.visitor(9 + i).ops(ctx) })
	}
	load.Go(func() { s.visitor(11).payer(ctx) })
	load.Go(func() { s.visitor(12).holder(ctx) })
	load.Go(func() { s.visitor(13).crowd(ctx) })
	time.Sleep(2 * calm)
	return func() {
		cancel()
		load.Wait()
	}
}

// suffer makes a fault, waits for the nodes to recover, and notes the period.
func (s *soak) suffer(name string, fault func()) {
	from := in(0)
	s.t.Log(from, name)
	fault()
	s.healthy()
	time.Sleep(calm) // for the tasks whose wake-ups were under way
	s.periods = append(s.periods, period{name, from, in(0)})
	time.Sleep(calm)
}

func (s *soak) healthy() {
	for i := range s.nodes {
		s.nodes[i].Load().healthy()
	}
}

func between(r *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(r.Int64N(int64(most-least)))
}
