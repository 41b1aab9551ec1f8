package orders

import (
	"maps"
	"slices"

	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
)

// sellout is a row of the table sellouts, which has the time of each SKU's latest goods.sold_out. Its JSON is that event's data.
type sellout struct {
	PromotionID int64        `json:"promotion_id"`
	MerchantID  string       `json:"merchant_id"`
	SKU         string       `json:"sku"`
	Quota       int64        `json:"quota" gorm:"-"`
	SoldOutAt   instant.Time `json:"sold_out_at"`
}

// storeSellouts finds the SKUs whose last units the staged orders have taken, apart from those that sold out less than a minute ago.
// It returns each under the order that took its last unit. The SKUs' locks keep other nodes from these rows.
func (pl *placement) storeSellouts() (map[*Order]*sellout, error) {
	last := map[GoodsKey]*Order{}
	for _, o := range pl.staged {
		if g := pl.goods[GoodsKey{o.PromotionID, o.SKU}]; !g.has(1) {
			last[g.key()] = o.Order
		}
	}
	if len(last) == 0 {
		return nil, nil
	}
	earlier, err := database.ScanPairs[sellout](pl.tx.Table("sellouts"), oneSKU, each(slices.Collect(maps.Keys(last)), GoodsKey.pair))
	if err != nil {
		return nil, err
	}
	for _, s := range earlier {
		if pl.now < s.SoldOutAt+instant.Minute {
			delete(last, GoodsKey{s.PromotionID, s.SKU})
		}
	}
	sellouts := map[*Order]*sellout{}
	for key, o := range last {
		sellouts[o] = &sellout{key.PromotionID, o.MerchantID, key.SKU, pl.goods[key].Quota, pl.now}
	}
	again := clause.OnConflict{Columns: []clause.Column{{Name: "promotion_id"}, {Name: "sku"}}, DoUpdates: clause.AssignmentColumns([]string{"sold_out_at"})}
	return sellouts, database.Insert(pl.tx.Clauses(again), slices.Collect(maps.Values(sellouts)))
}

// subject makes the event one of the campaign's own, so that it is in the campaign's timeline.
func (s *sellout) subject() events.Subject {
	return events.Subject{MerchantID: s.MerchantID, PromotionID: s.PromotionID}
}
