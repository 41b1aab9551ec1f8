package orders_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// sold returns a confirmed order of some units, whose team has one more.
func (s shop) sold(units int64) orders.Order {
	c := s.checkout(s.Buy(s.p, 0).TeamID)
	c.Quantity = units
	return s.Pay(s.Place(c)).Order
}

func TestAReturnIsRefundedOnceAndGoesTheWayOfEveryRefund(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		o, asked := s.sold(3), orders.Return{RefundNo: "R-1", Amount: 2000, Quantity: 2, Reason: "Dented"}
		team, refund := s.Team(o.TeamID), apptest.Read[orders.Refund](s.Return(o, asked).Is(http.StatusCreated))
		assert.Equal(t, orders.Refund{
			ID: 1, Key: refund.Key, PaymentID: o.PaymentID, OrderNo: o.OrderNo, PromotionID: s.p.ID, MerchantID: "m-1", TeamID: o.TeamID, Amount: 2000, Currency: "CNY",
			Reason: orders.AfterSale, Status: orders.RefundPending, Attempt: 1, CreatedAt: apptest.T(0), RefundNo: "R-1", Quantity: 2, Note: "Dented",
		}, refund)

		s.Do("POST /refunds/1/result", `{"succeeded": false}`).Is(http.StatusOK)
		assert.Equal(t, orders.RefundFailed, apptest.Read[orders.Refund](s.other().Return(o, asked).Is(http.StatusOK)).Status)
		s.Return(o, orders.Return{RefundNo: "R-2", Amount: 971}).Refused(http.StatusConflict, "over_refund")
		s.Return(o, orders.Return{RefundNo: "R-2", Quantity: 2}).Refused(http.StatusConflict, "over_refund")
		s.Return(s.sold(3), asked).Refused(http.StatusConflict, "refund_no_taken")
		asked.Amount--
		s.Return(o, asked).Refused(http.StatusConflict, "refund_no_taken")

		units := apptest.Read[orders.Refund](s.Return(o, orders.Return{RefundNo: "R-2", Quantity: 1}))
		assert.Equal(t, orders.RefundSucceeded, units.Status)
		assert.Len(t, s.Events("type=refund.requested"), 1, "units alone ask the shop for nothing")

		o.RefundedAmount, o.ReturnedQuantity = 2000, 3
		assert.Equal(t, orders.Receipt{Outcome: orders.Accepted, Order: o}, s.Pay(o))
		assert.Equal(t, team, s.Team(o.TeamID))
		assert.EqualValues(t, 8, s.taken())
	})
}

func TestRestockedUnitsSellAgainButNotToABuyerAtTheLimit(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) { f.Goods[0].Quota, f.LimitPerBuyer = 4, new(int64(2)) }, func(t *testing.T, s shop) {
		o, again := s.sold(2), s.checkout(0)
		s.Do("POST /orders", again).Refused(http.StatusConflict, "sold_out")
		for range 2 {
			assert.EqualValues(t, 1, apptest.Read[orders.Refund](s.Return(o, orders.Return{RefundNo: "R-1", Amount: 990, Quantity: 1, Restock: true})).Restocked)
		}
		assert.EqualValues(t, 2, s.taken())
		again.BuyerID = o.BuyerID
		s.Do("POST /orders", again).Refused(http.StatusConflict, "limit_exceeded")
		s.Buy(s.p, 0)

		s.Jump(end)
		assert.Zero(t, apptest.Read[orders.Refund](s.Return(o, orders.Return{RefundNo: "R-2", Quantity: 1, Restock: true})).Restocked)
		assert.EqualValues(t, 3, s.taken())
	})
}

func TestTwentyReturnsAtOnceNeverPassTheOrder(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		rush := func(ask func(i int, node *apptest.Node) apptest.Reply) map[string]int {
			replies, counts := make([]apptest.Reply, 20), map[string]int{}
			s.together(20, func(i int, node *apptest.Node) { replies[i] = ask(i, node) })
			for _, r := range replies {
				counts[fmt.Sprint(r.Code, r.Problem().Code)]++
			}
			return counts
		}
		o := s.sold(5)
		assert.Equal(t, map[string]int{"201": 4, "409over_refund": 16}, rush(func(i int, node *apptest.Node) apptest.Reply {
			return node.Return(o, orders.Return{RefundNo: fmt.Sprint("money-", i), Amount: 1000})
		}))
		assert.Equal(t, map[string]int{"201": 1, "200": 19}, rush(func(_ int, node *apptest.Node) apptest.Reply {
			return node.Return(o, orders.Return{RefundNo: "same", Amount: 900, Quantity: 1, Restock: true})
		}))
		assert.Equal(t, map[string]int{"201": 2, "409over_refund": 18}, rush(func(i int, node *apptest.Node) apptest.Reply {
			return node.Return(o, orders.Return{RefundNo: fmt.Sprint("units-", i), Quantity: 2, Restock: true})
		}))
		assert.EqualValues(t, 1, s.taken())

		two := []orders.Order{s.sold(1), s.sold(1)}
		assert.Equal(t, map[string]int{"201": 1, "200": 9, "409refund_no_taken": 10}, rush(func(i int, node *apptest.Node) apptest.Reply {
			return node.Return(two[i%2], orders.Return{RefundNo: "shared", Amount: 1})
		}))
	})
}

func TestAStuckRefundShowsInTheStatsAndAMetric(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		o := s.sold(1)
		for i := range int64(4) {
			s.Return(o, orders.Return{RefundNo: fmt.Sprint(i), Amount: 1 << i}).Is(http.StatusCreated)
		}
		s.Do("POST /refunds/1/result", `{"succeeded": false}`).Is(http.StatusOK)
		s.Do(s.IDs("POST /refunds/{2}/result"), `{"succeeded": true}`).Is(http.StatusOK)
		for overdue, at := range map[int64]time.Duration{0: 24 * time.Hour, 2: 24*time.Hour + ms} {
			s.Jump(at)
			stats := apptest.Read[reports.Stats](s.Do(fmt.Sprintf("GET /promotions/%d/stats", s.p.ID)))
			assert.Equal(t, reports.Stuck{RefundsFailed: 1, RefundsOverdue: overdue}, stats.Stuck)
			assert.Equal(t, reports.RefundSums{RefundPendingAmount: 12, RefundFailedAmount: 1, RefundSucceededAmount: 2}, stats.RefundSums)
			assert.Equal(t, []int64{1980, 15, 1965}, []int64{stats.Revenue, stats.RefundedAmount, stats.NetRevenue})
			assert.Contains(t, s.Do("GET //metrics").Body.String(), fmt.Sprintf("{state=\"failed\"} 1\npintuan_refunds_stuck{state=\"overdue\"} %d\n", overdue))
		}
	})
}
