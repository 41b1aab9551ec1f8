package console

import (
	"encoding/json"
	"errors"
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

// timeline is a page of the history of a campaign, of something in it, or with no campaign's id, of a platform sale.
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
		case e.Type == events.SaleUpdated:
			old, next, unread := sides[promotion.SaleTerms](e)
			all[i].Edits, err = differences(l.describeSale(old), l.describeSale(next)), unread
		case e.Changes["review"].New != nil: // a copy that a rejection has sent to review
			all[i].Edits = []edit{{l.label("review"), l.term("review.", promotion.Approved), l.term("review.", promotion.Pending)}}
		case len(e.Changes) > 0:
			old, next, unread := sides[promotion.Terms](e)
			all[i].Edits, err = l.edits(old, next, p.TimeZone), unread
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

// fields are an object's JSON.
type fields map[string]json.RawMessage

// undo gives the fields that an event has changed their old values.
func (f fields) undo(e events.Event) {
	for name, c := range e.Changes {
		f[name] = c.Old
	}
}

func decode[T any](f fields) (object T, err error) {
	text, err := json.Marshal(f)
	if err == nil {
		err = json.Unmarshal(text, &object)
	}
	return object, err
}

// sides returns an event's object before and after its edit.
func sides[T any](e events.Event) (old, next T, err error) {
	var f fields
	if err := json.Unmarshal(e.Data, &f); err != nil {
		return old, next, err
	}
	for name, c := range e.Changes { // which has the goods too
		f[name] = c.New
	}
	next, errNext := decode[T](f)
	f.undo(e)
	old, err = decode[T](f)
	return old, next, errors.Join(errNext, err)
}

// differences pairs two descriptions of one thing.
func differences(was, is []fact) (all []edit) {
	for i := range is {
		if was[i] != is[i] {
			all = append(all, edit{is[i].Label, was[i].Text, is[i].Text})
		}
	}
	return all
}

// edits says how a campaign's terms have changed, with times in a zone.
func (l *language) edits(old, next promotion.Terms, zone string) (all []edit) {
	all = differences(l.describe(old, zone), l.describe(next, zone))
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

// underHeading leaves out the name, which a page's heading has, and what is empty.
func underHeading(facts []fact) []fact {
	return slices.DeleteFunc(facts, func(f fact) bool { return f.Name == "name" || f.Text == "" })
}

// describe puts into words those of a campaign's terms that can change, but for its goods.
func (l *language) describe(t promotion.Terms, zone string) (facts []fact) {
	for _, f := range promotion.Table() {
		value := f.Get(&t)
		switch {
		case f.Editable == nil, !f.In(t.Kind):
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
