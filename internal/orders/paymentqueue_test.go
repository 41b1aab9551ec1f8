package orders_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

func TestPaymentsThatShareATransactionAreJudgedAsIfInTurn(t *testing.T) {
	eachShop(t, size(3), func(t *testing.T, s shop) {
		team := s.Buy(s.p, 0).TeamID
		second, third := s.Place(s.checkout(team)), s.Place(s.checkout(team))
		payment := func(id string, o orders.Order) orders.CartPayment {
			return orders.CartPayment{PaymentID: id, Parts: []orders.Part{{OrderNo: o.OrderNo, Amount: o.Amount}}}
		}
		receipts, refusals, err := s.Orders.PayTogether(t.Context(),
			payment("a", second), payment("a", second), payment("b", second), payment("b", second),
			payment("a", third), payment("c", orders.Order{OrderNo: "unknown"}), payment("d", third))
		require.NoError(t, err)

		var got []string
		for i, refusal := range refusals {
			if refusal != nil {
				got = append(got, problem.Causes(refusal).Main().Code)
			} else {
				got = append(got, string(receipts[i][0].Outcome)+" "+string(receipts[i][0].Order.Status))
			}
		}
		assert.Equal(t, []string{
			"accepted PAID", "accepted PAID", "refund_requested PAID", "refund_requested PAID", "payment_conflict", "not_found", "accepted CONFIRMED",
		}, got)
		refunds := s.Refunds(second)
		require.Len(t, refunds, 1)
		assert.Equal(t, []int64{refunds[0].ID, refunds[0].ID}, []int64{receipts[2][0].Refund.ID, receipts[3][0].Refund.ID})
		assert.Equal(t, []string{"a", "d"}, []string{s.Order(second).PaymentID, s.Order(third).PaymentID})
		assert.Equal(t, orders.TeamSucceeded, s.Team(team).Status)

		require.NoError(t, s.Publish(t.Context()))
		paid := apptest.All[events.Event](s.Client, "/events?type=order.paid")
		assert.Equal(t, []string{"a", "d"}, []string{paid[1].Actor, paid[2].Actor})
	})
}
