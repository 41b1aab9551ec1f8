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
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func (s shop) notify(o orders.Order, paymentID string, amount int64) apptest.Reply {
	return s.Do("POST /orders/"+o.OrderNo+"/payments", orders.Payment{PaymentID: paymentID, Amount: amount})
}

func TestATeamSucceedsWithItsLastPayment(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		leader := s.Buy(s.p, 0)
		assert.Equal(t, orders.OrderPaid, leader.Status)
		c := s.checkout(leader.TeamID)
		c.Quantity = 3
		member := s.Pay(s.Place(c)).Order

		team := s.Team(leader.TeamID)
		assert.Equal(t, orders.TeamSucceeded, team.Status)
		assert.Equal(t, []orders.Member{
			{BuyerID: leader.BuyerID, OrderNo: leader.OrderNo, Status: orders.OrderConfirmed, Leader: true},
			{BuyerID: member.BuyerID, OrderNo: member.OrderNo, Status: orders.OrderConfirmed},
		}, team.Members)
		assert.Equal(t, []events.Type{events.OrderPlaced, events.OrderPaid, events.OrderConfirmed}, apptest.Types(s.Events("order_no=%s", leader.OrderNo)))
		assert.Len(t, s.Events("team_id=%d", team.ID), 8)
		assert.Empty(t, s.Events("order_no=unknown"))
		s.Cancel(member).Refused(http.StatusConflict, "invalid_transition")

		s.Buy(s.p, 0)
		s.Place(s.checkout(0))
		s.At(end)
		assert.Equal(t, reports.Stats{
			Teams:       map[orders.TeamStatus]int64{"PENDING": 0, "FORMING": 0, "SUCCEEDED": 1, "FAILED": 1, "CANCELLED": 1},
			SuccessRate: 0.5, Buyers: 2, Units: 4, Revenue: 4 * 990, NetRevenue: 4 * 990, Currency: "CNY",
			Refunds: 1, RefundedAmount: 990, RefundSums: reports.RefundSums{RefundPendingAmount: 990},
		}, apptest.Read[reports.Stats](s.Do(fmt.Sprintf("GET /promotions/%d/stats", s.p.ID))))
		s.Do(fmt.Sprintf("DELETE /promotions/%d", s.p.ID)).Refused(http.StatusConflict, "invalid_transition")
	})
}

func TestNoticesRacingTheTimeoutPayOnceOrRefundOnce(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		other, seen := s.other(), map[orders.Outcome]bool{}
		for round := range 10 {
			o, due := s.Place(s.checkout(0)), (timeout+grace)*time.Duration(round+1)
			s.Jump(due - ms)
			outcomes := make([]orders.Outcome, 3)
			s.Race(round, func() {
				s.together(3, func(i int, node *apptest.Node) { outcomes[i] = node.Pay(o).Outcome })
			}, func() { other.At(due) })
			seen[outcomes[0]] = true
			assert.Equal(t, []orders.Outcome{outcomes[0], outcomes[0], outcomes[0]}, outcomes)
			if outcomes[0] == orders.Accepted {
				assert.Equal(t, orders.OrderPaid, s.Order(o).Status)
				assert.Empty(t, s.Refunds(o))
			} else {
				s.cancelled(o, orders.Timeout)
				assert.Len(t, s.Refunds(o), 1)
			}
		}
		assert.Len(t, seen, 2, "the outcomes")
	})
}

func TestALatePaymentTakesNothingFromTheNextBuyer(t *testing.T) {
	oneShop(t, testenv.AnyStore, quota(2), func(t *testing.T, s shop) {
		slow := s.Place(s.checkout(0))
		s.At(timeout + grace)
		next := s.Place(s.checkout(0))
		receipt := s.Pay(slow)
		assert.Equal(t, orders.RefundRequested, receipt.Outcome)
		assert.Equal(t, orders.LatePayment, receipt.Refund.Reason)
		assert.Equal(t, receipt, s.Pay(slow))
		assert.Equal(t, orders.Accepted, s.Pay(next).Outcome)
		assert.EqualValues(t, 1, s.taken())
	})
}

func TestWithNoGraceAPaymentIsLateFromPayByWithTheEngineStopped(t *testing.T) {
	oneShop(t, testenv.AnyStore, func(f *promotion.Fields) { f.PayGraceSeconds = new(int64(0)) }, func(t *testing.T, s shop) {
		a, b := s.Place(s.checkout(0)), s.Place(s.checkout(0))
		assert.Equal(t, apptest.T(timeout), a.PayBy)
		s.Jump(timeout - ms)
		assert.Equal(t, orders.Accepted, s.Pay(a).Outcome)
		s.Jump(timeout)
		assert.Equal(t, orders.RefundRequested, s.Pay(b).Outcome)
		s.cancelled(b, orders.Timeout)
		assert.Equal(t, orders.TeamCancelled, s.Team(b.TeamID).Status)
	})
}

func TestWrongAndSecondPaymentsGoBackInFull(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		o, other := s.Place(s.checkout(0)), s.Place(s.checkout(0))
		short := apptest.Read[orders.Receipt](s.notify(o, "short", 989))
		assert.Equal(t, orders.OrderUnpaid, short.Order.Status)
		assert.Equal(t, orders.WrongAmount, short.Refund.Reason)
		assert.EqualValues(t, 989, short.Refund.Amount)

		s.notify(o, "short", 990).Refused(http.StatusConflict, "payment_conflict")
		s.notify(other, "short", 989).Refused(http.StatusConflict, "payment_conflict")
		assert.Equal(t, orders.Accepted, s.Pay(o).Outcome)
		assert.Equal(t, orders.DuplicatePayment, apptest.Read[orders.Receipt](s.notify(o, "second", 990)).Refund.Reason)

		s.At(end)
		assert.Equal(t, orders.Accepted, s.Pay(o).Outcome, "a repeat gives the outcome that it had")
		assert.Len(t, s.Refunds(o), 3)
	})
}

func TestOnePaymentRacingForTwoOrdersPaysOne(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		for round := range 10 {
			placed, codes := []orders.Order{s.Place(s.checkout(0)), s.Place(s.checkout(0))}, make([]int, 2)
			s.race(round, func(i int, node *apptest.Node) {
				codes[i] = node.Do("POST /orders/"+placed[i].OrderNo+"/payments", orders.Payment{PaymentID: fmt.Sprint(round), Amount: 990}).Code
			})
			assert.ElementsMatch(t, []int{http.StatusOK, http.StatusConflict}, codes)
		}
	})
}

func TestARefundIsRetriedUnderOneIDUntilItSucceeds(t *testing.T) {
	oneShop(t, testenv.AnyStore, nil, func(t *testing.T, s shop) {
		o := s.Buy(s.p, 0)
		s.Act(s.p.ID, promotion.Terminate).Is(http.StatusOK)
		s.At(0)
		path := fmt.Sprintf("POST /refunds/%d/", s.Refunds(o)[0].ID)
		expect := func(action, body string, status orders.RefundStatus, attempt int64) {
			t.Helper()
			r := apptest.Read[orders.Refund](s.Do(path+action, body))
			require.Equal(t, status, r.Status)
			require.Equal(t, attempt, r.Attempt)
		}
		s.Do(path+"retry").Refused(http.StatusConflict, "invalid_transition")
		s.Do(path+"result", `{}`).Refused(http.StatusUnprocessableEntity, "invalid")
		s.Do(path+"result", `{"succeeded": true, "attempt": 2}`).Refused(http.StatusUnprocessableEntity, "invalid")
		expect("result", `{"succeeded": false, "detail": "card expired"}`, orders.RefundFailed, 1)
		expect("result", `{"succeeded": false}`, orders.RefundFailed, 1)
		expect("retry", ``, orders.RefundPending, 2)
		expect("result", `{"succeeded": false, "attempt": 1}`, orders.RefundPending, 2)
		expect("result", `{"succeeded": true, "attempt": 1}`, orders.RefundSucceeded, 2)
		s.Do(path+"result", `{"succeeded": false}`).Refused(http.StatusConflict, "already_succeeded")
		s.Do(path+"retry").Refused(http.StatusConflict, "invalid_transition")

		assert.Equal(t, []events.Type{
			events.OrderPlaced, events.OrderPaid, events.OrderCancelled,
			events.RefundRequested, events.RefundFailed, events.RefundRequested, events.RefundSucceeded,
		}, apptest.Types(s.Events("order_no=%s", o.OrderNo)))
	})
}

func TestNoOrderAnswersToAnEmptyNumber(t *testing.T) {
	oneShop(t, testenv.AnyStore, nil, func(t *testing.T, s shop) {
		s.Buy(s.p, 0)
		_, cancelling := s.Orders.Cancel(t.Context(), promotion.Actor{}, "")
		_, reading := s.Reports.Order(t.Context(), promotion.Actor{}, "")
		assert.ErrorContains(t, cancelling, "there is no order")
		assert.ErrorContains(t, reading, "there is no order")
	})
}
