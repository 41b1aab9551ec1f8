package console

import (
	"cmp"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/promotion"
)

// filter reads the inputs that select campaigns.
func (r *request) filter() promotion.Filter {
	zone := location(r.Zone)
	dayStart := func(text string) (instant.Time, error) { return parse.Time(text, zone) }
	f := promotion.Filter{
		State: map[string]promotion.State{
			"selling": promotion.Selling, "scheduled": promotion.Scheduled, "paused": promotion.Paused, "final": promotion.Final,
		}[r.Get("state")],
		MerchantID: strings.TrimSpace(r.Get("merchant_id")), SKU: strings.TrimSpace(r.Get("sku")), NameHas: strings.TrimSpace(r.Get("q")),
		From: read(&r.form, "from", dayStart),
	}
	if last := read(&r.form, "to", dayStart); last != 0 {
		f.To = instant.Of(last.Std().In(zone).AddDate(0, 0, 1))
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

// campaignsPage lists unfinished campaigns by what happens next, those of some
// days by their start, and any others newest first.
func (h campaignPages) campaignsPage(r *request) error {
	// Bounds on the times keep the agenda from reading all of history. They are
	// loose enough for a campaign whose task is late.
	f, list := r.filter(), h.promotions.Agenda
	switch f.State {
	case promotion.Scheduled:
		f.StartsFrom = r.Now - day
	case promotion.Selling, promotion.Paused:
		f.From, f.StartsTo = max(f.From, r.Now-day), r.Now+instant.Minute
	default:
		if f.From == 0 && f.To == 0 {
			list = h.promotions.List
		}
	}
	found, err := paged(r, func(s summary) int64 { return s.ID }, func(page database.Page) (all []summary, err error) {
		campaigns, err := list(h.db.WithContext(r.ctx), r.actor(), f, page)
		for _, p := range campaigns {
			all = append(all, summarize(p))
		}
		return all, err
	})
	if err != nil {
		return err
	}
	return r.show("campaigns", found)
}
