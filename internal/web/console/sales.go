package console

import (
	"cmp"
	"fmt"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/promotion"
)

// sales is a list of things that have been sold, with what its table needs.
type sales[T any] struct {
	heading
	List listing[T]
	Zone string
}

// showSales shows a tab of a campaign that is a list.
func showSales[T any](h campaignPages, r *request, tab string, id func(T) int64, read func(database.Page) ([]T, error)) error {
	top, err := h.heading(r, tab)
	if err != nil {
		return err
	}
	list, err := paged(r, id, read)
	if err != nil {
		return err
	}
	return r.show(tab, sales[T]{top, list, top.TimeZone})
}

func orderID(o orders.Order) int64   { return o.ID }
func refundID(r orders.Refund) int64 { return r.ID }

func (h campaignPages) teamsPage(r *request) error {
	f := orders.TeamFilter{PromotionID: r.id(), Status: orders.TeamStatus(r.Get("status"))}
	return showSales(h, r, "teams", func(t orders.Team) int64 { return t.ID }, func(p database.Page) ([]orders.Team, error) {
		return h.orders.Teams(r.ctx, r.actor(), f, p)
	})
}

func (h campaignPages) readOrders(r *request, promotionID int64) func(database.Page) ([]orders.Order, error) {
	f := orders.OrderFilter{
		PromotionID: promotionID, TeamID: read(&r.form, "team_id", parse.Count), Status: orders.OrderStatus(r.Get("status")),
		OrderNo: r.word("order_no"), BuyerID: r.word("buyer_id"),
	}
	by := r.actor()
	by.MerchantID = cmp.Or(by.MerchantID, r.word("merchant_id"))
	return func(p database.Page) ([]orders.Order, error) { return h.orders.Orders(r.ctx, by, f, p) }
}

func (h campaignPages) campaignOrdersPage(r *request) error {
	return showSales(h, r, "orders", orderID, h.readOrders(r, r.id()))
}

// ordersPage lists the orders of all campaigns.
func (h campaignPages) ordersPage(r *request) error {
	list, err := paged(r, orderID, h.readOrders(r, 0))
	if err != nil {
		return err
	}
	return r.show("orders", sales[orders.Order]{List: list, Zone: r.Zone})
}

// orderPage has all that has happened to an order and its money. It takes the number, or else the id.
func (h campaignPages) orderPage(r *request) (err error) {
	var page struct {
		sales[orders.Refund]
		Order    orders.Order
		Team     orders.Team
		Payments []orders.Received
		Timeline listing[entry]
	}
	f := orders.OrderFilter{OrderNo: r.Get("no"), ID: integer(r.Get("id"))}
	found, err := h.orders.Orders(r.ctx, r.actor(), f, database.Page{Limit: 1})
	if err != nil || len(found) == 0 || f == (orders.OrderFilter{}) {
		return cmp.Or[error](err, problem.NotFound("there is no order %q", cmp.Or(f.OrderNo, r.Get("id"))))
	}
	o, db := found[0], h.db.WithContext(r.ctx)
	if page.Promotion, err = h.promotions.Get(db, r.actor(), o.PromotionID); err != nil {
		return err
	}
	page.Order, page.Zone = o, page.TimeZone
	if page.Team, err = h.orders.Team(r.ctx, r.actor(), o.TeamID); err != nil {
		return err
	}
	if page.Payments, err = h.orders.Payments(r.ctx, o); err != nil {
		return err
	}
	if page.List.Items, err = h.orders.Refunds(r.ctx, r.actor(), orders.RefundFilter{OrderNo: o.OrderNo}, database.Page{Limit: maxPageSize}); err != nil {
		return err
	}
	if page.Timeline, err = r.timeline(db, page.Promotion, events.Subject{TeamID: o.TeamID, OrderNo: o.OrderNo}); err != nil {
		return err
	}
	return r.show("order", page)
}

func (h campaignPages) campaignRefundsPage(r *request) error {
	f := orders.RefundFilter{PromotionID: r.id(), Status: orders.RefundStatus(r.Get("status"))}
	return showSales(h, r, "refunds", refundID, func(p database.Page) ([]orders.Refund, error) { return h.orders.Refunds(r.ctx, r.actor(), f, p) })
}

// refundsPage lists the refunds of all campaigns that still need someone.
func (h campaignPages) refundsPage(r *request) error {
	r.Set("status", cmp.Or(r.Get("status"), string(orders.RefundFailed)))
	f := orders.RefundFilter{Status: orders.RefundStatus(r.Get("status"))}
	list, err := paged(r, refundID, func(p database.Page) ([]orders.Refund, error) { return h.orders.Refunds(r.ctx, r.actor(), f, p) })
	if err != nil {
		return err
	}
	return r.show("owed", sales[orders.Refund]{List: list, Zone: r.Zone})
}

func (h campaignPages) retryRefund(r *request) error {
	_, err := h.orders.RetryRefund(r.ctx, r.actor(), integer(r.Get("refund")))
	return r.stay(err, "requested")
}

func (h campaignPages) teamPage(r *request) (err error) {
	var page struct {
		Team     orders.Team
		Campaign promotion.Promotion
		// Orders has the cancelled ones too.
		Orders   []orders.Order
		More     bool
		Timeline listing[entry]
	}
	if page.Team, err = h.orders.Team(r.ctx, r.actor(), r.id()); err != nil {
		return err
	}
	if page.Campaign, err = h.promotions.Get(h.db.WithContext(r.ctx), r.actor(), page.Team.PromotionID); err != nil {
		return err
	}
	if page.Timeline, err = r.timeline(h.db.WithContext(r.ctx), page.Campaign, events.Subject{TeamID: page.Team.ID}); err != nil {
		return err
	}
	if page.Orders, err = h.orders.Orders(r.ctx, r.actor(), orders.OrderFilter{TeamID: page.Team.ID}, database.Page{Limit: maxPageSize}); err != nil {
		return err
	}
	page.More = len(page.Orders) == maxPageSize
	return r.show("team", page)
}

func (h campaignPages) decideTeam(r *request) error {
	decide, known := map[string]func() (orders.Team, error){
		"complete": func() (orders.Team, error) { return h.orders.CompleteTeam(r.ctx, r.actor(), r.id()) },
		"fail":     func() (orders.Team, error) { return h.orders.FailTeam(r.ctx, r.actor(), r.id()) },
	}[r.Get("action")]
	if !known {
		return unreadable()
	}
	_, err := decide()
	return r.finish(err, fmt.Sprint("/teams/", r.id()), r.Get("action"), h.teamPage)
}
