package app_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/triggertest"
)

// running starts a node whose background work goes on while its clock stands still.
func running(t *testing.T, store testenv.Store) (*apptest.Node, *testenv.Output) {
	log, clock := new(testenv.Output), triggertest.NewClock(apptest.Epoch)
	n := apptest.Wire(t, store, trigger.Options{Now: clock.Now, Logger: slog.New(slog.NewTextHandler(log, nil))})
	n.Clock = clock
	n.Start()
	testenv.Until(t, "the node is ready", func() bool { return n.Do("GET //readyz").OK() })
	return n, log
}

func create(n *apptest.Node) apptest.Reply {
	return n.Do("POST /promotions", apptest.Campaign(apptest.T(time.Hour), apptest.T(2*time.Hour)))
}

// requireOutage requires that a node shows that it cannot write, and why, and that it recovers after mend.
func requireOutage(t *testing.T, n *apptest.Node, log *testenv.Output, cause string, mend func()) {
	t.Helper()
	testenv.Until(t, "the log names the cause", func() bool {
		_, rest, _ := strings.Cut(log.String(), `"writing to the database fails"`)
		line, _, _ := strings.Cut(rest, "\n")
		return strings.Contains(line, cause)
	})
	n.Do("GET //readyz").Is(http.StatusServiceUnavailable)
	require.Contains(t, n.Do("GET //metrics").Body.String(), "\npintuan_database_up 0\n")
	n.Do("GET /promotions").Is(http.StatusOK)

	mend()
	testenv.Until(t, "the log tells of the end", func() bool { return strings.Contains(log.String(), "writing to the database works again") })
	testenv.Until(t, "the node is ready", func() bool { return n.Do("GET //readyz").OK() })
	require.Contains(t, n.Do("GET //metrics").Body.String(), "\npintuan_database_up 1\n")
	create(n).Is(http.StatusCreated)
	n.Sound()
}

func TestFaultsOfAMySQLServer(t *testing.T) {
	t.Parallel()
	server := testenv.PrivateMySQL(t)
	t.Run("being read-only is an outage that ends by itself", func(t *testing.T) { readOnlyServer(t, server) })
	t.Run("few connections turn no order away and miss no opening", func(t *testing.T) { fewConnections(t, server) })
}

func readOnlyServer(t *testing.T, server *servers.MySQL) {
	exec := func(statement string) { require.NoError(t, server.Exec(t.Context(), statement)) }
	exec("CREATE USER plain")
	for _, user := range []string{"plain", "root"} { // the server would let root write
		t.Run(user, func(t *testing.T) {
			exec("CREATE DATABASE " + user)
			exec("GRANT ALL ON " + user + ".* TO plain")
			n, log := running(t, testenv.Store{MySQLDSN: strings.Replace(server.DSN(user), "root", user, 1)})
			exec("SET GLOBAL read_only = ON")
			n.Do("GET //readyz").Is(http.StatusServiceUnavailable)
			create(n).Refused(http.StatusServiceUnavailable, "unavailable")
			requireOutage(t, n, log, "read-only", func() { exec("SET GLOBAL read_only = OFF") })
		})
	}
}

func TestAFullSQLiteDatabaseIsAnOutageThatEndsByItself(t *testing.T) {
	t.Parallel()
	testenv.Slow(t)
	n, log := running(t, testenv.SQLite(t))
	limit := func(pages int) { // of the one connection that writes; it is never less than the file has
		require.NoError(t, n.DB.Transaction(func(tx *gorm.DB) error { return tx.Exec(fmt.Sprint("PRAGMA max_page_count = ", pages)).Error }))
	}
	limit(1)
	reply := create(n)
	for made := 0; reply.OK(); reply = create(n) {
		made++
		require.Less(t, made, 10000, "it does not fill up")
	}
	reply.Refused(http.StatusServiceUnavailable, "unavailable")
	require.NoError(t, n.DB.Write(t.Context(), func(tx *gorm.DB) error { return tx.Exec("UPDATE counters SET value = value").Error }))
	n.Do("GET //readyz").Is(http.StatusServiceUnavailable) // a write that needs no room proves nothing
	requireOutage(t, n, log, "full", func() { limit(1 << 30) })
}

func TestAnIdleNodeNoticesThatItCannotWrite(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	require.NoError(t, database.Check(t.Context(), n.DB))
	require.NoError(t, n.DB.Transaction(func(tx *gorm.DB) error { return tx.Exec("PRAGMA query_only = ON").Error })) // on the one connection that writes
	require.Error(t, n.Node.Heartbeat(t.Context()))
	require.ErrorContains(t, database.Check(t.Context(), n.DB), "readonly")
}

// A commit that the server never answers outlasts its context, as this write does.
func TestAHeartbeatThatHangsMakesTheNodeTryAWrite(t *testing.T) {
	t.Parallel()
	db := testenv.MySQL(t).Open(t)
	require.NoError(t, db.Exec("DROP TABLE probes").Error) // so that Check fails if it writes
	require.NoError(t, database.Check(t.Context(), db))
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	require.Error(t, database.Heartbeat(ctx, db, func(*gorm.DB) error {
		testenv.Until(t, "the check writes", func() bool { return strings.Contains(fmt.Sprint(database.Check(t.Context(), db)), "probes") })
		return nil
	}))
}

func fewConnections(t *testing.T, server *servers.MySQL) {
	for i, limit := range []string{"ALTER USER user0 WITH MAX_USER_CONNECTIONS 10", "SET GLOBAL max_connections = 20"} {
		t.Run(limit, func(t *testing.T) {
			name := fmt.Sprint("user", i)
			for _, statement := range []string{"CREATE DATABASE " + name, "CREATE USER " + name, "GRANT ALL ON " + name + ".* TO " + name, limit} {
				require.NoError(t, server.Exec(t.Context(), statement))
			}
			n, log := running(t, testenv.Store{MySQLDSN: strings.Replace(server.DSN(name), "root", name, 1)})
			selling := n.Create(apptest.FlashSale(apptest.T(0), apptest.T(time.Hour)))
			short := n.Create(apptest.FlashSale(apptest.T(time.Second), apptest.T(3*time.Second)))

			// The buyers go on until the campaign has opened, so its task must get a connection among them.
			var buyers, begun sync.WaitGroup
			opened := make(chan struct{})
			defer buyers.Wait()
			defer close(opened)
			for range 30 {
				begun.Add(1)
				buyers.Go(func() {
					for once := sync.OnceFunc(begun.Done); ; {
						reply := n.Do("POST /orders", apptest.Checkout(selling, 0))
						once()
						assert.Equal(t, http.StatusCreated, reply.Code, reply.Body)
						assert.Equal(t, http.StatusOK, n.Do("GET /orders?limit=5").Code)
						select {
						case <-opened:
							return
						default:
						}
					}
				})
			}
			begun.Wait()
			n.Jump(2500 * time.Millisecond)
			testenv.Until(t, "the campaign opens", func() bool { return n.Promotion(short.ID).State == promotion.Selling })
			require.Len(t, n.Events("type=%s&promotion_id=%d", events.PromotionOpened, short.ID), 1)
			require.NotContains(t, log.String(), "connections")
		})
	}
}
