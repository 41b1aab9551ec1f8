package campaigns

import (
	"cmp"
	"fmt"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// Filter reads the inputs that select campaigns.
func Filter(r *page.Request) promotion.Filter {
	f := promotion.Filter{
		State:      promotion.StateName(r.Get("state")).State(),
		MerchantID: r.Spelled("merchant_id"), SKU: r.Spelled("sku"), Scope: reports.Matching(r.Trimmed("q")),
		Kind: promotion.Kind(r.Get("kind")), Review: promotion.Review(r.Get("review")),
		PlatformSaleID: page.Read(r.Form, "platform_sale_id", page.ParseID), SeriesID: page.Read(r.Form, "series_id", page.ParseID),
	}
	f.Unfinished = r.Get("state") == "unfinished"
	f.From, f.To = r.Days("")
	if r.Get("state") == string(promotion.Missed) {
		f.CloseCause = promotion.Missed
	}
	return f
}

// summary is a campaign with its goods summed up.
type summary struct {
	promotion.Promotion
	// Quota is 0 if any of the goods has no limit.
	Lowest, Taken, Quota int64
}

func summarize(p promotion.Promotion) summary {
	s, limited := summary{Promotion: p}, true
	for _, g := range p.Goods {
		s.Lowest, s.Taken, s.Quota = min(cmp.Or(s.Lowest, g.Price), g.Price), s.Taken+g.Taken, s.Quota+g.Quota
		limited = limited && g.Quota > 0
	}
	if !limited {
		s.Quota = 0
	}
	return s
}

// agenda reads a page of campaigns in the order of time.
func (h Pages) agenda(r *page.Request, f promotion.Filter) (page.Listing[promotion.Promotion], error) {
	const place = "%d.%d.%d"
	cursor := func(p promotion.Promotion) string { return fmt.Sprintf(place, p.ID, p.StartsAt, p.EndsAt) }
	return page.PagedBy(r, cursor, func(after string, limit int) ([]promotion.Promotion, error) {
		var last promotion.Promotion
		_, _ = fmt.Sscanf(after, place, &last.ID, &last.StartsAt, &last.EndsAt) // An unreadable cursor gives the first page.
		return h.Reports.Agenda(r.Ctx, r.Actor(), f, last, limit)
	})
}

// campaignsPage lists unfinished campaigns by what happens next. With a filter by days, it lists
// campaigns by their start. Otherwise it lists them newest first.
func (h Pages) campaignsPage(r *page.Request) (err error) {
	// Bounds on the times keep the agenda from reading all of history. They are
	// loose enough for a campaign whose task is late.
	f := Filter(r)
	switch f.State {
	case promotion.Scheduled:
		f.StartsFrom = r.Now - page.Day
	case promotion.Selling, promotion.Paused:
		f.From, f.StartsTo = max(f.From, r.Now-page.Day), r.Now+instant.Minute
	}
	var found page.Listing[promotion.Promotion]
	if f.From != 0 || f.To != 0 || f.StartsFrom != 0 {
		found, err = h.agenda(r, f)
	} else {
		found, err = page.Paged(r, func(p promotion.Promotion) int64 { return p.ID }, func(part database.Page) ([]promotion.Promotion, error) {
			return h.Promotions.List(h.DB.WithContext(r.Ctx), r.Actor(), f, part)
		})
	}
	if err != nil {
		return err
	}
	return r.Show("campaigns", found)
}
