package orders

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/promotion"
)

// rival is the campaign in a platform sale that has the same SKU as an everyday campaign, and is approved and inside its window.
type rival struct {
	GoodsKey // the everyday campaign's
	RivalID  int64
	// NoUnit is set if the rival has no unit of the SKU. Stock is a group-buy's, and Needed is how many members its smallest team needs.
	NoUnit bool
	Stock  promotion.TeamStock `gorm:"embedded"`
	Needed int64
}

// TeamStockColumns selects a [promotion.TeamStock], after [JoinTeamStock]. A campaign without teams gets an unlimited one.
const (
	TeamStockColumns = `COALESCE(unlimited, TRUE) AS unlimited, COALESCE(units_left, 0) AS units_left,
		COALESCE(held_units, 0) AS held_units, COALESCE(free_seats, 0) AS free_seats`
	JoinTeamStock = "LEFT JOIN team_stock ON team_stock.id = goods.promotion_id"
)

// TeamsSoldOut reports whether a group-buy has no free seat, and too few units for its smallest team. It may still have units left.
// A checkout and the storefront both use it.
func TeamsSoldOut(stock *promotion.TeamStock, needed int64) bool {
	return stock.FreeSeats == 0 && !CanOpen(stock.Spare(), 1, needed)
}

// soldOut reports whether nobody can buy the SKU from the rival. If so, it returns the orders whose cancellation could change that.
func (r *rival) soldOut() (holders, bool) {
	if TeamsSoldOut(&r.Stock, r.Needed) {
		return holders{promotionID: r.RivalID}, true
	}
	return holders{promotionID: r.RivalID, sku: r.SKU}, r.NoUnit
}

// joinEnrolled joins a SKU's slot, named own, to that SKU's slots in the campaigns of platform sales.
func joinEnrolled(tx *gorm.DB) string {
	return fmt.Sprintf("%s %s ON other.merchant_id = own.merchant_id AND other.sku = own.sku AND other.ends_at = %d AND other.promotion_id <> own.promotion_id",
		database.InOrder(tx), database.Indexed(tx, "slots other", "slots_sku"), promotion.EndOfTime)
}

// alsoEnrolled selects [stock.AlsoEnrolled] for a row of goods. A locking read does not lock the rows of such a subquery.
func alsoEnrolled(tx *gorm.DB) string {
	return "EXISTS (SELECT 1 FROM slots own " + joinEnrolled(tx) + " WHERE own.promotion_id = goods.promotion_id AND own.sku = goods.sku) AS also_enrolled"
}

// readRivals finds the rivals of the checkouts that may open a new order in an everyday campaign. It goes by the platform
// sales' own rows and by the clock, so it needs no lock and no task. It sends a query only for SKUs that are also enrolled.
func (pl *placement) readRivals(lines []Checkout) error {
	var everyday []database.Pair
	for _, c := range lines {
		if g := pl.goods[c.goods()]; g != nil && g.AlsoEnrolled && pl.campaigns[c.PromotionID].PlatformSaleID == 0 && c.TeamID == 0 {
			everyday = append(everyday, c.goods().pair())
		}
	}
	if everyday == nil {
		return nil
	}
	then := database.InOrder(pl.tx) + " "
	q := pl.tx.Table("slots own").Select(`own.promotion_id, own.sku, promotions.id AS rival_id, quota > 0 AND taken >= quota AS no_unit,
		COALESCE(NULLIF(virtual_fill_min, 0), team_size) AS needed, `+TeamStockColumns).
		Joins(joinEnrolled(pl.tx)).
		Joins(then+"platform_sales sale ON sale.id = other.platform_sale_id").
		Joins(then+"promotions ON promotions.id = other.promotion_id").
		Joins(then+"goods ON goods.promotion_id = other.promotion_id AND goods.sku = other.sku").Joins(JoinTeamStock).
		Where("sale.ends_at > ? AND sale.starts_at <= ? AND sale.terminated_at = 0 AND review = ?", pl.now, pl.now, promotion.Approved)
	found, err := database.ScanPairs[rival](q, "own.promotion_id = ? AND own.sku = ?", everyday)
	pl.rivals = index(found, func(r *rival) GoodsKey { return r.GoodsKey })
	return err
}

// rivalOf returns a checkout's rival, or nil. If the batch has checkouts in the rival too, it counts what the earlier lines have taken.
func (pl *placement) rivalOf(c Checkout) *rival {
	r := pl.rivals[c.goods()]
	if r != nil {
		if g := pl.goods[GoodsKey{r.RivalID, c.SKU}]; g != nil {
			r.NoUnit = !g.has(1)
		}
		if stock := pl.stocks[r.RivalID]; stock != nil {
			r.Stock = *stock
		}
	}
	return r
}
