package orders

import (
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

// readRivals finds the rivals of the checkouts that may open a new order in an everyday campaign. It goes by the platform
// sales' own rows and by the clock, so it needs no lock and no task. While no platform sale runs, it sends one small query.
func (pl *placement) readRivals(lines []Checkout) error {
	var everyday []database.Pair
	for _, c := range lines {
		if pl.goods[c.goods()] != nil && pl.campaigns[c.PromotionID].PlatformSaleID == 0 && c.TeamID == 0 {
			everyday = append(everyday, c.goods().pair())
		}
	}
	if everyday == nil {
		return nil
	}
	running, err := database.Scan[struct{ ID int64 }](pl.tx.Raw("SELECT id FROM platform_sales WHERE ends_at > ? AND starts_at <= ? AND terminated_at = 0", pl.now, pl.now))
	if err != nil || len(running) == 0 {
		return err
	}
	then := database.InOrder(pl.tx) + " "
	q := pl.tx.Table("slots own").Select(`own.promotion_id, own.sku, promotions.id AS rival_id, quota > 0 AND taken >= quota AS no_unit,
		COALESCE(NULLIF(virtual_fill_min, 0), team_size) AS needed, `+TeamStockColumns).
		Joins(then+database.Indexed(pl.tx, "slots other", "slots_sku")+" ON other.merchant_id = own.merchant_id AND other.sku = own.sku AND other.ends_at = ?", promotion.EndOfTime).
		Joins(then+"promotions ON promotions.id = other.promotion_id").
		Joins(then+"goods ON goods.promotion_id = other.promotion_id AND goods.sku = other.sku").Joins(JoinTeamStock).
		Where("other.platform_sale_id IN ? AND review = ?", each(running, func(s *struct{ ID int64 }) int64 { return s.ID }), promotion.Approved)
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
