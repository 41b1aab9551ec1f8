// Package history puts events, and the terms that they change, into words.
package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// Entry is an event as a timeline shows it.
type Entry struct {
	events.Event
	// Title is set if the event's type does not say what happened.
	Title string
	Zone  string
	Edits []Edit
	// Refund is set for an event about a refund.
	Refund *orders.Refund
	// SoldOut is set for goods.sold_out.
	SoldOut *struct {
		SKU   string
		Quota int64
	}
}

// Edit is one field's change, in words.
type Edit struct{ Label, Old, New string }

// Timeline reads a page of the events of a campaign, or of a team or an order in it.
// For a platform sale, p has only a time zone.
func Timeline(r *page.Request, db *gorm.DB, p promotion.Promotion, of events.Subject) (page.Listing[Entry], error) {
	of.PromotionID = p.ID
	return page.Paged(r, func(e Entry) int64 { return e.ID }, func(part database.Page) ([]Entry, error) {
		found, err := events.History(db, of, part)
		if err != nil {
			return nil, err
		}
		return Entries(r.Lang, found, p)
	})
}

func Entries(l *page.Language, found []events.Event, p promotion.Promotion) (all []Entry, err error) {
	all = make([]Entry, len(found))
	for i, e := range found {
		all[i] = Entry{Event: e, Zone: p.TimeZone}
		switch {
		case e.RefundID != 0:
			err = json.Unmarshal(e.Data, &all[i].Refund)
		case e.Type == events.GoodsSoldOut:
			err = json.Unmarshal(e.Data, &all[i].SoldOut)
		case e.Type == events.GoodsStopped:
			all[i].Edits, err = stopEdits(l, e)
		case e.Type == events.OrderUpdated:
			all[i].Edits = amountEdits(l, e, p.Currency)
		case e.Type == events.PlatformSaleUpdated:
			old, next, unread := sides[promotion.SaleTerms](e)
			all[i].Edits, err = PlatformSaleEdits(l, old, next, p.TimeZone), unread
		case string(e.Changes[events.PauseField].New) == "true":
			all[i].Title = l.T("Platform sale paused")
		case string(e.Changes[events.PauseField].New) == "false":
			all[i].Title = l.T("Platform sale resumed")
		case e.Changes["review"].New != nil: // A rejection has sent this copy to review.
			all[i].Edits = []Edit{{l.Label("review"), l.Term("review.", promotion.Approved), l.Term("review.", promotion.Pending)}}
		case len(e.Changes) > 0:
			old, next, unread := sides[promotion.Terms](e)
			all[i].Edits, err = Edits(l, old, next, p.TimeZone), unread
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func stopEdits(l *page.Language, e events.Event) ([]Edit, error) {
	var stop promotion.Stop
	err := json.Unmarshal(e.Data, &stop)
	if stop.CancelOrders {
		return []Edit{{Label: stop.SKU, New: l.T("Stopped, and its orders cancelled")}}, err
	}
	return []Edit{{Label: stop.SKU, New: l.T("Stopped for good")}}, err
}

func amountEdits(l *page.Language, e events.Event, currency string) (all []Edit) {
	for _, name := range []string{"shipping_amount", "discount_amount", "platform_discount_amount", "amount"} {
		if c, changed := e.Changes[name]; changed {
			all = append(all, Edit{l.Label(name), l.Money(page.Integer(string(c.Old)), currency), l.Money(page.Integer(string(c.New)), currency)})
		}
	}
	return all
}

// fields holds a JSON object by field name.
type fields map[string]json.RawMessage

// undo restores the old value of each field that an event changed.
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
	for name, c := range e.Changes { // Unlike Data, Changes includes the goods.
		f[name] = c.New
	}
	next, errNext := decode[T](f)
	f.undo(e)
	old, err = decode[T](f)
	return old, next, errors.Join(errNext, err)
}

// EditsUpTo puts into words the changes that have led to a campaign's present terms.
func EditsUpTo(l *page.Language, p promotion.Promotion, changes map[string]events.Change, zone string) ([]Edit, error) {
	data, err := json.Marshal(p.Terms)
	if err != nil {
		return nil, err
	}
	old, next, err := sides[promotion.Terms](events.Event{Data: data, Detail: events.Detail{Changes: changes}})
	return Edits(l, old, next, zone), err
}

// Differences returns the facts that differ between two descriptions of one thing.
func Differences(was, is []Fact) (all []Edit) {
	for i := range is {
		if was[i] != is[i] {
			all = append(all, Edit{is[i].Label, was[i].Text, is[i].Text})
		}
	}
	return all
}

// Edits says how a campaign's terms have changed, with times in a zone.
func Edits(l *page.Language, old, next promotion.Terms, zone string) (all []Edit) {
	all = Differences(Describe(l, old, zone), Describe(l, next, zone))
	had, has := DescribeGoods(l, old), DescribeGoods(l, next)
	skus := slices.Concat(slices.Collect(maps.Keys(had)), slices.Collect(maps.Keys(has)))
	for _, sku := range slices.Compact(slices.Sorted(slices.Values(skus))) {
		if had[sku] != has[sku] {
			all = append(all, Edit{sku, had[sku], has[sku]})
		}
	}
	return all
}

// Fact is one of a campaign's terms, in words.
type Fact struct{ Name, Label, Text string }

// UnderHeading drops the empty facts, and the name, which the page's heading shows.
// If the campaign or platform sale was terminated, it labels the end as only planned.
func UnderHeading(l *page.Language, facts []Fact, terminated bool) []Fact {
	for i := range facts {
		if terminated && facts[i].Name == "ends_at" {
			facts[i].Label = l.T("Planned end")
		}
	}
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Name == "name" || f.Text == "" })
}

// Describe puts a campaign's editable terms into words, except for its goods.
func Describe(l *page.Language, t promotion.Terms, zone string) (facts []Fact) {
	for _, f := range promotion.Table() {
		value := f.Get(&t)
		switch {
		case f.Editable == nil, !f.In(t.Kind):
			continue
		case value == promotion.Value{} && l.Note("none", f.Name) != "":
			value.Text = l.Note("none", f.Name)
		case f.Type == promotion.TimeField:
			value.Text = page.When(instant.Time(value.Number), zone)
		case f.Type == promotion.SecondsField:
			value.Text = l.Length(value.Number)
		case f.Type == promotion.CountField:
			value.Text = l.Number(value.Number)
		case f.Type == promotion.FlagField:
			value.Text = l.Note("choice", f.Name+"."+page.FlagChoices()[value.Number])
		}
		facts = append(facts, Fact{f.Name, l.Label(f.Name), value.Text})
	}
	return facts
}

// DescribeGoods puts each of a campaign's goods into words, by SKU.
func DescribeGoods(l *page.Language, t promotion.Terms) map[string]string {
	offers := map[string]string{}
	for _, g := range t.Goods {
		parts := []string{g.Name}
		for n, tier := range g.AllTiers(t.TeamSize) {
			prices := l.Money(tier.Price, t.Currency)
			if tier.LeaderPrice != nil {
				prices = l.T("%s (leader %s)", prices, l.Money(*tier.LeaderPrice, t.Currency))
			}
			if n > 0 {
				prices = l.T("teams of %d", tier.TeamSize) + l.T(": ") + prices
			}
			parts = append(parts, prices)
		}
		if g.ListPrice != g.Price {
			parts = append(parts, l.T("list price %s", l.Money(g.ListPrice, t.Currency)))
		}
		if g.Quota > 0 {
			parts = append(parts, l.T("quota %s", l.Number(g.Quota)))
		}
		offers[g.SKU] = strings.TrimPrefix(strings.Join(parts, " · "), " · ")
	}
	return offers
}

// PlatformSaleEdits says how a platform sale's terms have changed. Both sides' times are in one zone, so that they differ exactly if they have moved.
func PlatformSaleEdits(l *page.Language, old, next promotion.SaleTerms, zone string) []Edit {
	return Differences(DescribePlatformSale(l, old, zone), DescribePlatformSale(l, next, zone))
}

// DescribePlatformSale puts a platform sale's editable terms into words, with times in a zone.
func DescribePlatformSale(l *page.Language, t promotion.SaleTerms, zone string) []Fact {
	announced, limit := l.T("Never"), l.T("No limit")
	if t.AnnounceAt != 0 {
		announced = page.When(t.AnnounceAt, zone)
	}
	if t.MaxPricePercent != 0 {
		limit = l.T("%s of the list price", fmt.Sprint(t.MaxPricePercent, "%"))
	}
	var facts []Fact
	for _, f := range [][2]string{
		{"name", t.Name}, {"description", t.Description}, {"starts_at", page.When(t.StartsAt, zone)}, {"ends_at", page.When(t.EndsAt, zone)},
		{"time_zone", t.TimeZone}, {"announce_at", announced}, {"enrol_until", page.When(t.EnrolUntil, zone)}, {"max_price_percent", limit},
	} {
		facts = append(facts, Fact{f[0], l.Label(f[0]), f[1]})
	}
	return facts
}

// LastApproved returns the terms that a campaign last had while it was approved, or nil if it never was.
// It finds them by undoing the campaign's edits, newest first.
func LastApproved(db *gorm.DB, p promotion.Promotion) (*promotion.Terms, error) {
	var terms fields
	text, err := json.Marshal(p.Terms)
	if err := cmp.Or(err, json.Unmarshal(text, &terms)); err != nil {
		return nil, err
	}
	for part := (database.Page{Newest: true, Limit: page.DefaultLimit}); ; {
		history, err := events.Versions(db, p.ID, part)
		if err != nil || len(history) == 0 {
			return nil, err
		}
		for _, e := range history {
			var then promotion.Promotion
			if err := json.Unmarshal(e.Data, &then); err != nil {
				return nil, err
			}
			if then.Version > p.Version { // This edit came after p was read.
				continue
			}
			if then.Approved() {
				approved, err := decode[promotion.Terms](terms)
				return &approved, err
			}
			terms.undo(e)
		}
		part.After = history[len(history)-1].ID
	}
}
