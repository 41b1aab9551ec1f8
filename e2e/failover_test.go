//go:build soak

package e2e

import (
	"database/sql"
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

var (
	failoverRounds  = flag.Int("rounds", 1, "how many times each cluster fails over in each way")
	failoverTargets = flag.Bool("targets", false, "require that failovers meet the target, which a slow machine may miss")
)

// target bounds the time from a promotion to the first order, and a task's lateness while a broker fails over.
const target = 3 * time.Second

// TestFailover puts the soak's nodes, load and audit on real clusters. No node is restarted for a failover.
func TestFailover(t *testing.T) {
	t.Run("mysql sells again after a stall, a promotion and a restart", failMySQL)
	t.Run("galera changes its size with no error", resizeGalera)
	t.Run("redis sentinel keeps tasks on time", failRedisSentinel)
	t.Run("redis cluster keeps tasks on time", failRedisCluster)
	t.Run("rabbitmq keeps tasks on time", failRabbitMQ)
}

// failover is a fault of a cluster. It returns a function to make the cluster whole again, if that takes anything.
type failover func() (mend func() error)

// rounds starts the nodes, makes each fault in each round under load, and audits. It returns the worst lateness.
func (s *soak) rounds(faults ...failover) time.Duration {
	s.start()
	func() {
		defer s.load()()
		var mend func() error
		for _, fault := range slices.Repeat(faults, *failoverRounds) {
			if s.t.Failed() {
				return
			}
			if mend != nil {
				s.suffer("the cluster is mended", func() { require.NoError(s.t, mend()) })
			}
			mend = fault()
		}
		testenv.Until(s.t, "the buyers have done enough for the audit", func() (enough bool) {
			s.ledger.write(func() {
				enough = len(s.ledger.orders) >= 40 && s.ledger.returned > 0 && slices.ContainsFunc(s.ledger.charges, charge.cameInGrace)
			})
			return enough
		})
	}()
	return s.audit()
}

func (s *soak) withinTarget(what string, took time.Duration) {
	s.t.Helper()
	s.t.Logf("%s: %v", what, took)
	if *failoverTargets {
		assert.LessOrEqual(s.t, took, target, what)
	}
}

// soakAsUser has an ordinary user reach a server at an address. Root could write to one that is read-only.
func soakAsUser(t *testing.T, server *servers.MySQL, addr string) *soak {
	require.NoError(t, server.Exec(t.Context(), "CREATE DATABASE soak",
		"CREATE USER shop@'%' IDENTIFIED BY '"+servers.Password+"'", "GRANT ALL ON soak.* TO shop@'%'"))
	store := testenv.Store{MySQLDSN: "shop:" + servers.Password + "@tcp(" + addr + ")/soak"}
	return &soak{site: newSite(t, store).with(timers["redis"](t))}
}

func failMySQL(t *testing.T) {
	pair := testenv.Own(t, servers.StartMySQLPair)
	address := testenv.NewAddress(t, pair.Primary.Addr)
	s := soakAsUser(t, pair.Primary, address.Addr)
	promoteAfter := func(name string, fail func()) failover {
		return func() func() error {
			s.suffer(name, func() {
				began := time.Now()
				fail()
				time.Sleep(2 * time.Second) // as a monitor takes to be sure
				require.NoError(t, pair.Promote(t.Context()))
				address.Move(pair.Primary.Addr)
				t.Logf("%s: the promotion came after %v", name, time.Since(began).Round(time.Millisecond))
				s.sellsAgain(name, in(0))
			})
			return func() error { return pair.Mend(t.Context()) }
		}
	}
	stall := func() func() error {
		s.suffer("mysql stalled", func() {
			root, err := sql.Open("mysql", pair.Primary.DSN("")+"?multiStatements=true")
			require.NoError(t, err)
			defer root.Close()
			_, err = root.ExecContext(t.Context(), "FLUSH TABLES WITH READ LOCK; DO SLEEP(3); UNLOCK TABLES")
			require.NoError(t, err)
		})
		return nil
	}
	restart := func() func() error {
		s.suffer(allRestarted, func() { s.killAll()() })
		return nil
	}
	s.rounds(stall, restart,
		promoteAfter("mysql primary killed", func() { pair.Primary.Kill() }),
		promoteAfter("mysql primary demoted", func() { require.NoError(t, pair.Demote(t.Context())) }))
}

// sellsAgain waits for an order, and then for the last node to stop failing, which the other two would hide.
func (s *soak) sellsAgain(fault string, promoted instant.Time) {
	var sold, failed instant.Time
	testenv.Until(s.t, "an order is placed, and no request fails", func() bool {
		s.ledger.write(func() {
			if i := slices.IndexFunc(s.ledger.orders, func(p placement) bool { return p.made >= promoted }); i >= 0 {
				sold = s.ledger.orders[i].heard
			}
			if n := len(s.ledger.failures); n > 0 {
				failed = s.ledger.failures[n-1].at
			}
		})
		return sold != 0 && time.Since(max(sold, failed).Std()) > calm
	})
	s.withinTarget(fault+": from the promotion to the first order", sold.Std().Sub(promoted.Std()))
	s.t.Logf("%s: from the promotion to the last error: %v", fault, max(failed, promoted).Std().Sub(promoted.Std()))
}

func resizeGalera(t *testing.T) {
	galera := testenv.Own(t, func(string) (*servers.Galera, error) { return servers.StartGalera() })
	s := soakAsUser(t, galera.Nodes[0], galera.Nodes[0].Addr)
	s.rounds(func() func() error {
		s.suffer("galera node joins", func() { require.NoError(t, galera.Join(t.Context())) })
		s.suffer("galera node leaves", func() { require.NoError(t, galera.Leave(t.Context())) })
		return nil
	})
	assert.Empty(t, s.ledger.failures, "requests that got an error")
}

// failBroker makes a broker's fault, and waits until the timer wakes tasks without the dead server.
func (s *soak) failBroker(name string, fail func() (mend func() error, err error)) (mend func() error) {
	s.suffer(name, func() {
		var err error
		mend, err = fail()
		require.NoError(s.t, err)
		// The nodes may already hold the wake-ups of the next few seconds.
		db, unheld := s.store.Open(s.t), in(5*time.Second)
		defer db.Close()
		testenv.Until(s.t, "the timer wakes tasks again", func() bool {
			return number(s.t, db, "SELECT COUNT(*) FROM events WHERE scheduled_at > ? AND woken_by = ?", unheld, trigger.ByTimer) > 0
		})
	})
	return mend
}

func failRedisSentinel(t *testing.T) {
	group := testenv.Own(t, servers.StartRedisSentinel)
	s := &soak{site: newSite(t, testenv.MySQL(t)).with(settings{"REDIS_URL": group.URL()})}
	s.withinTarget("the latest task", s.rounds(func() func() error {
		return s.failBroker("redis master killed", func() (func() error, error) { return group.KillMaster(t.Context()) })
	}))
}

func failRedisCluster(t *testing.T) {
	cluster := testenv.Own(t, servers.StartRedisCluster)
	s := &soak{site: newSite(t, testenv.MySQL(t))}
	namespace := s.settings["NAMESPACE"]
	url, err := cluster.URL(t.Context(), namespace)
	require.NoError(t, err)
	s.settings["REDIS_URL"] = url
	s.withinTarget("the latest task", s.rounds(func() func() error {
		return s.failBroker("redis master killed", func() (func() error, error) { return cluster.KillMaster(t.Context(), namespace) })
	}))
}

func failRabbitMQ(t *testing.T) {
	cluster := testenv.Own(t, servers.StartRabbitMQCluster)
	s := &soak{site: newSite(t, testenv.MySQL(t)).with(settings{"RABBITMQ_URL": cluster.URL()})}
	kill := func(name string, victim int) failover {
		return func() func() error {
			nodes, err := cluster.ByConnections(t.Context())
			require.NoError(t, err)
			// Left alone, the node that we connect to leads the queues, and the two faults would be one.
			require.NoError(t, nodes[0].Lead(t.Context()))
			return s.failBroker(name, func() (func() error, error) {
				nodes[victim].Kill()
				return nodes[victim].Start, nil
			})
		}
	}
	s.withinTarget("the latest task", s.rounds(kill("rabbitmq connected node killed", 2), kill("rabbitmq leader killed", 0)))
}
