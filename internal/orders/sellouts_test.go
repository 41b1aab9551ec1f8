package orders_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestTakingALastUnitWritesSoldOutAtMostOnceAMinuteOnAllNodes(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, f := apptest.New(t, store), apptest.FlashSale(apptest.T(0), apptest.T(time.Hour))
		f.Goods[0].Quota = 3
		p := n.Create(f)
		n.Place(apptest.Checkout(p, 0))
		cart := orders.Cart{Orders: []orders.Checkout{apptest.Checkout(p, 0), apptest.Checkout(p, 0)}}
		n.Do("POST /carts?dry_run=true", cart).Is(http.StatusOK)
		require.Empty(t, n.Events("type=goods.sold_out"))

		last := apptest.Read[apptest.Page[orders.Order]](n.Do("POST /carts", cart)).Items[1]
		all := n.Events("promotion_id=%d", p.ID)
		require.Equal(t, []events.Type{events.OrderPlaced, events.OrderPlaced, events.GoodsSoldOut}, apptest.Types(all[len(all)-3:]))
		assert.JSONEq(t, fmt.Sprintf(`{"promotion_id": %d, "merchant_id": "m-1", "sku": %q, "quota": 3, "sold_out_at": %q}`, p.ID, last.SKU, apptest.T(0)), string(all[len(all)-1].Data))

		n.Edit(n.Promotion(p.ID), promotion.Fields{Name: new("An edit rewrites the goods")}).Is(http.StatusOK)
		peer := n.Peer()
		for _, step := range []struct {
			at     time.Duration
			events int
		}{{time.Minute - time.Millisecond, 1}, {time.Minute, 2}, {2*time.Minute - time.Millisecond, 2}} {
			n.Jump(step.at)
			n.Cancel(last).Is(http.StatusOK)
			last = peer.Place(apptest.Checkout(p, 0))
			assert.Len(t, n.Events("type=goods.sold_out"), step.events, "at %s", step.at)
		}
		n.Sound()
	})
}
