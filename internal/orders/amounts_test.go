package orders_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

func (s shop) charged(shipping, discount int64) orders.Checkout {
	c := s.checkout(0)
	c.ShippingAmount, c.DiscountAmount = shipping, discount
	return c
}

func TestAnOrderIsPaidWithItsShippingAndDiscount(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		first := s.charged(800, 500)
		o := s.Place(first)
		assert.Equal(t, []int64{990, 800, 500, 1290}, []int64{o.GoodsAmount, o.ShippingAmount, o.DiscountAmount, o.Amount})

		path := "PATCH /orders/" + o.OrderNo
		for range 2 {
			o = apptest.Read[orders.Order](s.Do(path, `{"shipping_amount": 1200, "reason": "Another address"}`))
		}
		assert.Equal(t, []int64{990, 1200, 500, 1690}, []int64{o.GoodsAmount, o.ShippingAmount, o.DiscountAmount, o.Amount})
		updates := s.Events("type=order.updated")
		require.Len(t, updates, 1)
		assert.Equal(t, "Another address", updates[0].Reason)
		assert.Equal(t, map[string]events.Change{
			"shipping_amount": {Old: []byte("800"), New: []byte("1200")}, "amount": {Old: []byte("1290"), New: []byte("1690")},
		}, updates[0].Changes)

		assert.Equal(t, o, apptest.Read[orders.Order](s.Do("POST /orders", first).Is(http.StatusOK)))
		first.ShippingAmount++
		s.Do("POST /orders", first).Refused(http.StatusConflict, "order_no_taken")

		assert.Equal(t, orders.WrongAmount, apptest.Read[orders.Receipt](s.notify(o, "old", 1290)).Refund.Reason)
		assert.Equal(t, orders.Accepted, s.Pay(o).Outcome)
		s.Do(path, `{"shipping_amount": 0}`).Refused(http.StatusConflict, "not_editable")

		late := s.Place(s.checkout(0))
		s.Jump(timeout)
		s.Do("PATCH /orders/"+late.OrderNo, `{"shipping_amount": 1}`).Refused(http.StatusConflict, "not_editable")
	})
}

func TestAPaymentOfNothingPaysAFreeOrderAndIsNeverRefunded(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		free, late, priced := s.Place(s.charged(10, 1000)), s.Place(s.charged(0, 990)), s.Place(s.checkout(0))
		s.notify(priced, "none", 0).Refused(http.StatusUnprocessableEntity, "invalid")
		assert.Equal(t, orders.WrongAmount, apptest.Read[orders.Receipt](s.notify(free, "some", 1)).Refund.Reason)
		assert.Equal(t, orders.OrderPaid, s.Pay(free).Order.Status)
		assert.Equal(t, orders.NotAccepted, apptest.Read[orders.Receipt](s.notify(free, "second", 0)).Outcome)

		s.At(end)
		for range 2 {
			assert.Equal(t, orders.Receipt{Outcome: orders.NotAccepted, Order: s.Order(late)}, s.Pay(late))
		}
		assert.Equal(t, orders.TeamFailure, s.Order(free).CancelReason)
		assert.Len(t, s.Events("type=refund.requested"), 1)
	})
}

func TestTheProvidersTimeShowsOnThePaymentAndDecidesNothingOutsideTheGrace(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		o, late := s.Place(s.checkout(0)), s.Place(s.checkout(0))
		pay := func(o orders.Order, at time.Duration) orders.Receipt {
			return apptest.Read[orders.Receipt](s.Do("POST /orders/"+o.OrderNo+"/payments", orders.Payment{PaymentID: o.OrderNo, Amount: 990, PaidAt: apptest.T(at)}))
		}
		assert.Equal(t, apptest.T(0), pay(o, 2*end).Order.PaidAt)
		assert.Equal(t, orders.Accepted, pay(o, -end).Outcome)
		s.Jump(timeout + grace)
		assert.Equal(t, orders.RefundRequested, pay(late, 0).Outcome)
		assert.Equal(t, []reports.Received{{
			ID: o.OrderNo, OrderNo: o.OrderNo, PromotionID: s.p.ID, MerchantID: "m-1", BuyerID: o.BuyerID, Amount: 990, HeldAmount: 990,
			Currency: "CNY", Outcome: orders.Accepted, ReceivedAt: apptest.T(0), PaidAt: apptest.T(2 * end),
		}}, apptest.All[reports.Received](s.Client, "/payments?order_no="+o.OrderNo))
	})
}

func TestAPaymentRacingAChangeIsJudgedAgainstOneAmount(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		other, seen := s.other(), map[orders.Outcome]bool{}
		for round := range 10 {
			o := s.Place(s.charged(800, 0))
			var receipt orders.Receipt
			var change apptest.Reply
			s.Race(round, func() { receipt = s.Pay(o) }, func() { change = other.Do("PATCH /orders/"+o.OrderNo, `{"shipping_amount": 0}`) })
			seen[receipt.Outcome] = true
			if receipt.Outcome == orders.Accepted {
				change.Refused(http.StatusConflict, "not_editable")
				assert.EqualValues(t, 1790, s.Order(o).Amount)
			} else {
				assert.Equal(t, orders.OrderUnpaid, apptest.Read[orders.Order](change).Status)
				assert.EqualValues(t, 990, s.Order(o).Amount)
				assert.EqualValues(t, 1790, receipt.Refund.Amount)
			}
		}
		assert.Len(t, seen, 2, "the outcomes")
	})
}

func TestBadMoneyIsRefusedByNameAndRecordsNothing(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		dollars := apptest.Campaign(apptest.T(0), apptest.T(end))
		dollars.Currency = new("USD")
		unpaid, abroad, sold := s.Place(s.checkout(0)), s.Place(apptest.Checkout(s.Create(dollars), 0)), s.sold(1)
		names := strings.NewReplacer("$unpaid", unpaid.OrderNo, "$abroad", abroad.OrderNo, "$sold", sold.OrderNo)
		order := func(more string) string {
			return fmt.Sprintf(`{"order_no": "new", "promotion_id": %d, "sku": %q, "quantity": 1, "buyer_id": "b", %s}`, s.p.ID, s.p.Goods[0].SKU, more)
		}
		cart := func(more string) string {
			return `{"payment_id": "p", "parts": [{"order_no": "$unpaid", "amount": 990}, ` + more + `]}`
		}
		before := s.Events("")
		for _, c := range []struct{ request, body, want string }{
			{"POST /orders", order(`"shipping_amount": -1`), "422 shipping_amount"},
			{"POST /orders", order(`"discount_amount": 991`), "422 discount_amount must be from 0 to 990"},
			{"POST /orders", order(`"shipping_amount": 10000000000000`), "422 shipping_amount must be from 0 to 9999999999010"},
			{"POST /orders", order(`"shipping_amount": 9223372036854775807`), "422 shipping_amount"},
			{"PATCH /orders/$unpaid", `{"shipping_amount": 10, "discount_amount": 1001}`, "422 discount_amount must be from 0 to 1000"},
			{"PATCH /orders/$unpaid", `{"discount_amount": -1}`, "422 discount_amount"},
			{"PATCH /orders/$unpaid", `{"amount": 1}`, "422 amount is not a known field"},
			{"PATCH /orders/nowhere", `{}`, "404 there is no order"},
			{"POST /payments", cart(`{"order_no": "$sold", "amount": -1}`), "422 parts[1].amount"},
			{"POST /payments", cart(`{"order_no": "$sold", "amount": 18446744073709551617}`), "422 parts[1].amount"},
			{"POST /payments", cart(`{"order_no": "$sold"}`), "422 parts[1].amount is required"},
			{"POST /payments", cart(`{"order_no": "$unpaid", "amount": 1}`), "422 parts[1].order_no is in the payment twice"},
			{"POST /payments", cart(`{"order_no": "nowhere", "amount": 1}`), `404 parts[1].order_no names no order: there is no "nowhere"`},
			{"POST /payments", cart(`{"order_no": "", "amount": 1}`), "422 parts[1].order_no is required"},
			{"POST /payments", cart(`{"order_no": "$abroad", "amount": 990}`), "422 parts[1].order_no is an order in USD, but the first part is in CNY"},
			{"POST /payments", cart(strings.Repeat(`{},`, 99) + `{}`), "422 parts must have from 1 to 100 items"},
			{"POST /payments", `{"payment_id": "p", "parts": []}`, "422 parts must have from 1 to 100 items"},
			{"POST /orders/$sold/refunds", `{"refund_no": "r", "amount": -1}`, "422 amount"},
			{"POST /orders/$sold/refunds", `{"refund_no": "r", "amount": 0}`, "422 amount cannot be 0 unless units are returned"},
			{"POST /orders/$sold/refunds", `{"refund_no": " ", "amount": 1}`, "422 refund_no is required"},
			{"POST /orders/$sold/refunds", `{"refund_no": "r", "amount": 991}`, "409 amount must be from 0 to 990"},
			{"POST /orders/$sold/refunds", `{"refund_no": "r", "amount": 1, "quantity": 2}`, "409 quantity must be from 0 to 1"},
			{"POST /orders/$unpaid/refunds", `{"refund_no": "r", "amount": 1}`, "409 cannot make an after-sale refund for an order that is unpaid"},
			{"GET /ledger?from=2040-01-02T00:00:00Z&to=2040-01-01T00:00:00Z", "", "422 to must not be before from"},
			{"GET /payments?cursor=nonsense", "", "422 cursor must be a next_cursor"},
			{"GET /orders?from=2040-01-02T00:00:00Z&cursor=999", "", "422 cursor must be a next_cursor"},
			{"GET /exports/orders?time_zone=Mars", "", "422 time_zone must be an IANA name"},
		} {
			reply := s.Do(names.Replace(c.request), names.Replace(c.body))
			require.False(t, reply.OK(), c.want)
			assert.Contains(t, fmt.Sprint(reply.Code, " ", reply.Problem().Errors[0].Message), c.want)
		}
		assert.Equal(t, before, s.Events(""))
		assert.Empty(t, apptest.All[reports.Received](s.Client, "/payments?payment_id=p"))
		s.Return(sold, orders.Return{RefundNo: "r", Amount: 1}).Is(http.StatusCreated)
	})
}
