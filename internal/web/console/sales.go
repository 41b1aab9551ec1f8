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
	List stretch[T]
	Zone string
}

// showSales shows a tab of a campaign that is a list.
func showSales[T any](v *visit, tab string, id func(T) int64, read func(database.Page) ([]T, error)) error {
	top, err := v.heading(tab)
	if err != nil {
		return err
	}
	list, err := paged(v, id, read)
	if err != nil {
		return err
	}
	return v.show(tab, sales[T]{top, list, top.TimeZone})
}

func orderID(o orders.Order) int64   { return o.ID }
func refundID(r orders.Refund) int64 { return r.ID }

func (v *visit) teamsPage() error {
	f := orders.TeamFilter{PromotionID: v.id(), Status: orders.TeamStatus(v.Get("status"))}
	return showSales(v, "teams", func(t orders.Team) int64 { return t.ID }, func(p database.Page) ([]orders.Team, error) {
		return v.Sales.Teams(v.ctx, v.actor(), f, p)
	})
}

func (v *visit) ordersPage() error {
	f := orders.OrderFilter{PromotionID: v.id(), Status: orders.OrderStatus(v.Get("status")), BuyerID: strings.TrimSpace(v.Get("buyer_id"))}
	return showSales(v, "orders", orderID, func(p database.Page) ([]orders.Order, error) {
		if v.blank("order_no") {
			return v.Sales.Orders(v.ctx, v.actor(), f, p)
		}
		order, err := v.Sales.Order(v.ctx, v.actor(), strings.TrimSpace(v.Get("order_no")))
		if len(problem.Causes(err)) > 0 || err == nil && order.PromotionID != f.PromotionID {
			return nil, nil
		}
		return []orders.Order{order}, err
	})
}

func (v *visit) campaignRefundsPage() error {
	f := orders.RefundFilter{PromotionID: v.id(), Status: orders.RefundStatus(v.Get("status"))}
	return showSales(v, "refunds", refundID, func(p database.Page) ([]orders.Refund, error) { return v.Sales.Refunds(v.ctx, v.actor(), f, p) })
}

// refundsPage lists the refunds of all campaigns that still need someone.
func (v *visit) refundsPage() error {
	v.Set("status", cmp.Or(v.Get("status"), string(orders.RefundFailed)))
	f := orders.RefundFilter{Status: orders.RefundStatus(v.Get("status"))}
	list, err := paged(v, refundID, func(p database.Page) ([]orders.Refund, error) { return v.Sales.Refunds(v.ctx, v.actor(), f, p) })
	if err != nil {
		return err
	}
	return v.show("owed", sales[orders.Refund]{List: list, Zone: v.Zone})
}

func (v *visit) retryRefund() error {
	_, err := v.Sales.RetryRefund(v.ctx, v.actor(), integer(v.Get("refund")))
	return v.finish(err, "/refunds", "requested", v.refundsPage)
}

func (v *visit) teamPage() (err error) {
	var page struct {
		Team     orders.Team
		Campaign promotion.Promotion
		Timeline stretch[entry]
	}
	if page.Team, err = v.Sales.Team(v.ctx, v.actor(), v.id()); err != nil {
		return err
	}
	if page.Campaign, err = v.Promotions.Get(v.db, v.actor(), page.Team.PromotionID); err != nil {
		return err
	}
	if page.Timeline, err = v.timeline(page.Campaign, events.Subject{TeamID: page.Team.ID, OrderNo: v.Get("order_no")}); err != nil {
		return err
	}
	return v.show("team", page)
}

func (v *visit) decideTeam() error {
	decide, known := map[string]func() (orders.Team, error){
		"complete": func() (orders.Team, error) { return v.Sales.CompleteTeam(v.ctx, v.actor(), v.id()) },
		"fail":     func() (orders.Team, error) { return v.Sales.FailTeam(v.ctx, v.actor(), v.id()) },
	}[v.Get("action")]
	if !known {
		return unreadable()
	}
	_, err := decide()
	return v.finish(err, fmt.Sprint("/teams/", v.id()), v.Get("action"), v.teamPage)
}
