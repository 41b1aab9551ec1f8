package console

import (
	"cmp"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// sales is a list of things that have been sold, with what its table needs.
type sales[T any] struct {
	heading // if it is a campaign's tab
	List    listing[T]
	// Export is the path of the whole list as a sheet.
	Export string
}

// showSales shows a list: as a tab of the campaign in the path, or on its own. It reads the list
// last, since the days of a tab's filter are in the campaign's zone.
func showSales[T any](h campaignPages, r *request, name string, read func() (listing[T], error)) (err error) {
	page := sales[T]{heading: heading{Tab: name}, Export: "/exports/" + name}
	if r.http.PathValue("id") != "" {
		if page.heading, err = h.heading(r, name); err != nil {
			return err
		}
		page.Export = campaignPath(page.ID) + page.Export
	}
	if page.List, err = read(); err != nil {
		return err
	}
	return r.show(name, page)
}

// salesFilter reads the inputs that orders, payments and refunds share.
func (r *request) salesFilter() orders.Filter {
	f := orders.Filter{
		PromotionID: cmp.Or(r.id(), read(&r.form, "promotion_id", pageID)),
		MerchantID:  r.word("merchant_id"), BuyerID: r.word("buyer_id"), OrderNo: r.word("order_no"), PaymentID: r.word("payment_id"),
		Currency: strings.ToUpper(r.word("currency")),
	}
	f.From, f.To = r.days("")
	return f
}

// pageID reads an id with or without the # that pages give it.
func pageID(text string) (int64, error) {
	return parse.Count(strings.TrimPrefix(strings.TrimSpace(text), "#"))
}

func (r *request) orderFilter() orders.OrderFilter {
	return orders.OrderFilter{Filter: r.salesFilter(), TeamID: read(&r.form, "team_id", parse.Count), Status: orders.OrderStatus(r.Get("status"))}
}

func (r *request) paymentFilter() orders.PaymentFilter {
	return orders.PaymentFilter{Filter: r.salesFilter(), State: orders.PaymentState(r.Get("state"))}
}

func (r *request) refundFilter() orders.RefundFilter {
	f := orders.RefundFilter{Filter: r.salesFilter(), Status: orders.RefundStatus(r.Get("status"))}
	f.Received.From, f.Received.To = r.days("received_")
	if f.Status == "OVERDUE" {
		f.Status, f.To = orders.RefundPending, min(cmp.Or(f.To, r.Now), r.Now-orders.RefundTime)
	}
	return f
}

func (h campaignPages) ordersPage(r *request) error {
	return showSales(h, r, "orders", func() (listing[orders.Order], error) {
		f := r.orderFilter()
		return paged(r, func(o orders.Order) int64 { return o.ID }, func(p database.Page) ([]orders.Order, error) {
			return h.orders.Orders(r.ctx, r.actor(), f, p)
		})
	})
}

func (h campaignPages) paymentsPage(r *request) error {
	return showSales(h, r, "payments", func() (listing[orders.Received], error) {
		f := r.paymentFilter()
		return pagedBy(r, orders.Received.Cursor, func(after string, limit int) ([]orders.Received, error) {
			return h.orders.Payments(r.ctx, r.actor(), f, orders.PaymentPage{After: after, Limit: limit, Newest: true})
		})
	})
}

func (h campaignPages) refundsPage(r *request) error {
	return showSales(h, r, "refunds", func() (listing[orders.Refund], error) {
		f := r.refundFilter()
		return paged(r, func(r orders.Refund) int64 { return r.ID }, func(p database.Page) ([]orders.Refund, error) {
			return h.orders.Refunds(r.ctx, r.actor(), f, p)
		})
	})
}

// stuck is the refunds that need someone, and the path of their list.
type stuck struct {
	orders.Stuck
	Path string
}

func (h campaignPages) retryRefund(r *request) error {
	_, err := h.orders.RetryRefund(r.ctx, r.actor(), integer(r.Get("refund")))
	return r.stay(err, "requested")
}
