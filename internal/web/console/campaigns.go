package console

import (
	"cmp"
	"fmt"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// filter reads the inputs that select campaigns.
func (r *request) filter() promotion.Filter {
	f := promotion.Filter{
		State: map[string]promotion.State{
			"selling": promotion.Selling, "scheduled": promotion.Scheduled, "paused": promotion.Paused, "final": promotion.Final,
		}[r.Get("state")],
		MerchantID: r.word("merchant_id"), SKU: r.word("sku"), Words: r.word("q"),
		Kind: promotion.Kind(r.Get("kind")), Review: promotion.Review(r.Get("review")),
		PlatformSaleID: read(&r.form, "platform_sale_id", pageID), SeriesID: read(&r.form, "series_id", pageID),
	}
	f.From, f.To = r.days("")
	if r.Get("state") == string(promotion.Missed) {
		f.CloseCause = promotion.Missed
	}
	return f
}

// summary is a campaign with its goods summed up.
type summary struct {
	promotion.Promotion
	// Quota is none if any of the goods has none.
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
func (h campaignPages) agenda(r *request, f promotion.Filter) (listing[promotion.Promotion], error) {
	const place = "%d.%d.%d"
	cursor := func(p promotion.Promotion) string { return fmt.Sprintf(place, p.ID, p.StartsAt, p.EndsAt) }
	return pagedBy(r, cursor, func(after string, limit int) ([]promotion.Promotion, error) {
		var last promotion.Promotion
		_, _ = fmt.Sscanf(after, place, &last.ID, &last.StartsAt, &last.EndsAt) // what is no cursor stands for the start
		return h.promotions.AgendaAfter(h.db.WithContext(r.ctx), r.actor(), f, last, limit)
	})
}

// campaignsPage lists unfinished campaigns by what happens next, those of some
// days by their start, and any others newest first.
func (h campaignPages) campaignsPage(r *request) (err error) {
	// Bounds on the times keep the agenda from reading all of history. They are
	// loose enough for a campaign whose task is late.
	f := r.filter()
	switch f.State {
	case promotion.Scheduled:
		f.StartsFrom = r.Now - day
	case promotion.Selling, promotion.Paused:
		f.From, f.StartsTo = max(f.From, r.Now-day), r.Now+instant.Minute
	}
	var found listing[promotion.Promotion]
	if f.From != 0 || f.To != 0 || f.StartsFrom != 0 {
		found, err = h.agenda(r, f)
	} else {
		found, err = paged(r, func(p promotion.Promotion) int64 { return p.ID }, func(page database.Page) ([]promotion.Promotion, error) {
			return h.promotions.List(h.db.WithContext(r.ctx), r.actor(), f, page)
		})
	}
	if err != nil {
		return err
	}
	return r.show("campaigns", found)
}
