package orders_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// subsidised returns a node, and a checkout of three units for 2470. The platform pays for 100 of its discount of 500.
func subsidised(t *testing.T) (*apptest.Node, orders.Checkout) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	c := apptest.Checkout(n.Create(apptest.FlashSale(apptest.T(0), apptest.T(time.Hour))), 0)
	c.Quantity, c.DiscountAmount, c.PlatformDiscount = 3, 500, 100
	return n, c
}

func TestThePlatformsDiscountIsNeverAboveTheDiscountAndChangesWithIt(t *testing.T) {
	n, c := subsidised(t)
	with := func(discount, platformDiscount int64) orders.Checkout {
		other := c
		other.DiscountAmount, other.PlatformDiscount = discount, platformDiscount
		return other
	}
	refusedAt := func(r apptest.Reply) string { return r.Refused(http.StatusUnprocessableEntity, "invalid")[0].Field }
	assert.Equal(t, "platform_discount_amount", refusedAt(n.Do("POST /orders", with(0, 1))))
	assert.Equal(t, "orders[0].platform_discount_amount", refusedAt(n.Do("POST /carts", orders.Cart{Orders: []orders.Checkout{with(500, 501)}})))

	o := n.Place(c)
	patch := "PATCH /orders/" + o.OrderNo
	for _, body := range []string{`{"discount_amount": 99}`, `{"platform_discount_amount": 501}`, `{"discount_amount": 600, "platform_discount_amount": 601}`} {
		assert.Equal(t, "platform_discount_amount", refusedAt(n.Do(patch, body)), body)
	}
	assert.Equal(t, o, n.Order(o))
	n.Do(patch, `{"discount_amount": 900, "platform_discount_amount": 700}`).Is(http.StatusOK)
	n.Do(patch, `{"platform_discount_amount": 900}`).Is(http.StatusOK)
	o = n.Order(o)
	assert.Equal(t, []int64{2070, 900}, []int64{o.Amount, o.PlatformDiscount})
	assert.Equal(t, map[string]events.Change{"platform_discount_amount": {Old: []byte("700"), New: []byte("900")}}, n.Events("type=order.updated")[1].Changes)

	n.Do("POST /orders", c).Is(http.StatusOK)
	n.Do("POST /orders", with(900, 900)).Is(http.StatusOK)
	n.Do("POST /orders", with(500, 0)).Refused(http.StatusConflict, "order_no_taken")
	n.Sound()
}

func TestAReturnMayNameItsSubsidyButTheLastGivesBackAllTheRest(t *testing.T) {
	n, c := subsidised(t)
	o := n.Pay(n.Place(c)).Order
	subsidy := func(status int, asked orders.Return) int64 {
		return apptest.Read[orders.Refund](n.Return(o, asked).Is(status)).Subsidy
	}
	first := orders.Return{RefundNo: "R-1", Amount: 470, Quantity: 1}
	assert.EqualValues(t, 33, subsidy(http.StatusCreated, first))
	assert.EqualValues(t, 33, subsidy(http.StatusOK, first))
	first.Subsidy = new(int64(34))
	n.Return(o, first).Refused(http.StatusConflict, "refund_no_taken")

	named := orders.Return{RefundNo: "R-2", Quantity: 2, Subsidy: new(int64(0))}
	assert.Zero(t, subsidy(http.StatusCreated, named))
	assert.Zero(t, subsidy(http.StatusOK, named))

	last := orders.Return{RefundNo: "R-3", Amount: 2000, Subsidy: new(int64(66))}
	assert.Equal(t, "subsidy", n.Return(o, last).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
	last.Subsidy = nil
	assert.EqualValues(t, 67, subsidy(http.StatusCreated, last))
	n.Sound()
}
