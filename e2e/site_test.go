package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// site is an installation: a database, and the settings that its nodes share.
type site struct {
	t        *testing.T
	store    testenv.Store
	settings settings
}

// newSite returns a site whose database has been migrated.
func newSite(t *testing.T, store testenv.Store) site { return emptySite(t, store.Fill(t)) }

// emptySite returns a site whose database is left as it is.
func emptySite(t *testing.T, store testenv.Store) site {
	return site{t, store, settings{
		"LISTEN": "127.0.0.1:0", "ADMIN_KEY": apptest.AdminKey, "NAMESPACE": testenv.Namespace(),
		"MYSQL_DSN": store.MySQLDSN, "SQLITE_PATH": store.SQLitePath,
	}}
}

func (s site) with(more settings) site {
	s.settings = maps.Clone(s.settings)
	maps.Copy(s.settings, more)
	return s
}

// proxied has the nodes reach MySQL through a proxy.
func (s site) proxied() (site, *testenv.Proxy) {
	store, proxy := s.store.Proxied(s.t)
	return s.with(settings{"MYSQL_DSN": store.MySQLDSN}), proxy
}

// timers give the settings that choose each timer, on the package's servers.
var timers = map[string]func(*testing.T) settings{
	"memory": func(*testing.T) settings { return nil },
	"redis":  func(t *testing.T) settings { return settings{"REDIS_URL": testenv.Redis(t).URL()} },
	"rabbitmq": func(t *testing.T) settings {
		return settings{"RABBITMQ_URL": testenv.RabbitMQ(t).URL(), "REDIS_URL": testenv.Redis(t).URL()}
	},
}

// eachTimer runs a test on a new MySQL site with each timer.
func eachTimer(t *testing.T, test func(t *testing.T, s site)) {
	t.Parallel()
	for name, timer := range timers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newSite(t, testenv.MySQL(t)).with(timer(t)))
		})
	}
}

// run starts a command of pintuan.
func (s site) run(args ...string) *process { return spawn(s.t, s.settings, "", "pintuan", args...) }

// sound requires that `pintuan check` finds nothing wrong.
func (s site) sound() { require.Equal(s.t, "Every invariant holds.", s.run("check").succeeds()) }

// node is a process that serves, and an admin's client of it.
type node struct {
	*process
	apptest.Client
	address string
}

// listening waits for a process to tell its address.
func listening(p *process) *node {
	p.t.Helper()
	const pattern = `Listening on http://(.+)\n`
	testenv.Until(p.t, "the node listens", func() bool { return p.printed(pattern) != "" })
	address := p.printed(pattern)
	return &node{p, apptest.Dial(p.t, address), address}
}

// serve starts a node, and waits until it is healthy.
func (s site) serve() *node { return listening(s.run("serve")).healthy() }

// cluster starts three nodes together, and waits until they are healthy.
func (s site) cluster() []*node { return s.serveTogether(3) }

func (s site) serveTogether(count int) (nodes []*node) {
	var started []*process
	for range count {
		started = append(started, s.run("serve"))
	}
	for _, p := range started {
		nodes = append(nodes, listening(p).healthy())
	}
	return nodes
}

type component struct {
	Name    string
	Healthy bool
}

type readiness struct {
	Ready           bool
	Database, Timer component
	Markers         *component
}

// readiness is the zero value while the node starts, or is down.
func (n *node) readiness() (r readiness) {
	if reply := n.Do("GET //readyz"); reply.Header().Get("Content-Type") == "application/json" {
		require.NoError(n.t, json.Unmarshal(reply.Body.Bytes(), &r))
		require.Equal(n.t, r.Ready, reply.OK())
	}
	return r
}

// healthy waits until the node is ready, and its timer and markers answer.
func (n *node) healthy() *node {
	n.t.Helper()
	testenv.Until(n.t, "the node is healthy", func() bool {
		require.NoError(n.t, n.cmd.Process.Signal(syscall.Signal(0)), "the node has exited")
		r := n.readiness()
		return r.Ready && r.Timer.Healthy && (r.Markers == nil || r.Markers.Healthy)
	})
	return n
}

func (n *node) metrics() string { return n.Do("GET //metrics").Is(http.StatusOK).Body.String() }

// ran reports whether a task's row names this node.
func (n *node) ran(taskNode string) bool {
	return strings.HasSuffix(taskNode, fmt.Sprintf(":%d", n.cmd.Process.Pid))
}

func in(d time.Duration) instant.Time { return instant.Of(time.Now().Add(d)) }

// campaign creates one that starts after d, and outlasts the test.
func (n *node) campaign(d time.Duration) promotion.Promotion {
	n.t.Helper()
	return n.Create(apptest.Campaign(in(d), in(time.Hour)))
}

// importCampaigns imports one for each of the starts.
func importCampaigns(c apptest.Client, starts []instant.Time) {
	sheet := []byte("name,sku,price,team_size,starts_at,ends_at\n")
	for i, start := range starts {
		sheet = fmt.Appendf(sheet, "Tea %d,TEA-%[1]d,9.90,2,%s,%s\n", i, start, start+instant.Hour)
	}
	c.Do("POST /promotions/import?merchant_id=m-2", sheet).Is(http.StatusOK)
}

// opening waits for a campaign to open, and requires that it did so once and not early.
func (n *node) opening(p promotion.Promotion) events.Event {
	n.t.Helper()
	time.Sleep(time.Until(p.StartsAt.Std()))
	var found []events.Event
	testenv.Until(n.t, "the campaign opens", func() bool {
		found = apptest.All[events.Event](n.Client, fmt.Sprintf("/events?type=%s&promotion_id=%d", events.PromotionOpened, p.ID))
		return len(found) > 0
	})
	require.Len(n.t, found, 1)
	require.GreaterOrEqual(n.t, found[0].OccurredAt, p.StartsAt)
	return found[0]
}

// punctual waits until it is the timer that opens a campaign.
func (n *node) punctual() {
	n.t.Helper()
	testenv.Until(n.t, "the timer opens a campaign", func() bool { return n.opening(n.campaign(time.Second)).WokenBy == trigger.ByTimer })
}

// number runs a query for one number.
func number(t *testing.T, db *database.DB, query string, args ...any) (n int) {
	t.Helper()
	require.NoError(t, db.Raw(query, args...).Scan(&n).Error)
	return n
}

// allOpenOnce waits for every campaign to open, and requires that there are so
// many, each opened once and not early.
func allOpenOnce(t *testing.T, db *database.DB, campaigns int) {
	t.Helper()
	testenv.Until(t, "all are open", func() bool { return number(t, db, "SELECT COUNT(*) FROM promotions WHERE status = 'WAIT'") == 0 })
	const openings = " FROM events e JOIN promotions p ON p.id = e.promotion_id WHERE e.type = 'promotion.opened'"
	require.Equal(t, campaigns, number(t, db, "SELECT COUNT(*)"+openings))
	require.Equal(t, campaigns, number(t, db, "SELECT COUNT(DISTINCT p.id)"+openings+" AND e.occurred_at >= p.starts_at"))
}
