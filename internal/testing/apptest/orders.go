package apptest

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/promotion"
)

// Checkout is a new buyer's order for one unit of a campaign's first SKU, in a
// team, or with 0 in a new one.
func Checkout(p promotion.Promotion, teamID int64) orders.Checkout {
	name := rand.Text()[:12]
	return orders.Checkout{OrderNo: "O-" + name, PromotionID: p.ID, SKU: p.Goods[0].SKU, Quantity: 1, BuyerID: "B-" + name, TeamID: teamID}
}

// Place places a new order.
func (c Client) Place(checkout orders.Checkout) orders.Order {
	c.t.Helper()
	return Read[orders.Order](c.Do("POST /orders", checkout).Is(http.StatusCreated))
}

// Pay pays an order in full. Paying it again repeats the same notice.
func (c Client) Pay(o orders.Order) orders.Receipt {
	c.t.Helper()
	payment := orders.Payment{PaymentID: fmt.Sprintf("P-%d", o.ID), Amount: o.Amount}
	return Read[orders.Receipt](c.Do("POST /orders/"+url.PathEscape(o.OrderNo)+"/payments", payment))
}

// Buy places a [Checkout] and pays it.
func (c Client) Buy(p promotion.Promotion, teamID int64) orders.Order {
	c.t.Helper()
	receipt := c.Pay(c.Place(Checkout(p, teamID)))
	require.Equal(c.t, orders.Accepted, receipt.Outcome)
	return receipt.Order
}

// Cancel asks to cancel an order.
func (c Client) Cancel(o orders.Order) Reply {
	c.t.Helper()
	return c.Do("POST /orders/" + url.PathEscape(o.OrderNo) + "/cancel")
}

// PayCart asks to record one payment that pays each of some orders in full.
func (c Client) PayCart(paymentID string, cart ...orders.Order) Reply {
	c.t.Helper()
	payment := orders.CartPayment{PaymentID: paymentID}
	for _, o := range cart {
		payment.Parts = append(payment.Parts, orders.Part{OrderNo: o.OrderNo, Amount: o.Amount})
	}
	return c.Do("POST /payments", payment)
}

// Return asks for an after-sale refund.
func (c Client) Return(o orders.Order, asked orders.Return) Reply {
	c.t.Helper()
	return c.Do("POST /orders/"+url.PathEscape(o.OrderNo)+"/refunds", asked)
}

// Ledger reads the balances that match a query.
func (c Client) Ledger(query string) []reports.Balance {
	c.t.Helper()
	return Read[Page[reports.Balance]](c.Do("GET /ledger?" + query)).Items
}

// Order reads an order again.
func (c Client) Order(o orders.Order) orders.Order {
	c.t.Helper()
	return Read[orders.Order](c.Do("GET /orders/" + url.PathEscape(o.OrderNo)))
}

// Team reads a team.
func (c Client) Team(id int64) orders.Team {
	c.t.Helper()
	return Read[orders.Team](c.Do(fmt.Sprintf("GET /teams/%d", id)))
}

// Refunds reads an order's refunds.
func (c Client) Refunds(o orders.Order) []orders.Refund {
	c.t.Helper()
	return All[orders.Refund](c, "/refunds?order_no="+url.QueryEscape(o.OrderNo))
}

// Sound requires that every invariant holds.
func (n *Node) Sound() {
	n.t.Helper()
	breaches, err := invariants.Check(n.t.Context(), n.DB, n.Engine.Now())
	require.NoError(n.t, err)
	require.Empty(n.t, breaches)
}
