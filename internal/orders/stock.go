package orders

import (
	"maps"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/promotion"
)

// GoodsKey identifies one SKU of one campaign.
type GoodsKey struct {
	PromotionID int64
	SKU         string
}

// oneSKU is the SQL condition for the row of a [GoodsKey].
const oneSKU = "promotion_id = ? AND sku = ?"

func (k GoodsKey) pair() database.Pair { return database.Pair{ID: k.PromotionID, Name: k.SKU} }

func (k GoodsKey) row() row { return row{goodsRow, k.pair()} }

// stock is a SKU as the checkouts see it.
type stock struct {
	PromotionID int64
	promotion.Goods
	// AlsoEnrolled is set if the SKU is also in another campaign, of a platform sale, at any time.
	AlsoEnrolled bool
}

func (g *stock) key() GoodsKey { return GoodsKey{g.PromotionID, g.SKU} }

func (g *stock) has(units int64) bool { return g.Quota == 0 || g.Taken+units <= g.Quota }

// lockStock locks SKUs and reads them. It skips those that another transaction has locked, and notes them as busy.
func (l locks) lockStock(tx *gorm.DB, wanted []GoodsKey) (map[GoodsKey]*stock, error) {
	const columns = "promotion_id, sku, price, leader_price, tiers, quota, taken"
	found, err := database.ScanPairs[stock](database.Exclusive.Waiting(false).Rows(tx, "goods").Select(columns+", "+alsoEnrolled(tx)), oneSKU, each(wanted, GoodsKey.pair))
	if err != nil {
		return nil, err
	}
	locked := index(found, (*stock).key)
	missing := slices.DeleteFunc(wanted, func(k GoodsKey) bool { return locked[k] != nil })
	skipped, err := database.ScanPairs[stock](tx.Table("goods").Select(columns), oneSKU, each(missing, GoodsKey.pair))
	for _, g := range skipped {
		l.busy[g.key().row()] = true
	}
	return locked, err
}

// writeStock is the last write. A change that only gives units back has not locked their SKUs yet, and so holds them only briefly.
func (c *change) writeStock() error {
	maps.DeleteFunc(c.stock, func(_ GoodsKey, units int64) bool { return units == 0 })
	return database.EachPair(oneSKU, each(slices.Collect(maps.Keys(c.stock)), GoodsKey.pair), func(part []database.Pair, rows clause.Expr) error {
		var args []any
		for _, p := range part {
			args = append(args, p.ID, p.Name, c.stock[GoodsKey{p.ID, p.Name}])
		}
		units := "CASE" + strings.Repeat(" WHEN "+oneSKU+" THEN ?", len(part)) + " END"
		return c.tx.Exec("UPDATE "+database.Keyed(c.tx, "goods")+" SET ordered = TRUE, taken = taken + "+units+" WHERE ?", append(args, rows)...).Error
	})
}
