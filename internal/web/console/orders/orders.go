// Package orders serves the pages of orders, teams, payments, refunds and the ledger.
package orders

import (
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/campaigns"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/limits"
)

type pages struct {
	web.Services
	campaigns campaigns.Pages
}

// Routes adds this package's pages to the site.
func Routes(site *page.Site, s web.Services) {
	h := pages{s, campaigns.Pages{Services: s}}
	site.Readers.GET("/campaigns/{id}/teams", h.teamsPage)
	site.Readers.GET("/campaigns/{id}/orders", h.ordersPage)
	site.Readers.GET("/campaigns/{id}/payments", h.paymentsPage)
	site.Readers.GET("/campaigns/{id}/refunds", h.refundsPage)
	site.Readers.Limit(limits.Sheet).GET("/campaigns/{id}/exports/{list}", h.exportSales)
	site.Readers.GET("/teams/{id}", h.teamPage)
	site.Readers.GET("/orders", h.ordersPage)
	site.Readers.GET("/order", h.orderPage)
	site.Readers.GET("/payments", h.paymentsPage)
	site.Readers.GET("/refunds", h.refundsPage)
	site.Readers.GET("/ledger", h.ledgerPage)
	site.Readers.Limit(limits.Sheet).GET("/exports/{list}", h.exportSales)
	site.Operators.POST("/teams/{id}", h.decideTeam)
	site.Operators.POST("/refunds", h.retryRefund)
	site.Operators.GET("/refunds/{id}/reverse", h.reversalPage)
	site.Operators.POST("/refunds/{id}/reverse", h.reverse)
	site.Admins.GET("/order/amounts", h.amountsPage)
	site.Admins.POST("/order/amounts", h.setAmounts)
	site.Admins.GET("/order/return", h.returnPage)
	site.Admins.POST("/order/return", h.makeReturn)
}
