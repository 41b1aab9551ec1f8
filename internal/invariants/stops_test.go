package invariants_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestAStopThatHasNotTakenEffectIsNamed(t *testing.T) {
	t.Parallel()
	n, f := apptest.New(t, testenv.AnyStore(t)), apptest.FlashSale(apptest.T(0), apptest.T(time.Hour))
	f.Goods = []promotion.GoodsFields{{SKU: "A", Price: 1}, {SKU: "B", Price: 1}}
	o := n.Buy(n.Create(f), 0)
	require.NoError(t, n.DB.Exec("UPDATE goods SET stopped = (sku = 'B'), orders_cancelled_at = 1").Error)
	found, err := invariants.Check(t.Context(), n.DB, n.Engine.Now())
	require.NoError(t, err)
	assert.Equal(t, []string{
		"campaign 1 is wrong about whether it has a stopped SKU",
		`campaign 1, SKU "B": it is stopped, but is still reserved and on offer`,
		`campaign 1, SKU "A": its orders are to be cancelled, but it is not stopped`,
		`order "` + o.OrderNo + `" was confirmed after the stop of its SKU had asked to cancel it`,
	}, found)
}
