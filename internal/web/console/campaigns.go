package console

import (
	"cmp"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/promotion"
)

// filter reads the inputs that select campaigns.
func (v *visit) filter() promotion.Filter {
	zone := location(v.Zone)
	dayStart := func(text string) (instant.Time, error) { return sheet.ParseTime(text, zone) }
	f := promotion.Filter{
		State: map[string]promotion.State{
			"selling": promotion.Selling, "scheduled": promotion.Scheduled, "paused": promotion.Paused, "final": promotion.Final,
		}[v.Get("state")],
		MerchantID: strings.TrimSpace(v.Get("merchant_id")), SKU: strings.TrimSpace(v.Get("sku")), NameHas: strings.TrimSpace(v.Get("q")),
		From: read(&v.form, "from", dayStart),
	}
	if last := read(&v.form, "to", dayStart); last != 0 {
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
func (v *visit) campaignsPage() error {
	// Bounds on the times keep the agenda from reading all of history. They are
	// loose enough for a campaign whose task is late.
	f, list := v.filter(), v.Promotions.Agenda
	switch f.State {
	case promotion.Scheduled:
		f.StartsFrom = v.Now - day
	case promotion.Selling, promotion.Paused:
		f.From, f.StartsTo = max(f.From, v.Now-day), v.Now+instant.Minute
	default:
		if f.From == 0 && f.To == 0 {
			list = v.Promotions.List
		}
	}
	found, err := paged(v, func(s summary) int64 { return s.ID }, func(page database.Page) (all []summary, err error) {
		campaigns, err := list(v.db, v.actor(), f, page)
		for _, p := range campaigns {
			all = append(all, summarize(p))
		}
		return all, err
	})
	if err != nil {
		return err
	}
	return v.show("campaigns", found)
}
