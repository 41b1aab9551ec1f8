package sheet

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/promotion"
)

// These warnings need the database. They are found before the import saves, so that a failed query cannot hide that it was saved.

// warnOfEarlierEnds warns of each campaign whose new end leaves some teams less time to fill.
func (s Service) warnOfEarlierEnds(ctx context.Context, t *table, edits []promotion.Edit, sources map[int]*source) error {
	for _, e := range edits {
		from := sources[e.Row]
		if !from.cutsTeamsShort || t.warningCounts["earlier_end"] >= maxWarnings {
			continue
		}
		cut, err := s.reports.Unfinished(ctx, e.ID, *e.EndsAt)
		if err != nil {
			return err
		}
		if cut.Teams > 0 {
			w := warning("earlier_end", "is earlier, so some teams will have less time to fill, and any that fails is refunded (unfinished teams: %d, paid orders: %d, money paid: %s %s, unpaid orders: %d)",
				cut.Teams, cut.Paid, parse.FormatPrice(cut.PaidAmount, from.currency), from.currency, cut.Unpaid)
			t.warn(int(from.values[colEnd]), colEnd, w)
		}
	}
	return nil
}

// warnOfDuplicates warns of each new campaign without goods that the merchant seems to have already. A
// campaign with goods needs no warning, because its SKUs conflict with those of its twin.
func warnOfDuplicates(db *gorm.DB, t *table, edits []promotion.Edit) error {
	var added []*promotion.Edit
	var merchants []string
	for i, e := range edits {
		if e.ID == 0 && e.Goods == nil {
			added, merchants = append(added, &edits[i]), append(merchants, orZero(e.MerchantID))
		}
	}
	type twin struct {
		ID, PlatformSaleID int64
		MerchantID, Name   string
		StartsAt, EndsAt   instant.Time
	}
	unfinished := db.Model(&promotion.Promotion{}).Where("closed_at = 0 AND kind IN ?", slices.DeleteFunc(promotion.Kinds(), promotion.Kind.Sells))
	found, err := database.FindIn[twin](unfinished.Order("id"), "merchant_id", merchants)
	if err != nil {
		return err
	}
	alike := map[identity][]twin{}
	for _, p := range found {
		key := identity{merchantID: p.MerchantID, name: roughName(p.Name), platformSaleID: p.PlatformSaleID}
		alike[key] = append(alike[key], p)
	}
	for _, e := range added {
		twins := alike[identity{merchantID: orZero(e.MerchantID), name: roughName(orZero(e.Name)), platformSaleID: orZero(e.PlatformSaleID)}]
		// A start of "now" differs in each import, so the windows need only overlap. In a platform sale, they always do.
		start, end := orZero(e.StartsAt), cmp.Or(orZero(e.EndsAt), math.MaxInt64)
		if i := slices.IndexFunc(twins, func(p twin) bool { return p.StartsAt < end && start < p.EndsAt }); i >= 0 {
			w := warning("duplicate", "is also that of campaign %d, which runs at the same time: if the sheet has been imported before, this row makes a second copy", twins[i].ID)
			w.ConflictsWith = twins[i].ID
			t.warn(e.Row, colName, w)
		}
	}
	return nil
}

// warnOfNewMerchants warns of each merchant that has no campaign yet, because ops may have mistyped the id.
func (s Service) warnOfNewMerchants(db *gorm.DB, by promotion.Actor, t *table, edits []promotion.Edit) error {
	asked := map[string]bool{by.MerchantID: true, "": true}
	for _, e := range edits {
		id := orZero(e.MerchantID)
		if e.ID != 0 || asked[id] || t.warningCounts["new_merchant"] >= maxWarnings {
			continue
		}
		asked[id] = true
		found, err := s.promotions.List(db, by, promotion.Filter{MerchantID: id}, promotion.Page{Limit: 1})
		if err != nil {
			return err
		}
		if len(found) == 0 {
			t.warn(e.Row, colMerchant, warning("new_merchant", "is %.40q, a merchant that has no campaign yet", id))
		}
	}
	return nil
}
