package console

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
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

func (h campaignPages) ordersPage(r *request) error {
	f := orders.OrderFilter{PromotionID: r.id(), Status: orders.OrderStatus(r.Get("status")), BuyerID: strings.TrimSpace(r.Get("buyer_id"))}
	return showSales(h, r, "orders", orderID, func(p database.Page) ([]orders.Order, error) {
		if r.blank("order_no") {
			return h.orders.Orders(r.ctx, r.actor(), f, p)
		}
		order, err := h.orders.Order(r.ctx, r.actor(), strings.TrimSpace(r.Get("order_no")))
		if len(problem.Causes(err)) > 0 || err == nil && order.PromotionID != f.PromotionID {
			return nil, nil
		}
		return []orders.Order{order}, err
	})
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
	return r.finish(err, "/refunds", "requested", h.refundsPage)
}

func (h campaignPages) teamPage(r *request) (err error) {
	var page struct {
		Team     orders.Team
		Campaign promotion.Promotion
		Timeline listing[entry]
	}
	if page.Team, err = h.orders.Team(r.ctx, r.actor(), r.id()); err != nil {
		return err
	}
	if page.Campaign, err = h.promotions.Get(h.db.WithContext(r.ctx), r.actor(), page.Team.PromotionID); err != nil {
		return err
	}
	if page.Timeline, err = r.timeline(h.db.WithContext(r.ctx), page.Campaign, events.Subject{TeamID: page.Team.ID, OrderNo: r.Get("order_no")}); err != nil {
		return err
	}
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
