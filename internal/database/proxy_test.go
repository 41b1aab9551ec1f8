package database_test

import (
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

// lagging is a primary, and a replica that applies each commit two seconds later.
var lagging = testenv.Shared(func(dir string) (*servers.MySQLPair, error) { return servers.StartLaggingPair(dir, 2*time.Second) })

// split returns a new database behind a proxy.
func split(t *testing.T, splitting testenv.Splitting) (testenv.Store, *testenv.Splitter) {
	pair, name := lagging(t), "t"+strings.ToLower(rand.Text())
	require.NoError(t, pair.Primary.Exec(t.Context(), "CREATE DATABASE "+name))
	require.NoError(t, pair.CatchUp(t.Context()))
	proxy := testenv.NewSplitter(t, pair.Primary.Addr, pair.Replica().Addr, splitting)
	return testenv.Store{MySQLDSN: "root@tcp(" + proxy.Addr + ")/" + name}, proxy
}

// requireSplit requires that the proxy sends the reads of an ordinary client to the replica.
func requireSplit(t *testing.T, store testenv.Store) {
	plain, err := sql.Open("mysql", store.MySQLDSN)
	require.NoError(t, err)
	defer plain.Close()
	testenv.Until(t, "a read reaches the replica", func() (replica bool) {
		require.NoError(t, plain.QueryRow("SELECT @@read_only").Scan(&replica))
		return replica
	})
}

func startNode(t *testing.T, store testenv.Store) *apptest.Node {
	n := apptest.Wire(t, store, trigger.Options{})
	n.Start()
	return n
}

// requireWholeSale sells to three teams of two, and requires that every reply is current and every event is delivered.
func requireWholeSale(t *testing.T, n *apptest.Node) {
	var heard sync.Map
	shop := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var e events.Event
		if json.NewDecoder(r.Body).Decode(&e) == nil {
			heard.Store(e.ID, e.Type)
		}
	}))
	defer shop.Close()
	n.Do("POST /webhooks", fmt.Sprintf(`{"url": %q}`, shop.URL)).Is(http.StatusCreated)
	now := instant.Of(time.Now())
	p := n.Create(apptest.Campaign(now, now+instant.Hour))
	var sold int64
	for range 3 {
		leader := n.Buy(p, 0)
		sold += leader.Amount + n.Buy(p, leader.TeamID).Amount
		require.Equal(t, orders.OrderConfirmed, n.Order(leader).Status)
		require.Equal(t, []reports.Balance{{Currency: "CNY", Received: sold, Earned: sold}}, n.Ledger(""))
	}
	var written []events.Event
	require.NoError(t, n.DB.Find(&written).Error)
	confirmed := 0
	for _, e := range written {
		testenv.Until(t, fmt.Sprintf("the shop has event %d", e.ID), func() bool { _, ok := heard.Load(e.ID); return ok })
		if e.Type == events.OrderConfirmed {
			confirmed++
		}
	}
	require.Equal(t, 6, confirmed)
	n.Sound()
}

func TestASaleThroughASplittingProxyDeliversEveryEvent(t *testing.T) {
	t.Parallel()
	for name, splitting := range map[string]testenv.Splitting{
		"plain reads":                  {Every: 1},
		"a transaction's first reads":  {Every: 1, BeforeWrite: true},
		"some reads":                   {Every: 7, BeforeWrite: true},
		"a proxy that looks like none": {Every: 3, BeforeWrite: true, ShowsClient: true, RelaysID: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store, _ := split(t, splitting)
			requireSplit(t, store)
			requireWholeSale(t, startNode(t, store))
		})
	}
}

// readsPrimary reports whether a node's read has been answered by the primary.
func readsPrimary(t *testing.T, db *database.DB) (primary bool) {
	require.NoError(t, db.Raw("SELECT NOT @@read_only").Scan(&primary).Error)
	return primary
}

func TestAProxyThatStartsToSplitGetsNoRead(t *testing.T) {
	t.Parallel()
	for name, splitting := range map[string]testenv.Splitting{"known by its id": {ShowsClient: true}, "known by its port": {RelaysID: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store, proxy := split(t, splitting)
			db := store.Open(t)
			splitting.Every, splitting.BeforeWrite = 1, true
			proxy.Set(splitting)
			require.True(t, readsPrimary(t, db))
			requireSplit(t, store)
		})
	}
}

func TestAProxyThatLooksLikeNoneIsNoticedWhenItStartsToSplit(t *testing.T) {
	t.Parallel()
	splitting := testenv.Splitting{ShowsClient: true, RelaysID: true}
	store, proxy := split(t, splitting)
	db := store.Open(t)
	require.True(t, readsPrimary(t, db))
	splitting.Every = 1
	proxy.Set(splitting)
	require.False(t, readsPrimary(t, db), "a connection that seems direct pays for no transaction")
	require.NoError(t, database.Check(t.Context(), db))
	require.True(t, readsPrimary(t, db))
}

func TestAProxyThatSplitsAfterAWriteIsRefusedWithItsRemedy(t *testing.T) {
	t.Parallel()
	const why = "a proxy sends reads to a replica even after their transaction has written: have it keep each transaction on the primary"
	broken := testenv.Splitting{Every: 5, BeforeWrite: true, AfterWrite: true}
	store, proxy := split(t, broken)
	_, err := database.Settings{MySQLDSN: store.MySQLDSN}.Open(t.Context())
	require.ErrorContains(t, err, why)
	require.False(t, database.Unavailable(err), "a node must stop, not wait")

	proxy.Set(testenv.Splitting{})
	n := apptest.New(t, store)
	proxy.Set(broken)
	testenv.Until(t, "the running node notices", func() bool { return database.Check(t.Context(), n.DB) != nil })
	proxy.Set(testenv.Splitting{})
	require.ErrorContains(t, database.Check(t.Context(), n.DB), why)
	n.Do("GET /orders").Refused(http.StatusServiceUnavailable, "unavailable")
	n.Do("POST /promotions", apptest.Campaign(apptest.T(0), apptest.T(time.Hour))).Refused(http.StatusServiceUnavailable, "unavailable")
}

// This test makes the other tests' primary read-only, so it does not run in parallel.
func TestBehindABalancerAReadOnlyServerStillAnswersReads(t *testing.T) {
	server, name := lagging(t).Primary, "t"+strings.ToLower(rand.Text())
	require.NoError(t, server.Exec(t.Context(), "CREATE DATABASE "+name, "CREATE USER "+name, "GRANT ALL ON "+name+".* TO "+name))
	defer func() { require.NoError(t, server.Exec(t.Context(), "SET GLOBAL read_only = OFF")) }()
	store, _ := testenv.Store{MySQLDSN: strings.Replace(server.DSN(name), "root", name, 1)}.Proxied(t)
	n := apptest.New(t, store)

	require.NoError(t, server.Exec(t.Context(), "SET GLOBAL read_only = ON"))
	require.ErrorContains(t, database.Check(t.Context(), n.DB), "read-only")
	n.Do("GET /promotions").Is(http.StatusOK)
	n.Peer().Do("GET /promotions").Is(http.StatusOK)

	require.NoError(t, server.Exec(t.Context(), "SET GLOBAL read_only = OFF"))
	require.NoError(t, database.Check(t.Context(), n.DB))
	n.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour)))
}
