package console

import (
	"cmp"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// platformPages are those of platform sales.
type platformPages struct {
	db         *database.DB
	promotions *promotion.Service
}

func salePath(id int64) string { return fmt.Sprint("/platform-sales/", id) }

// sale reads the one that a page is about, and puts the page in its zone.
func (h platformPages) sale(r *request) (promotion.PlatformSale, error) {
	sale, err := h.promotions.GetSale(h.db.WithContext(r.ctx), r.id())
	r.Zone = cmp.Or(sale.TimeZone, r.Zone)
	return sale, err
}

// countedSale has the counts of those of its campaigns that the user sees.
type countedSale struct {
	promotion.PlatformSale
	Counts promotion.SaleCounts
}

func (h platformPages) counted(r *request, sale promotion.PlatformSale) (countedSale, error) {
	counts, err := h.promotions.CountSale(h.db.WithContext(r.ctx), r.actor(), sale)
	return countedSale{sale, counts}, err
}

func (h platformPages) countedSale(r *request) (countedSale, error) {
	sale, err := h.sale(r)
	if err != nil {
		return countedSale{}, err
	}
	return h.counted(r, sale)
}

// salesPage starts with the sales that a merchant can enrol in, or that ops still have to run. Those come oldest first.
func (h platformPages) salesPage(r *request) error {
	f := promotion.SaleFilter{SeriesID: integer(r.Get("series_id"))}
	switch {
	case r.Has("sales"):
	case r.Operator():
		r.Set("sales", "unfinished")
	default:
		r.Set("sales", "enrolling")
	}
	f.Enrolling, f.Unfinished = r.Get("sales") == "enrolling", r.Get("sales") == "unfinished"
	found, err := paged(r, func(s countedSale) int64 { return s.ID }, func(page database.Page) ([]countedSale, error) {
		page.Newest = !f.Enrolling && !f.Unfinished
		sales, err := h.promotions.ListSales(h.db.WithContext(r.ctx), f, page)
		all := make([]countedSale, len(sales))
		for i := 0; i < len(sales) && err == nil; i++ {
			all[i], err = h.counted(r, sales[i])
		}
		return all, err
	})
	if err != nil {
		return err
	}
	return r.show("platformSales", found)
}

func (h platformPages) salePage(r *request) (err error) {
	var page struct {
		countedSale
		// Allowed are its actions, of which one that is over has none.
		Allowed  []promotion.Action
		Facts    []fact
		Timeline listing[entry]
	}
	if page.countedSale, err = h.countedSale(r); err != nil {
		return err
	}
	r.state, page.Allowed = fmt.Sprint(page.Version), page.Actions()
	page.Facts = underHeading(r.Lang.describeSale(page.SaleTerms))
	if r.Operator() { // as in the feed, merchants see only what reaches their campaigns
		zoned := promotion.Promotion{Terms: promotion.Terms{TimeZone: page.TimeZone}}
		if page.Timeline, err = r.timeline(h.db.WithContext(r.ctx), zoned, events.Subject{PlatformSaleID: page.ID}); err != nil {
			return err
		}
	}
	return r.show("platformSale", page)
}

// describeSale puts into words those of a platform sale's terms that can change.
func (l *language) describeSale(t promotion.SaleTerms) []fact {
	announced, limit := l.t("Never"), l.t("No limit")
	if t.AnnounceAt != 0 {
		announced = when(t.AnnounceAt, t.TimeZone)
	}
	if t.MaxPricePercent != 0 {
		limit = l.t("%s of the list price", fmt.Sprint(t.MaxPricePercent, "%"))
	}
	var facts []fact
	for _, f := range [][2]string{
		{"name", t.Name}, {"description", t.Description}, {"starts_at", when(t.StartsAt, t.TimeZone)}, {"ends_at", when(t.EndsAt, t.TimeZone)},
		{"time_zone", t.TimeZone}, {"announce_at", announced}, {"enrol_until", when(t.EnrolUntil, t.TimeZone)}, {"max_price_percent", limit},
	} {
		facts = append(facts, fact{f[0], l.label(f[0]), f[1]})
	}
	return facts
}

// actionPage says what an action will do, and asks why.
func (h platformPages) actionPage(r *request) (err error) {
	var page struct {
		countedSale
		Action promotion.Action
	}
	if page.Action, err = r.action(); err != nil {
		return err
	}
	if page.countedSale, err = h.countedSale(r); err != nil {
		return err
	}
	if page.Action != deletion && !slices.Contains(page.Actions(), page.Action) {
		r.causes = nil // which say the same, if there are any
		return r.refuse(problem.Refuse("invalid_transition", "cannot %s a sale that is %s", page.Action, page.State), h.salePage)
	}
	return r.show("platformAction", page)
}

func (h platformPages) act(r *request) error {
	action, err := r.action()
	if err != nil {
		return err
	}
	if action == deletion {
		err = h.db.Write(r.ctx, func(tx *gorm.DB) error { return h.promotions.DeleteSale(tx, r.actor(), r.id()) })
		return r.finish(err, "/platform-sales", string(action), h.actionPage)
	}
	sale, err := database.Change(r.ctx, h.db, func(tx *gorm.DB) (promotion.PlatformSale, error) {
		return h.promotions.ActOnSale(tx, r.actor(), r.id(), action)
	})
	r.state = fmt.Sprint(sale.Version)
	return r.finish(err, salePath(r.id()), "sale."+string(action), h.actionPage)
}
