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
	"github.com/pintuan/pintuan/promotion"
)

func flash(f *promotion.Fields) { f.Kind, f.TeamSize = new(promotion.FlashSale), nil }

func TestAFlashSaleOrderHasNoTeamAndIsConfirmedByItsPayment(t *testing.T) {
	eachShop(t, flash, func(t *testing.T, s shop) {
		checkout := s.checkout(0)
		checkout.Metadata = `{"channel":"app"}`
		o, other := s.Pay(s.Place(checkout)).Order, s.Place(s.checkout(0))
		assert.Equal(t, []any{orders.OrderConfirmed, int64(0), checkout.Metadata}, []any{o.Status, o.TeamID, o.Metadata})
		assert.Empty(t, apptest.All[orders.Team](s.Client, "/teams"))
		s.Do("POST /orders", checkout).Is(http.StatusOK)
		checkout.Metadata = `{"channel":"web"}`
		s.Do("POST /orders", checkout).Refused(http.StatusConflict, "order_no_taken")
		assert.Equal(t, "team_id", s.Do("POST /orders", s.checkout(1)).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)

		s.Do("POST /orders", fmt.Sprintf(`{"order_no": %q, "promotion_id": 1, "sku": %q, "quantity": 1, "buyer_id": %q, "metadata": null}`, other.OrderNo, other.SKU, other.BuyerID)).Is(http.StatusOK)

		s.Return(o, orders.Return{RefundNo: "R-1", Amount: 90}).Is(http.StatusCreated)
		history := s.Events("order_no=%s", o.OrderNo)
		assert.Equal(t, []events.Type{events.OrderPlaced, events.OrderPaid, events.OrderConfirmed, events.RefundRequested}, apptest.Types(history))
		assert.Equal(t, events.Subject{MerchantID: "m-1", PromotionID: s.p.ID, OrderNo: o.OrderNo}, history[2].Subject)
		assert.Contains(t, string(history[2].Data), `"metadata":{"channel":"app"}`)
		assert.Equal(t, int64(900), s.Ledger("")[0].Earned)

		s.At(timeout)
		s.cancelled(other, orders.Timeout)
		assert.Equal(t, int64(1), s.taken())
	})
}

func TestAFlashSaleOrderOfTheLastSecondKeepsItsWholeTimeToPay(t *testing.T) {
	eachShop(t, flash, func(t *testing.T, s shop) {
		const timeout = 5 * time.Minute
		s.At(end - ms)
		paid, unpaid := s.Place(s.checkout(0)), s.Place(s.checkout(0))
		s.At(end + timeout - 2*ms)
		require.Equal(t, promotion.Final, s.Promotion(s.p.ID).State)
		assert.Equal(t, apptest.T(end+timeout-ms), s.Order(paid).PayBy)
		assert.Equal(t, orders.OrderConfirmed, s.Pay(paid).Order.Status)
		s.At(end + timeout + grace - ms)
		s.cancelled(unpaid, orders.Timeout)
	})
}

func TestTerminatingAFlashSaleCancelsOnlyItsUnpaidOrders(t *testing.T) {
	eachShop(t, flash, func(t *testing.T, s shop) {
		confirmed, unpaid := s.Buy(s.p, 0), s.Place(s.checkout(0))
		s.Act(s.p.ID, promotion.Terminate).Is(http.StatusOK)
		s.Sound()
		s.At(0)
		s.cancelled(unpaid, orders.Terminated)
		assert.Equal(t, orders.OrderConfirmed, s.Order(confirmed).Status)
	})
}

func TestAHundredBuyersGetAFlashSalesLastTenUnits(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) { flash(f); f.Goods[0].Quota = 10 }, func(t *testing.T, s shop) {
		placed, refused := s.rush(100, func() orders.Checkout { return s.checkout(0) })
		require.Len(t, placed, 10)
		assert.Equal(t, map[string]int{"sold_out": 90}, refused)
		s.together(20, func(i int, node *apptest.Node) { node.Pay(placed[i/2]) })
		assert.Len(t, s.Events("type=order.confirmed"), 10)
	})
}

func TestAFlashSalePaymentThatRacesACancelIsKeptOrRefunded(t *testing.T) {
	eachShop(t, flash, func(t *testing.T, s shop) {
		other, seen := s.other(), map[string]bool{}
		for round := range 10 {
			o := s.Place(s.checkout(0))
			var receipt orders.Receipt
			var cancel apptest.Reply
			s.Race(round, func() { receipt = s.Pay(o) }, func() { cancel = other.Cancel(o) })
			seen[fmt.Sprint(receipt.Outcome, " ", cancel.Code, " ", s.Order(o).Status)] = true
		}
		assert.Equal(t, map[string]bool{"accepted 409 CONFIRMED": true, "refund_requested 200 CANCELLED": true}, seen)
	})
}

func TestOneCartPaysForOrdersOfBothKindsAndACustomCampaignSellsNothing(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		quick := s.Create(apptest.FlashSale(apptest.T(0), apptest.T(end)))
		a, b := s.Place(s.checkout(0)), s.Place(apptest.Checkout(quick, 0))
		s.PayCart("P", b, a).Is(http.StatusOK)
		assert.Equal(t, []orders.OrderStatus{orders.OrderPaid, orders.OrderConfirmed}, []orders.OrderStatus{s.Order(a).Status, s.Order(b).Status})

		checkout := s.checkout(0)
		checkout.PromotionID = s.Create(apptest.Custom(apptest.T(0), apptest.T(end))).ID
		s.Do("POST /orders", checkout).Refused(http.StatusConflict, "not_for_sale")
	})
}
