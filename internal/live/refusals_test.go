package live_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/live"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestRefusalsAreCountedOnAllNodesByCauseAndKeptForAWeek(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		selling, paused := flashSale(n, "m-1", "CNY"), flashSale(n, "m-2", "CNY")
		n.Act(paused.ID, promotion.Pause).Is(http.StatusOK)
		unknown := apptest.Checkout(selling, 0)
		unknown.PromotionID = 999
		for minute, node := range []*apptest.Node{n, n.Peer(), n} {
			n.Jump(time.Duration(minute/2) * 5 * time.Minute)
			cart := orders.Cart{Orders: []orders.Checkout{apptest.Checkout(selling, 0), apptest.Checkout(paused, 0)}}
			node.Do("POST /carts", cart).Refused(http.StatusConflict, "paused")
			node.Do("POST /carts?dry_run=true", cart).Refused(http.StatusConflict, "paused")
			node.Do("POST /orders", apptest.Checkout(paused, 0)).Refused(http.StatusConflict, "paused")
			node.Do("POST /orders", unknown).Refused(http.StatusNotFound, "not_found")
			require.NoError(t, node.Live.StoreRefusals(t.Context()))
		}
		assert.Equal(t, []live.RefusalCount{{Cause: "paused", Checkouts: 6}, {Cause: "not_found", Checkouts: 3}}, board(n.Client, "/live").Refusals)
		assert.Equal(t, []live.RefusalCount{{Cause: "paused", Checkouts: 6}}, board(n.As(auth.Merchant, "m-2"), "/live").Refusals)
		assert.Empty(t, board(n.As(auth.Merchant, "m-1"), "/live").Refusals)
		n.Jump(day)
		assert.Empty(t, board(n.Client, "/live").Refusals)

		require.NoError(t, n.Prepare(t.Context()))
		n.At(7*day + time.Minute)
		var rows int64
		require.NoError(t, n.DB.Table("refusals").Count(&rows).Error)
		assert.EqualValues(t, 2, rows, "those of the later minute")
	})
}

func TestAMinuteOfManyRefusalsHasBoundedRowsAndATrueCount(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.SQLite(t))
	sheet := "name,kind,sku,price,ends_at\n"
	for i := range 12 {
		sheet += fmt.Sprintf("Tea %d,flash_sale,T-%[1]d,1,%s\n", i, apptest.T(day))
	}
	for _, p := range apptest.Read[apptest.Page[promotion.Promotion]](n.Do("POST /promotions/import?merchant_id=m-1", sheet)).Items {
		for cause := range 100 {
			n.Live.CountRefusal(p.ID, fmt.Sprint("cause_", cause))
		}
	}
	require.NoError(t, n.Live.StoreRefusals(t.Context()))
	var stored struct{ Named, Checkouts int64 }
	require.NoError(t, n.DB.Table("refusals").Where("merchant_id = 'm-1'").Select("SUM(promotion_id <> 0) AS named, SUM(checkouts) AS checkouts").Scan(&stored).Error)
	assert.Equal(t, []int64{1000, 1200}, []int64{stored.Named, stored.Checkouts})
}
