package database_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// unsettle gives each of a node's inserts another step between its ids, as Galera
// does to running connections. It returns the tables that have had several rows at once.
func unsettle(t *testing.T, n *apptest.Node) *sync.Map {
	var inserts atomic.Int64
	var batched sync.Map
	step := func(db *gorm.DB) {
		_, err := db.Statement.ConnPool.ExecContext(db.Statement.Context, fmt.Sprint("SET auto_increment_increment = ", 2+inserts.Add(1)%5))
		assert.NoError(t, err)
	}
	count := func(db *gorm.DB) {
		if into, ok := strings.CutPrefix(db.Statement.SQL.String(), "INSERT INTO "); ok && db.RowsAffected > 1 {
			batched.Store(strings.Trim(strings.Fields(into)[0], "`"), true)
		}
	}
	create, spelledOut := n.DB.Callback().Create(), n.DB.Callback().Raw()
	require.NoError(t, errors.Join(
		create.Before("gorm:create").Register("unsettle", step), create.Register("count", count),
		spelledOut.Before("gorm:raw").Register("unsettle", step), spelledOut.Register("count", count)))
	return &batched
}

// readBack has a connection to MariaDB do without the ids that it can return, as one to MySQL must.
func readBack(db *database.DB) {
	create := db.Callback().Create()
	create.Clauses = slices.DeleteFunc(create.Clauses, func(name string) bool { return name == "RETURNING" })
}

func TestAWholeSaleHoldsWhileTheStepBetweenIDsChanges(t *testing.T) {
	t.Parallel()
	t.Run("ids returned", func(t *testing.T) { sellUnsettled(t, func(*database.DB) {}) })
	t.Run("ids read back", func(t *testing.T) { sellUnsettled(t, readBack) })
}

func sellUnsettled(t *testing.T, prepare func(*database.DB)) {
	n := apptest.New(t, testenv.MySQL(t))
	prepare(n.DB)
	nodes, batched := []*apptest.Node{n, n.Peer()}, unsettle(t, n)
	var calls atomic.Int64
	shop := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) }))
	defer shop.Close()
	n.Do("POST /webhooks", fmt.Sprintf(`{"url": %q, "events": ["refund.requested"]}`, shop.URL)).Is(http.StatusCreated)
	n.Do("PUT /executors/x", remote.Settings{URLs: []string{shop.URL}}).Is(http.StatusCreated)
	sheet := "name,sku,price,team_size,ends_at\n"
	for i := range 3 {
		n.Do(fmt.Sprint("PUT /schedules/s", i), `{"executor": "x", "fixed_rate_seconds": 60}`).Is(http.StatusCreated)
		sheet += fmt.Sprintf("Tea %d,TEA-%[1]d,9.90,2,%s\n", i, apptest.T(time.Minute))
	}
	campaigns := apptest.Read[apptest.Page[promotion.Promotion]](n.Do("POST /promotions/import?merchant_id=m", sheet)).Items
	require.Equal(t, apptest.All[promotion.Promotion](n.Client, "/promotions"), campaigns)

	placed := make([]orders.Order, 40)
	var wg sync.WaitGroup
	for i := range placed {
		wg.Go(func() { placed[i] = nodes[i%2].Place(apptest.Checkout(campaigns[0], 0)) })
	}
	wg.Wait()
	for _, o := range placed {
		require.Equal(t, o, n.Order(o))
		require.Equal(t, o.OrderNo, n.Team(o.TeamID).Members[0].OrderNo)
		n.Pay(o)
	}
	n.Sound()

	n.At(time.Minute)
	require.NoError(t, n.Webhooks.Dispatch(t.Context()))
	n.At(time.Minute)
	n.Sound()
	assert.EqualValues(t, len(placed)+3, calls.Load(), "a webhook for each refund, and a run of each schedule")
	for _, e := range n.Events("type=refund.requested") {
		require.Equal(t, e.OrderNo, apptest.Read[orders.Refund](n.Do(fmt.Sprint("GET /refunds/", e.RefundID))).OrderNo)
	}
	for _, table := range []string{"promotions", "teams", "orders", "refunds", "deliveries", "schedule_runs", "trigger_tasks", "events"} {
		_, tried := batched.Load(table)
		assert.True(t, tried, table)
	}
}

func TestAnotherWritersRowAmongOursIsNotTakenForOne(t *testing.T) {
	t.Parallel()
	type thing struct{ ID, Owner int64 }
	db := testenv.MySQL(t).Open(t)
	readBack(db)
	require.NoError(t, db.Exec("CREATE TABLE things (id BIGINT AUTO_INCREMENT PRIMARY KEY, owner BIGINT)").Error)
	require.NoError(t, db.Callback().Create().Register("intrude", func(*gorm.DB) {
		require.NoError(t, db.Exec("INSERT INTO things VALUES (2, 99)").Error)
	}))
	ours := []*thing{{Owner: 1}, {Owner: 2}, {Owner: 1}}
	require.NoError(t, db.Write(t.Context(), func(tx *gorm.DB) error {
		return database.InsertWithIDs(tx, "things", ours, "owner IN ?", func(r *thing) (*int64, int64) { return &r.ID, r.Owner })
	}))
	assert.Equal(t, []*thing{{1, 1}, {8, 2}, {15, 1}}, ours)
}
