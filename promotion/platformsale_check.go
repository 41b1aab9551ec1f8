package promotion

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
)

// maxCauses is the most campaigns' goods that one check lists in its refusal.
const maxCauses = 1000

// checkEnrolledCampaigns refuses new terms for a platform sale if they would cause a SKU conflict, or put a price over the cap. Otherwise
// it counts the campaigns that would move. The database does the work, so that no campaign is read into memory.
func checkEnrolledCampaigns(tx *gorm.DB, now Time, old *PlatformSale, next SaleTerms) (moved int64, err error) {
	var causes problem.List
	unfinished := enrolled(tx, old.ID).Where("closed_at = 0").Session(&gorm.Session{})
	if next.StartsAt < old.StartsAt || next.EndsAt > old.EndsAt {
		if causes, err = skuConflictsInWindow(unfinished, max(next.StartsAt, now), next.EndsAt); err != nil {
			return 0, err
		}
	}
	if next.MaxPricePercent != 0 && next.MaxPricePercent != old.MaxPricePercent {
		tooHigh, err := pricesOverCap(unfinished, next.MaxPricePercent)
		if err != nil {
			return 0, err
		}
		causes.Add(tooHigh...)
	}
	if causes != nil || !next.moves(old.SaleTerms) {
		return 0, causes.Err()
	}
	err = unfinished.Count(&moved).Error
	return moved, err
}

// skuConflictsInWindow returns a conflict for each SKU of the campaigns that a campaign of another platform sale has reserved between from and to.
func skuConflictsInWindow(campaigns *gorm.DB, from, to Time) (causes problem.List, err error) {
	var found []struct {
		ID, Other int64
		SKU       string
		Position  int
	}
	err = campaigns.Select("promotions.id, other.promotion_id AS other, goods.sku, goods.position").
		Joins(database.InOrder(campaigns)+" goods ON goods.promotion_id = promotions.id AND NOT goods.stopped").
		Joins(database.InOrder(campaigns)+" "+database.Indexed(campaigns, "slots other", "slots_sku")+" ON other.merchant_id = promotions.merchant_id AND other.sku = goods.sku").
		Where("other.ends_at = ? AND other.platform_sale_id <> promotions.platform_sale_id", EndOfTime).
		Where("(SELECT s.ends_at > ? AND s.starts_at < ? AND s.terminated_at = 0 FROM platform_sales s WHERE s.id = other.platform_sale_id)", from, to).
		Limit(maxCauses).Scan(&found).Error
	for _, f := range found {
		cause := skuConflict(f.SKU, f.Other).At(goodsPath(f.Position, "sku"))
		cause.PromotionID = f.ID
		causes.Add(cause)
	}
	return causes, err
}

// pricesOverCap returns a cause for each unstopped SKU of the campaigns whose price is more than percent of its list price.
func pricesOverCap(campaigns *gorm.DB, percent int64) (causes problem.List, err error) {
	var found []struct {
		PromotionID, ListPrice int64
		Position               int
		Currency               string
	}
	err = campaigns.Select("goods.promotion_id, goods.position, goods.list_price, promotions.currency").Joins(database.InOrder(campaigns)+" goods ON goods.promotion_id = promotions.id").
		Where("NOT stopped AND 100 * price > ? * list_price", percent).Limit(maxCauses).Scan(&found).Error
	for _, g := range found {
		cause := overCap(g.Position, percent, g.ListPrice, g.Currency)
		cause.PromotionID = g.PromotionID
		causes.Add(cause)
	}
	return causes, err
}
