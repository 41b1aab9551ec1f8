// Package orders serves the pages of orders, teams, payments, refunds, the ledger and statements, and the search that leads to them.
package orders

import (
	"fmt"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/campaigns"
	"github.com/pintuan/pintuan/internal/web/console/history"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
)

type pages struct {
	web.Services
	campaigns campaigns.Pages
}

func Routes(site *page.Site, s web.Services) {
	h := pages{s, campaigns.Pages{Services: s}}
	site.Readers.GET("/campaigns/{id}/teams", h.teamsPage)
	site.Readers.GET("/campaigns/{id}/orders", h.ordersPage)
	site.Readers.GET("/campaigns/{id}/payments", h.paymentsPage)
	site.Readers.GET("/campaigns/{id}/refunds", h.refundsPage)
	site.Readers.Limit(limits.Sheet).GET("/campaigns/{id}/exports/{list}", h.exportList)
	site.Readers.GET("/teams", h.teamsPage)
	site.Readers.GET("/teams/{id}", h.teamPage)
	site.Readers.GET("/search", h.searchPage)
	site.Readers.GET("/orders", h.ordersPage)
	site.Readers.GET("/order", h.orderPage)
	site.Readers.GET("/payments", h.paymentsPage)
	site.Readers.GET("/refunds", h.refundsPage)
	site.Readers.GET("/ledger", h.ledgerPage)
	site.Readers.GET("/statements", h.statementsPage)
	site.Readers.GET("/statements/entries", h.entriesPage)
	site.Readers.Limit(limits.Sheet).GET("/exports/statements", h.exportStatements)
	site.Readers.Limit(limits.Sheet).GET("/exports/statement-entries", h.exportEntries)
	site.Readers.Limit(limits.Sheet).GET("/exports/{list}", h.exportList)
	site.Operators.POST("/teams/{id}", h.decideTeam)
	site.Operators.POST("/refunds", h.retryRefund)
	site.Operators.GET("/refunds/{id}/reverse", h.reversalPage)
	site.Operators.POST("/refunds/{id}/reverse", h.reverse)
	site.Admins.GET("/erase-buyer", h.erasePage)
	site.Admins.POST("/erase-buyer", h.erase)
	site.Admins.GET("/order/amounts", h.amountsPage)
	site.Admins.POST("/order/amounts", h.setAmounts)
	site.Operators.GET("/order/return", h.returnPage)
	site.Operators.POST("/order/return", h.makeReturn)
	site.Operators.Limit(limits.Edit).GET("/orders/cancel", h.cancelOrders)
	site.Operators.Limit(limits.Edit).POST("/orders/cancel", h.cancelOrders)
}

func teamFilter(r *page.Request) reports.TeamFilter {
	common := commonFilter(r)
	return reports.TeamFilter{
		PromotionID: common.PromotionID, PlatformSaleID: common.PlatformSaleID, Finished: common.Period,
		Status: orders.TeamStatus(r.Get("status")), Size: page.Read(r.Form, "team_size", page.ParseID),
	}
}

func (h pages) teamsPage(r *page.Request) error {
	return showList(h, r, "teams", teamFilter, func(f reports.TeamFilter) (page.Listing[orders.Team], error) {
		return page.Paged(r, func(t orders.Team) int64 { return t.ID }, func(p database.Page) ([]orders.Team, error) {
			return h.Reports.Teams(r.Ctx, r.Actor(), f, p)
		})
	})
}

func (h pages) teamPage(r *page.Request) (err error) {
	var data struct {
		Team     orders.Team
		Campaign promotion.Promotion
		// Orders includes the cancelled orders.
		Orders   []orders.Order
		More     bool
		AtStake  orders.Cancellation
		Timeline page.Listing[history.Entry]
	}
	if data.Team, err = h.Reports.Team(r.Ctx, r.Actor(), r.ID()); err != nil {
		return err
	}
	if data.Campaign, err = h.campaigns.Find(r, data.Team.PromotionID); err != nil {
		return err
	}
	if data.Timeline, err = history.Timeline(r, h.DB.WithContext(r.Ctx), data.Campaign, events.Subject{TeamID: data.Team.ID}); err != nil {
		return err
	}
	if data.Orders, err = h.Reports.Orders(r.Ctx, r.Actor(), reports.OrderFilter{TeamID: data.Team.ID}, database.Page{Limit: page.MaxLimit}); err != nil {
		return err
	}
	if data.AtStake, err = h.Reports.AtStakeInTeam(r.Ctx, data.Team.ID); err != nil {
		return err
	}
	data.More = len(data.Orders) == page.MaxLimit
	return r.Show("team", data)
}

func (h pages) decideTeam(r *page.Request) (err error) {
	switch r.Get("action") {
	case "complete":
		_, err = h.Orders.CompleteTeam(r.Ctx, r.Actor(), r.ID())
	case "fail":
		_, err = h.Orders.FailTeam(r.Ctx, r.Actor(), r.ID())
	default:
		return page.Unreadable()
	}
	return r.Finish(err, fmt.Sprint("/teams/", r.ID()), r.Get("action"), h.teamPage)
}
