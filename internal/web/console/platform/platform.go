// Package platform serves the pages of platform sales.
package platform

import (
	"cmp"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/campaigns"
	"github.com/pintuan/pintuan/internal/web/console/dashboard"
	"github.com/pintuan/pintuan/internal/web/console/history"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
)

type pages struct{ web.Services }

func Routes(site *page.Site, s web.Services) {
	h := pages{s}
	site.Readers.GET("/platform-sales", h.salesPage)
	site.Readers.GET("/platform-sales/{id}", h.salePage)
	site.Operators.GET("/platform-sales/new", h.newPage)
	site.Operators.Limit(limits.Edit).POST("/platform-sales/new", h.create)
	site.Operators.GET("/platform-sales/{id}/edit", h.editPage)
	site.Operators.Limit(limits.Edit).POST("/platform-sales/{id}/edit", h.edit)
	site.Operators.GET("/platform-sales/{id}/repeat", h.repeat)
	site.Operators.Limit(limits.Edit).POST("/platform-sales/{id}/repeat", h.repeat)
	site.Operators.GET("/platform-sales/{id}/{action}", h.actionPage)
	site.Operators.Limit(limits.Edit).POST("/platform-sales/{id}/{action}", h.applyAction)
}

func salePath(id int64) string { return fmt.Sprint("/platform-sales/", id) }

// sale reads the platform sale that a page is about, and switches the page to the sale's zone.
func (h pages) sale(r *page.Request) (promotion.PlatformSale, error) {
	sale, err := h.Promotions.GetSale(h.DB.WithContext(r.Ctx), r.ID())
	r.Zone = cmp.Or(sale.TimeZone, r.Zone)
	return sale, err
}

// countedSale is a platform sale with counts of the enrolled campaigns that the user may see.
type countedSale struct {
	promotion.PlatformSale
	Counts promotion.SaleCounts
}

func (h pages) counted(r *page.Request, sale promotion.PlatformSale) (countedSale, error) {
	counts, err := h.Promotions.CountEnrolled(h.DB.WithContext(r.Ctx), r.Actor(), sale)
	return countedSale{sale, counts}, err
}

func (h pages) countedSale(r *page.Request) (countedSale, error) {
	sale, err := h.sale(r)
	if err != nil {
		return countedSale{}, err
	}
	return h.counted(r, sale)
}

// salesPage lists platform sales. By default a merchant gets those that are enrolling, and ops get the unfinished ones.
// Those two lists are oldest first.
func (h pages) salesPage(r *page.Request) error {
	f := promotion.SaleFilter{SeriesID: page.Integer(r.Get("series_id"))}
	switch {
	case r.Has("sales"):
	case r.SeesOps():
		r.Set("sales", "unfinished")
	default:
		r.Set("sales", "enrolling")
	}
	f.Enrolling, f.Unfinished = r.Get("sales") == "enrolling", r.Get("sales") == "unfinished"
	found, err := page.Paged(r, func(s countedSale) int64 { return s.ID }, func(part database.Page) ([]countedSale, error) {
		part.Newest = !f.Enrolling && !f.Unfinished
		sales, err := h.Promotions.ListSales(h.DB.WithContext(r.Ctx), f, part)
		all := make([]countedSale, len(sales))
		for i := 0; i < len(sales) && err == nil; i++ {
			all[i], err = h.counted(r, sales[i])
		}
		return all, err
	})
	if err != nil {
		return err
	}
	return r.Show("platformSales", found)
}

func (h pages) salePage(r *page.Request) (err error) {
	var data struct {
		countedSale
		// Allowed holds the sale's actions. A sale that is over has none.
		Allowed  []promotion.Action
		Facts    []history.Fact
		Timeline page.Listing[history.Entry]
		// Panel is nil until the sale has started, and for a sale that sells nothing.
		Panel *dashboard.Panel
	}
	if data.countedSale, err = h.countedSale(r); err != nil {
		return err
	}
	r.State, data.Allowed = fmt.Sprint(data.Version), data.Actions()
	data.Facts = history.UnderHeading(r.Lang, history.DescribePlatformSale(r.Lang, data.SaleTerms, data.TimeZone), data.TerminatedAt != 0)
	if data.Kind.Sells() && r.Now >= data.StartsAt {
		if data.Panel, err = dashboard.Read(r, h.Live, data.PlatformSale); err != nil {
			return err
		}
	}
	if r.SeesOps() { // As in the feed, a merchant sees only the events of their own campaigns.
		zoned := promotion.Promotion{Terms: promotion.Terms{TimeZone: data.TimeZone}}
		if data.Timeline, err = history.Timeline(r, h.DB.WithContext(r.Ctx), zoned, events.Subject{PlatformSaleID: data.ID}); err != nil {
			return err
		}
	}
	return r.Show("platformSale", data)
}

// actionPage says what an action will do, and asks why.
func (h pages) actionPage(r *page.Request) (err error) {
	var data struct {
		countedSale
		Action  promotion.Action
		AtStake orders.Cancellation
	}
	if data.Action, err = campaigns.ActionOf(r); err != nil {
		return err
	}
	if data.countedSale, err = h.countedSale(r); err != nil {
		return err
	}
	if data.Action != campaigns.Deletion && !slices.Contains(data.Actions(), data.Action) {
		r.Causes = nil // The form's own causes would say the same.
		return r.Refuse(problem.Refuse("invalid_transition", "cannot %s a sale that is %s", data.Action, data.State), h.salePage)
	}
	if data.Action == promotion.Terminate {
		if data.AtStake, err = h.Reports.AtStakeInSale(r.Ctx, data.ID); err != nil {
			return err
		}
	}
	return r.Show("platformAction", data)
}

func (h pages) applyAction(r *page.Request) error {
	action, err := campaigns.ActionOf(r)
	if err != nil {
		return err
	}
	if action == campaigns.Deletion {
		err = h.DB.Write(r.Ctx, func(tx *gorm.DB) error { return h.Promotions.DeleteSale(tx, r.Actor(), r.ID()) })
		return r.Finish(err, "/platform-sales", string(action), h.actionPage)
	}
	sale, err := database.Change(r.Ctx, h.DB, func(tx *gorm.DB) (promotion.PlatformSale, error) {
		return h.Promotions.ActOnSale(tx, r.Actor(), r.ID(), action)
	})
	r.State = fmt.Sprint(sale.Version)
	return r.Finish(err, salePath(r.ID()), "sale."+string(action), h.actionPage)
}
