package console

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// entry is an event as a timeline shows it.
type entry struct {
	events.Event
	Zone  string
	Edits []edit
	// Refund is what a refund's event shows of it.
	Refund *orders.Refund
}

// edit is one field's change, in words.
type edit struct{ Label, Old, New string }

// timeline is a page of the history of a campaign, or of something in it.
func (r *request) timeline(db *gorm.DB, p promotion.Promotion, of events.Subject) (listing[entry], error) {
	of.PromotionID = p.ID
	return paged(r, func(e entry) int64 { return e.ID }, func(page database.Page) ([]entry, error) {
		found, err := events.History(db, of, page)
		if err != nil {
			return nil, err
		}
		return r.Lang.entries(found, p)
	})
}

func (l *language) entries(found []events.Event, p promotion.Promotion) (all []entry, err error) {
	all = make([]entry, len(found))
	for i, e := range found {
		all[i] = entry{Event: e, Zone: p.TimeZone}
		switch {
		case e.RefundID != 0:
			err = json.Unmarshal(e.Data, &all[i].Refund)
		case e.Type == events.OrderUpdated:
			all[i].Edits = l.amountEdits(e, p.Currency)
		case len(e.Changes) > 0:
			all[i].Edits, err = l.termEdits(e, p.TimeZone)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (l *language) amountEdits(e events.Event, currency string) (all []edit) {
	for _, name := range []string{"shipping_amount", "discount_amount", "amount"} {
		if c, changed := e.Changes[name]; changed {
			all = append(all, edit{l.label(name), l.money(integer(string(c.Old)), currency), l.money(integer(string(c.New)), currency)})
		}
	}
	return all
}

// termEdits reads an event that has the terms after an edit, and the fields that differ on each side.
func (l *language) termEdits(e events.Event, zone string) ([]edit, error) {
	var sides [2]promotion.Terms
	for side := range sides {
		fields := map[string]json.RawMessage{}
		for name, c := range e.Changes {
			fields[name] = []json.RawMessage{c.Old, c.New}[side]
		}
		changed, err := json.Marshal(fields)
		for _, data := range [][]byte{e.Data, changed} {
			if err == nil {
				err = json.Unmarshal(data, &sides[side])
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return l.edits(sides[0], sides[1], zone), nil
}

// edits says how a campaign's terms have changed, with times in a zone.
func (l *language) edits(old, next promotion.Terms, zone string) (all []edit) {
	was := l.describe(old, zone)
	for i, is := range l.describe(next, zone) {
		if was[i] != is {
			all = append(all, edit{is.Label, was[i].Text, is.Text})
		}
	}
	had, has := l.offers(old), l.offers(next)
	skus := slices.Concat(slices.Collect(maps.Keys(had)), slices.Collect(maps.Keys(has)))
	for _, sku := range slices.Compact(slices.Sorted(slices.Values(skus))) {
		if had[sku] != has[sku] {
			all = append(all, edit{sku, had[sku], has[sku]})
		}
	}
	return all
}

// fact is one of a campaign's terms, in words.
type fact struct{ Name, Label, Text string }

// describe puts into words those of a campaign's terms that can change, but for its goods.
func (l *language) describe(t promotion.Terms, zone string) (facts []fact) {
	for _, f := range promotion.Table() {
		value := f.Get(&t)
		switch {
		case f.Editable == nil:
			continue
		case value == promotion.Value{} && f.None != "":
			value.Text = l.t(f.None)
		case f.Type == promotion.TimeField:
			value.Text = when(instant.Time(value.Number), zone)
		case f.Type == promotion.SecondsField:
			value.Text = l.length(value.Number)
		case f.Type == promotion.CountField:
			value.Text = l.number(value.Number)
		}
		facts = append(facts, fact{f.Name, l.label(f.Name), value.Text})
	}
	return facts
}

// offers puts each of a campaign's goods into words, by SKU.
func (l *language) offers(t promotion.Terms) map[string]string {
	offers := map[string]string{}
	for _, g := range t.Goods {
		parts := []string{g.Name, l.money(g.Price, t.Currency)}
		if g.ListPrice != g.Price {
			parts = append(parts, l.t("list price %s", l.money(g.ListPrice, t.Currency)))
		}
		if g.Quota > 0 {
			parts = append(parts, l.t("quota %s", l.number(g.Quota)))
		}
		offers[g.SKU] = strings.TrimPrefix(strings.Join(parts, " · "), " · ")
	}
	return offers
}
