package promotion

import (
	"strconv"

	"github.com/bojanz/currency"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
)

// lockPlatformSaleTerms takes the one lock that covers the terms of all platform sales. Take it shared to rely on a window or a price cap, and
// exclusively to edit one. It is not a platform sale's own row, because orders lock that row, and they must not wait while a move is checked
// or an import enrols campaigns. Having one lock also makes two platform sales move one after the other.
func lockPlatformSaleTerms(tx *gorm.DB, lock database.Lock) error {
	return lock.Rows(tx, "counters").Where("name = 'platform_sales'").Pluck("value", new(int64)).Error
}

// platformSaleID returns the platform sale that the edit's campaign is in or is enrolling in, or 0.
func (e Edit) platformSaleID(old *Promotion) int64 {
	switch {
	case old != nil:
		return old.PlatformSaleID
	case e.ID == 0 && e.PlatformSaleID != nil:
		return *e.PlatformSaleID
	}
	return 0
}

func platformSaleIDs(edits []Edit, stored map[int64]*Promotion) (ids []int64) {
	for _, e := range edits {
		if id := e.platformSaleID(stored[e.ID]); id != 0 {
			ids = append(ids, id)
		}
	}
	return ids
}

// Defaults returns the default terms of a campaign that enrols in the platform sale.
func (s *PlatformSale) Defaults() Terms {
	t := Defaults(s.Kind)
	t.PlatformSaleID, t.StartsAt, t.EndsAt, t.AnnounceAt, t.TimeZone = s.ID, s.StartsAt, s.EndsAt, s.AnnounceAt, s.TimeZone
	return t
}

func setByPlatformSale(field string) problem.Cause {
	return problem.Refuse("not_editable", "is set by the platform sale").At(field)
}

// checkEnrolment validates a new campaign in a platform sale.
func (r *revision) checkEnrolment(by Actor) (causes problem.List) {
	switch {
	case r.platformSale == nil:
		return problem.List{problem.NotFound("names no platform sale: there is no %d", r.next.PlatformSaleID).At("platform_sale_id")}
	case r.platformSale.Over(r.at):
		return problem.List{problem.Refuse("enrolment_closed", "names a sale that is over").At("platform_sale_id")}
	case by.MerchantID != "" && r.at >= r.platformSale.EnrolUntil:
		return problem.List{problem.Refuse("enrolment_closed", "names a sale whose enrolment has closed").At("platform_sale_id")}
	}
	defaults := r.platformSale.Defaults()
	for _, f := range table {
		if f.FromPlatformSale && f.Get(&r.next.Terms) != f.Get(&defaults) {
			causes.Add(setByPlatformSale(f.Name))
		}
	}
	if causes != nil {
		return causes
	}
	return append(r.next.check(&defaults, r.at), r.checkPrices()...)
}

// checkPrices refuses prices that are over the platform sale's cap, if it has one. A stopped SKU never sells, so it may have any price.
func (r *revision) checkPrices() (causes problem.List) {
	if r.platformSale == nil || r.platformSale.MaxPricePercent == 0 {
		return nil
	}
	for i, g := range r.next.Goods {
		if !g.Stopped && g.Price <= g.ListPrice && 100*g.Price > r.platformSale.MaxPricePercent*g.ListPrice { // checkGoods reports a price above the list price
			causes.Add(overCap(i, r.platformSale.MaxPricePercent, g.ListPrice, r.next.Currency))
		}
	}
	return causes
}

// overCap refuses a price, and gives the highest one that the cap allows.
func overCap(i int, percent, listPrice int64, currencyCode string) problem.Cause {
	money := func(minor int64) string {
		amount, err := currency.NewAmountFromInt64(minor, currencyCode)
		if err != nil { // The currency has a refusal of its own.
			return strconv.FormatInt(minor, 10)
		}
		return amount.String()
	}
	return problem.Field(goodsPath(i, "price"), "must be at most %d%% of the list price in this platform sale: %s for a list price of %s",
		percent, money(percent*listPrice/100), money(listPrice))
}
