package compat

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan"
	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

func eachRelease(t *testing.T, test func(t *testing.T, dir, engine string)) {
	t.Parallel()
	dirs, err := filepath.Glob("testdata/*")
	require.NoError(t, err)
	require.NotEmpty(t, dirs)
	for _, dir := range dirs {
		for engine := range testenv.Stores {
			t.Run(filepath.Base(dir)+"/"+engine, func(t *testing.T) {
				t.Parallel()
				test(t, dir, engine)
			})
		}
	}
}

func TestAReleasedMigrationIsUnchanged(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir, engine string) {
		var r record
		require.NoError(t, json.Unmarshal([]byte(read(t, filepath.Join(dir, engine+".json"))), &r))
		require.NotEmpty(t, r.Migrations)
		present := migrations(t, engine)
		for path, sum := range r.Migrations {
			assert.Equal(t, sum, present[path], "%s has been released; put the change in a new migration", path)
		}
		added := func(dir string) bool {
			return slices.ContainsFunc(slices.Collect(maps.Keys(present)), func(path string) bool { return strings.HasPrefix(path, dir) && r.Migrations[path] == "" })
		}
		assert.True(t, added("sql/") || !added("trigger/"), "a migration of the engine needs one in sql too, since nodes go by that number")
	})
}

func TestAReleasesDatabaseReadsTheSameAndRunsToItsEnd(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir, engine string) { takeOver(t, dir, engine, testenv.Stores[engine](t)) })
}

func TestEveryMigrationAndAWholeDayRunUnderSafeUpdates(t *testing.T) {
	t.Parallel()
	server := testenv.PrivateMySQL(t)
	require.NoError(t, server.Exec(t.Context(), "CREATE DATABASE shop", "SET GLOBAL sql_safe_updates = 1"))
	takeOver(t, "testdata/50151c6", "mysql", testenv.Store{MySQLDSN: server.DSN("shop")})
}

// takeOver starts the present code on a stored database, which it loads into an empty store.
func takeOver(t *testing.T, dir, engine string, store testenv.Store) {
	shop := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer shop.Close()
	stored := func(extension string) string {
		return moveShop(read(t, filepath.Join(dir, engine+extension)), shopHost, shop.Listener.Addr().String())
	}
	var r record
	require.NoError(t, json.Unmarshal([]byte(stored(".json")), &r))
	load(t, store, stored(".sql"))
	n := node(t, store, r.At)
	require.NoError(t, n.Prepare(t.Context()))
	require.NoError(t, n.Webhooks.Dispatch(t.Context()))

	readsTheSame(t, n, r)
	addsUp(t, n, r)
	hasGracesAndKeys(t, n)
	hasUnitPrices(t, n)
	letsThemIn(t, n, r)
	runsToItsEnd(t, n)
}

func readsTheSame(t *testing.T, n *apptest.Node, r record) {
	for path, items := range r.Lists {
		require.NotEmpty(t, items, path)
		now := apptest.All[any](n.Client, path)
		for _, item := range items {
			was := decoded(t, item)
			assert.True(t, slices.ContainsFunc(now, func(is any) bool { return keeps(is, was) }), "GET %s has lost or changed %s", path, item)
		}
	}
	again := n.WithHeader("Idempotency-Key", r.Repeat.Header).Do("POST /promotions", r.Repeat.Body).Is(http.StatusCreated)
	require.True(t, keeps(apptest.Read[any](again), decoded(t, r.Repeat.Reply)), "a repeated request got %s", again.Body)
	assert.Subset(t, apptest.Read[map[string]any](again), map[string]any{"kind": "group_buy", "review": "APPROVED", "state": "scheduled"})
	if r.Shift.Header != "" {
		again = n.WithHeader("Idempotency-Key", r.Shift.Header).Do("POST /promotions/shift", r.Shift.Body).Is(http.StatusOK)
		require.True(t, keeps(apptest.Read[any](again), decoded(t, r.Shift.Reply)), "a repeated shift got %s", again.Body)
	}
}

// upgraded starts the present code on the database of release 8c5c5a6, after some statements have changed it.
func upgraded(t *testing.T, store testenv.Store, changes ...string) (n *apptest.Node, r record) {
	stored := "testdata/8c5c5a6/" + map[bool]string{true: "mysql", false: "sqlite"}[store.MySQLDSN != ""]
	require.NoError(t, json.Unmarshal([]byte(read(t, stored+".json")), &r))
	load(t, store, strings.Join(append([]string{strings.TrimSuffix(read(t, stored+".sql"), ";\n")}, changes...), statementEnd))
	return node(t, store, r.At), r
}

// A node of 50151c6 could sell on beside 8c5c5a6, and left out the columns that it did not know.
func TestWhatMixedReleasesLeftBlankIsFilledIn(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, r := upgraded(t, store, "UPDATE payments SET promotion_id = 0, merchant_id = '', currency = ''", "UPDATE refunds SET received_at = 0")
		addsUp(t, n, r)
		n.Sound()
	})
}

// hasGracesAndKeys requires that stored orders and refunds have what new ones are given.
func hasGracesAndKeys(t *testing.T, n *apptest.Node) {
	unpaid := apptest.All[orders.Order](n.Client, "/orders?status=UNPAID")
	require.NotEmpty(t, unpaid)
	for _, o := range unpaid {
		grace := min(60, n.Promotion(o.PromotionID).PayTimeoutSeconds/5)
		require.Positive(t, grace)
		assert.Equal(t, o.PayBy+instant.Time(grace)*instant.Second, o.GraceEndsAt, o.OrderNo)
	}
	pending := apptest.All[orders.Refund](n.Client, "/refunds?status=PENDING")
	require.NotEmpty(t, pending)
	for _, refund := range pending {
		assert.Regexp(t, "^[A-Za-z0-9]{1,64}$", refund.Key)
	}
}

// hasUnitPrices requires that each order shows the price and the size of its tier.
func hasUnitPrices(t *testing.T, n *apptest.Node) {
	for _, o := range apptest.All[orders.Order](n.Client, "/orders") {
		p := n.Promotion(o.PromotionID)
		assert.True(t, slices.ContainsFunc(p.Goods[0].AllTiers(p.TeamSize), func(tier promotion.Tier) bool {
			return o.TeamSize == tier.TeamSize && o.UnitPrice == tier.Price && o.GoodsAmount == tier.Price*o.Quantity-o.LeaderDiscount
		}), "%+v", o)
	}
}

// addsUp holds the ledger and the statements against the orders and refunds that the release listed.
func addsUp(t *testing.T, n *apptest.Node, r record) {
	want := reports.Balance{Currency: "CNY"}
	for _, item := range r.Lists["/orders"] {
		var o orders.Order
		require.NoError(t, json.Unmarshal(item, &o))
		switch o.Status {
		case orders.OrderPaid:
			want.Held += o.Amount
		case orders.OrderConfirmed:
			want.Earned += o.Amount - o.RefundedAmount
		}
	}
	for _, item := range r.Lists["/refunds"] {
		var refund orders.Refund
		require.NoError(t, json.Unmarshal(item, &refund))
		want.RefundPending += refund.Amount
	}
	want.Received = want.Held + want.Earned + want.RefundPending
	require.Positive(t, min(want.Held, want.Earned, want.RefundPending))
	for _, query := range []string{"", "merchant_id=m-1", fmt.Sprintf("from=%s&to=%s", apptest.T(time.Second), apptest.T(2*time.Second))} {
		assert.Equal(t, []reports.Balance{want}, n.Ledger(query), query)
		lines := apptest.All[reports.Statement](n.Client, "/statements?"+query)
		require.Len(t, lines, 1, query)
		assert.Equal(t, want.Earned, lines[0].Payable, query)
	}
}

func decoded(t *testing.T, text json.RawMessage) (value any) {
	t.Helper()
	require.NoError(t, json.Unmarshal(text, &value))
	return value
}

// keeps reports whether a JSON value is what it was, but for fields that have been added.
func keeps(is, was any) bool {
	switch was := was.(type) {
	case map[string]any:
		is, ok := is.(map[string]any)
		for name, value := range was {
			ok = ok && keeps(is[name], value)
		}
		return ok
	case []any:
		is, ok := is.([]any)
		return ok && slices.EqualFunc(is, was, keeps)
	}
	return is == was
}

func letsThemIn(t *testing.T, n *apptest.Node, r record) {
	n.WithKey(r.Key).Do("GET /orders").Is(http.StatusOK)
	user, err := n.Users.SignedIn(t.Context(), r.SignIn)
	require.NoError(t, err)
	require.Equal(t, r.Login.Name, user.Name)
	_, err = n.Users.Verify(t.Context(), r.Login)
	require.NoError(t, err)
}

func runsToItsEnd(t *testing.T, n *apptest.Node) {
	n.Sound()
	for _, dead := range apptest.All[events.Task](n.Client, "/tasks?state=DEAD") {
		n.Do(fmt.Sprintf("POST /tasks/%s/%s/retry", dead.Executor, dead.Key)).Is(http.StatusOK)
	}
	var waiting []string
	require.NoError(t, n.DB.Table("remote_calls").Where("executor = 'billing'").Pluck("id", &waiting).Error)
	for _, id := range waiting {
		n.Do("POST /tasks/billing/waiting/result", remote.Result{CallID: id, Succeeded: true}).Is(http.StatusOK)
	}
	// Each stop is inside one of the stored windows, or just after it.
	for _, at := range []time.Duration{2, 40, 70, 130, 190, 24*60 + 1, 26 * 60} {
		n.At(at * time.Minute)
		require.NoError(t, n.Webhooks.Dispatch(t.Context()))
		n.Sound()
	}
	for table, unfinished := range map[string]string{
		"promotions":    "closed_at = 0 OR opened_at = 0",
		"teams":         "finished_at = 0",
		"orders":        "finished_at = 0",
		"deliveries":    "status <> 'SUCCEEDED'",
		"schedule_runs": "finished_at = 0",
		"trigger_tasks": "state = 'DEAD' OR live = 1 AND executor <> 'schedule.fire'",
	} {
		var ids []int64
		require.NoError(t, n.DB.Table(table).Where(unfinished).Pluck("id", &ids).Error)
		assert.Empty(t, ids, "unfinished %s", table)
	}
	runs := apptest.All[struct{ Outcome string }](n.Client, "/schedules/nightly/runs")
	assert.Equal(t, []struct{ Outcome string }{{"SUCCEEDED"}, {"SUCCEEDED"}}, runs, "the run in hand, and the next night's")
}

func TestANewerReleasesDatabaseIsRefusedAndLeftAlone(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		db := store.Open(t)
		cfg, err := config.Load(map[string]string{"mysql-dsn": store.MySQLDSN, "sqlite-path": store.SQLitePath}, nil)
		require.NoError(t, err)
		for _, table := range []string{"migrations", "trigger_migrations"} { // the second is looked at first
			require.NoError(t, db.Exec("INSERT INTO "+table+" (version_id, is_applied) VALUES (9999, TRUE)").Error)
			before := dump(t, db)
			_, err := pintuan.Open(t.Context(), cfg)
			require.ErrorIs(t, err, trigger.ErrNewerSchema)
			require.Regexp(t, " "+table+`: .*newer release: its schema is version 9999, and this program knows up to \d+$`, err.Error())
			require.Equal(t, before, dump(t, db))
		}
	})
}

// SQLite commits a migration with its record, so only MySQL can run one twice.
func TestEveryMigrationCanRunAgainAfterACrash(t *testing.T) {
	t.Parallel()
	shop := httptest.NewServer(http.NotFoundHandler())
	defer shop.Close()
	n := node(t, testenv.MySQL(t), 0)
	r := populate(t, n, shop.URL)
	r.Lists = lists(n)
	require.NoError(t, n.DB.Exec("DELETE FROM migrations WHERE version_id > 0").Error)
	require.NoError(t, n.DB.Migrate(t.Context()))
	readsTheSame(t, n, r)
	addsUp(t, n, r)
	letsThemIn(t, n, r)
}
