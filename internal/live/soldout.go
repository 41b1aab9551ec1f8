package live

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// SoldOutGoods is a SKU that has no unit left.
type SoldOutGoods struct {
	PromotionID int64        `json:"promotion_id"`
	MerchantID  string       `json:"merchant_id"`
	SKU         string       `json:"sku"`
	Name        string       `json:"name" doc:"That of the goods, or else of their campaign."`
	Quota       int64        `json:"quota"`
	SoldOutAt   instant.Time `json:"sold_out_at" doc:"The time of its latest goods.sold_out."`
}

// soldOut starts a query of the SKUs that have sold out in the view's period, and have no unit left now.
func (v View) soldOut(db *gorm.DB) *gorm.DB {
	q := database.ByIndex(db, "sellouts", "sellouts_time")
	if v.merchantID != "" {
		q = database.ByIndex(db, "sellouts", "sellouts_merchant").Where("sellouts.merchant_id = ?", v.merchantID)
	}
	q = q.Joins(database.InOrder(db) + " goods ON goods.promotion_id = sellouts.promotion_id AND goods.sku = sellouts.sku").
		Joins(database.InOrder(db) + " promotions ON promotions.id = sellouts.promotion_id")
	return v.narrow(q, "promotions").Where("sold_out_at >= ? AND quota > 0 AND taken >= quota", v.From)
}

// readSoldOut returns the latest SKUs of [View.soldOut]. A limit of -1 returns all.
func (v View) readSoldOut(db *gorm.DB, limit int) ([]SoldOutGoods, error) {
	found := []SoldOutGoods{}
	err := v.soldOut(db).Select("sellouts.*, COALESCE(NULLIF(goods.name, ''), promotions.name) AS name, quota").
		Order("sold_out_at DESC, sellouts.promotion_id DESC, sellouts.sku DESC").Limit(limit).Scan(&found).Error
	return found, err
}

func (v View) latestSoldOut(db *gorm.DB) (latest []SoldOutGoods, count int64, err error) {
	if latest, err = v.readSoldOut(db, listed); err != nil || len(latest) < listed {
		return latest, int64(len(latest)), err
	}
	err = v.soldOut(db).Count(&count).Error
	return latest, count, err
}

// SoldOut returns all the SKUs that a board's SoldOutCount counts, the latest first.
func (s *Service) SoldOut(ctx context.Context, v View) ([]SoldOutGoods, error) {
	return v.readSoldOut(s.db.WithContext(ctx), -1)
}
