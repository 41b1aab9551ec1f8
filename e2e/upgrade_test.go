package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// The releases, by their commits.
const firstRelease, lastRelease = "50151c6", "8c5c5a6"

// buildRelease builds a release from the git history, unless that has been done before.
func buildRelease(commit string) func(testing.TB) programs {
	return testenv.Shared(func(string) (programs, error) {
		kept, err := filepath.Abs(filepath.Join("..", ".tools", commit))
		if err != nil {
			return "", err
		}
		return programs(kept), shell("../scripts/build-release " + commit)
	})
}

// The builds of other releases. The next release is the present code with one more migration.
var (
	firstBuild, lastBuild = buildRelease(firstRelease), buildRelease(lastRelease)
	nextBuild             = testenv.Shared(func(dir string) (programs, error) {
		return programs(dir), shell(`cd ..
			printf -- '-- +goose Up\nALTER TABLE orders ADD COLUMN gift BOOLEAN;\n' >"$1/next.sql"
			printf '{"Replace": {"sql/mysql/09999_next.sql": "%s", "sql/sqlite/09999_next.sql": "%s"}}' "$1/next.sql" "$1/next.sql" >"$1/overlay.json"
			go run -overlay "$1/overlay.json" -exec cp ./cmd/pintuan "$1/pintuan"`, dir)
	})
)

func shell(script string, args ...string) error {
	if said, err := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, said)
	}
	return nil
}

// runOther starts a command of another release.
func (s site) runOther(build func(testing.TB) programs, args ...string) *process {
	return launch(s.t, s.settings, "", append([]string{filepath.Join(string(build(s.t)), "pintuan")}, args...)...)
}

// unmigrated opens the site's database as it is.
func (s site) unmigrated() *database.DB {
	db, err := database.Open(s.t.Context(), s.store.MySQLDSN, s.store.SQLitePath)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { require.NoError(s.t, db.Close()) })
	return db
}

// contents returns every row of every table.
func contents(t *testing.T, db *database.DB) map[string]string {
	tables, err := db.Migrator().GetTables()
	require.NoError(t, err)
	all := map[string]string{}
	for _, table := range tables {
		var rows []map[string]any
		require.NoError(t, db.Table(table).Find(&rows).Error)
		text, err := json.Marshal(rows)
		require.NoError(t, err)
		all[table] = string(text)
	}
	return all
}

// webhook creates one, and returns a function to ask whether it has been sent an event.
func (n *node) webhook() (heard func(events.Event) bool) {
	var ids sync.Map
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var e events.Event
		if json.NewDecoder(r.Body).Decode(&e) == nil { // a node that stops may cut a call short
			ids.Store(e.ID, true)
		}
	}))
	n.t.Cleanup(receiver.Close)
	n.Do("POST /webhooks", map[string]string{"url": receiver.URL}).Is(http.StatusCreated)
	return func(e events.Event) bool { _, ok := ids.Load(e.ID); return ok }
}

func TestARunningNodeOfTheLastReleaseCannotWriteToAMigratedDatabase(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		s := emptySite(t, store)
		old, db := listening(s.runOther(lastBuild, "serve")).healthy(), s.unmigrated()
		heard := old.webhook()
		old.executor("tick", func(*http.Request) {})
		old.Do("PUT /schedules/every-second", `{"executor": "tick", "cron": "* * * * * ?"}`).Is(http.StatusCreated)
		p := old.campaign(0)
		leader, leaver := old.Buy(p, 0), old.Buy(p, 0)
		unpaid := old.Place(apptest.Checkout(p, leader.TeamID))
		old.Cancel(leaver).Is(http.StatusOK)
		refund := old.Refunds(leaver)[0]

		t.Log("A new node does not migrate beside it, and a backup does not migrate at all.")
		require.Regexp(t, "from version 10 to .* nodes of an earlier release are running on it: stop them .* `pintuan migrate`", s.run("serve").fails())
		if store.SQLitePath != "" {
			s.run("backup", filepath.Join(t.TempDir(), "backup.db")).succeeds()
		}
		require.Equal(t, 10, number(t, db, "SELECT MAX(version_id) FROM migrations"))
		second := old.Place(apptest.Checkout(p, 0))

		t.Log("After migrate it writes nothing, whatever it is asked.")
		s.run("migrate").succeeds()
		migrated := time.Now()
		testenv.Until(t, "the old node is not ready", func() bool { return old.Do("GET //readyz").Code == http.StatusServiceUnavailable })
		before := contents(t, db)
		for request, body := range map[string]any{
			"POST /orders": apptest.Checkout(p, 0),
			"POST /orders/" + second.OrderNo + "/cancel":      "",
			"POST /orders/" + unpaid.OrderNo + "/payments":    fmt.Sprintf(`{"payment_id": "p-1", "amount": %d}`, unpaid.Amount),
			fmt.Sprintf("POST /refunds/%d/result", refund.ID): `{"succeeded": true}`,
			"POST /promotions": apptest.Campaign(in(time.Hour), in(2*time.Hour)),
			fmt.Sprintf("POST /promotions/%d/pause", p.ID): "",
			"POST /platform-sales":                         apptest.Sale(promotion.FlashSale, in(time.Hour), in(2*time.Hour)),
			"POST /keys":                                   `{"name": "x", "role": "ops"}`,
			"POST /webhooks":                               `{"url": "http://127.0.0.1:1"}`,
			"DELETE /webhooks/1":                           "",
			"PUT /executors/other":                         `{}`,
			"POST /executors/tick/heartbeat":               `{"url": "http://127.0.0.1:1"}`,
			"PUT /schedules/by-hand":                       `{"executor": "tick", "manual": true}`,
			"POST /schedules/every-second/run":             "",
			"PUT /tasks/tick/later":                        `{"run_at": "2099-01-01T00:00:00Z"}`,
		} {
			assert.Equal(t, http.StatusInternalServerError, old.Do(request, body).Code, request)
		}
		signIn, err := http.PostForm("http://"+old.address+"/sign-in", url.Values{"user": {"admin"}, "password": {"a guess"}})
		require.NoError(t, err)
		require.NoError(t, signIn.Body.Close())
		require.Equal(t, before, contents(t, db))
		require.Contains(t, s.runOther(lastBuild, "serve").fails(), "written by a newer release")

		t.Log("A new node finishes what the old one began.")
		testenv.Until(t, "the gap is long enough for a hold", func() bool { return time.Since(migrated) > 11*time.Second })
		fresh := s.serve()
		require.Equal(t, 1, number(t, db, "SELECT COUNT(*) FROM deadline_holds WHERE cause = 'outage'"))
		require.Equal(t, orders.Accepted, fresh.Pay(unpaid).Outcome)
		fresh.Do(fmt.Sprintf("POST /refunds/%d/result", refund.ID), `{"succeeded": true}`).Is(http.StatusOK)
		require.Equal(t, []reports.Balance{{Currency: "CNY", Received: 3 * leader.Amount, Earned: 2 * leader.Amount, Refunded: leaver.Amount}}, fresh.Ledger(""))
		var written []events.Event
		require.NoError(t, db.Find(&written).Error)
		testenv.Until(t, "the webhook has every event", func() bool {
			return !slices.ContainsFunc(written, func(e events.Event) bool { return !heard(e) })
		})
		s.sound()
	})
}

func TestNodesThatStartTogetherUpgradeTheDatabaseOfTheLastRelease(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		s := emptySite(t, store)
		old := listening(s.runOther(lastBuild, "serve")).healthy()
		unpaid := old.Place(apptest.Checkout(old.campaign(0), 0))
		old.kill()
		for _, n := range s.cluster() {
			require.Equal(t, orders.Accepted, n.Pay(unpaid).Outcome)
		}
		require.Zero(t, number(t, s.unmigrated(), "SELECT COUNT(*) FROM webhooks"))
		s.sound()
	})
}

func TestNothingMigratesBesideARunningNodeOfTheFirstRelease(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		s := emptySite(t, store)
		if store.MySQLDSN != "" {
			s = s.with(settings{"MYSQL_DSN": store.MySQLDSN + "?auto_increment_increment=1"}) // which that release needs
		}
		old := listening(s.runOther(firstBuild, "serve")).healthy()
		for _, command := range []string{"serve", "migrate"} {
			require.Contains(t, s.run(command).fails(), "nodes of an earlier release are running on it: stop them")
		}
		leader := old.Buy(old.campaign(0), 0)
		old.stop()
		s.run("migrate").succeeds()
		require.Equal(t, []reports.Balance{{Currency: "CNY", Received: leader.Amount, Held: leader.Amount}}, s.serve().Ledger(""))
		s.sound()
	})
}

func TestTheNextReleasesMigrationPutsARunningNodeOutOfService(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		s := newSite(t, store)
		n := s.serve()
		p := n.campaign(0)
		require.Contains(t, s.runOther(nextBuild, "serve").fails(), "nodes of an earlier release are running on it")
		unpaid := n.Place(apptest.Checkout(p, 0))

		s.runOther(nextBuild, "migrate").succeeds()
		n.Do("POST /orders", apptest.Checkout(p, 0)).Refused(http.StatusServiceUnavailable, "unavailable")
		n.Do("GET /orders").Refused(http.StatusServiceUnavailable, "unavailable")
		n.Do("GET //readyz").Is(http.StatusServiceUnavailable)
		n.Do("GET //healthz").Is(http.StatusOK)
		n.logs("this node is out of service: the database was written by a newer release")
		require.Contains(t, s.run("serve").fails(), "written by a newer release")

		next := listening(s.runOther(nextBuild, "serve")).healthy()
		require.Equal(t, orders.Accepted, next.Pay(unpaid).Outcome)
		n.stop()
	})
}

func TestAWaitForTheMigrationLockIsLoggedAndEnds(t *testing.T) {
	t.Parallel()
	s := emptySite(t, testenv.MySQL(t))
	pool, err := s.unmigrated().DB.DB()
	require.NoError(t, err)
	holder, err := pool.Conn(t.Context())
	require.NoError(t, err)
	defer holder.Close()
	var id int
	require.NoError(t, holder.QueryRowContext(t.Context(), "SELECT CONNECTION_ID(), GET_LOCK(CONCAT('trigger:', CRC32(DATABASE())), 0)").Scan(&id, new(int)))

	impatient := s.with(settings{"MYSQL_DSN": s.store.MySQLDSN + "?lock_wait_timeout=2"})
	require.Contains(t, impatient.run("migrate").fails(), fmt.Sprintf("migration lock: the server's connection %d still holds it after 2 s", id))
	patient := s.run("serve")
	patient.logs(fmt.Sprintf(`"waiting for the migration lock" held_by_connection=%d`, id))
	require.NoError(t, holder.QueryRowContext(t.Context(), "SELECT RELEASE_ALL_LOCKS()").Scan(new(int)))
	listening(patient).healthy()
}
